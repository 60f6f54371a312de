import type { Bounds, Effect } from "@cambium/protocol";
import type { Confinement } from "./confinement.ts";
import type { Court, Ruling } from "./court.ts";
import { CREDENTIAL_PATH, judge } from "./judge.ts";
import type { Part } from "./part.ts";
import { UNSANDBOXED } from "./rule-match.ts";

/** What the rules make of a whole call, before any monitor or person is asked. */
export interface Hearing extends Pick<Ruling, "verdict" | "by" | "reason" | "hint"> {
  remember?: string[] | undefined;
  /** One for each part, in order. */
  rulings: Ruling[];
  court: Court;
  sandbox?: Bounds["sandbox"];
}

const STRICTEST_FIRST: readonly Ruling["verdict"][] = ["deny", "ask", "review", "allow"];
const MAX_REASONS = 4;

/** Among equal verdicts, what a person most needs to know comes first. */
function weight({ by }: Ruling): number {
  return by === CREDENTIAL_PATH ? 3 : by.startsWith("flagged") ? 2 : by === "read-only" ? 0 : 1;
}

export function hear(parts: readonly Part[], court: Court): Hearing {
  const rulings = parts.map((part) => judge(part, court));
  const verdict = STRICTEST_FIRST.find((one) => rulings.some((ruling) => ruling.verdict === one)) ?? "deny";
  const deciding = rulings.filter((ruling) => ruling.verdict === verdict).sort((a, b) => weight(b) - weight(a));
  const { by = "", hint } = deciding[0] ?? {};
  const reasons = [...new Set(deciding.map(({ reason }) => reason))];
  const shown = reasons.slice(0, verdict === "ask" ? MAX_REASONS : 1);
  if (verdict === "ask" && reasons.length > shown.length)
    shown.push(`${reasons.length - shown.length} more parts ask too.`);

  const open = rulings.filter((ruling) => ruling.verdict !== "allow").map(({ remember }) => remember);
  const lasting = verdict !== "deny" && open.length > 0 && open.every((rule) => rule !== undefined);
  const remember = lasting ? [...new Set(open)] : undefined;
  // One part's hint is no use when other parts would still ask.
  const alone = verdict === "deny" || !hint || deciding.every((ruling) => ruling.hint === hint);
  const rules = remember ? `, or "allow" in permissions for ${remember.join(" and ")}` : "";
  return {
    verdict,
    by,
    reason: shown.join(" "),
    hint: alone ? hint : `--approval-mode allow${rules}`,
    remember,
    rulings,
    court,
  };
}

/** In `sandbox` mode the question is also on which side of the sandbox the call's programs run. */
export function hearConfined(
  parts: readonly Part[],
  effects: readonly Effect[],
  base: Court,
  confinement: Confinement,
): Hearing {
  const { bounds, roots, network } = confinement;
  const court: Court = { ...base, roots, reach: { canRead: bounds.canRead, canWrite: bounds.canWrite, network } };
  if (!parts.some((part) => part.byProgram)) return hear(parts, court);

  const requested = effects.some((effect) => effect.kind === "command" && effect.unsandboxed);
  const outside = (): Hearing => hear(parts, { ...court, side: "outside" });
  const { view } = court.places;
  if (!view && court.rules.some(({ tool, verdict }) => tool === UNSANDBOXED && verdict === "allow")) {
    const granted = outside();
    if (granted.verdict === "allow" && granted.rulings.some((ruling) => ruling.granted)) return granted;
  }

  const inside: Hearing = { ...hear(parts, { ...court, side: "inside" }), sandbox: bounds.sandbox };
  const needsOut = inside.verdict === "ask" && inside.rulings.some((ruling) => ruling.leaves);
  if (view || inside.verdict === "deny" || !(requested || needsOut)) return inside;
  const leaving = outside();
  if (leaving.verdict === "deny") return leaving;
  const { by, reason } = inside.verdict === "ask" ? inside : { by: "sandbox mode", reason: "" };
  const hint = by === CREDENTIAL_PATH ? undefined : (leaving.hint ?? "--approval-mode allow");
  return {
    ...leaving,
    verdict: "ask",
    by,
    hint,
    reason: `${reason} The command would run outside the sandbox.`.trim(),
  };
}
