import { isJsonObject, type SettingRules, settingRules } from "@cambium/protocol";
import { closest, distance } from "fastest-levenshtein";
import * as z from "zod";

/** A key that takes a value, as opposed to a block of further keys. */
export interface Key {
  path: readonly string[];
  /** The path with dots, as messages and docs spell it. */
  name: string;
  schema: z.core.$ZodType;
  rules: Partial<SettingRules>;
}

/** The schema beneath `optional`, `default` and their kin. */
function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  const { def } = schema._zod;
  return "innerType" in def ? unwrap(def.innerType as z.core.$ZodType) : schema;
}

/** Every key of a shape. A block's `project` rule holds for the keys in it that have none. */
export function keysOf(
  shape: z.ZodRawShape,
  prefix: readonly string[] = [],
  inherited: Partial<SettingRules> = {},
): Key[] {
  return Object.entries(shape).flatMap(([name, schema]) => {
    const own = settingRules.get(schema);
    const path = [...prefix, name];
    const inner = unwrap(schema);
    const declaresKeys =
      inner instanceof z.ZodObject && Object.values(inner.shape).some((key) => !own || settingRules.has(key));
    if (declaresKeys) return keysOf(inner.shape, path, { project: own?.project ?? inherited.project });
    return [{ path, name: path.join("."), schema, rules: { ...inherited, ...own } }];
  });
}

export function valueAt(object: unknown, path: readonly string[]): unknown {
  return path.reduce(
    (value, name) => (isJsonObject(value) && Object.hasOwn(value, name) ? value[name] : undefined),
    object,
  );
}

export function setValueAt(
  object: Record<string, unknown>,
  [name = "", ...rest]: readonly string[],
  value: unknown,
): void {
  if (rest.length === 0) object[name] = value;
  else {
    const block = isJsonObject(object[name]) ? object[name] : {};
    object[name] = block;
    setValueAt(block, rest, value);
  }
}

export interface UnknownKey {
  path: string[];
  /** The key that was probably meant. */
  nearest(): string | undefined;
}

/** Keys that the schema would silently drop, at any depth. */
export function unknownKeys(schema: z.core.$ZodType, value: unknown, path: string[] = []): UnknownKey[] {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodArray && Array.isArray(value)) {
    return value.flatMap((item, index) => unknownKeys(inner.element, item, [...path, String(index)]));
  }
  if (!isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([name, child]) => {
    if (inner instanceof z.ZodRecord) return unknownKeys(inner.valueType, child, [...path, name]);
    if (!(inner instanceof z.ZodObject) || inner.def.catchall || name === "$schema") return [];
    if (Object.hasOwn(inner.shape, name)) return unknownKeys(inner.shape[name], child, [...path, name]);
    return [{ path: [...path, name], nearest: () => nearest(name, Object.keys(inner.shape)) }];
  });
}

export function snakeCase(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
}

function nearest(name: string, known: string[]): string | undefined {
  if (known.length === 0 || name.length > 100) return undefined;
  const typed = snakeCase(name);
  // Swapped letters are the commonest slip, and edit distance counts them as two.
  const letters = (word: string): string => [...word].sort().join("");
  const best = known.find((word) => letters(word) === letters(typed)) ?? closest(typed, known);
  return distance(typed, best) <= Math.max(2, typed.length / 3) ? best : undefined;
}

/** What a schema expects, in words. */
export function describeProblem(error: z.core.$ZodError, path: readonly string[]): { name: string; expected: string } {
  const [issue] = error.issues;
  const expected = (issue?.message ?? "invalid")
    .replace(/^Invalid (input|option): /, "")
    .replace(/^[A-Z]/, (first) => first.toLowerCase());
  return { name: [...path, ...(issue?.path ?? [])].join("."), expected };
}
