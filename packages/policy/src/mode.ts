export const APPROVAL_MODES = ["ask", "edits", "review", "sandbox", "allow", "deny"] as const;

export type ApprovalMode = (typeof APPROVAL_MODES)[number];

export const MODE_DESCRIPTIONS: Record<ApprovalMode, string> = {
  ask: "writes and commands ask, unless a rule allows them or they only read the project",
  edits: "file edits inside the project run; commands ask",
  review: "writes and commands go through the rules, then the monitor model, then a person",
  sandbox: "commands run unasked inside the sandbox; leaving it, or a flagged call, asks",
  allow: "everything runs, unsandboxed; credential paths still ask",
  deny: "writes and commands are refused",
};

/**
 * The modes that let nothing run which the key would have stopped. `ask` and `edits` are not among those of `sandbox`:
 * a command that a rule allows would run unasked there too, but with all the user's rights.
 */
const NO_LOOSER: Record<ApprovalMode, readonly ApprovalMode[]> = {
  deny: ["deny"],
  ask: ["deny", "ask"],
  edits: ["deny", "ask", "edits"],
  review: ["deny", "ask", "review"],
  sandbox: ["deny", "sandbox"],
  allow: APPROVAL_MODES,
};

export function isNoLooser(wanted: ApprovalMode, current: ApprovalMode): boolean {
  return NO_LOOSER[current].includes(wanted);
}

const CYCLE: readonly ApprovalMode[] = ["ask", "edits", "sandbox"];

/** The mode that a key press moves to. It never lands on `allow`, which has to be asked for by name. */
export function nextMode(mode: ApprovalMode): ApprovalMode {
  return CYCLE[(CYCLE.indexOf(mode) + 1) % CYCLE.length] ?? "ask";
}
