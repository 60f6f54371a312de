import { deserialize, serialize } from "node:v8";
import type { Scope } from "./scope.ts";

const MAX_BYTES = 32_000_000;
const HANDLE = /^\$r\d+$/;

/** The kinds of object that come back as they were. An instance of a class would come back without its methods. */
const PLAIN: ReadonlySet<unknown> = new Set([
  null,
  ...[Object, Array, Map, Set, Date, RegExp].map((kind) => kind.prototype),
]);

function isData(value: unknown, seen: Set<unknown>): boolean {
  if (typeof value === "function" || typeof value === "symbol") return false;
  if (typeof value !== "object" || value === null || seen.has(value)) return true;
  seen.add(value);
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return true;
  if (!PLAIN.has(Object.getPrototypeOf(value))) return false;
  const members = value instanceof Map || value instanceof Set ? [...value] : Object.values(value);
  return members.every((member) => isData(member, seen));
}

/** As JSON: the variables that are data, in base64, and the names of all. */
export function saveVariables(scope: Scope): string {
  const kept = new Map<string, unknown>();
  const omitted: string[] = [];
  let room = MAX_BYTES;
  for (const name of scope.names()) {
    try {
      const value = scope.get(name);
      const size = !HANDLE.test(name) && isData(value, new Set()) ? serialize(value).length : Number.POSITIVE_INFINITY;
      if (size > room) throw new RangeError("It is not data, or is too large.");
      room -= size;
      kept.set(name, value);
    } catch {
      omitted.push(name);
    }
  }
  // Together, so that two variables that shared an object still do.
  return JSON.stringify({ bytes: serialize(kept).toString("base64"), kept: [...kept.keys()], omitted });
}

export function restoreVariables(scope: Scope, base64: string): void {
  const kept: Map<string, unknown> = deserialize(Buffer.from(base64, "base64"));
  for (const [name, value] of kept) scope.set(name, value);
}
