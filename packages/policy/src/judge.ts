import { existsSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { isCredentialName } from "./credentials.ts";
import type { ApprovalMode } from "./mode.ts";
import type { Flag, Part, Touch } from "./part.ts";
import { isWithin } from "./paths.ts";
import { covering, isAllowed, isProtected, type Places } from "./places.ts";
import { DIRECTORY, decidingRule, doubtfulRule, GOVERNING_TOOL, matchesText, UNSANDBOXED } from "./rule-match.ts";
import type { Rule } from "./rules.ts";
import { DEFAULT_DENIED_PATHS } from "./settings.ts";
import { findBelow, matchesBelow } from "./tree.ts";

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
  /** In `sandbox` mode, what the sandbox lets a tool read and reach. */
  reach?: { canRead(path: string): boolean; network: boolean };
}

export interface Ruling {
  /** `review` leaves it to the monitor. */
  verdict: "allow" | "review" | "ask" | "deny";
  by: string;
  reason: string;
  hint?: string;
  /** The rule that would settle the question from now on. */
  remember?: string | undefined;
  /** It needed nobody's leave. */
  free?: boolean;
  /** It cannot work inside the sandbox. */
  leaves?: boolean;
}

export function judge(part: Part, court: Court): Ruling {
  const { mode, rules, places } = court;
  const what = describe(part, places);
  const rule = decidingRule(rules, { ...court, part });
  if (rule?.verdict === "deny") return byRule(rule, `${what} is denied by the rule ${rule.text}.`);
  for (const touch of part.touches) {
    const refusal = refusePath(touch, part, court);
    if (refusal) return refusal;
  }
  if (court.planning && !part.readOnly) {
    const reason = `${what} is refused: plan mode only reads. Finish the plan and have it approved first.`;
    return { verdict: "deny", by: "plan mode", reason, hint: "/plan off" };
  }

  const credential = part.touches.find((touch) => isCredential(touch, places));
  const [flag] = [...part.flags, ...pathFlags(part, court), ...(court.dangerous ? [DANGEROUS] : [])];
  const free = !credential && !flag && (mode === "allow" ? part.readOnly : onlyReadsProject(part, court));
  if (mode === "deny" && (!free || part.kind === "command")) {
    return byMode(court, "deny", `${what} is refused: the approval mode is deny.`, { hint: "--approval-mode ask" });
  }
  if (credential) {
    const reason = `${what} touches credentials (${shown(credential.written, places)}), which always needs a person.`;
    return { verdict: "ask", by: "credential path", reason, leaves: true };
  }

  const pattern = rememberAs(part, court, flag);
  if (rule?.verdict === "ask") {
    const remember = rule.pattern === undefined && pattern?.endsWith(")") ? pattern : undefined;
    return { ...byRule(rule, `${what} needs approval under the rule ${rule.text}.`), remember };
  }
  const doubtful = doubtfulRule(rules, { ...court, part });
  if (doubtful) {
    const reason = `${what} is not fully known until it runs, and may fall under the rule ${doubtful.text}.`;
    return { ...byRule(doubtful, reason), verdict: "ask" };
  }
  if (court.side === "outside" && part.kind === "command") {
    const ruling = judgeLeaving(part, court, what);
    if (ruling) return ruling;
  } else if (rule) return byRule(rule, `${what} is allowed by the rule ${rule.text}.`);

  if (mode === "allow") return byMode(court, "allow", `${what} runs: the approval mode is allow.`, { free });
  if (free) return { verdict: "allow", by: "read-only", reason: `${what} only reads the project.`, free };
  const asked = { remember: pattern, hint: hintFor(part, court, flag, pattern) };
  if (flag) {
    const reason = `${what} ${flag.does}.`;
    return { verdict: "ask", by: `flagged: ${flag.kind}`, reason, leaves: flag.leaves ?? false, ...asked };
  }
  if (mode === "review") return byMode(court, "review", `${what} needs approval.`, asked);
  if (part.kind === "write" && (mode === "edits" || mode === "sandbox")) {
    return byMode(court, "allow", `${what} is an edit inside the project.`, { free: true });
  }
  if (staysInSandbox(part, court)) return byMode(court, "allow", `${what} stays inside the sandbox.`);
  const beyond = part.readOnly && part.touches.some(({ real }) => !rootOf(real, court));
  return byMode(court, "ask", `${what} ${beyond ? "goes outside the project" : "needs approval"}.`, asked);
}

const DANGEROUS: Flag = { kind: "dangerous tool", does: "uses a tool that is listed in dangerous_tools" };

function byRule({ text, source, verdict }: Rule, reason: string): Ruling {
  return { verdict, by: `${source === "permissions" ? "" : `${source} `}rule ${text}`, reason };
}

function byMode({ mode }: Court, verdict: Ruling["verdict"], reason: string, more: Partial<Ruling> = {}): Ruling {
  return { verdict, by: `${mode} mode`, reason, ...more };
}

function judgeLeaving(part: Part, { rules }: Court, what: string): Ruling | undefined {
  const matching = rules.filter((rule) => rule.tool === UNSANDBOXED && matchesText(rule, part));
  const rule = ["deny", "ask", "allow"].flatMap((verdict) => matching.filter((one) => one.verdict === verdict))[0];
  const says = { allow: "may leave", ask: "needs approval to leave", deny: "may not leave" };
  return rule && byRule(rule, `${what} ${says[rule.verdict]} the sandbox under the rule ${rule.text}.`);
}

function staysInSandbox(part: Part, { side, reach }: Court): boolean {
  if (part.byProgram) return side === "inside";
  if (part.kind === "read") return reach !== undefined && part.touches.every(({ real }) => reach.canRead(real));
  return part.kind === "host" && part.readOnly && reach?.network === true;
}

function refusePath(touch: Touch, part: Part, { places, side }: Court): Ruling | undefined {
  const refuse = (by: string, why: string): Ruling => ({
    verdict: "deny",
    by,
    reason: `${describe(part, places)} is refused: ${shown(touch.written, places)} ${why}.`,
  });
  const denied = covering(places.denied, touch);
  if (denied) return refuse(`denied_paths ${denied.text}`, `is under ${denied.text} in denied_paths`);
  const deep = touch.how === "search" || touch.how === "list";
  if (
    !isAllowed(places, touch.real, !deep && touch.how !== "write") &&
    (touch.how !== "name" || existsSync(touch.real))
  ) {
    return refuse("allowed_paths", "is outside allowed_paths");
  }
  if (!part.readOnly && touch.how !== "read" && !deep && covering(places.personal, touch)) {
    return refuse("personal_paths", "is personal, so it may be read but never written or run");
  }
  // The sandbox hides denied paths and the file tools leave them out, but nothing stops a bare `grep -r`.
  if (!deep || side === "inside") return undefined;
  const held = places.denied.find(
    (pattern) =>
      !(touch.how === "list" && DEFAULT_DENIED_PATHS.includes(pattern.text)) &&
      !matchesBelow(touch.real, pattern).next().done,
  );
  const why = `holds ${held?.text} from denied_paths. Name narrower paths, or use grep_files or list_files`;
  return held && refuse(`denied_paths ${held.text}`, why);
}

function isCredential(touch: Touch, places: Places): boolean {
  // An unknown program's `user.key` is a file only if there is one.
  return places.isCredential(touch) && (touch.how !== "name" || existsSync(touch.real));
}

function rootOf(path: string, { roots }: Court): string | undefined {
  return roots.find((root) => isWithin(root, path));
}

function pathFlags(part: Part, court: Court): Flag[] {
  return part.touches.flatMap(({ how, real }): Flag[] => {
    if (how !== "write") return [];
    const root = rootOf(real, court);
    const where = part.kind === "write" ? "" : ` (${shown(real, court.places)})`;
    if (root && !isProtected(root, real)) return [];
    // The sandbox has a temporary directory and a home of its own.
    if (!root && court.side === "inside" && part.byProgram && isWithin("/tmp", real)) return [];
    const does = `${part.kind === "write" ? "goes" : "writes"} ${root ? "into .git or .cambium" : "outside the project"}`;
    return [{ kind: "writes elsewhere", does: does + where, leaves: true }];
  });
}

function onlyReadsProject(part: Part, court: Court): boolean {
  if (!part.readOnly || part.kind === "host") return false;
  return part.touches.every(({ how, real, opens }) => {
    if (!rootOf(real, court)) return false;
    if (how !== "search" || court.side === "inside") return true;
    const secret = (path: string): boolean => isCredentialName(basename(path)) && (opens?.(basename(path)) ?? true);
    return findBelow(real, (path) => secret(path) || court.places.own.includes(path)).next().done;
  });
}

function rememberAs(part: Part, court: Court, flag: Flag | undefined): string | undefined {
  const { places, side, tool } = court;
  if (part.kind === "other" || part.kind === "code") return side === "outside" ? undefined : tool;
  if (part.kind === "command" || part.kind === "host") {
    const name = side === "outside" && part.kind === "command" ? UNSANDBOXED : GOVERNING_TOOL[part.kind];
    const exact = flag && part.kind === "command" ? part.text.replaceAll("*", "\\*") : part.reusable;
    return part.reusable && `${name}(${exact})`;
  }
  const root = rootOf(part.text, court);
  if (/[*?{]/.test(part.text) || (root && flag?.kind === "writes elsewhere")) return undefined;
  const name = GOVERNING_TOOL[part.kind];
  if (root) return `${name}(${root === places.project ? "" : `${root}/`}**)`;
  const directory = dirname(part.text);
  // A folder that holds the home or the project is too much to hand over for the sake of one file.
  if (isWithin(directory, places.home) || isWithin(directory, places.project)) return `${name}(${part.text})`;
  return part.kind === "write" && court.mode === "sandbox" ? `${DIRECTORY}(${directory})` : `${name}(${directory}/**)`;
}

function hintFor(part: Part, court: Court, flag: Flag | undefined, pattern: string | undefined): string {
  if (part.kind === "write" && !flag && !part.byProgram) return "--approval-mode edits";
  const outside = (part.kind === "read" || part.kind === "write") && !rootOf(part.text, court);
  const narrow = outside ? `--add-dir ${dirname(part.text)}` : pattern && `"${pattern}": "allow" in permissions`;
  return `--approval-mode allow${narrow ? `, or ${narrow}` : ""}`;
}

function shown(path: string, { project }: Places): string {
  return isWithin(project, path) ? relative(project, path) || "." : path;
}

function describe({ kind, text }: Part, places: Places): string {
  if (kind === "read" || kind === "write") return `${kind === "read" ? "Reading" : "Writing"} ${shown(text, places)}`;
  if (kind === "host") return `Connecting to ${text}`;
  if (kind !== "command") return `Calling ${text}`;
  // The question itself shows the whole call; this only points at the part that matters.
  const [line = ""] = text.split("\n");
  return `\`${line.length > 120 || line !== text ? `${line.slice(0, 120)}…` : line}\``;
}
