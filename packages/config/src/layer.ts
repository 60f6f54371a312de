import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { CambiumError, isJsonObject, isWithin, resolvePath } from "@cambium/protocol";
import * as z from "zod";
import { readText } from "./file.ts";
import { describeProblem, type Key, setValueAt } from "./keys.ts";
import type { Environment } from "./locations.ts";

/** One source of settings. */
export interface Layer {
  /** A file's path, or words such as "the environment". */
  source: string;
  values: Record<string, unknown>;
  /** The folder that relative paths start from. */
  base: string;
  /** Set for a project's file. */
  project?: { trusted: boolean };
  /** The values were typed as text, so `3` may mean a number and `a,b` a list. */
  textual?: boolean;
  /** What the user calls a key in this layer. */
  spell?(name: string): string;
}

const MODEL_VARIABLES = {
  provider: "LLM_PROVIDER",
  model: "LLM_MODEL",
  base_url: "LLM_BASE_URL",
  api_key: "LLM_API_KEY",
};

export function environmentLayer(shape: object, env: Environment, base: string): Layer {
  const values: Record<string, unknown> = {};
  const spellings = new Map<string, string>();
  const generic = Object.keys(env)
    .filter((variable) => /^CAMBIUM_[A-Z0-9]/.test(variable) && variable !== "CAMBIUM_HOME")
    .map((variable) => [variable.slice("CAMBIUM_".length).toLowerCase().replaceAll("__", "."), variable] as const);
  // These are not Cambium's alone, so they are no mistake where the schema has no use for them.
  const shared = Object.entries(MODEL_VARIABLES).filter(([name]) => name in shape);
  for (const [name, variable] of [...shared, ...generic]) {
    if (!env[variable]) continue;
    setValueAt(values, name.split("."), env[variable]);
    spellings.set(name, variable);
  }
  return { source: "the environment", values, base, textual: true, spell: (name) => spellings.get(name) ?? name };
}

/** The value as its schema reads it, or `undefined` for a `null` that only means "not set". */
export function parseValue(key: Key, raw: unknown, layer: Layer): unknown {
  if (raw === null) return z.safeParse(key.schema, null).data;
  const readings = (layer.textual ? readingsOf(raw) : [raw]).map((reading) => z.safeParse(key.schema, reading));
  const accepted = readings.find((reading) => reading.success);
  if (accepted) return accepted.data;
  // The reading that had the right type has the most to say about what is wrong.
  const rightType = readings.find(
    ({ error }) => !error?.issues.some(({ code, path }) => code === "invalid_type" && path.length === 0),
  );
  const { name, expected } = describeProblem((rightType ?? readings[0])?.error ?? new z.core.$ZodError([]), key.path);
  throw badValue(layer, name, expected);
}

export function badValue({ source, spell }: Layer, name: string, expected: string): CambiumError {
  return new CambiumError("config", `Bad value for ${spell?.(name) ?? name} in ${source}: ${expected}.`);
}

function readingsOf(raw: unknown): unknown[] {
  const json = mapStrings(raw, (text) => {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  });
  if (typeof raw !== "string") return [raw, json];
  const flag = /^(1|yes|on|true)$/i.test(raw) ? [true] : /^(0|no|off|false)$/i.test(raw) ? [false] : [];
  return [raw, json, ...flag, raw.split(",").map((item) => item.trim())];
}

function mapStrings(value: unknown, change: (text: string) => unknown): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapStrings(item, change)]));
}

export function absolutePaths(value: unknown, { base }: Layer): unknown {
  // A pattern such as `**/*.pem` is meant to match anywhere.
  return mapStrings(value, (path) => (path.startsWith("**") ? path : resolvePath(base, path)));
}

/** The file that a value names, if it is a path and not prose. */
export function fileNamedBy(value: unknown, { base }: Layer): string | undefined {
  if (typeof value !== "string" || /[\n\0]/.test(value) || value.trim() === "") return undefined;
  const file = resolvePath(base, value);
  return /^((\.{1,2}|~)?\/\S*|\S+\.(md|txt))$/.test(value) || existsSync(file) ? file : undefined;
}

/** After following links. A file that is missing is judged by its name. */
export function isInside(folder: string, file: string): boolean {
  const [from, to] = existsSync(file) ? [realpathSync(folder), realpathSync(file)] : [resolve(folder), resolve(file)];
  return isWithin(from, to);
}

export function textOrFile(key: Key, value: unknown, layer: Layer): unknown {
  const file = fileNamedBy(value, layer);
  if (file !== undefined && !existsSync(file))
    throw badValue(layer, key.name, `expected prose or a file, and there is no ${file}`);
  return file === undefined ? value : readText(file);
}
