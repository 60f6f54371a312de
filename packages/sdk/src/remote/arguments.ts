import { CambiumError } from "@cambium/protocol";

const USAGE = "Usage: /rc [--bot @BOT:SERVER] [ROOM] | status | off | clean [DAYS]";
const DEFAULT_DAYS = 30;

export type Order = { bot: string | undefined } & (
  | { verb: "connect"; room: string | undefined }
  | { verb: "status" | "off" }
  | { verb: "clean"; days: number }
);

/** A room's name may hold spaces, and needs quotes only if it is one of the verbs. */
export function parseOrder(args: string): Order {
  const [flag = "", bot] = /(?:^|\s)--bot(?:=|\s+)(@[^\s:]+:\S+)/.exec(args) ?? [];
  const rest = args.replace(flag, "").trim();
  const [first = "", ...more] = rest.split(/\s+/);
  const verb = first.toLowerCase();
  if (/(^|\s)--/.test(rest)) throw new CambiumError("config", USAGE);
  if (verb === "clean") {
    if (!/^\d{0,5}$/.test(more.join(" "))) throw new CambiumError("config", USAGE);
    return { verb, bot, days: Number(more[0] ?? DEFAULT_DAYS) };
  }
  if (verb !== "status" && verb !== "off")
    return { verb: "connect", bot, room: rest.replace(/^"(.*)"$/s, "$1") || undefined };
  if (more.length > 0) throw new CambiumError("config", USAGE);
  return { verb, bot };
}
