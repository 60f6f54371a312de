import type { Feature, Gate } from "@cambium/protocol";
import { boundsOf, NOTHING } from "./bounds.ts";
import { partsOf } from "./effects.ts";
import { type Court, judge } from "./judge.ts";
import type { PolicyOptions } from "./options.ts";
import { type Places, placesOf } from "./places.ts";
import { entriesOf, parseRule } from "./rules.ts";

export interface Policy {
  gate: Gate;
  feature: Feature;
}

export function createPolicy(options: PolicyOptions): Policy {
  const { settings } = options;
  const rules = entriesOf(settings.permissions).map(([text, verdict]) => parseRule(text, verdict, "permissions"));
  const known = new Map<string, Places>();
  const gate: Gate = {
    async decide({ name, effects, session, origin }) {
      const { cwd } = session.state.settings;
      const places = known.get(cwd) ?? placesOf(cwd, options);
      known.set(cwd, places);
      const mode = settings.approval_mode ?? (!options.canAsk && origin.door === "pipe" ? "edits" : "ask");
      const tool = name.toLowerCase();
      const court: Court = { tool, mode, planning: false, dangerous: false, rules, places, roots: places.roots };
      const parts = await partsOf(name, effects ?? (name.startsWith("/") ? [] : undefined), places);
      const order = ["deny", "ask", "review", "allow"];
      const rulings = parts.map((part) => judge(part, court));
      const [worst] = rulings.sort((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict));
      const { verdict = "ask", by = "", reason = "", hint } = worst ?? {};
      const bounds = verdict === "deny" ? NOTHING : boundsOf(parts, court);
      return { verdict: verdict === "review" ? "ask" : verdict, by, reason, hint, bounds };
    },
  };
  return { gate, feature: {} };
}
