import type { Json } from "@cambium/protocol";
import yaml from "yaml";
import { indentAt, splice, withoutRange } from "./splice.ts";

type Path = readonly string[];

/** Sets or removes one key. Only a layout that cannot be edited in place is printed anew, with its comments. */
export function editYaml(text: string, path: Path, value: Json | undefined, eol: string): string {
  const document = yaml.parseDocument(text, { merge: true });
  const edited = editMap(text, document.contents, path, value, eol);
  if (edited !== undefined) return edited;
  if (value === undefined && !document.hasIn(path)) return text;
  for (let depth = 0; depth < path.length; depth++) {
    const held = document.getIn(path.slice(0, depth), true);
    if (!yaml.isScalar(held)) continue;
    const { comment, commentBefore } = held;
    const block = Object.assign(document.createNode({}), { commentBefore: comment ?? commentBefore });
    document.setIn(path.slice(0, depth), block);
  }
  if (value === undefined) document.deleteIn(path);
  else document.setIn(path, value);
  return document.toString({ lineWidth: 0 }).replace(/\r?\n/g, eol);
}

function editMap(text: string, map: unknown, path: Path, value: Json | undefined, eol: string): string | undefined {
  if (!yaml.isMap<yaml.Node, yaml.Node>(map) || map.flow || !map.range) return undefined;
  const [name, ...rest] = path;
  const pair = map.items.find(({ key }) => yaml.isScalar(key) && key.value === name);
  if (pair && rest.length > 0) return editMap(text, pair.value, rest, value, eol);
  if (pair) {
    const [start, end] = (yaml.isScalar(pair.value) && pair.value.range) || [];
    const key = pair.key.range?.[0];
    if (key === undefined || start === undefined || end === undefined) return undefined;
    if (start === end || text.slice(key, end).includes("\n")) return undefined;
    return value === undefined ? withoutRange(text, key, end - key) : splice(text, start, end - start, inline(value));
  }
  if (value === undefined) return text;
  const indent = indentAt(text, map.items[0]?.key.range?.[0] ?? 0) ?? "";
  const keys = path.map((key, depth) => `${indent}${"  ".repeat(depth)}${inline(key)}:`);
  const lineEnd = text.indexOf("\n", map.range[1] - 1);
  const lines = `${keys.join(eol)} ${inline(value)}${eol}`;
  return lineEnd === -1 ? text + eol + lines : splice(text, lineEnd + 1, 0, lines);
}

/** JSON is YAML too, and always fits on one line. */
function inline(value: Json): string {
  const plain = typeof value === "string" ? yaml.stringify(value, { lineWidth: 0 }).trimEnd() : "\n";
  return plain.includes("\n") ? JSON.stringify(value) : plain;
}
