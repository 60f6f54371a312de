import { type ParserOptions, parse } from "@babel/parser";
import type { ImportDeclaration, Node, Program, Statement, VariableDeclaration } from "@babel/types";
import { applySplices, endOf, nameOf, type Splice, startOf, walk } from "./syntax.ts";

/** The name by which rewritten code reaches the evaluator. */
export const RUNTIME = "$cambium";

export interface Rewritten {
  /** An async function expression, with each line where it was. It may still hold types. */
  source: string;
  /** Names that its top level declares. */
  declared: string[];
  /** Names that it assigns to, declared or not. */
  assigned: Set<string>;
  mentioned: Set<string>;
  /** It holds types that may also read as JavaScript, as `f<T>(x)` does. */
  typed: boolean;
  /** It ends in an expression. */
  valued: boolean;
}

interface Plan {
  splices: Splice[];
  declared: string[];
  /** Statements to run first: functions are hoisted. */
  prologue: string[];
}

const PARSING: ParserOptions = {
  sourceType: "module",
  strictMode: false,
  allowReturnOutsideFunction: true,
  allowUndeclaredExports: true,
  attachComment: false,
  plugins: ["typescript", "explicitResourceManagement"],
};

/**
 * Turns a script into a function whose top-level declarations are assignments to the workspace. That is what lets
 * them outlive the call, be declared again, and survive when a later statement fails or is stopped.
 */
export function rewrite(input: string): Rewritten {
  const { code, program } = parseCell(input.replace(/^\uFEFF?#!/, "//"));
  const plan: Plan = { splices: [], declared: [], prologue: [] };
  const found = { assigned: new Set<string>(), mentioned: new Set<string>(), typed: false };

  walk(program, (node) => {
    if (node.type === "Identifier") found.mentioned.add(node.name);
    if (node.type === "AssignmentExpression") for (const name of boundNames(node.left)) found.assigned.add(name);
    found.typed ||= node.type.startsWith("TS");
    planExpression(node, plan);
  });
  // Where splices meet they keep this order, so an expression is closed before its statement is.
  for (const statement of program.body) planStatement(statement, plan);
  planNestedVariables(program, plan);
  const values = lastExpressions(program.body.length > 0 ? program : program.directives.at(-1));
  for (const value of values) {
    const closed = code[endOf(value) - 1] === ";";
    insert(plan, startOf(value), "return (");
    insert(plan, endOf(value) - (closed ? 1 : 0), ")");
  }

  const source = `(async () => {${plan.prologue.join("")}${applySplices(code, plan.splices)}\n})`;
  return { source, declared: plan.declared, valued: values.length > 0, ...found };
}

function parseCell(code: string): { code: string; program: Program } {
  // As in Node's own prompt, braces around everything are an object if they can be.
  if (/^\s*\{/.test(code) && code.trimEnd().endsWith("}")) {
    try {
      return parseCell(`(${code})`);
    } catch {
      // They are a block.
    }
  }
  return { code, program: parse(code, PARSING).program };
}

function planStatement(statement: Statement, plan: Plan): void {
  if ("declare" in statement && statement.declare) return;
  switch (statement.type) {
    case "ImportDeclaration":
      planImport(statement, plan);
      break;
    case "VariableDeclaration":
      if (!statement.kind.endsWith("using")) planVariables(statement, plan, "void (", ");");
      break;
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration": {
      const { declaration } = statement;
      const named =
        declaration && (statement.type === "ExportNamedDeclaration" || ("id" in declaration && declaration.id));
      const end = declaration ? Number(declaration.extra?.parenStart ?? startOf(declaration)) : endOf(statement);
      plan.splices.push({ start: startOf(statement), end, text: declaration && !named ? ";void " : ";" });
      if (named) planStatement(declaration as Statement, plan);
      break;
    }
    case "FunctionDeclaration": {
      if (!statement.id) return;
      // Under its own name it would hide a later definition from the functions beside it.
      const { name } = statement.id;
      insert(plan, endOf(statement.id), "$");
      plan.prologue.push(`${name} = ${RUNTIME}.named(${name}$, "${name}");`);
      plan.declared.push(name);
      break;
    }
    case "ClassDeclaration":
    case "TSEnumDeclaration":
      if (!statement.id) return;
      insert(plan, endOf(statement), `;${RUNTIME}.set("${statement.id.name}", ${statement.id.name});`);
      plan.declared.push(statement.id.name);
      break;
  }
}

/** The statements that can give the code its value. */
function lastExpressions(node: Node | null | undefined): Node[] {
  switch (node?.type) {
    case "Directive":
    case "ExpressionStatement":
      return [node];
    case "Program":
    case "BlockStatement":
      return lastExpressions(node.body.findLast(({ type }) => type !== "EmptyStatement"));
    case "IfStatement":
      return [node.consequent, node.alternate].flatMap(lastExpressions);
    case "TryStatement":
      return [node.block, node.handler?.body].flatMap(lastExpressions);
    default:
      return [];
  }
}

/** `const a: T = 1, b` becomes `void (a = 1, b = undefined)`, where `open` and `close` give the two ends. */
function planVariables(statement: VariableDeclaration, plan: Plan, open: string, close: string): void {
  plan.splices.push({ start: startOf(statement), end: startOf(statement) + statement.kind.length, text: open });
  for (const declarator of statement.declarations) {
    const { id, init } = declarator;
    const annotation = "typeAnnotation" in id ? id.typeAnnotation : undefined;
    const start =
      id.type === "Identifier" ? startOf(id) + id.name.length : annotation ? startOf(annotation) : endOf(id);
    plan.splices.push({ start, end: endOf(id), text: init || statement.kind === "var" ? "" : " = undefined" });
    plan.declared.push(...boundNames(id));
    if (declarator === statement.declarations.at(-1)) insert(plan, endOf(declarator), close);
  }
}

/** A `var` belongs to the top level also when it stands in a block or in the head of a loop. */
function planNestedVariables(program: Program, plan: Plan): void {
  const heads = new Map<Node | null | undefined, [open: string, close: string]>();
  walk(program, (node) => {
    if (node.type === "ForStatement") heads.set(node.init, ["(", ")"]);
    if (node.type === "ForInStatement" || node.type === "ForOfStatement") heads.set(node.left, ["", ""]);
    if (node.type === "VariableDeclaration" && node.kind === "var" && !program.body.includes(node)) {
      const closed = endOf(node) > endOf(node.declarations.at(-1) ?? node);
      planVariables(node, plan, ...(heads.get(node) ?? ["void (", closed ? ")" : ");"]));
    }
    return !/Function|Method|Class|Export|TSModule/.test(node.type);
  });
}

function planImport(statement: ImportDeclaration, plan: Plan): void {
  const bindings = statement.specifiers.flatMap((specifier) => {
    if (specifier.type === "ImportSpecifier" && specifier.importKind === "type") return [];
    const whole = specifier.type === "ImportNamespaceSpecifier" ? "*" : "default";
    return [
      { local: specifier.local.name, name: specifier.type === "ImportSpecifier" ? nameOf(specifier.imported) : whole },
    ];
  });
  const locals = bindings.map(({ local }) => local);
  const request = JSON.stringify([statement.source.value, bindings.map(({ name }) => name)]);
  const isType = statement.importKind === "type";
  // Left in place rather than hoisted, so that a failed import is reported on its line.
  const text = isType ? ";" : `;[${locals}] = await ${RUNTIME}.resume(${RUNTIME}.bindings(...${request}));`;
  plan.splices.push({ start: startOf(statement), end: endOf(statement), text });
  if (!isType) plan.declared.push(...locals);
}

function planExpression(node: Node, plan: Plan): void {
  if (node.type === "Import") plan.splices.push({ start: startOf(node), end: endOf(node), text: `${RUNTIME}.import` });
  if (node.type === "MetaProperty" && node.meta.name === "import") {
    plan.splices.push({ start: startOf(node), end: endOf(node), text: `${RUNTIME}.meta` });
  }
  // Code that waits is stopped by never being resumed.
  if (node.type === "AwaitExpression") {
    insert(plan, startOf(node) + "await".length, ` ${RUNTIME}.resume(`);
    insert(plan, endOf(node), ")");
  }
  if (node.type === "ForOfStatement" && node.await) {
    insert(plan, startOf(node.body), `if (await ${RUNTIME}.resume(false)); else `);
  }
}

function insert(plan: Plan, at: number, text: string): void {
  plan.splices.push({ start: at, end: at, text });
}

function boundNames(pattern: Node | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap((part) => boundNames(part.type === "RestElement" ? part : part.value));
    case "ArrayPattern":
      return pattern.elements.flatMap(boundNames);
    case "RestElement":
      return boundNames(pattern.argument);
    case "AssignmentPattern":
      return boundNames(pattern.left);
    default:
      return [];
  }
}
