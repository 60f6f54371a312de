import type { Json } from "@cambium/protocol";
import { createScanner, type Node, parseTree } from "jsonc-parser";
import { indentAt, splice, withoutRange } from "./splice.ts";

/** Sets or removes one key and leaves every other character where it is. The library's own edits move comments. */
export function editJson(text: string, path: readonly string[], value: Json | undefined, eol: string): string {
  const root = parseTree(text, [], { allowTrailingComma: true, allowEmptyContent: true });
  if (root?.type === "object") return editObject(text, root, path, value, eol);
  if (value === undefined) return text;
  const rest = root ? splice(text, root.offset, root.length, "").trimEnd() : text.trimEnd();
  return editJson(`${rest}${rest === "" ? "" : eol}{${eol}}${eol}`, path, value, eol);
}

function editObject(text: string, object: Node, path: readonly string[], value: Json | undefined, eol: string): string {
  const [name = "", ...rest] = path;
  // Of two keys with one name, it is the last that is read.
  const property = object.children?.findLast((child) => child.children?.[0]?.value === name);
  const held = property?.children?.[1];
  if (held?.type === "object" && rest.length > 0) return editObject(text, held, rest, value, eol);
  if (value === undefined)
    return property && rest.length === 0 ? editAgain(remove(text, object, property), object, name, eol) : text;
  const written = rest.reduceRight((inner, key) => `{ ${JSON.stringify(key)}: ${inner} }`, JSON.stringify(value));
  if (held) return splice(text, held.offset, held.length, written);
  return insert(text, object, `${JSON.stringify(name)}: ${written}`, eol);
}

/** A removal must take a repeated key too. */
function editAgain(text: string, object: Node, name: string, eol: string): string {
  return editJson(text, [...pathOf(object), name], undefined, eol);
}

function pathOf({ parent }: Node): string[] {
  return parent?.parent ? [...pathOf(parent.parent), parent.children?.[0]?.value] : [];
}

function insert(text: string, object: Node, property: string, eol: string): string {
  const last = object.children?.at(-1);
  const close = object.offset + object.length - 1;
  const end = text.slice(0, close).trimEnd().length;
  const trailingComma = last && commaAfter(text, last) !== undefined;
  const indent = (last ? indentAt(text, last.offset) : undefined) ?? `${indentAt(text, close) ?? ""}  `;
  const lead = text.slice(end, close).includes("\n") ? eol + indent : " ";
  const added = splice(text, end, 0, `${lead}${property}${trailingComma ? "," : ""}`);
  return last && !trailingComma ? splice(added, last.offset + last.length, 0, ",") : added;
}

function remove(text: string, { children = [] }: Node, property: Node): string {
  const own = commaAfter(text, property);
  const previous = children[children.indexOf(property) - 1];
  const earlier = own === undefined && previous ? commaAfter(text, previous) : undefined;
  const rest = withoutRange(own === undefined ? text : splice(text, own, 1, ""), property.offset, property.length);
  return earlier === undefined ? rest : splice(rest, earlier, 1, "");
}

function commaAfter(text: string, { offset, length }: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
