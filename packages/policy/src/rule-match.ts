import type { Part, Touch } from "./part.ts";
import { covering, isProtected, type Places } from "./places.ts";
import { literalsOf, matchesCommand, matchesWildcard, mayMatchCommand, type Rule, VERDICTS } from "./rules.ts";
import { heldBy } from "./tree.ts";

/** A pattern on one of these tools governs that kind of effect, whichever tool has it. */
export const GOVERNING_TOOL: Partial<Record<Part["kind"], string>> = {
  read: "read_file",
  write: "write_file",
  command: "bash",
  host: "fetch_url",
};

/** Rule names that speak of the sandbox and of no tool. */
export const UNSANDBOXED = "unsandboxed";
export const DIRECTORY = "directory";
export const NETWORK = "network";

export interface Subject {
  /** The tool's name, in lower case. */
  tool: string;
  part: Part;
  places: Places;
  flagged: boolean;
}

/** A deny always wins. Then a pattern outranks a whole tool, and `ask` outranks `allow`. */
export function decidingRule(rules: readonly Rule[], subject: Subject): Rule | undefined {
  const rank = ({ verdict, pattern }: Rule): number =>
    verdict === "deny" ? 4 : (pattern === undefined ? 0 : 2) + (verdict === "ask" ? 1 : 0);
  return rules.filter((rule) => applies(rule, subject)).sort((a, b) => rank(b) - rank(a))[0];
}

/** A restricting rule that the command may turn out to match once its variables are filled in. */
export function doubtfulRule(rules: readonly Rule[], subject: Subject): Rule | undefined {
  const { starts } = subject.part;
  if (!starts) return undefined;
  return rules.find(
    (rule) =>
      rule.verdict !== "allow" &&
      governs(rule, subject) &&
      starts.some((start) => rule.pattern !== undefined && mayMatchCommand(rule.pattern, start)),
  );
}

function governs(rule: Rule, { tool, part }: Subject): boolean {
  // `*` means every tool. Slash commands have to be named as such, or it would take `/help` away too.
  if (rule.tool.startsWith("/") === tool.startsWith("/") && matchesWildcard(rule.tool, tool)) return true;
  return rule.tool === GOVERNING_TOOL[part.kind] && (rule.pattern !== undefined || part.kind === "command");
}

function applies(rule: Rule, subject: Subject): boolean {
  const { part, places } = subject;
  const { pattern } = rule;
  if (isBeyond(rule, subject)) return false;
  if (pattern === undefined || pattern === "*") return governs(rule, subject);
  if (rule.verdict !== "allow" && part.kind === "command" && reachesPath(rule, pattern, subject)) return true;
  if (!governs(rule, subject)) return false;
  if (part.kind === "read" || part.kind === "write") {
    // A redirection is part of a command line, but `bash(…)` patterns speak of commands.
    if (rule.tool === GOVERNING_TOOL.command) return false;
    if (rule.verdict === "allow") return part.touches.some(({ real }) => places.pattern(pattern).covers(real));
    return part.touches.some((touch) => covering(places.restriction(pattern), touch));
  }
  return matchesText(rule, part);
}

/** The strictest `unsandboxed` rule for a command. */
export function leavingRule(rules: readonly Rule[], subject: Subject): Rule | undefined {
  const { part } = subject;
  const matching = rules.filter(
    (rule) => rule.tool === UNSANDBOXED && !isBeyond(rule, subject) && matchesText(rule, part),
  );
  return matching.sort((a, b) => VERDICTS.indexOf(b.verdict) - VERDICTS.indexOf(a.verdict))[0];
}

function matchesText(rule: Rule, part: Part): boolean {
  const { pattern = "*" } = rule;
  if (part.kind === "host") return matchesWildcard(pattern.toLowerCase().replace(/^domain:/, ""), part.text);
  if (rule.verdict !== "allow")
    return [part.text, ...(part.aliases ?? [])].some((text) => matchesCommand(pattern, text));
  if (pattern !== "*" && part.flags.some((flag) => flag.kind === "unreadable")) return false;
  return matchesCommand(pattern, part.text);
}

/** Whoever answered "always" to `git reset HEAD a` did not see `git reset --hard`, nor a script fed to the same words. */
function isBeyond({ answered, pattern = "*" }: Rule, { part, places, flagged }: Subject): boolean {
  if (!answered) return false;
  if (part.kind === "write") return isProtected(places.project, part.text);
  if (part.kind !== "command") return flagged;
  return part.reusable === undefined || (flagged && literalsOf(pattern).length > 1);
}

/** `write_file(migrations/**)` also restricts `sed -i` there, and `read_file(…)` restricts `cat`. */
function reachesPath(rule: Rule, pattern: string, { part, places }: Subject): boolean {
  if (rule.tool !== GOVERNING_TOOL.read && rule.tool !== GOVERNING_TOOL.write) return false;
  const patterns = places.restriction(pattern);
  const writes = rule.tool === GOVERNING_TOOL.write;
  // Descending into what is denied is refused with the path rules, which know that the sandbox hides it.
  const descends = (touch: Touch): unknown =>
    rule.verdict === "ask" && (touch.how === "search" || touch.recursive) && heldBy(touch, patterns);
  return part.touches.some(
    (touch) => (touch.how === "write") === writes && (covering(patterns, touch) || descends(touch)),
  );
}
