import { type Entry, modelKey, oneLine, tellingArgument, type Usage } from "@cambium/protocol";
import type { ToolUse } from "./steps.ts";
import { type Transcript, totalUsage } from "./transcript.ts";

const EDITS: Record<string, string> = {
  fold: "Folded old calls",
  model: "The model edited its context",
  summary: "Summarised older history",
  clip: "Clipped what did not fit",
  user: "Dropped from the context",
  undo: "Took back an edit of the context",
  stale_thinking: "Dropped earlier reasoning",
};
const NUMBERS = new Intl.NumberFormat("en-US");

export const count = (value: number): string => NUMBERS.format(value);
export const dollars = (value: number): string => `$${value.toFixed(value < 1 ? 4 : 2)}`;
export const utc = (at: number): string => `${new Date(at).toISOString().slice(0, 19).replace("T", " ")} UTC`;

export function editTitle({ reason, tokens }: Entry<"edit">): string {
  const sizes = tokens ? `: about ${count(tokens.before)} → ${count(tokens.after)} tokens` : "";
  return `${Object.hasOwn(EDITS, reason) ? EDITS[reason] : `Edited the context (${reason})`}${sizes}`;
}

/** The argument that says most about a call, on one line. */
export function subjectOf({ call }: ToolUse): string {
  return oneLine(tellingArgument(call.arguments) ?? "", 100);
}

export function outcomeOf({ result }: ToolUse): string {
  if (!result) return "no result";
  return [result.outcome !== "ok" && result.outcome, result.display?.summary].filter(Boolean).join(": ");
}

export function usageText({ input_tokens: input, output_tokens: output, cost_usd: cost }: Usage): string {
  const tokens = [input === null ? [] : `${count(input)} in`, output === null ? [] : `${count(output)} out`];
  return [...tokens, cost === null ? [] : dollars(cost)].flat().join(" · ");
}

/** Such as "Job 073ee1aaaf0f · 13,783 in · 66 out". */
export function childTitle(child: Transcript): string {
  const { kind, id } = child.info;
  const name = `${kind.charAt(0).toUpperCase()}${kind.slice(1)} ${id}`;
  return [name, usageText(totalUsage(child))].filter(Boolean).join(" · ");
}

/** No person wrote what a child is given. */
export function authorOf({ info }: Transcript): string {
  return info.parent ? "Prompt" : "User";
}

export function titleOf({ info }: Transcript): string {
  return info.title || `Session ${info.key ?? info.id}`;
}

/** The heading of a document, as names and values. What nothing reported is left out. */
export function factsOf(transcript: Transcript): [string, string][] {
  const { info, entries } = transcript;
  const usage = totalUsage(transcript);
  const replies = entries.filter((entry) => entry.type === "reply");
  const cached = usage.cache_read_tokens ? ` (${count(usage.cache_read_tokens)} cached)` : "";
  const facts: [string, string | false][] = [
    ["Session", info.key === null ? info.id : `${info.key} (${info.id})`],
    ["Directory", info.cwd],
    ["Started", utc(entries[0]?.at ?? info.createdAt)],
    ["Model", [...new Set(replies.map(({ model }) => modelKey(model)))].join(", ")],
    ["Steps", count(replies.length)],
    ["Input tokens", usage.input_tokens !== null && `${count(usage.input_tokens)}${cached}`],
    ["Output tokens", usage.output_tokens !== null && count(usage.output_tokens)],
    ["Cost", usage.cost_usd !== null && dollars(usage.cost_usd)],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

/** A reply's Markdown, cut into its fenced code and the prose between. A fence that is never closed ends with it. */
export function partsOf(markdown: string): { text: string; language?: string }[] {
  const parts: { lines: string[]; language?: string }[] = [{ lines: [] }];
  let fence: { indent: number; marks: string } | undefined;
  for (const line of markdown.split("\n")) {
    const [, indent = "", marks, rest = ""] = /^( *)(`{3,}(?!.*`)|~{3,})(.*)$/s.exec(line) ?? [];
    if (marks && !fence) {
      fence = { indent: indent.length, marks };
      parts.push({ lines: [], language: /^[\w+#-]*/.exec(rest.trim())?.[0] ?? "" });
    } else if (fence && marks?.startsWith(fence.marks) && rest.trim() === "") {
      fence = undefined;
      parts.push({ lines: [] });
    } else parts.at(-1)?.lines.push(line.slice(Math.min(fence?.indent ?? 0, Math.max(0, line.search(/[^ ]/)))));
  }
  return parts
    .map(({ lines, ...part }) => ({ ...part, text: lines.join("\n") }))
    .filter(({ text }) => text.trim() !== "");
}
