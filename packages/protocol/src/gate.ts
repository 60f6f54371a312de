import type { Command } from "./command.ts";
import type { Label } from "./content.ts";
import type { Launch } from "./exec.ts";
import type { JsonObject } from "./json.ts";
import type { Origin } from "./origin.ts";
import type { SessionContext } from "./session.ts";
import type { Display } from "./tool.ts";

/** What a call will do. A path may be relative to the project, or start with `~`; the gate sees it absolute. */
export type Effect =
  /** A file, or everything under a directory. */
  | { kind: "read"; path: string }
  | { kind: "write"; path: string }
  /** A shell command line. `unsandboxed` asks to run it outside the sandbox. */
  | { kind: "command"; command: string; cwd?: string; unsandboxed?: boolean }
  /** A program that the rules cannot read, run through `Exec` unless `inProcess`. */
  | { kind: "code"; language: string; source: string; inProcess?: boolean }
  /** `upload` marks a request that carries a body. */
  | { kind: "host"; host: string; upload?: boolean }
  /** A note for later sessions, kept by Cambium itself. It needs no approval, but is no read. */
  | { kind: "memory" }
  /** A change to the session that needs a person's word in every mode, such as leaving plan mode. */
  | { kind: "consent"; reason: string };

export interface GateRequest {
  /** A tool's name, or a slash command's with its slash. */
  name: string;
  /** The call's label; a slash command has none. */
  call?: Label;
  /** Set when a slash command asks. */
  command?: Command;
  arguments: JsonObject;
  /** `undefined` when the tool declares none, which counts as an unknown command. */
  effects: readonly Effect[] | undefined;
  origin: Origin;
  /** A role has allowed it, in the approval mode's place. What is denied or needs a person stays so. */
  vouched?: boolean;
  session: SessionContext;
  signal: AbortSignal;
}

/** The limits that an allowed call runs within. `Files` and `Exec` enforce them, so no tool can forget to. */
export interface Bounds {
  /** Both take absolute paths. Searches and listings leave out what cannot be read. */
  canRead(path: string): boolean;
  canWrite(path: string): boolean;
  /** Present when programs must run inside the sandbox. */
  sandbox?: {
    /** Equal ids mean equal confinement, so a long-lived process can be kept. */
    id: string;
    confine(launch: Launch): Launch;
  };
}

export interface Decision {
  verdict: "allow" | "ask" | "deny";
  /** The rule, mode or monitor that decided. */
  by: string;
  /** One sentence for the person who is asked, or the model that is refused. */
  reason: string;
  /** The flag or setting that would let the call run unasked. */
  hint?: string;
  /** What an answer for the session or for always would allow. Without it, only `once` is offered. */
  remember?: string[];
  /** The question holds a credential, so only a door on this machine may show and answer it. */
  localOnly?: boolean;
  /** The call touches a credential path, so no blanket approval may answer the question. */
  individual?: boolean;
  bounds: Bounds;
}

export interface Question extends Pick<Decision, "reason" | "remember" | "localOnly" | "individual"> {
  /** Random, so an answer to an earlier question can never settle this one. */
  question: string;
  call: Label;
  name: string;
  arguments: JsonObject;
  /** What the call would change, such as its diff. */
  preview?: Display;
}

export interface Answer {
  question: string;
  decision: "once" | "session" | "always" | "deny";
  /** Why not, for the model to read. */
  reason?: string;
}

export interface Gate {
  decide(request: GateRequest): Promise<Decision>;
  /** Told of a person's `session` or `always` answer before the call runs. */
  remember?(request: GateRequest, decision: Decision, scope: "session" | "always"): Promise<void>;
}

/** Whether a call can change nothing, so that it may run beside others and needs no synced commit. */
export function onlyReads(effects: readonly Effect[] | undefined): boolean {
  return effects?.every((effect) => effect.kind === "read" || (effect.kind === "host" && !effect.upload)) ?? false;
}
