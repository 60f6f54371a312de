import {
  CambiumError,
  type CommandContext,
  type CommandResult,
  counted,
  type EntryBody,
  oneLine,
  type SessionInfo,
  table,
} from "@cambium/protocol";
import { requireDirectory } from "./directory.ts";
import { currentInfo, localTime } from "./status.ts";
import type { CommandSurroundings } from "./surroundings.ts";

const MOST_LISTED = 30;

export async function clear(
  args: string,
  { session, cwd }: CommandContext,
  { lastingFacts }: CommandSurroundings,
): Promise<CommandResult> {
  if (args !== "") throw new CambiumError("config", "/clear takes no arguments. Send your message after it.");
  const { journal, state } = session;
  const { id, key, kind } = await currentInfo(session);
  const facts = lastingFacts.flatMap((fact): EntryBody[] => {
    const data = state.facts[fact];
    return data === undefined ? [] : [{ type: "fact", kind: fact, data }];
  });
  const fresh = await journal.create({ cwd, kind, ...(key !== null && { key, takeKey: true }) });
  const owner = await journal.own(fresh.id);
  await owner
    .append([{ type: "settings", change: state.settings }, ...facts], { sync: true })
    .finally(() => owner.release());
  return {
    text: `Started a fresh conversation. The previous one is kept as ${id}.`,
    data: { session: fresh.id, key, previous: id },
    switchTo: fresh.id,
  };
}

export async function listSessions(args: string, { session, cwd }: CommandContext): Promise<CommandResult> {
  if (args !== "" && args !== "--all") throw new CambiumError("config", "Usage: /sessions [--all]");
  const everywhere = args === "--all";
  const saved = await session.journal.list({ kind: "main", ...(!everywhere && { cwd }) });
  const worthListing = saved.filter(({ turns, key }) => turns > 0 || key !== null);
  const listed = worthListing.slice(0, MOST_LISTED);
  if (listed.length === 0) {
    const text = everywhere
      ? "There are no saved conversations yet."
      : `There are no saved conversations in ${cwd}. /sessions --all looks everywhere.`;
    return { text, data: [] };
  }
  const labels = table(
    listed.map((each) => [
      nameOf(each),
      localTime(each.updatedAt),
      counted(each.turns, "turn"),
      ...(everywhere ? [oneLine(each.cwd, 200)] : []),
      oneLine(each.title, 60),
    ]),
  ).split("\n");
  const isCurrent = (at: number): boolean => listed[at]?.id === session.info.id;
  const older = worthListing.length - listed.length;
  return {
    text: [
      ...labels.map((label, at) => `${isCurrent(at) ? "*" : " "} ${label}`),
      ...(older > 0 ? [`  and ${older} older: "cambium --list" shows all.`] : []),
    ].join("\n"),
    data: listed.map(({ id, key, cwd, title, turns, updatedAt }, at) => {
      return { id, key, cwd, title, turns, updated_at: new Date(updatedAt).toISOString(), current: isCurrent(at) };
    }),
    choices: listed.flatMap(({ id }, at) =>
      isCurrent(at) ? [] : [{ label: labels[at] ?? id, line: `/switch ${id}` }],
    ),
  };
}

export async function switchSession(
  name: string,
  context: CommandContext,
  surroundings: CommandSurroundings,
): Promise<CommandResult> {
  if (name === "" || name === "--all") return listSessions(name, context);
  const { journal, info } = context.session;
  const named = await journal.find(name);
  const matches = named ? [named] : (await journal.list({ kind: "main" })).filter(({ id }) => id.startsWith(name));
  const [target] = matches;
  if (!target)
    throw new CambiumError(
      "not_found",
      `There is no session "${oneLine(name, 60)}". /sessions --all lists the saved ones.`,
    );
  if (matches.length > 1)
    throw new CambiumError(
      "not_found",
      `${matches.length} sessions have an id that starts with "${name}". Give more of it.`,
    );
  if (target.id === info.id) return { text: `This is ${nameOf(target)} already.` };
  if (target.kind !== "main")
    throw new CambiumError(
      "failed",
      `${target.id} is the session of a ${target.kind}, and no conversation to move to.`,
    );
  surroundings.checkMove(requireDirectory(target.cwd));
  const owner = await journal.own(target.id);
  await owner.release();
  return {
    text: `Switched to ${nameOf(target)}${target.cwd === context.cwd ? "" : `, in ${target.cwd}`}.`,
    data: { session: target.id, key: target.key, cwd: target.cwd },
    switchTo: target.id,
  };
}

function nameOf({ key, id }: SessionInfo): string {
  return oneLine(key ?? id, 200);
}
