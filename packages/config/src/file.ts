import { readFileSync, statSync } from "node:fs";
import {
  CambiumError,
  decodeTextFile,
  errnoOf,
  isJsonObject,
  isShallow,
  type JsonObject,
  MAX_JSON_DEPTH,
  messageOf,
} from "@cambium/protocol";

const MAX_BYTES = 1024 * 1024;
/** The YAML parser's time grows with the square of the keys. This is some 5,000 of them. */
const MAX_YAML_TOKENS = 30_000;

export function readText(file: string): string {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_BYTES) throw new Error("it is larger than 1 MiB");
    return decodeTextFile(readFileSync(file));
  } catch (error) {
    const missing = errnoOf(error) === "ENOENT";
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
  if (!isShallow(value)) throw tooDeep(file);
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
    throw tooDeep(file);
  }
  const [first] = errors;
  if (!first) return value;
  const problem = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  throw syntaxError(file, text, first.offset, pastedMark(text.charAt(first.offset)) ?? problem);
}

async function parseYaml(file: string, text: string): Promise<unknown> {
  const { default: yaml } = await import("yaml");
  if (!Iterator.from(new yaml.Lexer().lex(text)).drop(MAX_YAML_TOKENS).next().done)
    throw new CambiumError("config", `${file} has too many keys and values for YAML. Shorten it, or write it as JSON.`);
  try {
    const document = yaml.parseDocument(text, { prettyErrors: false, merge: true, logLevel: "error" });
    // To YAML these marks are letters, so a rule or a denied path that has one would load and match nothing.
    yaml.visit(document, {
      Scalar(_, { type, source = "", range }) {
        const mark = type === "PLAIN" && pastedMark(source);
        if (mark && range) throw new yaml.YAMLParseError([range[0], range[1]], "UNEXPECTED_TOKEN", mark);
      },
    });
    if (document.errors[0]) throw document.errors[0];
    return document.toJS();
  } catch (error) {
    if (messageOf(error).includes("call stack")) throw tooDeep(file);
    if (messageOf(error).includes("alias count"))
      throw new CambiumError("config", `${file} expands its aliases more than 100 times. Write the values out.`);
    const offset = error instanceof yaml.YAMLError ? error.pos[0] : 0;
    throw syntaxError(file, text, offset, messageOf(error));
  }
}

/** What a web page or a word processor has left before or around a key or a value. */
function pastedMark(text: string): string | undefined {
  if (/^(\w+:|-)?\u00a0/.test(text)) return "a no-break space stands in place of an ordinary one";
  return /^[“”„‘’](.*[“”’])?$/.test(text) ? "a curly quote stands in place of a straight one" : undefined;
}

function syntaxError(file: string, text: string, offset: number, problem: string): CambiumError {
  const line = text.slice(0, offset).split("\n").length;
  return new CambiumError("config", `${file}, line ${line}: ${problem}. Correct the file's syntax there.`);
}

function tooDeep(file: string): CambiumError {
  return new CambiumError("config", `${file} is nested too deeply: the limit is ${MAX_JSON_DEPTH} levels. Flatten it.`);
}
