import { counted, oneLine } from "@cambium/protocol";
import { type CallItem, callTitle } from "../items.ts";

const HEADING = "Calls folded here. recall rN gives a result, and rN.args its arguments.";

export const UNLISTED = "Older folded calls are no longer listed. recall still finds each one, by its id or by words.";

const lines = new WeakMap<CallItem["result"], string>();

/** One index for a whole run of calls: a model that sees many stubs, all alike, starts to imitate them. */
export function indexText(calls: readonly CallItem[]): string {
  return [HEADING, ...calls.map(indexLine)].join("\n");
}

export function indexLine(item: CallItem): string {
  const line = lines.get(item.result) ?? `${item.label} ${callTitle(item.call)} → ${outcomeOf(item)}`;
  lines.set(item.result, line);
  return line;
}

function outcomeOf({ result, text, call }: CallItem): string {
  const brief = text.length <= 60 ? text : (result.summary ?? counted(text.trimEnd().split("\n").length, "line"));
  const { path } = call.arguments;
  // The title has already named the file.
  const said = oneLine(typeof path === "string" && path !== "" ? brief.replace(` ${path}`, "") : brief, 60);
  return result.outcome === "ok" ? said : `${result.outcome}: ${said}`;
}
