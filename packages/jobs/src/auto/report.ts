import { type Ending, type TurnEnd, typedAt } from "@cambium/protocol";
import { counted } from "../agents/wording.ts";
import type { Stop } from "./request.ts";

const MOST_FILES = 20;

export interface Account {
  stop: Stop;
  iterations: number;
  used: string;
  changed: readonly string[];
  tests: readonly string[];
  partial: boolean;
}

/** The stop of a turn that the loop ended by itself. */
export function stopOf({ status, reason = "" }: TurnEnd): Stop {
  if (status === "cancelled") return { kind: "interrupted", reason: "It was interrupted." };
  return { kind: status === "failed" ? "failed" : "limit", reason };
}

export function statusOf({ kind }: Stop): Ending["status"] {
  if (kind === "done" || kind === "failed") return kind;
  return kind === "interrupted" ? "cancelled" : "incomplete";
}

export function reportOf({ stop, iterations, used, changed, tests, partial }: Account, door: string): string {
  const more = changed.length > MOST_FILES ? ` and ${changed.length - MOST_FILES} more` : "";
  return [
    `Auto ${stop.kind === "done" ? "is done" : "stopped"}. ${stop.reason}`,
    `Used: ${counted(iterations, "iteration")}, ${used}.`,
    `Changed files: ${changed.slice(0, MOST_FILES).join(", ") || "none"}${more}`,
    `Changed test files: ${tests.join(", ") || "none"}`,
    ...(partial ? ["There are no snapshots, so files that commands changed are not listed."] : []),
    ...(stop.kind === "done" ? [] : [typedAt(door, "Auto is off now. /auto resume restarts it.")]),
  ].join("\n");
}
