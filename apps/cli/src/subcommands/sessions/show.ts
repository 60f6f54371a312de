import { parseArgs } from "node:util";
import { printable } from "@cambium/cli";
import { hasCode, type Journal, modelKey, replay, type SessionInfo } from "@cambium/protocol";
import { loadMask } from "@cambium/sdk/program";
import { UsageError } from "../../exit.ts";
import { isJson } from "../../flags.ts";
import { nameOf, savedSession, withJournal } from "../../saved-session.ts";
import { surroundingsOf } from "../../start.ts";

export async function run(args: string[]): Promise<number> {
  const options = { output: { type: "string", default: "text" }, config: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const json = isJson(values.output);
  if (positionals.length > 1) throw new UsageError("Name one session.");
  const surroundings = await surroundingsOf({ config: values.config });
  const mask = await loadMask(surroundings);
  const facts = await withJournal(surroundings, async (journal) =>
    mask.json(await factsOf(journal, await savedSession(journal, positionals[0], surroundings.cwd))),
  );
  if (json) {
    process.stdout.write(`${JSON.stringify({ type: "session", ...facts })}\n`);
    return 0;
  }
  const { title, last_answer: answer, usage, ...rest } = facts;
  const rows = Object.entries({ ...rest, ...usage, first_message: title, last_answer: answer }).flatMap(
    ([name, value]) => {
      const text =
        name === "cost_usd" && typeof value === "number" ? value.toFixed(4) : [value ?? []].flat().join(", ");
      return text === "" ? [] : [`${name.replaceAll("_", " ").padEnd(20)}${text.replaceAll("\n", "\n".padEnd(21))}`];
    },
  );
  process.stdout.write(`${printable(rows.join("\n"))}\n`);
  return 0;
}

type Facts = Pick<SessionInfo, "id" | "key" | "kind" | "cwd" | "turns" | "title"> &
  Record<"created_at" | "updated_at", string> &
  Record<"model" | "status" | "parent" | "forked_from" | "last_answer", string | null> &
  Record<"forks" | "children", string[]> & { open: boolean; usage: Record<string, number | null> };

async function factsOf(journal: Journal, session: SessionInfo): Promise<Facts> {
  const { id, key, kind, cwd, turns, title, head } = session;
  const { sessions, forks, origin } = await journal.family(id);
  const entries = head
    ? await Array.fromAsync(journal.branch(head, ["settings", "reply", "spend", "rewind", "turn_end"]))
    : [];
  const { settings, usage } = await replay(entries);
  const end = entries.findLast((entry) => entry.type === "turn_end");
  return {
    id,
    key,
    kind,
    cwd,
    model: head && modelKey(settings.model),
    created_at: new Date(session.createdAt).toISOString(),
    updated_at: new Date(session.updatedAt).toISOString(),
    open: await isOpen(journal, id),
    turns,
    status: end?.status ?? null,
    parent: session.parent?.session ?? null,
    forked_from: origin ? nameOf(origin) : null,
    forks: forks.map(nameOf),
    children: sessions.filter((each) => each.id !== id).map((child) => `${child.kind} ${child.id}`),
    usage: { ...usage },
    title,
    last_answer: end?.text ?? null,
  };
}

async function isOpen(journal: Journal, id: string): Promise<boolean> {
  try {
    await (await journal.own(id)).release();
    return false;
  } catch (error) {
    if (hasCode(error, "session_busy")) return true;
    throw error;
  }
}
