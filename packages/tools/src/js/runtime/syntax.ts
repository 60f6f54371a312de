import type { Node } from "@babel/types";

/** Replaces `source.slice(start, end)`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function startOf(node: Node): number {
  return node.start ?? 0;
}

export function endOf(node: Node): number {
  return node.end ?? 0;
}

export function nameOf(node: Node): string {
  return node.type === "Identifier" ? node.name : node.type === "StringLiteral" ? node.value : "";
}

/** Calls `enter` on a node and, unless that returns false, on everything below it. */
export function walk(node: Node, enter: (node: Node) => unknown): void {
  if (enter(node) === false) return;
  for (const [key, value] of Object.entries(node)) {
    if (key.endsWith("Comments")) continue;
    for (const child of Array.isArray(value) ? value : [value]) if (typeof child?.type === "string") walk(child, enter);
  }
}

/** Every line keeps its number, so that errors point at the code as it was written. */
export function applySplices(source: string, splices: readonly Splice[]): string {
  let result = "";
  let position = 0;
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += source.slice(position, start) + text + source.slice(start, end).replace(/[^\n]/g, "");
    position = end;
  }
  return result + source.slice(position);
}
