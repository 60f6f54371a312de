import { type Bounds, isWithin } from "@cambium/protocol";
import type { Court } from "./court.ts";
import type { Part } from "./part.ts";
import type { PathPattern } from "./paths.ts";
import { covering, isAllowed, isProtected, type Location, locate } from "./places.ts";
import { decidingRule, GOVERNING_TOOL } from "./rule-match.ts";
import { matchesWildcard, type Rule } from "./rules.ts";

export const NOTHING: Bounds = { canRead: () => false, canWrite: () => false };

/**
 * What a call may reach once it is allowed: the project and the paths that it declared, less whatever is restricted.
 * A credential, a personal path or one that a rule asks about is within bounds only when the call named it, so a
 * search never strays into one.
 */
export function boundsOf(parts: readonly Part[], { places, roots, rules, tool, mode }: Court): Bounds {
  const touches = parts.flatMap((part) => part.touches);
  const undeclared = parts.some((part) => !part.readOnly && ["command", "code", "other"].includes(part.kind));
  const everywhere = mode === "allow" || parts.some((part) => part.kind === "other" && !part.readOnly);
  const patternsOf = ({ pattern, tool: name }: Rule, access: "read" | "write"): PathPattern[] =>
    pattern && (name === GOVERNING_TOOL[access] || matchesWildcard(name, tool)) ? places.restriction(pattern) : [];
  const denying = rules.filter(({ verdict }) => verdict === "deny");
  const unasked = rules.filter(
    (rule) =>
      rule.verdict === "ask" && !parts.some((part) => decidingRule([rule], { tool, part, places, flagged: false })),
  );
  const isRuledOut = (access: "read" | "write", location: Location): boolean => {
    const denied = denying.flatMap((rule) => patternsOf(rule, access));
    if (covering([...places.denied, ...denied], location)) return true;
    if (!isAllowed(places, location.real, access === "read")) return true;
    const named = touches.filter(({ real }) => isWithin(real, location.real));
    if (places.isCredential(location) && !named.some((touch) => places.isCredential(touch))) return true;
    const guarded = unasked.flatMap((rule) => patternsOf(rule, access));
    if (access === "read" && covering(guarded, location) && !named.some((touch) => covering(guarded, touch)))
      return true;
    if (!covering(places.personal, location)) return false;
    return access === "write" || !named.some((touch) => covering(places.personal, touch));
  };

  return {
    canRead(path) {
      const location = locate(path);
      const known = [...roots, ...touches.map(({ real }) => real)];
      return (everywhere || known.some((root) => isWithin(root, location.real))) && !isRuledOut("read", location);
    },
    canWrite(path) {
      const location = locate(path);
      const { real } = location;
      const reachable =
        touches.some((touch) => touch.how === "write" && isWithin(touch.real, real)) ||
        (undeclared && (everywhere || roots.some((root) => isWithin(root, real) && !isProtected(root, real))));
      return reachable && !isRuledOut("write", location);
    },
  };
}
