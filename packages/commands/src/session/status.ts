import {
  type CommandContext,
  type CommandResult,
  modelKey,
  promptTokens,
  type SessionContext,
  type SessionInfo,
  table,
  type Usage,
} from "@cambium/protocol";
import type { CommandSurroundings } from "./surroundings.ts";

/** A session's own `info` is as it was when it was opened. */
export async function currentInfo({ journal, info }: SessionContext): Promise<SessionInfo> {
  return (await journal.find(info.id)) ?? info;
}

export async function showStatus(
  _args: string,
  { session, cwd, origin }: CommandContext,
  surroundings: CommandSurroundings,
): Promise<CommandResult> {
  const { id, key, turns } = await currentInfo(session);
  const { settings, usage, turn } = session.state;
  // Status is wanted most when something is wrong, such as a missing key.
  const model = await session.describeModel().catch(() => undefined);
  const fill = { tokens: promptTokens(session.state), limit: model?.maxInputTokens ?? model?.window ?? null };
  const dryRun = settings.dryRun ?? surroundings.dryRun;
  const more = surroundings.status(session, origin);
  const rows = {
    Session: key === null ? id : `${key} (${id})`,
    Turns: `${turns}${turn ? ", one running" : ""}`,
    Model: `${modelKey(settings.model)}${settings.effort ? `, effort ${settings.effort}` : ""}`,
    Directory: cwd,
    ...more,
    "Dry run": dryRun ? "on" : "off",
    Tools: String(session.tools.length),
    Context: describeFill(fill.tokens, fill.limit),
    Usage: describeUsage(usage),
  };
  const named = Object.entries(more).map(([label, value]) => [label.toLowerCase().replaceAll(" ", "_"), value]);
  return {
    text: table(Object.entries(rows)),
    data: {
      id,
      key,
      turns,
      running: turn !== null,
      provider: settings.model.provider,
      model: settings.model.model,
      cwd,
      ...Object.fromEntries(named),
      dry_run: dryRun,
      context: fill,
      usage: { ...usage },
    },
  };
}

export async function showSession(
  _args: string,
  { session, origin }: CommandContext,
  surroundings: CommandSurroundings,
): Promise<CommandResult> {
  const { id, key, turns, createdAt } = await currentInfo(session);
  const edits = (await surroundings.pendingEdits(session)).length;
  const file = origin.role === "admin" ? (surroundings.journalFile ?? null) : undefined;
  const audit = origin.role === "admin" ? surroundings.auditFolder(id) : undefined;
  const rows = [
    ["Id", id],
    ...(key === null ? [] : [["Key", key]]),
    ...(file === undefined ? [] : [["Journal", file ?? "kept by the program that opened it"]]),
    ...(audit === undefined ? [] : [["Audit", audit]]),
    ["Started", localTime(createdAt)],
    ["Turns", String(turns)],
    ["Edits to undo", String(edits)],
  ];
  const started_at = new Date(createdAt).toISOString();
  return { text: table(rows), data: { id, key, journal: file, audit, started_at, turns, pending_edits: edits } };
}

export function localTime(time: number): string {
  return new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
}

const count = (tokens: number | null): string => tokens?.toLocaleString("en") ?? "unknown";

function describeFill(tokens: number, limit: number | null): string {
  return limit === null
    ? `about ${count(tokens)} tokens; the window is unknown`
    : `about ${count(tokens)} of ${count(limit)} tokens (${Math.floor((tokens / limit) * 100)}%)`;
}

function describeUsage({ input_tokens, output_tokens, cost_usd }: Usage): string {
  if (input_tokens === null && output_tokens === null) return "none reported";
  const cost = cost_usd === null ? "cost unknown" : `$${cost_usd.toFixed(4)}`;
  return `${count(input_tokens)} tokens in, ${count(output_tokens)} out, ${cost}`;
}
