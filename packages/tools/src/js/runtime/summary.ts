import { type InspectOptions, inspect, types } from "node:util";
import type { Limits } from "./messages.ts";

const GLIMPSES: InspectOptions[] = [
  { depth: 3, maxArrayLength: 5, maxStringLength: 200 },
  { depth: 2, maxArrayLength: 3, maxStringLength: 60 },
  { depth: 0, maxArrayLength: 3, maxStringLength: 40 },
];
/** What a value costs to hold, beyond its own characters or bytes. */
const SLOT_BYTES = 8;

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, Math.max(0, length - 1)).toWellFormed()}…`;
}

/** A value in full, or nothing if that takes more than `length` characters. */
export function printWithin(value: unknown, length: number): string | undefined {
  // Every part prints as a character at least, so this rules out a huge value without printing it.
  if (sizeOf(value, length * SLOT_BYTES) > length * SLOT_BYTES) return undefined;
  const depth = isData(value) ? 8 : 2;
  const text =
    typeof value === "string" && value !== ""
      ? value
      : inspect(value, { depth, maxArrayLength: null, maxStringLength: null, breakLength: 120 });
  return text.length <= length ? text : undefined;
}

/** A value's kind and size, then as much of its beginning as fits. */
export function summarise(value: unknown, length: number): string {
  if (typeof value === "string") return clip(`${kindOf(value)} ${JSON.stringify(value.slice(0, length))}`, length);
  if (typeof value !== "object" || value === null) return clip(inspect(value), length);
  const keys = isData(value) && !Array.isArray(value) ? Object.keys(value) : [];
  const part =
    keys.length > 40 ? Object.fromEntries(keys.slice(0, 10).map((key) => [key, Reflect.get(value, key)])) : value;
  let text = "";
  for (const glimpse of GLIMPSES) {
    const shown = inspect(part, { ...glimpse, breakLength: Number.POSITIVE_INFINITY, compact: true });
    text = Array.isArray(value) || keys.length > 40 ? `${kindOf(value)} ${shown}${part === value ? "" : " …"}` : shown;
    if (text.length <= length) break;
  }
  return clip(text, length);
}

/** A line for each variable, within the budget: summaries shrink to share it, and then the last names are left out. */
export function describeVariables(names: readonly string[], read: (name: string) => unknown, limits: Limits): string {
  const { budget_chars: budget, max_object_summary_chars: longest } = limits;
  const share = Math.max(40, Math.floor(budget / names.length) - 1);
  let unscanned = limits.scan_max_bytes;
  let text = "";
  for (const [index, name] of names.entries()) {
    const value = read(name);
    const size = sizeOf(value, unscanned);
    const summary = size > unscanned ? `${kindOf(value)}, not scanned` : summarise(value, Math.min(longest, share));
    if (size <= unscanned) unscanned -= size;
    const line = `${clip(`${name}: ${summary}`, share)}\n`;
    const rest = `… and ${names.length - index} more`;
    if (text.length + line.length + (index < names.length - 1 ? rest.length : 0) > budget) return text + rest;
    text += line;
  }
  return text.trimEnd() || "There are no variables.";
}

function kindOf(value: unknown): string {
  if (typeof value === "string") return `string(${value.length})`;
  if (typeof value !== "object" || value === null) return typeof value;
  const kind: string = Object.getPrototypeOf(value)?.constructor?.name ?? "Object";
  if (Array.isArray(value) || types.isTypedArray(value)) return `${kind}(${value.length})`;
  if (types.isMap(value) || types.isSet(value)) return `${kind}(${value.size})`;
  return `${kind}(${Object.keys(value).length} keys)`;
}

function isData(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || [Object, Array, Map, Set].some((kind) => kind.prototype === prototype);
}

/** Roughly the bytes that a value holds. It stops counting past `limit`, and calls no getter. */
function sizeOf(root: unknown, limit: number): number {
  const pending = [root];
  const seen = new Set<unknown>();
  let size = SLOT_BYTES;
  while (pending.length > 0 && size <= limit) {
    const value = pending.pop();
    if (typeof value === "string") size += value.length;
    else if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) size += value.byteLength;
    else if (typeof value === "object" && value !== null && !seen.has(value) && !types.isProxy(value)) {
      seen.add(value);
      for (const part of partsOf(value)) {
        size += SLOT_BYTES;
        if (size > limit) break;
        pending.push(part);
      }
    }
  }
  return size;
}

function* partsOf(value: object): Iterable<unknown> {
  if (Array.isArray(value) || types.isSet(value) || types.isMap(value)) yield* value;
  else for (const key of Object.keys(value)) yield Object.getOwnPropertyDescriptor(value, key)?.value;
}
