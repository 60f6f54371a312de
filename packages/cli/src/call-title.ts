import type { JsonObject } from "@cambium/protocol";
import { oneLine } from "./printable.ts";

/** The arguments that say most about a call, in the order they are looked for. */
const TELLING = ["command", "pattern", "path", "url", "query", "question", "task", "code", "id", "glob"];

export function callTitle(name: string, args: JsonObject, width = 100): string {
  const telling = TELLING.map((key) => args[key]).find((value) => typeof value === "string");
  return oneLine(`${name} ${telling ?? (Object.keys(args).length > 0 ? JSON.stringify(args) : "")}`, width);
}
