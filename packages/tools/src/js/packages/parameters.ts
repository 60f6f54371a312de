import { parseExpression } from "@babel/parser";
import type { Node } from "@babel/types";
import type { Json, JsonObject } from "@cambium/protocol";
import { nameOf } from "../runtime/syntax.ts";
import { annotationOf, type Callable, leadOf, membersOf, type Namespace, referentsOf } from "./declaration.ts";

export interface Parameter {
  name: string;
  schema: JsonObject;
  required: boolean;
  rest: boolean;
  /** It takes a function, which a model cannot send. */
  callback: boolean;
}

/** Every schema is paid for in every request, and types can be recursive. */
const MAX_DEPTH = 4;
const MAX_CHARS = 2000;
const MAX_DESCRIPTION = 200;
const CALLBACK: JsonObject = { not: {} };
const PRIMITIVES: Record<string, string> = {
  TSStringKeyword: "string",
  StringLiteral: "string",
  TSNumberKeyword: "number",
  NumericLiteral: "number",
  TSBooleanKeyword: "boolean",
  BooleanLiteral: "boolean",
  TSNullKeyword: "null",
  TSObjectKeyword: "object",
};

/** A function's parameters as JSON Schema: from their types, else from JSDoc, else from their defaults. */
export function parametersOf({ parameters, doc, home }: Callable): Parameter[] {
  const tags = paramTags(doc);
  return parameters
    .filter((node) => nameOf(node) !== "this")
    .map((node, index) => {
      const pattern =
        node.type === "AssignmentPattern" ? node.left : node.type === "RestElement" ? node.argument : node;
      const name = nameOf(pattern) || tags[index]?.name || (index === 0 ? "options" : `options${index + 1}`);
      const tag = tags.find((candidate) => candidate.name === name);
      const rest = node.type === "RestElement";
      const declared = annotationOf(rest ? node : pattern);
      const found = briefSchemaOf(
        declared ?? tag?.type ?? (node.type === "AssignmentPattern" ? node.right : undefined),
        home,
      );
      const schema = rest && found.type !== "array" ? { type: "array", items: declared ? {} : found } : found;
      const optional = rest || pattern !== node || ("optional" in node && node.optional) || tag?.optional;
      return {
        name: name.replace(/[^\w.-]/g, "_"),
        schema: described(schema, tag?.text ?? ""),
        // Plain JavaScript does not say which parameters it can do without.
        required: Boolean(declared ?? tag) && !optional,
        rest,
        callback: found === CALLBACK,
      };
    });
}

export function objectSchema(fields: readonly Pick<Parameter, "name" | "schema" | "required">[]): JsonObject {
  const required = [...new Set(fields.filter((field) => field.required).map(({ name }) => name))];
  const properties = Object.fromEntries(fields.map(({ name, schema }) => [name, schema]));
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

/** As deep as fits. */
function briefSchemaOf(type: Node | undefined, home: Namespace): JsonObject {
  for (let depth = 0; depth <= MAX_DEPTH; depth++) {
    const schema = schemaOf(type, home, depth);
    if (JSON.stringify(schema).length <= MAX_CHARS) return schema;
  }
  return {};
}

/** What it cannot express accepts anything. */
function schemaOf(type: Node | null | undefined, home: Namespace, depth: number): JsonObject {
  if (!type || depth > MAX_DEPTH) return {};
  const of = (part: Node | null | undefined): JsonObject => schemaOf(part, home, depth);
  if (type.type in PRIMITIVES) return { type: PRIMITIVES[type.type] };
  switch (type.type) {
    case "TSLiteralType":
      return "value" in type.literal && type.literal.type in PRIMITIVES ? choice([type.literal.value]) : {};
    case "TSArrayType":
      return { type: "array", items: of(type.elementType) };
    case "TSTupleType":
      return { type: "array", items: {} };
    case "TSParenthesizedType":
    case "TSTypeAliasDeclaration":
      return of(type.typeAnnotation);
    case "TSTypeOperator":
      return type.operator === "readonly" ? of(type.typeAnnotation) : {};
    case "TSFunctionType":
    case "ArrowFunctionExpression":
      return CALLBACK;
    case "TSUnionType":
      return union(type.types.filter((part) => part.type !== "TSUndefinedKeyword").map(of));
    case "TSTypeLiteral":
    case "TSInterfaceDeclaration":
    case "TSIntersectionType":
      return fieldsOf(type, home, depth);
    case "TSTypeReference": {
      const name = nameOf(type.typeName);
      const [argument] = type.typeParameters?.params ?? [];
      if (/^(Readonly)?Array$/.test(name)) return { type: "array", items: of(argument) };
      if (name === "Record" || name === "Object") return { type: "object" };
      if (name === "Function") return CALLBACK;
      if (name === "Readonly") return of(argument);
      if (name === "Partial")
        return Object.fromEntries(Object.entries(of(argument)).filter(([key]) => key !== "required"));
      const referent = referentsOf(type.typeName, home).find(({ node }) =>
        /^TS(TypeAlias|Interface)Decl/.test(node.type),
      );
      return schemaOf(referent?.node, referent?.home ?? home, depth + 1);
    }
    default:
      return {};
  }
}

function fieldsOf(type: Node, home: Namespace, depth: number): JsonObject {
  const members = membersOf(type, home);
  if (members.length === 0 && type.type === "TSIntersectionType") return {};
  if (members.some(({ node }) => node.type === "TSCallSignatureDeclaration")) return CALLBACK;
  const fields = members.flatMap(({ node, doc, home: where }) => {
    if (node.type !== "TSPropertySignature") return [];
    const schema = schemaOf(annotationOf(node), where, depth + 1);
    return schema === CALLBACK
      ? []
      : [{ name: nameOf(node.key), schema: described(schema, leadOf(doc)), required: !node.optional }];
  });
  return objectSchema(fields.filter(({ name }) => name));
}

function union(all: JsonObject[]): JsonObject {
  const parts = all.filter((part) => part !== CALLBACK);
  if (parts.length <= 1) return parts[0] ?? CALLBACK;
  if (parts.some((part) => Object.keys(part).length === 0)) return {};
  const alike = parts.every((part) => part.enum && part.type === parts[0]?.type);
  return alike ? choice(parts.flatMap((part) => part.enum as Json[])) : { anyOf: parts };
}

function choice(values: Json[]): JsonObject {
  return { type: typeof values[0], enum: values };
}

function described(schema: JsonObject, text: string): JsonObject {
  return text ? { ...schema, description: text.slice(0, MAX_DESCRIPTION).toWellFormed() } : schema;
}

/** `@param {type} [name=default] - text`. Tags for a parameter's own fields are left out. */
function paramTags(doc: string): { name: string; type: Node | undefined; optional: boolean; text: string }[] {
  return doc.split(/(?:^|\s)@(?=\w)/).flatMap((tag) => {
    const match = /^param\s+(?:\{((?:[^{}]|\{[^{}]*\})*)\}\s*)?(\[)?([\w$.]+)(?:=[^\]]*)?\]?(?:\s*-)?(.*)/s.exec(tag);
    const [, type = "", bracket, name, text = ""] = match ?? [];
    if (!name || name.includes(".")) return [];
    return [{ name, type: parseType(type), optional: Boolean(bracket) || type.endsWith("="), text: leadOf(text) }];
  });
}

function parseType(text: string): Node | undefined {
  try {
    const cast = parseExpression(`0 as ${text.replace(/^\.\.\.|=$/g, "").replaceAll(".<", "<")}`, {
      plugins: ["typescript"],
    });
    return cast.type === "TSAsExpression" ? cast.typeAnnotation : undefined;
  } catch {
    return undefined;
  }
}
