import { isDeepStrictEqual } from "node:util";
import { hasCode, isJsonObject, type SettingsOf } from "@cambium/protocol";
import * as z from "zod";
import { type Key, keysOf, setValueAt, snakeCase, unknownKeys, valueAt } from "./keys.ts";
import { absolutePaths, badValue, fileNamedBy, isInside, type Layer, parseValue, textOrFile } from "./layer.ts";
import type { Environment } from "./locations.ts";

const MAX_UNKNOWN_NAMED = 20;

export interface Cascade<Shape extends z.ZodRawShape> {
  values: SettingsOf<Shape>;
  warnings: string[];
  /** By key, the layer that last set it. */
  sources: Map<string, string>;
  /** The keys of a project's file that wait for `cambium trust`, with what they ask for. */
  withheld: Map<string, unknown>;
  /** The values of secret keys, and the variables that they were read from. */
  secrets: string[];
  secretVariables: string[];
}

/** By the dotted name of a key that the schema lacks, what to do instead. */
export type Advice = ReadonlyMap<string, string>;

type Outcome = Omit<Cascade<z.ZodRawShape>, "values">;

/** Later layers override earlier ones key by key, as far as each key's rules let them. */
export function cascade<Shape extends z.ZodRawShape>(
  shape: Shape,
  layers: readonly Layer[],
  env: Environment,
  advice: Advice = new Map(),
): Cascade<Shape> {
  const keys = keysOf(shape);
  const schema = z.object(shape);
  const values: Record<string, unknown> = {};
  const outcome: Outcome = { warnings: [], sources: new Map(), withheld: new Map(), secrets: [], secretVariables: [] };
  const reset = (key: Key): void => {
    setValueAt(values, key.path, z.safeParse(key.schema, undefined).data);
    outcome.sources.delete(key.name);
  };
  keys.forEach(reset);

  for (const layer of layers) {
    outcome.warnings.push(...unknownKeyWarnings(schema, layer, advice));
    const changes = new Map<Key, unknown>();
    for (const key of keys) {
      try {
        const value = valueFrom(layer, key, valueAt(values, key.path), env, outcome);
        if (value !== undefined) changes.set(key, value);
      } catch (error) {
        if (!key.rules.lenient || !hasCode(error, "config")) throw error;
        outcome.warnings.push(`${error.message} ${key.name} is turned off.`);
        reset(key);
      }
    }
    for (const key of keys) if (isOrphaned(key, changes, values)) reset(key);
    for (const [key, value] of changes) {
      setValueAt(values, key.path, merge(key, valueAt(values, key.path), value));
      outcome.sources.set(key.name, layer.source);
    }
  }
  return { ...outcome, values: values as SettingsOf<Shape> };
}

function unknownKeyWarnings(schema: z.ZodObject, layer: Layer, advice: Advice): string[] {
  const unknown = unknownKeys(schema, layer.values);
  const named = unknown.slice(0, MAX_UNKNOWN_NAMED).map(({ path, nearest }) => {
    const [name, meant] = [path.join("."), nearest()];
    const hint = advice.get(snakeCase(name)) ?? (meant && `Did you mean ${meant}?`);
    return `Unknown key ${layer.spell?.(name) ?? name} in ${layer.source} is ignored.${hint ? ` ${hint}` : ""}`;
  });
  const more = unknown.length - named.length;
  return more > 0 ? [...named, `Unknown keys in ${layer.source} that are ignored too: ${more}.`] : named;
}

function valueFrom(layer: Layer, key: Key, current: unknown, env: Environment, outcome: Outcome): unknown {
  const block = key.path.slice(0, -1);
  const holder = valueAt(layer.values, block);
  if (holder != null && !isJsonObject(holder))
    throw badValue(layer, block.join("."), `expected a block of keys such as ${key.path.at(-1)}`);
  const raw = valueAt(layer.values, key.path);
  let value = raw === undefined ? undefined : parseValue(key, raw, layer);
  if (value === undefined) return undefined;
  // An object's own defaults must not override what an earlier layer set.
  if (isJsonObject(value) && isJsonObject(raw) && isJsonObject(current)) {
    value = Object.fromEntries(Object.entries(value).filter(([name]) => name in raw || !(name in current)));
  }
  if (key.rules.paths) value = absolutePaths(value, layer);
  if (layer.project) value = permitted(layer, key, value, current, outcome);
  if (key.rules.textOrFile) value = textOrFile(key, value, layer);
  return key.rules.secret && typeof value === "string" ? secretOf(value, key, layer, env, outcome) : value;
}

/** As much of what a project asks for as it may have. */
function permitted(layer: Layer, key: Key, wanted: unknown, current: unknown, outcome: Outcome): unknown {
  const { project: rule = "trusted", textOrFile: mayBeFile } = key.rules;
  if (rule === "never") {
    outcome.warnings.push(`${key.name} in ${layer.source} is ignored: only your own configuration can set it.`);
    return undefined;
  }
  if (layer.project?.trusted || isDeepStrictEqual(wanted, current)) return wanted;
  const file = mayBeFile ? fileNamedBy(wanted, layer) : undefined;
  const free = rule === "free" && (file === undefined || isInside(layer.base, file));
  const granted = typeof rule === "function" && wanted !== null ? rule(wanted, current) : free ? wanted : undefined;
  if (!isDeepStrictEqual(granted, wanted)) outcome.withheld.set(key.name, wanted);
  return granted;
}

function secretOf(value: string, key: Key, layer: Layer, env: Environment, outcome: Outcome): string | undefined {
  const variable = /^\$\{?([A-Za-z_]\w*)\}?$/.exec(value)?.[1];
  const secret = variable === undefined ? value : env[variable];
  const from = variable ?? layer.spell?.(key.name);
  if (from) outcome.secretVariables.push(from);
  if (secret) outcome.secrets.push(secret);
  else if (variable)
    outcome.warnings.push(`${key.name} in ${layer.source} names the variable ${variable}, which is not set.`);
  return secret || undefined;
}

/** A key or an endpoint that was given for one provider must not go to the next. */
function isOrphaned({ path, rules }: Key, changes: Map<Key, unknown>, values: Record<string, unknown>): boolean {
  if (rules.belongsTo === undefined) return false;
  const owner = [...path.slice(0, -1), rules.belongsTo];
  const before = valueAt(values, owner);
  return before != null && [...changes].some(([key, value]) => key.name === owner.join(".") && value !== before);
}

function merge({ rules }: Key, earlier: unknown, later: unknown): unknown {
  if (earlier == null) return later;
  if (rules.merge === "add") return [...new Set([earlier, later ?? []].flat())];
  return rules.merge && later !== null ? rules.merge(earlier, later) : mergeFields(earlier, later);
}

function mergeFields(earlier: unknown, later: unknown): unknown {
  if (!isJsonObject(earlier) || !isJsonObject(later)) return later;
  const merged = Object.entries(later).map(([name, value]) => [name, mergeFields(valueAt(earlier, [name]), value)]);
  return { ...earlier, ...Object.fromEntries(merged) };
}
