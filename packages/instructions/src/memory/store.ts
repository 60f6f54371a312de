import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CambiumError, localDate, messageOf, type Origin, type SessionContext, topOf } from "@cambium/protocol";
import { fileNameFor } from "../digest.ts";
import { MAX_MEMORY_BYTES } from "../other-agents.ts";
import { statOf } from "../paths.ts";
import { readText, type Source } from "../reader.ts";
import { makeFolder, save } from "../save.ts";
import type { Site } from "../site.ts";

export const SCOPES = ["global", "project", "chat"] as const;
export type Scope = (typeof SCOPES)[number];

const MAX_ENTRY = 4000;
const MAX_PROMPT_CHARS = 32_000;
const LOGS_IN_PROMPT = 2;
/** The doors of one person at their own machine, for whom a session's key is only a bookmark. */
const PERSONAL_DOORS = ["terminal", "remote-control", "pipe", "sdk", "acp"];

/** The scopes that a session can read, each with its folder. Another chat's is never among them. */
export function memoryFolders({ workspace, root }: Site, session: SessionContext | undefined): Map<Scope, string> {
  if (!workspace) return new Map();
  const memory = join(workspace, "memory");
  const key = session && topOf(session).info.key;
  const folders = new Map<Scope, string>([
    ["global", memory],
    ["project", join(memory, "projects", fileNameFor(root, basename(root)))],
  ]);
  return key ? folders.set("chat", join(memory, "chats", fileNameFor(key))) : folders;
}

/** What is said in a shared chat stays in it, unless an operator says otherwise. */
export function defaultScope(session: SessionContext, { door, role }: Origin): Scope {
  const shared = topOf(session).info.key !== null && !PERSONAL_DOORS.includes(door);
  return shared || role !== "admin" ? "chat" : "project";
}

export function writableFolder(site: Site, session: SessionContext, origin: Origin, scope: Scope): string {
  if (!site.workspace) fail("This session has no memory. Give it a home or a workspace_dir.");
  if (origin.role !== "admin" && scope !== "chat")
    fail(`Only an operator can change ${scope} memory. Use this chat's.`);
  return (
    memoryFolders(site, session).get(scope) ??
    fail("This session has no key, so it has no chat memory. Start one with --session KEY.")
  );
}

export const memoryFile = (folder: string): string => join(folder, "MEMORY.md");

/** Oldest first. */
export function logFiles(folder: string): string[] {
  const names = statOf(folder)?.isDirectory() ? readdirSync(folder) : [];
  return names
    .filter((name) => /^\d{4}-\d\d-\d\d\.md$/.test(name))
    .sort()
    .map((name) => join(folder, name));
}

export function today(): string {
  return localDate(Date.now());
}

/** The newest lines of each file, since that is where entries are added. */
export function loadMemory(site: Site, session: SessionContext | undefined): Source[] {
  const { context_include_memory_logs: withLogs, max_memory_lines: limit } = site.settings;
  const files = [...memoryFolders(site, session).values()].flatMap((folder) => [
    memoryFile(folder),
    ...(withLogs ? logFiles(folder).slice(-LOGS_IN_PROMPT) : []),
  ]);
  return files.flatMap((path): Source[] => {
    const text = limit > 0 && site.reader.read(path, "user", MAX_MEMORY_BYTES);
    if (!text) return [];
    const shown = text.split("\n").slice(-limit).join("\n").slice(-MAX_PROMPT_CHARS);
    const cut = shown === text ? "" : "[Earlier lines are left out. The memory tool searches them.]\n";
    return [{ kind: "memory", path, text: cut + shown }];
  });
}

/** One list item on one line, so that a search or an editor always takes the whole of it. */
export function entryOf(text: string): string {
  const line = text
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^[-*] /, "");
  if (line === "") fail("There is nothing to remember. Give the text.");
  if (line.length > MAX_ENTRY) fail(`A memory can have ${MAX_ENTRY} characters at most. Shorten it.`);
  return `- ${line}`;
}

/** Returns how many entries were new. It appends, so that two processes cannot lose each other's lines. */
export function addEntries(file: string, entries: readonly string[]): number {
  const text = currentText(file);
  const held = new Set(text.split("\n").map((line) => line.trimEnd()));
  const fresh = [...new Set(entries)].filter((entry) => !held.has(entry));
  if (fresh.length === 0) return 0;
  const added = `${text === "" || text.endsWith("\n") ? "" : "\n"}${fresh.join("\n")}\n`;
  if (Buffer.byteLength(text + added) > MAX_MEMORY_BYTES) fail(`${file} is full. Remove some of its lines.`);
  makeFolder(dirname(file));
  // UTF-8 at the end of a file that an editor saved otherwise would garble it.
  if (statOf(file) && !readFileSync(file).equals(Buffer.from(text))) save(file, text + added);
  else appendFileSync(file, added, { mode: 0o600, flush: true });
  return fresh.length;
}

/** Replaces the one line that holds `old`, or removes it. */
export function replaceEntry(file: string, old: string, entry: string | undefined): void {
  const lines = currentText(file).split("\n");
  const exact = lines.filter((line) => line.trimEnd() === entryOf(old));
  const [line, ...others] = exact.length > 0 ? exact.slice(0, 1) : lines.filter((one) => one.includes(old.trim()));
  if (line === undefined) fail(`No line of ${file} holds that text.`);
  if (others.length > 0) fail(`${others.length + 1} lines hold that text. Quote more of the one you mean.`);
  save(file, lines.toSpliced(lines.indexOf(line), 1, ...(entry ? [entry] : [])).join("\n"));
}

function currentText(file: string): string {
  try {
    return statOf(file) ? readText(file, MAX_MEMORY_BYTES) : "";
  } catch (error) {
    return fail(`${file} was not changed: ${messageOf(error)}`);
  }
}

function fail(message: string): never {
  throw new CambiumError("failed", message);
}
