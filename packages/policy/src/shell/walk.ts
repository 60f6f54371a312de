import type { Node } from "web-tree-sitter";
import {
  type Analysis,
  addOpaque,
  type Cwds,
  either,
  isHarmlessVariable,
  type Outcome,
  type Stdin,
  Unreadable,
  union,
  unmoved,
} from "./analysis.ts";
import { addCommand } from "./command.ts";
import { readWord, readWordsWithin, WORD_TYPES, type WordScope } from "./read-word.ts";
import { readRedirects } from "./redirects.ts";
import { expand, literal, madeBy, type Word } from "./word.ts";

interface Position {
  analysis: Analysis;
  cwds: Cwds;
  stdin?: Stdin;
  /** The grammar hangs a redirection on a whole list, and a pipe too. Both belong to its last command. */
  redirects?: readonly Node[];
  piped?: boolean;
}

const OPERAND = String.raw`(?:"[^"@]*"|'[^']*'|[\w./~-]+)`;
const CONDITION = `(?:! )?(?:-[a-uw-z] ${OPERAND}|${OPERAND} (?:==?|!=) ${OPERAND})`;

/** `-v` and the numeric comparisons evaluate their operands as code, and an unquoted word may turn into one of them. */
const INERT_TEST = new RegExp(String.raw`^\[\[? ${CONDITION}(?: (?:&&|\|\|) ${CONDITION})* \]\]?$`);

/** Adds the parts of a statement, and says where it leaves the shell. */
export function walk(node: Node, position: Position): Outcome {
  const { analysis, cwds, stdin, redirects = [] } = position;
  if (node.type === "redirected_statement") return redirected(node, position);
  requireOnlySpaceBetween(node);
  const statements = node.namedChildren.filter(({ type }) => type !== "comment");
  const [first, last] = [statements[0], statements.at(-1)];

  if (node.type === "list" && first && last) {
    const operator = node.children.find((child) => !child.isNamed)?.type;
    return chain(walk(first, { analysis, cwds, stdin }), operator, (next) => walk(last, { ...position, cwds: next }));
  }
  if (node.type === "pipeline") return pipeline(statements, position);
  if (node.type === "negated_command" && last) return unmoved(either(walk(last, position)));

  const outcome = node.type === "command" ? command(node, position) : compound(node, position, redirects);
  return position.piped ? unmoved(cwds) : outcome;
}

function chain(left: Outcome, operator: string | undefined, right: (cwds: Cwds) => Outcome): Outcome {
  const entry = operator === "&&" ? left.ok : left.failed;
  // A branch that seems unreachable is judged all the same.
  const { ok, failed } = right(entry.length > 0 ? entry : either(left));
  return operator === "&&" ? { ok, failed: union(left.failed, failed) } : { ok: union(left.ok, ok), failed };
}

function pipeline(stages: readonly Node[], position: Position, downloads = position.analysis.downloads): Outcome {
  const { analysis } = position;
  let { cwds, stdin } = position;
  for (const stage of stages) {
    const redirects = stage === stages.at(-1) ? position.redirects : [];
    cwds = either(walk(stage, { analysis, cwds, stdin, redirects, piped: true }));
    stdin = { kind: "stream", downloaded: analysis.downloads > downloads };
  }
  return unmoved(cwds);
}

function redirected(node: Node, position: Position): Outcome {
  requireOnlySpaceBetween(node);
  const { analysis } = position;
  const { downloads } = analysis;
  const body = node.childForFieldName("body");
  const own = node.namedChildren.filter(({ type }) => type.endsWith("_redirect"));
  const redirects = [...own, ...(position.redirects ?? [])];
  let outcome = body ? walk(body, { ...position, redirects }) : compound(undefined, position, redirects);
  // Whatever follows `<<EOF` on its line is filed under the here-document.
  for (const document of own.filter(({ type }) => type === "heredoc_redirect")) {
    const piped = document.namedChildren.find(({ type }) => type === "pipeline");
    const right = document.childForFieldName("right");
    const stdin: Stdin = { kind: "stream", downloaded: analysis.downloads > downloads };
    if (piped) outcome = pipeline(piped.namedChildren, { analysis, cwds: either(outcome), stdin }, downloads);
    if (right) outcome = unmoved(union(either(outcome), either(walk(right, { analysis, cwds: either(outcome) }))));
  }
  return outcome;
}

function scopeOf({ analysis, cwds }: Position): WordScope {
  return { analysis, cwds, substitute: (node) => sequence(node, { analysis, cwds }) };
}

function command(node: Node, position: Position): Outcome {
  const scope = scopeOf(position);
  const isRedirect = ({ type }: Node): boolean => type.endsWith("_redirect");
  const { stdin, words } = readRedirects([...node.children.filter(isRedirect), ...(position.redirects ?? [])], scope);
  const own = node.children.filter((child) => !isRedirect(child));
  // The grammar takes the `{name}` of `{name}>file`, which sets a variable, for an argument.
  const setsVariable = (one: Node): boolean => /^\{\w+(\[.*\])?\}$/.test(one.text);
  if ([...own, ...words].some((one) => one.type === "subshell" || setsVariable(one))) throw new Unreadable();
  const assignments = own.filter(({ type }) => type === "variable_assignment").map((one) => assignment(one, scope));
  const argv = [...own.filter(({ type }) => type !== "variable_assignment"), ...words].map((one) =>
    readWord(one, scope),
  );
  return addCommand({ words: argv, assignments, stdin: stdin ?? position.stdin }, position.analysis, position.cwds);
}

function assignment(node: Node, scope: WordScope): Word {
  const name = node.childForFieldName("name")?.text ?? "";
  const value = node.childForFieldName("value");
  if (!/^\w+$/.test(name) || value?.type === "array") {
    addOpaque(scope.analysis, node.text);
    readWordsWithin(node, scope);
    return { text: node.text, known: false };
  }
  const word = value ? readWord(value, scope) : literal("");
  remember(name, [word], scope);
  return { text: `${name}=${word.text}`, known: word.known };
}

function remember(name: string, values: readonly Word[], { analysis, cwds }: WordScope): void {
  const words = values.flatMap((value) => cwds.flatMap((cwd) => expand(value, cwd)));
  const texts = words.flatMap(({ text, known, guesses }) => (known ? [text] : (guesses ?? [])));
  const kinds = new Set(values.map(madeBy));
  if (analysis.made.has(name)) kinds.add(analysis.made.get(name));
  analysis.made.set(name, kinds.size === 1 ? [...kinds][0] : undefined);
  analysis.variables.set(name, [...new Set([...(analysis.variables.get(name) ?? []), ...texts])]);
}

/** A lower-case name is the script's own; an upper-case one, such as `PATH`, may steer the programs after it. */
function addIfSteering(analysis: Analysis, text: string): void {
  const [name = ""] = text.split("=");
  if (!isHarmlessVariable(name) && !/^(?!.*_proxy$|npm_)[a-z][a-z\d_]*$/.test(name)) addOpaque(analysis, text);
}

function compound(node: Node | undefined, outer: Position, redirects: readonly Node[]): Outcome {
  const { analysis, cwds } = outer;
  const scope = scopeOf(outer);
  const { stdin, words } = readRedirects(redirects, scope);
  if (words.length > 0) throw new Unreadable();
  if (!node) return unmoved(cwds);
  const position = { analysis, cwds, stdin: stdin ?? outer.stdin };

  switch (node.firstChild?.type === "((" ? "arithmetic" : node.type) {
    case "variable_assignment":
      addIfSteering(analysis, assignment(node, scope).text);
      return unmoved(cwds);
    case "declaration_command":
    case "unset_command": {
      const read = (one: Node): Word =>
        one.type === "variable_assignment" ? assignment(one, scope) : readWord(one, scope);
      return addCommand({ words: node.children.map(read), assignments: [], stdin: undefined }, analysis, cwds);
    }
    case "test_command":
      // Between single brackets `>` redirects and `;` ends the command, which the grammar does not know.
      if (!node.text.startsWith("[[") && /[<>;|&\n]/.test(node.text.replace(/"[^"]*"|'[^']*'/g, "")))
        throw new Unreadable();
      if (!INERT_TEST.test(node.text)) addOpaque(analysis, node.text);
      readWordsWithin(node, scope);
      return unmoved(cwds);
    case "arithmetic":
      addOpaque(analysis, node.text);
      readWordsWithin(node, scope);
      return unmoved(cwds);
    case "subshell":
      sequence(node, position);
      return unmoved(cwds);
    case "program":
    case "compound_statement":
    case "variable_assignments":
      return sequence(node, position);
    case "if_statement":
    case "elif_clause":
    case "else_clause":
    case "case_statement":
    case "case_item":
      return unmoved(union(cwds, either(sequence(node, position, true))));
    case "do_group":
    case "while_statement":
      return repeated(node, position);
    case "for_statement": {
      const name = node.childForFieldName("variable")?.text ?? "";
      remember(
        name,
        node.childrenForFieldName("value").map((value) => readWord(value, scope)),
        scope,
      );
      addIfSteering(analysis, name);
      return bodyOf(node, position);
    }
    case "c_style_for_statement":
    case "function_definition": {
      const header = node.text.slice(0, (node.childForFieldName("body")?.startIndex ?? 0) - node.startIndex);
      if (/`|\$\(/.test(header)) throw new Unreadable();
      addOpaque(analysis, header.trim());
      readRedirects(node.childrenForFieldName("redirect"), scope);
      return bodyOf(node, position);
    }
    default:
      throw new Unreadable();
  }
}

function bodyOf(node: Node, position: Position): Outcome {
  const body = node.childForFieldName("body");
  return unmoved(union(position.cwds, body ? either(walk(body, position)) : []));
}

/** A loop that changes directory can end up anywhere, so it is judged again from an unknown one. */
function repeated(node: Node, position: Position): Outcome {
  const after = union(position.cwds, either(sequence(node, position)));
  if (after.length === position.cwds.length || position.cwds.includes(undefined)) return unmoved(after);
  return unmoved(union(after, either(sequence(node, { ...position, cwds: [undefined] })), [undefined]));
}

/** With `branching`, any of the statements may be skipped. */
function sequence(node: Node, position: Position, branching = false): Outcome {
  requireOnlySpaceBetween(node);
  let outcome = unmoved(position.cwds);
  for (const child of node.namedChildren) {
    const here = { ...position, cwds: either(outcome) };
    if (child.type === "comment") continue;
    if (WORD_TYPES.has(child.type)) readWord(child, scopeOf(here));
    else if (child.type === "file_redirect") readRedirects([child], scopeOf(here));
    else {
      const next = walk(child, here);
      if (child.nextSibling?.type !== "&") outcome = branching ? unmoved(union(here.cwds, either(next))) : next;
    }
  }
  return outcome;
}

/** The grammar skips some characters that bash keeps: a carriage return, an escaped space, a break within a word. */
function requireOnlySpaceBetween(node: Node): void {
  const { text, startIndex } = node;
  const oneLine = node.type === "command" || node.type === "redirected_statement";
  let at = 0;
  for (const child of node.children) {
    const gap = text.slice(at, child.startIndex - startIndex);
    // It also loses the lone dash of `python - <<EOF`, which only names the input that is about to be given.
    const dash = child.type === "heredoc_redirect" && /^ +- +$/.test(gap);
    const rest = dash ? " " : gap.replaceAll("\\\n", "");
    if ((oneLine ? /[^ \t]/ : /[^ \t\n]/).test(rest) || (gap !== "" && rest === "")) throw new Unreadable();
    at = child.endIndex - startIndex;
  }
}
