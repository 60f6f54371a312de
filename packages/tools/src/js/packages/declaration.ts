import type { Node } from "@babel/types";
import { endOf, nameOf, startOf } from "../runtime/syntax.ts";

/** One declaration of a name. Overloads and merged interfaces give a name several. */
export interface Declaration {
  node: Node;
  /** Its documentation comment, without the stars. */
  doc: string;
  /** Where it stands, which gives its text and the meaning of the names in it. */
  home: Namespace;
}

/** A file, or a namespace in one. */
export interface Namespace {
  source: string;
  outer?: Namespace;
  locals: Map<string, Declaration[]>;
  exports: Map<string, Declaration[]>;
}

/** Enough of a function to call it. */
export interface Callable {
  parameters: readonly Node[];
  doc: string;
  home: Namespace;
}

const MAX_ALIASES = 8;

export function lookUp(name: string, home: Namespace | undefined): Declaration[] {
  return home ? (home.locals.get(name) ?? lookUp(name, home.outer)) : [];
}

export function docOf(node: Node): string {
  const comment = node.leadingComments?.at(-1);
  if (comment?.type !== "CommentBlock" || !comment.value.startsWith("*")) return "";
  return comment.value
    .replace(/^[ \t]*\* ?/gm, "")
    .replace(/^\t+/gm, "")
    .trim();
}

/** The first paragraph of a comment, on one line. */
export function leadOf(doc: string): string {
  return (doc.split(/\n\s*\n|(?:^|\s)@\w/)[0] ?? "").replace(/\s+/g, " ").trim();
}

export function annotationOf(node: Node): Node | undefined {
  const annotation = "typeAnnotation" in node ? node.typeAnnotation : undefined;
  return annotation?.type === "TSTypeAnnotation" ? annotation.typeAnnotation : undefined;
}

/** What a type's name stands for. In `path.Options`, the last part is tried where the whole is unknown. */
export function referentsOf(name: Node, home: Namespace): Declaration[] {
  return lookUp(nameOf(name.type === "TSQualifiedName" ? name.right : name), home);
}

/** The members of an object type, its inherited ones included. */
export function membersOf(type: Node | undefined, home: Namespace, depth = 0): Declaration[] {
  const through = (name: Node): Declaration[] =>
    depth > MAX_ALIASES ? [] : referentsOf(name, home).flatMap((found) => membersOf(found.node, found.home, depth + 1));
  const own = (members: readonly Node[]): Declaration[] => members.map((node) => ({ node, doc: docOf(node), home }));
  switch (type?.type) {
    case "TSTypeLiteral":
      return own(type.members);
    case "TSInterfaceDeclaration":
      return [...(type.extends ?? []).flatMap(({ expression }) => through(expression)), ...own(type.body.body)];
    case "TSTypeAliasDeclaration":
      return membersOf(type.typeAnnotation, home, depth);
    case "TSIntersectionType":
      return type.types.flatMap((part) => membersOf(part, home, depth));
    case "TSTypeReference":
      return through(type.typeName);
    default:
      return [];
  }
}

/** The ways in which something can be called: none, unless it is a function. */
export function callablesOf({ node, doc, home }: Declaration, depth = 0): Callable[] {
  const of = (next: Node | null | undefined, where = home): Callable[] =>
    next && depth <= MAX_ALIASES ? callablesOf({ node: next, doc, home: where }, depth + 1) : [];
  switch (node.type) {
    case "FunctionDeclaration":
    case "FunctionExpression":
    case "ArrowFunctionExpression":
    case "TSDeclareFunction":
    case "ObjectMethod":
      return [{ parameters: node.params, doc, home }];
    case "TSFunctionType":
    case "TSMethodSignature":
    case "TSCallSignatureDeclaration":
      return [{ parameters: node.parameters, doc, home }];
    case "VariableDeclarator":
      return of(annotationOf(node.id) ?? node.init);
    case "TSPropertySignature":
      return of(annotationOf(node));
    case "TSTypeQuery":
      return referentsOf(node.exprName, home).flatMap((found) => of(found.node, found.home));
    case "TSTypeReference":
    case "TSTypeLiteral": {
      const referents = node.type === "TSTypeReference" ? referentsOf(node.typeName, home) : [];
      return [
        ...referents.flatMap((found) =>
          found.node.type === "TSTypeAliasDeclaration" ? of(found.node.typeAnnotation, found.home) : [],
        ),
        ...membersOf(node, home).flatMap((member) =>
          member.node.type === "TSCallSignatureDeclaration" ? of(member.node, member.home) : [],
        ),
      ];
    }
    default:
      return [];
  }
}

/** A declaration as it was written, less the bodies of its functions. */
export function signatureOf({ node, home: { source } }: Declaration): string {
  const text = (part: Node, end = endOf(part)): string => source.slice(startOf(part), end).trimEnd();
  const head = (part: Node): string => {
    const body = /Function|Method$/.test(part.type) && "body" in part ? (part.body as Node | null) : null;
    return body ? text(part, startOf(body)).replace(/\s*=>\s*\(?$/, " => …") : text(part);
  };
  if (node.type === "VariableDeclarator") {
    const { id, init } = node;
    const value = init && !annotationOf(id) ? ` = ${head(init).replace(/^(.{200}).+/s, "$1…")}` : "";
    return `const ${text(id)}${value}`;
  }
  if (node.type === "ClassDeclaration" && node.body.body.some(({ type }) => type === "ClassMethod")) {
    const members = node.body.body.filter(({ type }) => !type.startsWith("ClassPrivate"));
    return `${text(node, startOf(node.body))} {\n${members.map((member) => `  ${head(member)}\n`).join("")}}`;
  }
  return head(node).replace(/^declare /, "");
}
