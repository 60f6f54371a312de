import fs from "node:fs";
import { join } from "node:path";
import { callsOf, type Entry, textOf } from "@cambium/protocol";
import { MAX_MEMORY_BYTES } from "../other-agents.ts";
import { readText } from "../reader.ts";
import { save } from "../save.ts";

/** A line without what differs between the way it was given and the way it was saved. */
function essence(line: string): string {
  return line
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^(?:[-*•]|\d+\.) /, "");
}

/** What an entry of a session of some kind asked to have remembered, by the tool, `/remember` or a flush. */
export function rememberedIn(entry: Entry, kind: string): string[] {
  if (entry.type === "command") {
    const fact = /^\s*\/remember\s+(?:--\w+\s+)?(.*?)(?:\s--(?:global|project|chat))?\s*$/is.exec(entry.line)?.[1];
    return fact ? [fact] : [];
  }
  if (entry.type !== "reply") return [];
  if (kind === "memory") return textOf(entry.blocks).split("\n");
  return callsOf(entry.blocks).flatMap(({ name, arguments: { action, text } }) =>
    name === "memory" && action !== "search" && typeof text === "string" ? [text] : [],
  );
}

/** Takes those lines out of every memory file and daily log, and says which each had. */
export function forgetLines(
  workspace: string,
  lines: readonly string[],
  { dryRun }: { dryRun: boolean },
): { file: string; lines: string[] }[] {
  const doomed = new Set(lines.map(essence).filter((line) => line !== ""));
  const folder = join(workspace, "memory");
  return (doomed.size > 0 ? fs.globSync("**/*.md", { cwd: folder }) : []).flatMap((name) => {
    const file = join(folder, name);
    const all = readText(file, MAX_MEMORY_BYTES).split("\n");
    const { gone, kept = [] } = Object.groupBy(all, (line) =>
      line.startsWith("- ") && doomed.has(essence(line)) ? "gone" : "kept",
    );
    if (gone && !dryRun) save(file, kept.join("\n"));
    return gone ? [{ file, lines: gone }] : [];
  });
}
