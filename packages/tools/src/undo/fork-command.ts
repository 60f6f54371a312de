import { CambiumError, type CommandContext, type CommandResult } from "@cambium/protocol";
import { readArguments } from "./arguments.ts";
import { carriedTo, type Lasting } from "./lasting.ts";
import { beforeCommand, findTurn, turnsOf } from "./turns.ts";

export async function fork(
  args: string,
  { session, cwd }: CommandContext,
  lasting: readonly Lasting[],
): Promise<CommandResult> {
  const { values, positionals } = readArguments(args, {
    options: { at: { type: "string" } },
    most: 1,
    usage: "/fork [KEY] [--at TURN]",
  });
  const [key] = positionals;
  const { journal, info } = session;
  const taken = new CambiumError("config", `A session is already called "${key}". Choose another key.`);
  if (key !== undefined && (await journal.find(key))) throw taken;
  const turn = values.at === undefined ? undefined : findTurn(await turnsOf(session), values.at);
  const { entry } = turn?.start ?? (await beforeCommand(session, "now"));
  const forked = await journal.create({ cwd, kind: info.kind, from: entry, ...(key !== undefined && { key }) });
  // Another process may have taken the key in the meantime, and then its session is what came back.
  if (forked.head !== entry) throw taken;
  const { facts, notices } = await carriedTo(session, entry, lasting);
  if (turn) {
    // Like a rewind, a fork of an earlier turn keeps the present model, directory and dry run.
    const owner = await journal.own(forked.id);
    await owner
      .append([{ type: "settings", change: session.state.settings }, ...facts], { sync: true })
      .finally(() => owner.release());
  }
  const point = turn ? ` at ${turn.start.name}` : "";
  return {
    text:
      `Forked${point} into session ${key ?? forked.id}. The original stays as ${info.key ?? info.id}. ` +
      ["Both work on the same files.", ...notices].join(" "),
    data: { session: forked.id, key: forked.key, from: info.id },
    switchTo: forked.id,
  };
}
