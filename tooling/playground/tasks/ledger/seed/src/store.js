import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { decode, encode } from "./record.js";

export function load(file) {
  if (!existsSync(file)) return [];
  return readFileSync(file, "utf8").split("\n").filter(Boolean).map(decode);
}

export function append(file, entry) {
  appendFileSync(file, `${encode(entry)}\n`);
}
