import { CambiumError, type Effect, messageOf, resolvePath } from "@cambium/protocol";
import type { Authority, Venue } from "./authority.ts";
import type { Ruling } from "./court.ts";
import type { ApprovalMode } from "./mode.ts";
import { toolNamed } from "./rules.ts";

export type Explanation = {
  /** `review` means that the monitor would rule on it. */
  verdict: Ruling["verdict"];
  /** The rule, flag or mode that decides. */
  by: string;
  mode: ApprovalMode;
  sandboxed: boolean;
  parts: Pick<Ruling, "verdict" | "by" | "reason">[];
  /** The rules that an answer for the session or for always would add. */
  remember: string[];
  /** All of the above, for a person. */
  text: string;
};

const EFFECT_OF: Record<string, (argument: string) => Effect> = {
  bash: (command) => ({ kind: "command", command }),
  unsandboxed: (command) => ({ kind: "command", command, unsandboxed: true }),
  run_js: (source) => ({ kind: "code", language: "javascript", source }),
  read_file: (path) => ({ kind: "read", path }),
  grep_files: (path) => ({ kind: "read", path }),
  list_files: (path) => ({ kind: "read", path }),
  write_file: (path) => ({ kind: "write", path }),
  replace_in_file: (path) => ({ kind: "write", path }),
  fetch_url: (url) => ({ kind: "host", host: URL.parse(url)?.host || url }),
};

/** Judges a call without making it: `git push`, `write_file docs/a.md`, `bash(ls)`, or a tool with JSON arguments. */
export async function explain(authority: Authority, call: string, venue: Venue): Promise<Explanation> {
  const { name, effects: declared } = await callOf(call.trim(), venue);
  const effects = declared?.map((effect) =>
    "path" in effect ? { ...effect, path: resolvePath(venue.cwd, effect.path) } : effect,
  );
  const {
    verdict,
    by,
    reason,
    hint,
    remember = [],
    rulings,
    court,
    sandbox,
    noSandbox,
  } = await authority.hear({
    ...venue,
    name,
    effects,
  });
  const parts = rulings.map((ruling) => ({ verdict: ruling.verdict, by: ruling.by, reason: ruling.reason }));
  const sandboxed = sandbox !== undefined && verdict !== "deny";
  const lines = [
    `${verdict} (${by})${sandboxed ? ", in the sandbox" : ""}: ${reason}`,
    ...(parts.length > 1 ? parts.map((part) => `  ${part.verdict.padEnd(6)} ${part.reason}`) : []),
    ...(noSandbox ? [`There is no sandbox here. ${noSandbox}`] : []),
    ...(hint && verdict !== "allow" ? [`To allow it: ${hint}`] : []),
  ];
  return { verdict, by, mode: court.mode, sandboxed, parts, remember, text: lines.join("\n") };
}

async function callOf(
  call: string,
  { session }: Venue,
): Promise<{ name: string; effects: readonly Effect[] | undefined }> {
  if (call === "")
    throw new CambiumError("failed", 'Name a call to explain, such as "git push" or "write_file docs/a.md".');
  const [, word = "", enclosed, spaced] = /^([\w.-]+)(?:\((.*)\)|\s+(.*))?$/s.exec(call) ?? [];
  const argument = enclosed ?? spaced ?? "";
  const name = toolNamed(word);
  const tool = session?.tools.find((one) => one.name.toLowerCase() === name);
  const simple = Object.hasOwn(EFFECT_OF, name) ? EFFECT_OF[name] : undefined;
  if (session && tool?.effects && (!simple || argument.startsWith('{"'))) {
    try {
      return { name, effects: tool.effects(await tool.input.parseAsync(JSON.parse(argument || "{}")), session) };
    } catch (error) {
      throw new CambiumError("failed", `Give the arguments of ${name} as a JSON object. ${messageOf(error)}`);
    }
  }
  // In `bash -c …`, bash is the program and not the tool.
  if (simple && !(name === "bash" && argument.startsWith("-"))) {
    return { name: name === "unsandboxed" ? "bash" : name, effects: [simple(argument)] };
  }
  if ((tool && !simple) || name.startsWith("mcp__")) return { name, effects: undefined };
  return { name: "bash", effects: [{ kind: "command", command: call }] };
}
