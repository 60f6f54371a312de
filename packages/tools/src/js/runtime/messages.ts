import type { JsSettings } from "../settings.ts";

export type Limits = JsSettings["workspace"];

export interface Setup {
  cwd: string;
  libpath: readonly string[];
  limits: Limits;
}

export interface WorkerSetup extends Setup {
  /** Written to stdout and stderr at the end of each run. */
  marker: string;
}

/** The code of one call. */
export interface Cell {
  code: string;
  /** The call's label, which names the code in stack traces and its value as a handle. */
  label: string;
  /** How many characters of the result the model will be shown. */
  room: number;
  /** Whether the workspace outlives the call, so that variables and handles are worth mentioning. */
  lasting: boolean;
  /** Runs nothing, and answers with the variables or takes them from `code`. */
  carry?: "save" | "restore";
}

export interface Outcome {
  ok: boolean;
  text: string;
  /** False or absent when the code ended by itself, even if that was after an interrupt was sent. */
  interrupted?: boolean;
}

export type Request = { type: "setup"; setup: WorkerSetup } | { type: "run"; cell: Cell } | { type: "interrupt" };
export type Reply = "ready" | Outcome;
