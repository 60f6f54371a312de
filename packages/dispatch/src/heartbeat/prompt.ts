import { readFileSync, statSync } from "node:fs";
import { CambiumError, decodeTextFile } from "@cambium/protocol";

/** It is sent to every chat at every interval, so a large one is a mistake. */
const MAX_BYTES = 64 * 1024;

/** Empty when the file is missing. It is read for each run, so an edit needs no restart. */
export function readPrompt(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return "";
  if (!stats.isFile() || stats.size > MAX_BYTES) {
    throw new CambiumError("config", `${path} must be a file of at most 64 KB. Change it, or heartbeat.prompt_path.`);
  }
  return decodeTextFile(readFileSync(path)).trim();
}

export function heartbeatMessage(prompt: string, ackToken: string): string {
  return `[Heartbeat: a periodic check that nobody typed. If nothing needs attention, answer only ${ackToken}.]\n\n${prompt}`;
}

/** Models often wrap the token in Markdown or end it with a full stop. Any word beside it makes the reply news. */
export function isAck(reply: string, ackToken: string): boolean {
  return reply.includes(ackToken) && /^[\s*_`~"'“”‘’.!]*$/.test(reply.replace(ackToken, ""));
}
