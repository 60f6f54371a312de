import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { errnoOf, type JsonObject } from "@cambium/protocol";
import { readValue, writeFile } from "../tree/files.ts";
import type { AgentPaths } from "../tree/layout.ts";

/** `idle` has never been started. */
export type Status = "idle" | "ready" | "busy" | "dead";

export interface AgentState {
  status: Status;
  /** Only of a process that is running. */
  pid: number | undefined;
}

/** The effective state: an agent whose process has gone is `dead`, whatever its `status` file still says. */
export function readState({ controls }: AgentPaths): AgentState {
  const status = readValue(join(controls, "status")) ?? "idle";
  if (status !== "ready" && status !== "busy") return { status: status === "idle" ? status : "dead", pid: undefined };
  const pid = Number(readValue(join(controls, "pid")));
  return isRunning(pid) ? { status, pid } : { status: "dead", pid: undefined };
}

export function writeState({ controls }: AgentPaths, status: Status, pid?: number): void {
  // A reader must never find a running status beside the pid of an earlier run.
  writeFile(join(controls, "pid"), pid === undefined ? "" : `${pid}\n`);
  writeFile(join(controls, "status"), `${status}\n`);
}

/** Appends an event, such as `agent.start`, to the agent's `log` as a line of JSON. */
export function logEvent({ controls }: AgentPaths, type: string, details: JsonObject = {}): void {
  const event = { type, time: new Date().toISOString(), ...details };
  appendFileSync(join(controls, "log"), `${JSON.stringify(event)}\n`, { mode: 0o600 });
}

function isRunning(pid: number): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  try {
    // Another user's process answers EPERM, and cannot be this user's agent.
    process.kill(pid, 0);
    // A container without an init leaves killed processes as zombies, which still take signals.
    return process.platform !== "linux" || !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch (error) {
    if (errnoOf(error) === "") throw error;
    return false;
  }
}
