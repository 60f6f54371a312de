import type { LanguageFn } from "highlight.js";
import { blue, cyan, dim, green, magenta, type Paint, plain, red } from "./style.ts";

/** Styles the last line of some code. The lines before it tell whether a string or a comment is open. */
export type Highlighter = (lines: readonly string[]) => string;

const GRAMMARS: Record<string, () => Promise<{ default: LanguageFn }>> = {
  "bash sh zsh shell console": () => import("highlight.js/lib/languages/bash"),
  "cpp c h cc hpp c++": () => import("highlight.js/lib/languages/cpp"),
  "csharp cs": () => import("highlight.js/lib/languages/csharp"),
  "css scss": () => import("highlight.js/lib/languages/css"),
  "diff patch": () => import("highlight.js/lib/languages/diff"),
  "dockerfile docker": () => import("highlight.js/lib/languages/dockerfile"),
  "go golang": () => import("highlight.js/lib/languages/go"),
  "ini toml": () => import("highlight.js/lib/languages/ini"),
  java: () => import("highlight.js/lib/languages/java"),
  "json jsonc jsonl": () => import("highlight.js/lib/languages/json"),
  "kotlin kt": () => import("highlight.js/lib/languages/kotlin"),
  php: () => import("highlight.js/lib/languages/php"),
  "python py": () => import("highlight.js/lib/languages/python"),
  r: () => import("highlight.js/lib/languages/r"),
  "ruby rb": () => import("highlight.js/lib/languages/ruby"),
  "rust rs": () => import("highlight.js/lib/languages/rust"),
  sql: () => import("highlight.js/lib/languages/sql"),
  swift: () => import("highlight.js/lib/languages/swift"),
  "typescript ts tsx javascript js jsx mjs cjs": () => import("highlight.js/lib/languages/typescript"),
  "xml html svg": () => import("highlight.js/lib/languages/xml"),
  "yaml yml": () => import("highlight.js/lib/languages/yaml"),
};

const PAINTS: [scopes: RegExp, paint: Paint][] = [
  [/^(comment|quote|meta)/, dim],
  [/^(keyword|selector-tag|name)/, magenta],
  [/^(string|regexp|addition)/, green],
  [/^(number|literal|attr|symbol|variable)/, cyan],
  [/^(title|section|type|built_in)/, blue],
  [/^deletion/, red],
];

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };
const LONGEST_INPUT = 4000;

const unhighlighted: Highlighter = (lines) => lines.at(-1) ?? "";

export async function highlighterFor(name: string): Promise<Highlighter> {
  const [language, load] = Object.entries(GRAMMARS).find(([all]) => all.split(" ").includes(name.toLowerCase())) ?? [];
  if (!language || !load) return unhighlighted;
  const [{ default: core }, { default: grammar }] = await Promise.all([import("highlight.js/lib/core"), load()]);
  if (!core.getLanguage(language)) core.registerLanguage(language, grammar);
  return (lines) => {
    const code = [lines.join("\n"), unhighlighted(lines)].find(({ length }) => length <= LONGEST_INPUT);
    return code === undefined ? unhighlighted(lines) : lastLineOf(core.highlight(code, { language }).value);
  };
}

function lastLineOf(html: string): string {
  const open: Paint[] = [];
  let line = "";
  for (const [part, scope] of html.matchAll(/<span class="(?:hljs-)?([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (scope !== undefined) open.push(PAINTS.find(([scopes]) => scopes.test(scope))?.[1] ?? plain);
    else if (part === "</span>") open.pop();
    else if (part === "\n") line = "";
    else line += (open.at(-1) ?? plain)(part.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity));
  }
  return line;
}
