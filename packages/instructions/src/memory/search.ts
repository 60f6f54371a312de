import { basename } from "node:path";
import type { SessionContext } from "@cambium/protocol";
import { MAX_MEMORY_BYTES } from "../other-agents.ts";
import type { Site } from "../site.ts";
import { logFiles, memoryFile, memoryFolders, type Scope } from "./store.ts";

const MAX_SHOWN = 100;

export type Memory = { scope: Scope; path: string; text: string };

/** The lines that hold every word of the query. A word that starts with `#` must be one of a line's tags. */
export function searchMemory(site: Site, session: SessionContext, query: string, only?: Scope): Memory[] {
  const words = folded(query).split(/\s+/).filter(Boolean);
  const holds = (text: string, word: string): boolean =>
    tagsOf(word)[0] === word ? tagsOf(text).includes(word) : folded(text).includes(word);
  const folders = [...memoryFolders(site, session)].filter(([scope]) => scope === (only ?? scope));
  const files = [
    ...folders.map(([scope, folder]) => ({ scope, path: memoryFile(folder) })),
    ...folders.flatMap(([scope, folder]) =>
      logFiles(folder)
        .reverse()
        .map((path) => ({ scope, path })),
    ),
  ];
  return files.flatMap((file) =>
    (site.reader.read(file.path, "user", MAX_MEMORY_BYTES)?.split("\n") ?? []).flatMap((text) =>
      text.trim() !== "" && words.every((word) => holds(text, word)) ? [{ ...file, text }] : [],
    ),
  );
}

function folded(text: string): string {
  return text.normalize("NFC").toLowerCase();
}

/** A tag starts with a letter, so `#12` is an issue. */
export function tagsOf(text: string): string[] {
  return [...new Set(folded(text).match(/(?<=^|\s)#\p{L}[\p{L}\p{M}\p{N}_/-]*/gu))];
}

/** Under the file that each is in, which is where a person edits it. */
export function renderMemories(memories: readonly Memory[]): string {
  if (memories.length === 0) return "No memory matches.";
  const files = Map.groupBy(memories.slice(0, MAX_SHOWN), ({ path }) => path);
  const blocks = [...files].map(([path, lines]) => {
    const title = `${lines[0]?.scope} ${basename(path) === "MEMORY.md" ? "memory" : "log"} (${path})`;
    return [title, ...lines.map(({ text }) => text)].join("\n");
  });
  const more =
    memories.length > MAX_SHOWN ? [`${memories.length - MAX_SHOWN} more match. Add a word to the search.`] : [];
  return [...blocks, ...more].join("\n\n");
}
