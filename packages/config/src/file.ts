import { readFileSync, statSync } from "node:fs";
import { CambiumError, decodeTextFile, isJsonObject, type JsonObject, messageOf } from "@cambium/protocol";

const MAX_BYTES = 1024 * 1024;

export function readText(file: string): string {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_BYTES) throw new Error("it is larger than 1 MiB");
    return decodeTextFile(readFileSync(file));
  } catch (error) {
    const missing = error instanceof Error && "code" in error && error.code === "ENOENT";
    throw new CambiumError(
      "config",
      `Cannot read ${file}: ${missing ? "there is no such file" : messageOf(error)}. Check the path.`,
    );
  }
}

export function isJsonFile(file: string): boolean {
  return /\.jsonc?$/i.test(file);
}

/** JSON with comments and trailing commas, or YAML. */
export async function parseConfig(file: string, text: string): Promise<JsonObject> {
  const value = (isJsonFile(file) ? await parseJson(file, text) : await parseYaml(file, text)) ?? {};
  if (!isJsonObject(value))
    throw new CambiumError("config", `${file} must hold keys and their values, such as {"model": "…"}.`);
  return value;
}

async function parseJson(file: string, text: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch {
    // Plain JSON, the usual case, does not pay for loading the lenient parser.
  }
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const errors: Parameters<typeof parse>[1] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    throw syntaxError(file, 1, "it is nested too deeply");
  }
  const [first] = errors;
  if (!first) return value;
  const problem = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  throw syntaxError(file, text.slice(0, first.offset).split("\n").length, problem);
}

async function parseYaml(file: string, text: string): Promise<unknown> {
  const { default: yaml } = await import("yaml");
  try {
    return yaml.parse(text, { prettyErrors: false, merge: true, logLevel: "error" });
  } catch (error) {
    const offset = error instanceof yaml.YAMLError ? error.pos[0] : 0;
    throw syntaxError(file, text.slice(0, offset).split("\n").length, messageOf(error));
  }
}

function syntaxError(file: string, line: number, problem: string): CambiumError {
  return new CambiumError("config", `${file}, line ${line}: ${problem}. Correct the file's syntax there.`);
}
