import { appendFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "@cambium/protocol";
import { makeDirectory, writeFile, writeLink } from "../tree/files.ts";
import { sessionDir, type Tree } from "../tree/layout.ts";
import { messageOfFrame } from "./events.ts";
import type { Frame } from "./frames.ts";

const FILES = ["messages.jsonl", "events.jsonl", "latest.md", "AGENTS.md", "SKILLS.md"] as const;

/** What a session's files say. Nothing reads them back: they are made afresh from the journal whenever it opens. */
export function historyOf(frames: readonly Frame[]): { messages: string; events: string; latest: string | undefined } {
  const lines = (values: readonly object[]): string => values.map((value) => `${JSON.stringify(value)}\n`).join("");
  const stored = frames.filter(({ cursor }) => cursor !== undefined);
  const answer = stored.findLast(({ type, text }) => type === "done" && text);
  return {
    messages: lines(stored.map(messageOfFrame).filter((message) => message !== undefined)),
    // A question is shown unmasked, so the file has only the masked call that it is about.
    events: lines(
      stored.map((frame) =>
        frame.type === "approval_request" ? { ...frame, arguments: undefined, reason: undefined } : frame,
      ),
    ),
    latest: answer && `${String(answer.text).trimEnd()}\n`,
  };
}

export function rewriteHistory(directory: string, frames: readonly Frame[]): void {
  const { messages, events, latest = "" } = historyOf(frames);
  writeFile(join(directory, "messages.jsonl"), messages);
  writeFile(join(directory, "events.jsonl"), events);
  writeFile(join(directory, "latest.md"), latest);
}

export function extendHistory(directory: string, frames: readonly Frame[]): void {
  const { messages, events, latest } = historyOf(frames);
  if (!events) return;
  makeDirectory(directory);
  if (messages) appendFileSync(join(directory, "messages.jsonl"), messages, { mode: 0o600 });
  appendFileSync(join(directory, "events.jsonl"), events, { mode: 0o600 });
  if (latest) writeFile(join(directory, "latest.md"), latest);
}

export function writeSnapshot(directory: string, { rules, skills }: { rules: string; skills: string }): void {
  writeFile(join(directory, "AGENTS.md"), rules && `${rules}\n`);
  writeFile(join(directory, "SKILLS.md"), skills && `${skills}\n`);
}

/** The history files of a plan's job lie in the session that its node names, each job's in a folder named by its id. */
export function jobsDir(tree: Tree, agent: string, session: string): string {
  return join(sessionDir(tree, agent, session), "job");
}

/** Notes where a session's files are, so that a purge finds them whatever its `CTX_ROOT` is and the session is called. */
export function registerHistory(dataDir: string, id: string, directory: string): void {
  writeLink(registration(dataDir, id), directory);
}

/** Removes the files that were made from a session, and its `/tmp`. Its mounts and plans are the user's, and stay. */
export function removeHistory(dataDir: string, id: string): void {
  const link = registration(dataDir, id);
  try {
    const directory = readlinkSync(link);
    for (const name of [...FILES, "tmp"]) rmSync(join(directory, name), { recursive: true, force: true });
    rmSync(link);
  } catch (error) {
    if (errnoOf(error) !== "ENOENT") throw error;
  }
}

function registration(dataDir: string, id: string): string {
  return join(dataDir, "projections", id);
}
