import { dirname, join } from "node:path";
import { parse } from "@babel/parser";
import type { Node, Statement } from "@babel/types";
import { endOf, nameOf, startOf } from "../runtime/syntax.ts";
import { annotationOf, type Declaration, docOf, lookUp, membersOf, type Namespace } from "./declaration.ts";
import { describingFile, type ReadText } from "./entry.ts";

type Exports = Namespace["exports"];
/** The exports of a module that a file names. */
type Follow = (specifier: string) => Promise<Exports>;

const MAX_FILES = 1000;

/**
 * A module's exports, read from its declarations or its source and never by running it. It follows relative imports
 * and knows ES modules, `export =` and the usual forms of CommonJS. Names made at run time are beyond it.
 */
export async function readExports(entry: string, read: ReadText): Promise<Exports> {
  const files = new Map<string, Namespace>();

  async function load(file: string): Promise<Exports> {
    const known = files.get(file);
    if (known || files.size >= MAX_FILES) return known?.exports ?? new Map();
    const source = await read(file);
    const home: Namespace = { source, locals: new Map(), exports: new Map() };
    files.set(file, home);
    const { program } = parse(source, {
      sourceType: "unambiguous",
      errorRecovery: true,
      plugins: file.endsWith("ts") ? [["typescript", { dts: /\.d\.[cm]?ts$/.test(file) }], "decorators"] : ["jsx"],
    });
    const follow: Follow = async (specifier) => {
      const target = specifier.startsWith(".") && describingFile(join(dirname(file), specifier));
      // One file that cannot be read or parsed should not hide the others.
      return target ? load(target).catch(() => new Map()) : new Map();
    };
    // Typings may be split into files that each add to the interfaces of the first.
    const parts = [...source.matchAll(/^\/\/\/\s*<reference path="(.+?)"/gm)].map(([, path]) => `./${path}`);
    await fill(home, program.body, follow, false);
    for (const part of parts) {
      await follow(part);
      const added = files.get(join(dirname(file), part));
      for (const [name, found] of added?.locals ?? []) if (home.locals.has(name)) add(home.locals, name, found);
    }
    await assignExports(home, program.body, follow);
    return home.exports;
  }

  return load(entry);
}

async function fill(home: Namespace, body: readonly Statement[], follow: Follow, ambient: boolean): Promise<void> {
  // Declarations come first, so that a file which imports this one back finds them.
  for (const statement of body) {
    const isExport = statement.type === "ExportNamedDeclaration" || statement.type === "ExportDefaultDeclaration";
    const declared = isExport ? statement.declaration : statement;
    for (const node of declared?.type === "VariableDeclaration" ? declared.declarations : declared ? [declared] : []) {
      const found = [{ node, doc: docOf(statement), home }];
      const name = "id" in node && node.id?.type === "Identifier" ? node.id.name : "";
      if (name) add(home.locals, name, found);
      if (statement.type === "ExportDefaultDeclaration" && node.type !== "Identifier")
        add(home.exports, "default", found);
      else if (name && (isExport || ambient)) add(home.exports, name, found);
    }
  }
  for (const statement of body) await link(home, statement, follow);
}

async function link(home: Namespace, statement: Statement, follow: Follow): Promise<void> {
  const from = "source" in statement && statement.source ? await follow(statement.source.value) : undefined;
  switch (statement.type) {
    case "ImportDeclaration":
      for (const specifier of statement.specifiers) {
        const name = specifier.type === "ImportSpecifier" ? nameOf(specifier.imported) : "default";
        if (specifier.type !== "ImportNamespaceSpecifier") add(home.locals, specifier.local.name, from?.get(name));
      }
      break;
    case "ExportAllDeclaration":
      for (const [name, found] of from ?? [])
        if (name !== "default" && !home.exports.has(name)) add(home.exports, name, found);
      break;
    case "ExportNamedDeclaration":
      for (const specifier of statement.specifiers) {
        if (specifier.type !== "ExportSpecifier") continue;
        const name = nameOf(specifier.local);
        add(home.exports, nameOf(specifier.exported), from ? from.get(name) : lookUp(name, home));
      }
      break;
    case "TSModuleDeclaration": {
      if (statement.body?.type !== "TSModuleBlock") break;
      // The members of a namespace or of `declare module "x"` are reached as the file's own.
      const inner: Namespace = { source: home.source, outer: home, locals: new Map(), exports: new Map() };
      await fill(inner, statement.body.body, follow, true);
      await assignExports(inner, statement.body.body, follow);
      for (const [name, found] of inner.locals) if (!home.exports.has(name)) add(home.locals, name, found);
      const whole = statement.id.type === "StringLiteral" && !statement.id.value.startsWith(".");
      const assigned = new RegExp(`export\\s*=\\s*${nameOf(statement.id).replace(/\W/g, ".")}\\b`).test(home.source);
      if (whole || assigned) for (const [name, found] of inner.exports) add(home.exports, name, found);
      break;
    }
    case "TSImportEqualsDeclaration": {
      const { id, moduleReference: target, isExport } = statement;
      const found =
        target.type === "TSExternalModuleReference"
          ? (await follow(target.expression.value)).get("default")
          : lookUp(nameOf(target), home);
      add(isExport ? home.exports : home.locals, id.name, found);
      break;
    }
    case "VariableDeclaration":
      for (const { id, init } of statement.declarations) {
        const required = await requiredBy(init, follow);
        if (required?.has("default")) home.locals.set(nameOf(id), required.get("default") ?? []);
        for (const part of id.type === "ObjectPattern" ? id.properties : []) {
          if (part.type === "ObjectProperty") add(home.locals, nameOf(part.value), required?.get(nameOf(part.key)));
        }
      }
      break;
  }
}

/** The exports of the file that a `require("./x")` names. */
async function requiredBy(node: Node | null | undefined, follow: Follow): Promise<Exports | undefined> {
  const [first] = node?.type === "CallExpression" && nameOf(node.callee) === "require" ? node.arguments : [];
  return first?.type === "StringLiteral" ? follow(first.value) : undefined;
}

/** `export default a`, `export = a`, `module.exports = …` and `exports.a = …`. */
async function assignExports(home: Namespace, body: readonly Statement[], follow: Follow): Promise<void> {
  const meaning = async (node: Node, doc: string): Promise<Declaration[]> =>
    (node.type === "Identifier" ? home.locals.get(node.name) : (await requiredBy(node, follow))?.get("default")) ?? [
      { node, doc, home },
    ];

  async function exportWhole(value: Node, doc: string): Promise<void> {
    const required = await requiredBy(value, follow);
    for (const [name, found] of required ?? []) add(home.exports, name, found);
    for (const found of required ? [] : await meaning(value, doc)) {
      const { node } = found;
      const object = node.type === "VariableDeclarator" ? node.init : node;
      if (object?.type === "ObjectExpression") {
        for (const part of object.properties) {
          if (part.type === "SpreadElement") continue;
          add(
            home.exports,
            nameOf(part.key),
            await meaning(part.type === "ObjectProperty" ? part.value : part, docOf(part)),
          );
        }
      } else if (node.type !== "TSModuleDeclaration") {
        add(home.exports, "default", [found]);
        for (const member of node.type === "VariableDeclarator" ? membersOf(annotationOf(node.id), found.home) : []) {
          if ("key" in member.node && member.node.key) add(home.exports, nameOf(member.node.key), [member]);
        }
      }
    }
  }

  for (const statement of body) {
    if (statement.type === "TSExportAssignment") await exportWhole(statement.expression, docOf(statement));
    if (statement.type === "ExportDefaultDeclaration" && statement.declaration.type === "Identifier") {
      add(home.exports, "default", lookUp(statement.declaration.name, home));
    }
    if (statement.type !== "ExpressionStatement" || statement.expression.type !== "AssignmentExpression") continue;
    const { left, right } = statement.expression;
    const [matched, name] = /^(?:module\.)?exports(?:\.([\w$]+))?$/.exec(textOf(left, home)) ?? [];
    // TypeScript's output first sets every name to `void 0`.
    if (!matched || textOf(right, home).endsWith("void 0")) continue;
    if (name) add(home.exports, name, await meaning(right, docOf(statement)));
    else await exportWhole(right, docOf(statement));
  }
}

function add(names: Exports, name: string, found: readonly Declaration[] | undefined): void {
  if (name && found?.length) names.set(name, [...new Set([...(names.get(name) ?? []), ...found])]);
}

function textOf(node: Node, { source }: Namespace): string {
  return source.slice(startOf(node), endOf(node));
}
