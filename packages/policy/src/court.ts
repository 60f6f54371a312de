import { relative } from "node:path";
import { isWithin } from "@cambium/protocol";
import type { ApprovalMode } from "./mode.ts";
import type { Part } from "./part.ts";
import type { Places } from "./places.ts";
import type { Rule } from "./rules.ts";

/** All that a part is judged by. */
export interface Court {
  tool: string;
  mode: ApprovalMode;
  planning: boolean;
  /** The tool is listed in `dangerous_tools`. */
  dangerous: boolean;
  rules: readonly Rule[];
  places: Places;
  /** The project's roots and the granted directories. */
  roots: readonly string[];
  /** In `sandbox` mode, where the call's programs would run. */
  side?: "inside" | "outside";
  /** In `sandbox` mode, what the sandbox lets a tool reach. */
  reach?: { canRead(path: string): boolean; canWrite(path: string): boolean; network: boolean };
}

export interface Ruling {
  /** `review` leaves it to the monitor. */
  verdict: "allow" | "review" | "ask" | "deny";
  by: string;
  reason: string;
  hint?: string;
  /** The rule that would settle the question from now on. */
  remember?: string | undefined;
  /** An `unsandboxed` rule lets it run outside the sandbox. */
  granted?: boolean;
  /** It cannot work inside the sandbox. */
  leaves?: boolean;
}

export function rootOf(path: string, { roots }: Court): string | undefined {
  return roots.find((root) => isWithin(root, path));
}

export function shown(path: string, { project }: Places): string {
  return isWithin(project, path) ? relative(project, path) || "." : path;
}

export function describe({ kind, text }: Part, places: Places): string {
  if (kind === "read" || kind === "write") return `${kind === "read" ? "Reading" : "Writing"} ${shown(text, places)}`;
  if (kind === "memory") return "Saving a memory";
  if (kind === "host") return `Connecting to ${text}`;
  if (kind !== "command") return `Calling ${text}`;
  // The question itself shows the whole call; this only points at the part that matters.
  const [line = ""] = text.split("\n");
  return `\`${line.length > 120 || line !== text ? `${line.slice(0, 120)}…` : line}\``;
}
