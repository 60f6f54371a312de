import { isJsonObject, type Json, type JsonObject, type ToolSpec } from "@cambium/protocol";
import type { Traits } from "../models/table.ts";
import { wireName } from "./tool-name.ts";

export interface WireTools {
  tools: ToolSpec[];
  /** From wire name to real name. */
  names: Map<string, string>;
  /** Tools whose schemas cannot be made acceptable. */
  unusable: string[];
}

type Rules = Pick<Traits, "bareUnions" | "flatSchemas">;

const UNIONS = ["anyOf", "oneOf", "allOf"] as const;
const MAPS = new Set(["properties", "patternProperties", "$defs", "definitions"]);
const NESTED = new Set([...UNIONS, "items", "prefixItems", "additionalProperties", "not", "if", "then", "else"]);
/** Inlining references can multiply a schema without bound. */
const MOST_NODES = 20_000;

/** One bad schema, usually an MCP server's, would fail every request. It is rewritten, or its tool is left out. */
export function toWireTools(specs: readonly ToolSpec[], rules: Rules): WireTools {
  const result: WireTools = { tools: [], names: new Map(), unusable: [] };
  for (const { name, description, parameters } of specs) {
    if (result.names.has(wireName(name))) continue;
    try {
      const root = objectRoot(parameters, parameters, []);
      const schema = rules.bareUnions || rules.flatSchemas ? rewrite(root, parameters, rules) : root;
      result.tools.push({ name: wireName(name), description, parameters: schema });
      result.names.set(wireName(name), name);
    } catch {
      result.unusable.push(name);
    }
  }
  return result;
}

/** Providers want a plain object at the root. Branches are merged into one that accepts all that any of them did. */
function objectRoot(schema: JsonObject, document: JsonObject, trail: readonly string[]): JsonObject {
  const { $ref, anyOf: _any, oneOf: _one, allOf: _all, not: _not, enum: _enum, ...plain } = schema;
  if (typeof $ref === "string") {
    if (trail.includes($ref)) throw new Error("The root refers to itself.");
    const { $ref: _, ...rest } = schema;
    return objectRoot({ ...resolve($ref, document), ...rest }, document, [...trail, $ref]);
  }
  if (![plain.type ?? "object"].flat().includes("object")) throw new Error("The root is not an object.");
  const properties: Record<string, Json | undefined> = { ...objectOr(plain.properties) };
  const required = new Set(listOr(plain.required));
  for (const union of UNIONS) {
    const branches = listOr(schema[union])
      .filter(isJsonObject)
      .filter((branch) => (branch.type ?? "object") === "object")
      .map((branch) => objectRoot(branch, document, trail));
    if (schema[union] && branches.length === 0) throw new Error("No branch is an object.");
    for (const branch of branches) {
      for (const [key, value = {}] of Object.entries(objectOr(branch.properties))) {
        const known = properties[key];
        const differs = known !== undefined && JSON.stringify(known) !== JSON.stringify(value);
        properties[key] = differs ? { anyOf: [known, value] } : value;
      }
      for (const key of listOr(branch.required)) {
        if (union === "allOf" || branches.every((other) => listOr(other.required).includes(key))) required.add(key);
      }
    }
  }
  return { ...plain, type: "object", properties, ...(required.size > 0 && { required: [...required] }) };
}

function rewrite(root: JsonObject, document: JsonObject, rules: Rules): JsonObject {
  let nodes = 0;
  const walk = (node: Json | undefined, trail: readonly string[]): Json | undefined => {
    if (++nodes > MOST_NODES) throw new Error("The schema is too large.");
    if (Array.isArray(node)) return node.map((item) => walk(item, trail) ?? null);
    if (!isJsonObject(node)) return node;
    const { $ref, ...rest } = node;
    if (rules.flatSchemas && typeof $ref === "string") {
      const target = resolve($ref, document);
      if (trail.includes($ref)) return { type: target.type ?? "object" };
      return walk({ ...target, ...rest }, [...trail, $ref]);
    }
    const { type, ...untyped } = node;
    if (rules.bareUnions && type && node.anyOf) {
      return walk({ ...untyped, anyOf: listOr(node.anyOf).map((branch) => ({ type, ...objectOr(branch) })) }, trail);
    }
    const entries = Object.entries(node).flatMap(([key, value]) => {
      if (rules.flatSchemas && (key === "$defs" || key === "definitions")) return [];
      if (!MAPS.has(key)) return [[key, NESTED.has(key) ? walk(value, trail) : value]];
      return [[key, Object.fromEntries(Object.entries(objectOr(value)).map(([k, child]) => [k, walk(child, trail)]))]];
    });
    return Object.fromEntries(entries);
  };
  return objectOr(walk(root, ["#"]));
}

function resolve(ref: string, document: JsonObject): JsonObject {
  const [start, ...path] = ref.split("/");
  const target = path.reduce<Json | undefined>(
    (node, key) =>
      (node as JsonObject | undefined)?.[decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~")],
    start === "#" ? document : undefined,
  );
  if (!isJsonObject(target)) throw new Error(`${ref} leads nowhere.`);
  return target;
}

function objectOr(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

function listOr(value: Json | undefined): readonly Json[] {
  return Array.isArray(value) ? value : [];
}
