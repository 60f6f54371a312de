import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { matchesGlob, resolve } from "node:path";
import { CambiumError, errnoOf, isJsonObject } from "@cambium/protocol";
import { type Builtin, usageOf } from "../tools/builtin.ts";
import { describeFile } from "../tools/stat.ts";
import { writeFile } from "../tree/files.ts";

const MAX_BYTES = 10 * 1024 * 1024;
const MAX_NAMES = 10_000;

type Fields = Record<string, string | undefined>;

/** What to print, or a program that does the work. */
export type Effect = { output: string | Uint8Array } | { argv: [string, ...string[]] };

/** A model gets these as numbered pages. In a pipe they are plain, so that what one reads another can write. */
const RUN: Record<string, (fields: Fields) => Effect> = {
  "fs.read"({ path = "", offset, limit }) {
    const bytes = readBounded(path);
    if (offset === undefined && limit === undefined) return { output: bytes };
    const from = count("OFFSET", offset ?? "1") - 1;
    const lines = bytes.toString("latin1").split(/(?<=\n)/);
    const page = lines.slice(from, limit === undefined ? undefined : from + count("LIMIT", limit));
    return { output: Buffer.from(page.join(""), "latin1") };
  },
  "fs.list"({ path = ".", glob = "" }) {
    const entries = readdirSync(path, { withFileTypes: true }).filter(({ name }) => !glob || matchesGlob(name, glob));
    if (entries.length > MAX_NAMES) throw failure(`${path} has over ${MAX_NAMES} names. Give a GLOB.`);
    const lines = entries.map((entry) => `${entry.name}${entry.isDirectory() ? "/" : ""}\n`);
    return { output: lines.sort().join("") };
  },
  "fs.stat": ({ path = "" }) => ({ output: `${describeFile(path, path)}\n` }),
  "fs.grep": ({ pattern = "", path = ".", glob }) => ({
    argv: ["grep", "-rnIE", "--exclude-dir=.git", ...(glob ? [`--include=${glob}`] : []), "-e", pattern, "--", path],
  }),
  "fs.write": ({ path = "", content = "" }) => replaceFile(path, content),
  "fs.replace"({ path = "", old_text = "", new_text = "" }) {
    const bytes = readBounded(path);
    const at = bytes.indexOf(old_text);
    if (at < 0 || at !== bytes.lastIndexOf(old_text))
      throw failure(`OLD_TEXT must be in ${path} exactly once, and is ${at < 0 ? "not there" : "there more often"}.`);
    const after = bytes.subarray(at + Buffer.byteLength(old_text));
    return replaceFile(path, Buffer.concat([bytes.subarray(0, at), Buffer.from(new_text), after]));
  },
  "shell.exec": ({ command = "" }) => ({ argv: ["/bin/sh", "-c", command] }),
};

/** The fields come as arguments, or as a JSON object in one argument or on stdin. Stdin can also be the last field. */
export async function runBuiltin(
  name: string,
  builtin: Builtin,
  args: readonly string[],
  stdin: () => Promise<Buffer | undefined>,
): Promise<Effect> {
  const names = builtin.fields.map((field) => field.replace("?", ""));
  const required = builtin.fields.filter((field) => !field.endsWith("?"));
  const misuse = new CambiumError(
    "config",
    `Usage: ${usageOf(name, builtin)}, or a JSON object of ${names.join(", ")}.`,
  );
  let words = name === "shell.exec" && args.length > 1 ? [args.join(" ")] : [...args];
  if (words.length === required.length - 1 || (words.length === 0 && required.length > 0)) {
    const piped = objectIn(words, names) ? undefined : await stdin();
    if (piped?.length && name === "fs.write" && words[0] !== undefined) return replaceFile(words[0], piped);
    if (piped?.length) words = [...words, piped.toString().replace(/\r?\n$/, "")];
  }
  const fields = objectIn(words, names) ?? Object.fromEntries(words.map((word, index) => [names[index] ?? "", word]));
  const run = RUN[name];
  const fits = Object.keys(fields).every((key) => names.includes(key)) && required.every((key) => key in fields);
  if (!run || !fits) throw misuse;
  try {
    return run(fields);
  } catch (error) {
    throw errnoOf(error) === "ENOENT" ? failure(`${fields.path} does not exist. Check the path.`) : error;
  }
}

function objectIn([word = "", ...rest]: readonly string[], names: readonly string[]): Fields | undefined {
  if (rest.length > 0 || !/^\s*\{\s*["}]/.test(word)) return undefined;
  try {
    const value: unknown = JSON.parse(word);
    const pairs = isJsonObject(value) ? Object.entries(value) : [];
    if (pairs.every(([, each]) => typeof each !== "object"))
      return Object.fromEntries(pairs.map(([key, each]) => [key, String(each)]));
  } catch {
    // Reported below, as one fault with a value of the wrong kind.
  }
  throw new CambiumError("config", `The input is not a JSON object of plain values for ${names.join(", ")}.`);
}

function readBounded(path: string): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw failure(`${path} is not a file.`);
  if (stats.size > MAX_BYTES) throw failure(`${path} is larger than 10 MiB. Use shell.exec for it.`);
  return readFileSync(path);
}

function replaceFile(path: string, content: string | Uint8Array): Effect {
  const exists = existsSync(path);
  if (exists && !statSync(path).isFile()) throw failure(`${path} is not a file.`);
  writeFile(exists ? realpathSync(path) : resolve(path), content, exists ? undefined : 0o644);
  return { output: "" };
}

function count(name: string, value: string): number {
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new CambiumError("config", `${name} counts lines from 1, and cannot be "${value}".`);
}

function failure(message: string): CambiumError {
  return new CambiumError("failed", message);
}
