import type { Parser } from "web-tree-sitter";
import type { Part } from "../part.ts";
import type { Places } from "../places.ts";
import { type Analysis, type Cwds, type Outcome, Unreadable } from "./analysis.ts";
import { addCommand } from "./command.ts";
import { loadParser } from "./parser.ts";
import { mentionsIn, touchesOf } from "./touches.ts";
import { walk } from "./walk.ts";
import { literal } from "./word.ts";

const MAX_COMMAND_LENGTH = 20_000;

const MAX_NESTING = 8;

/** Words with nothing for the shell to interpret, which need no parser. */
const PLAIN = /^[ \t]*[\w./+-]+([ \t][\w \t./:,+@%=-]*)?$/;
const KEYWORD =
  /^\s*(if|then|else|elif|fi|for|while|until|do|done|case|esac|select|function|coproc|export|declare|typeset|local|readonly|unset)\b/;

function isPlain(source: string): boolean {
  return PLAIN.test(source) && !KEYWORD.test(source);
}

/** About a tenth of a second. */
const MAX_RESCANNED = 2_000_000;

/** In a here-document that expands, the grammar reads the line again from its start at every `$`. */
function stallsParser(source: string): boolean {
  if (!/<<-?[ \t]*[^\s'"\\<-]/.test(source)) return false;
  return source.split("\n").reduce((sum, line) => sum + (line.split("$").length - 1) * line.length, 0) > MAX_RESCANNED;
}

/** Every simple command and redirection of a command line, wherever it is nested. Nothing is run. */
export async function analyseCommand(command: string, cwd: string, places: Places): Promise<Part[]> {
  if (command.length > MAX_COMMAND_LENGTH) {
    return [unreadable(command, "is over 20,000 characters, too long for the rules to read", cwd, places)];
  }
  if (process.platform === "win32") return [unreadable(command, "cannot be read by the rules on Windows", cwd, places)];
  const parser = isPlain(command) ? undefined : await loadParser();
  let depth = 0;
  const analysis: Analysis = {
    places,
    parts: [],
    variables: new Map(),
    made: new Map(),
    downloads: 0,
    script(source, cwds) {
      if (++depth > MAX_NESTING) throw new Unreadable();
      const outcome = read(source, cwds, analysis, parser);
      depth--;
      return outcome;
    },
  };
  try {
    analysis.script(command, [cwd]);
  } catch (error) {
    // A line nested thousands deep overflows the stack.
    if (!(error instanceof Unreadable || error instanceof RangeError)) throw error;
    return [unreadable(command, "cannot be parsed", cwd, places), ...analysis.parts];
  }
  // Even a line that runs no program is a command to the rules and the modes.
  if (analysis.parts.some((part) => part.kind === "command")) return analysis.parts;
  return [
    ...analysis.parts,
    { kind: "command", text: command, readOnly: true, byProgram: true, touches: [], flags: [] },
  ];
}

function read(source: string, cwds: Cwds, analysis: Analysis, parser: Parser | undefined): Outcome {
  if (isPlain(source)) {
    const words = source.trim().split(/[ \t]+/);
    return addCommand({ words: words.map(literal), assignments: [], stdin: undefined }, analysis, cwds);
  }
  const tree = source.includes("\0") || stallsParser(source) ? undefined : parser?.parse(source);
  try {
    if (!tree || tree.rootNode.hasError) throw new Unreadable();
    const { startIndex, endIndex } = tree.rootNode;
    const lastEnd = tree.rootNode.lastChild?.endIndex ?? endIndex;
    if (/[^ \t\n]/.test(source.slice(0, startIndex) + source.slice(lastEnd))) throw new Unreadable();
    return walk(tree.rootNode, { analysis, cwds });
  } finally {
    tree?.delete();
  }
}

/** A rough split still lets a deny rule or a denied path catch what it plainly names. */
function unreadable(command: string, does: string, cwd: string, { home }: Places): Part {
  const bare = command.replace(/\\\n|["'\\]/g, "");
  const { touches } = touchesOf(mentionsIn(bare.split(/[\s;&|()<>`=,]+/), home), cwd);
  const aliases = bare.split(/[\n;&|()`]+/).map((piece) => piece.trim().replace(/\s+/g, " "));
  const flags = [{ kind: "unreadable", does } as const];
  return { kind: "command", text: command, aliases, starts: [""], readOnly: false, byProgram: true, touches, flags };
}
