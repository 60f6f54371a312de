import { existsSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { CambiumError, isWithin } from "@cambium/protocol";
import { namesIn, readText } from "../tree/files.ts";
import { isModelName } from "../tree/models.ts";
import type { Profile } from "./profile.ts";

const CAPABILITIES = ["tools", "skills", "channels", "subagents", "schedules"];
const MAX_LISTED = 40;

/** A comment, a string, a word or one other character. An unclosed one runs to the end, so nothing is read twice. */
const TOKEN =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|`(?:\\[\s\S]|[^`\\])*`?|[\w$]+|\S/g;

export function isEveProject(folder: string): boolean {
  return ["instructions.md", "agent.ts"].some((file) => existsSync(join(folder, "agent", file)));
}

/** Reads two files and the names of some others. None of the project's code is run. */
export function importEve(folder: string): Profile {
  const instructions = readInside(folder, "agent/instructions.md");
  if (instructions === undefined)
    throw new CambiumError(
      "config",
      `${folder} has no agent/instructions.md. Only static instructions can be imported.`,
    );
  const literal = literalModel(readInside(folder, "agent/agent.ts") ?? "");
  const model = literal?.includes("/") && isModelName(literal) ? literal : undefined;
  const found = CAPABILITIES.flatMap((kind) => {
    const names = namesIn(join(folder, "agent", kind)).map((name) => name.replace(/\.\w+$/, ""));
    const more = names.length > MAX_LISTED ? [`and ${names.length - MAX_LISTED} more`] : [];
    return names.length > 0 ? [`${kind}: ${[...names.slice(0, MAX_LISTED), ...more].join(", ")}`] : [];
  });
  const origin = `Imported from the Eve project ${basename(folder)}.`;
  const description = [origin, ...(found.length > 0 ? ["Found there, and not installed:", ...found] : [])].join("\n");
  return {
    source: folder,
    name: basename(folder),
    draft: { description, instructions, model },
    warnings: model ? [] : ['agent/agent.ts has no literal model: "provider/model", so no model was imported.'],
  };
}

/** A link in somebody else's project must not bring one of this user's files into a prompt. */
function readInside(folder: string, path: string): string | undefined {
  const file = join(folder, path);
  if (existsSync(file) && !isWithin(realpathSync(folder), realpathSync(file)))
    throw new CambiumError("config", `${file} is a link out of the project. Put the file itself there.`);
  return readText(file);
}

/** The outermost `model:` of the source, if its whole value is one string. Deeper ones belong to other settings. */
export function literalModel(source: string): string | undefined {
  const tokens = (source.match(TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token));
  let depth = 0;
  let best: { depth: number; value: string | undefined } | undefined;
  for (const [index, token] of tokens.entries()) {
    if (token === "{") depth++;
    if (token === "}") depth--;
    if (!/^(["']?)model\1$/.test(token) || !/^[{,]$/.test(tokens[index - 1] ?? "")) continue;
    if (best && best.depth <= depth) continue;
    const [colon, value = "", after = ""] = tokens.slice(index + 1, index + 4);
    const whole = colon === ":" && /^([,}]|as)$/.test(after);
    best = { depth, value: whole ? /^(["'`])([^\\$]*)\1$/.exec(value)?.[2] : undefined };
  }
  return best?.value;
}
