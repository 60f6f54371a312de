import { type ContextFill, homeOf, modelKey, type SessionState } from "@cambium/protocol";
import { printableLine } from "../../printable-line.ts";
import { clip, counted, paragraph, widthOf } from "../text/cells.ts";
import { bold, cyan, dim, green, magenta, type Paint, red, yellow } from "../text/style.ts";
import type { Backend, Status } from "./backend.ts";

const LEVELS: Record<ContextFill["level"], Paint> = {
  ok: dim,
  warn: yellow,
  high: magenta,
  critical: (text) => bold(red(text)),
};
const MODES: Record<string, Paint> = { ask: dim, edits: green, sandbox: green, allow: red };
const SEPARATOR = " · ";
/** A rule as wide as the window would be rewrapped by the terminal at every step of a resize. */
const LONGEST_RULE = 78;

export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const two = (value: number): string => String(value % 60).padStart(2, "0");
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${two(seconds)}s` : `${Math.floor(minutes / 60)}h ${two(minutes)}m`;
}

function shortPath(path: string): string {
  const home = homeOf();
  return `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

export function banner(
  { name, version }: Backend,
  { settings }: SessionState,
  { mode }: Status,
  turns: number,
  width: number,
): string[] {
  const facts = [modelKey(settings.model), `${mode} mode`, turns > 0 ? counted(turns, "turn") : "new session"];
  return [
    "",
    `${green("◎")} ${bold(printableLine(name, 60))} ${dim(version ?? "")}`,
    ...paragraph("  ", `${facts.join(SEPARATOR)}\n${shortPath(settings.cwd)}`, width, dim),
  ];
}

/** Set in the rule that parts the prompt from the conversation. On a narrow screen the parts that matter least give way. */
export function statusLine({ settings, usage }: SessionState, status: Status, width: number): string {
  const { tokens, percent, level } = status.context;
  // Before the first turn there is no prompt to measure.
  const used = tokens >= 50 && (percent === null ? `${(tokens / 1000).toFixed(1)}k tokens` : `${percent}% context`);
  const cost = usage.cost_usd;
  const all: [text: string | false, paint: Paint, rank: number][] = [
    [`${status.mode} mode`, MODES[status.mode] ?? yellow, 0],
    [status.planning && "planning", cyan, 0],
    [status.dryRun && "dry run", cyan, 0],
    [status.remote === "connected" && "remote control", green, 0],
    [Boolean(status.remote) && status.remote !== "connected" && `remote: ${status.remote}`, yellow, 0],
    [clip(printableLine(`${settings.model.model} ${settings.effort ?? ""}`, 200), 36), dim, 2],
    [used, LEVELS[level], 1],
    [cost !== null && `$${cost.toFixed(cost > 0 && cost < 0.1 ? 3 : 2)}`, dim, 3],
    [printableLine(shortPath(settings.cwd), 300), dim, 4],
  ];
  const upTo = (most: number): string =>
    `${dim("─")} ${all.flatMap(([text, paint, rank]) => (text && rank <= most ? [paint(text)] : [])).join(dim(SEPARATOR))}`;
  const line = [4, 3, 2, 1].map(upTo).find((each) => widthOf(each) <= width) ?? upTo(0);
  const spare = Math.min(width, LONGEST_RULE) - widthOf(line) - 1;
  return spare > 0 ? `${line} ${dim("─".repeat(spare))}` : line;
}
