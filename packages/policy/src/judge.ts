import { dirname } from "node:path";
import { isWithin } from "@cambium/protocol";
import { type Court, describe, type Ruling, rootOf, shown } from "./court.ts";
import { isCredential, onlyReadsProject, pathFlags, refusePath, searchedCredential } from "./judge-paths.ts";
import type { Flag, Part } from "./part.ts";
import { DIRECTORY, decidingRule, doubtfulRule, GOVERNING_TOOL, leavingRule, UNSANDBOXED } from "./rule-match.ts";
import { escapeWildcards, type Rule } from "./rules.ts";

/** The `by` of a question that no rule, mode or blanket approval may answer for a person. */
export const CREDENTIAL_PATH = "credential path";

/** In order: what is denied, what needs a person whatever the mode, the rules, and only then the mode. */
export function judge(part: Part, court: Court): Ruling {
  const { mode, rules, places } = court;
  const what = describe(part, places);
  const flags = [...part.flags, ...pathFlags(part, court)];
  const subject = { tool: court.tool, part, places, flagged: flags.length > 0 };
  const rule = decidingRule(rules, subject);
  const leaves = court.side === "outside" && part.kind === "command";
  const exit = leaves ? leavingRule(rules, subject) : undefined;
  if (exit?.verdict === "deny") return byRule(exit, `${what} may not leave the sandbox under the rule ${exit.text}.`);
  if (rule?.verdict === "deny") return byRule(rule, `${what} is denied by the rule ${rule.text}.`);
  for (const touch of part.touches) {
    const refusal = refusePath(touch, part, court);
    if (refusal) return refusal;
  }
  if (court.planning && !part.readOnly) {
    const doubt = part.kind === "command" ? ", and this cannot be shown to" : "";
    const reason = `${what} is refused: plan mode only reads${doubt}. Changes wait until the plan is approved.`;
    return { verdict: "deny", by: "plan mode", reason, hint: "/plan off" };
  }

  const credential = part.touches.find((touch) => isCredential(touch, places));
  const flag = flags[0] ?? (court.dangerous ? DANGEROUS : undefined);
  const free = !credential && !flag && (mode === "allow" ? part.readOnly : onlyReadsProject(part, court));
  if (mode === "deny" && (!free || part.kind === "command")) {
    return byMode(court, "deny", `${what} is refused: the approval mode is deny.`, { hint: "--approval-mode ask" });
  }
  const also = flag ? ` It also ${flag.does}.` : "";
  const way = { leaves: flag?.leaves ?? false };
  if (credential) {
    const reason = `${what} touches credentials (${shown(credential.written, places)}), which always needs a person.${also}`;
    return { verdict: "ask", by: CREDENTIAL_PATH, reason, leaves: true };
  }

  const pattern = rememberAs(part, court, flags[0]);
  if (rule?.verdict === "ask") {
    const remember = rule.pattern === undefined && pattern?.endsWith(")") ? pattern : undefined;
    return { ...byRule(rule, `${what} needs approval under the rule ${rule.text}.${also}`), ...way, remember };
  }
  const doubtful = doubtfulRule(rules, subject);
  if (doubtful) {
    const reason = `${what} is not fully known until it runs, and may fall under the rule ${doubtful.text}.${also}`;
    return { ...byRule(doubtful, reason), ...way, verdict: "ask" };
  }
  if (exit) return { ...byRule(exit, `${what} leaves the sandbox under the rule ${exit.text}.`), granted: true };
  if (rule && !leaves) return byRule(rule, `${what} is allowed by the rule ${rule.text}.`);

  if (mode === "allow") return byMode(court, "allow", `${what} runs: the approval mode is allow.`);
  if (free) return { verdict: "allow", by: "read-only", reason: `${what} changes nothing and stays in the project.` };
  if (part.kind === "memory" && !flag) return byMode(court, "allow", `${what} changes only Cambium's own notes.`);
  const asked = { remember: pattern, hint: hintFor(part, court, flag, pattern) };
  if (flag) {
    const reason = `${what} ${flag.does}.${scratchAdvice(part, court)}`;
    return { verdict: "ask", by: `flagged: ${flag.kind}`, reason, ...way, ...asked };
  }
  const searched = searchedCredential(part, court);
  if (searched) {
    const reason = `${what} would also read ${shown(searched, places)}, a credential.${part.readOnly ? " grep_files skips those." : ""}`;
    return byMode(court, "ask", reason, asked);
  }
  if (mode === "review") return byMode(court, "review", `${what} needs approval.`, asked);
  if (part.kind === "write" && (mode === "edits" || mode === "sandbox")) {
    return byMode(court, "allow", `${what} is an edit within bounds.`);
  }
  if (staysInSandbox(part, court)) return byMode(court, "allow", `${what} stays inside the sandbox.`);
  const beyond = part.readOnly && part.touches.some(({ real }) => !rootOf(real, court));
  const why = beyond ? `goes outside the project.${scratchAdvice(part, court)}` : "needs approval.";
  return byMode(court, "ask", `${what} ${why}`, asked);
}

/** Models reach for `/tmp` all the time, and the file tools see the machine's. */
function scratchAdvice({ text, byProgram }: Part, court: Court): string {
  if (!court.reach || byProgram || !text.startsWith("/tmp/") || rootOf(text, court)) return "";
  return " A scratch file needs no approval in the project or in the sandbox's own /tmp, which bash sees and file tools reach by the path in $TMPDIR.";
}

const DANGEROUS: Flag = { kind: "dangerous tool", does: "uses a tool that is listed in dangerous_tools" };

function byRule({ text, source, verdict }: Rule, reason: string): Ruling {
  return { verdict, by: `${source === "permissions" ? "" : `${source} `}rule ${text}`, reason };
}

function byMode({ mode }: Court, verdict: Ruling["verdict"], reason: string, more: Partial<Ruling> = {}): Ruling {
  return { verdict, by: `${mode} mode`, reason, ...more };
}

function staysInSandbox(part: Part, { side, reach }: Court): boolean {
  if (part.byProgram) return side === "inside";
  if (part.kind === "read") return reach !== undefined && part.touches.every(({ real }) => reach.canRead(real));
  return part.kind === "host" && part.readOnly && reach?.network === true;
}

function rememberAs(part: Part, court: Court, flag: Flag | undefined): string | undefined {
  const { places, side, tool } = court;
  if (part.kind === "other" || part.kind === "code" || part.kind === "memory")
    return side === "outside" ? undefined : tool;
  if (part.kind === "host" && flag) return undefined;
  if (part.kind === "command" || part.kind === "host") {
    const name = side === "outside" && part.kind === "command" ? UNSANDBOXED : GOVERNING_TOOL[part.kind];
    const exact = flag ? escapeWildcards(part.text) : part.reusable;
    return part.reusable && `${name}(${exact})`;
  }
  const root = rootOf(part.text, court);
  if (/[*?{]/.test(part.text) || (root && flag)) return undefined;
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
