import { EXPLORER } from "@cambium/jobs/agents";
import { APPROVAL_MODE, PERSONAL_DATA, PLAN_MODE, SESSION_GRANTS } from "@cambium/policy";
import { type Feature, isJsonObject, WITHDRAWN } from "@cambium/protocol";
import { type Lasting, undoFeature, undoSettings } from "@cambium/tools/undo";
import type { Services } from "../services.ts";

export const settings = undoSettings;

const LASTING: readonly Lasting[] = [
  // The approval of a plan goes back with the plan.
  { kind: PLAN_MODE, when: (data) => isJsonObject(data) && data.on === true, notice: "Plan mode stays on." },
  // What was read can still be recalled, and may have been written to a file.
  { kind: PERSONAL_DATA, notice: "The session still counts as having read personal files." },
  { kind: APPROVAL_MODE },
  { kind: SESSION_GRANTS },
  { kind: EXPLORER },
  { kind: WITHDRAWN },
];

export function features({ config, dirs, env }: Services): Feature[] {
  return [undoFeature({ settings: config.values, dataDir: dirs?.data, env, lasting: LASTING })];
}
