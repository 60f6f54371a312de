import type { OwnedSession } from "@cambium/core";
import type { MatrixSettings } from "@cambium/matrix";
import { type Feature, type ModelRef, modelKey } from "@cambium/protocol";
import type { Host } from "../../host.ts";
import type { Config } from "../../settings.ts";
import type { Surroundings } from "../../surroundings.ts";

/** The kind of the fact that holds the talker's model as it was configured, to tell a change of that from a `/model`. */
const TALKER_MODEL = "talker_model";

/** With the `chat` group, which has the jobs. */
const READING = [
  ...["read_file", "grep_files", "list_files", "git_status", "git_diff", "git_log", "fetch_url", "web_search"],
  ...["recall", "edit_context", "explore", "skill_instructions", "exit_plan_mode"],
];

export const talkerFeature: Feature = {
  offers: ({ name, groups }, session) =>
    session.parent !== undefined ||
    session.info.kind !== "main" ||
    READING.includes(name) ||
    groups?.includes("chat") === true,
};

/** The settings in which rooms differ from the rest of the bot. */
export function roomConfig({ values, warnings }: Surroundings["config"]): Partial<Config> {
  const { matrix, approval_mode } = values;
  const talker: Partial<MatrixSettings["talker"]> = matrix.talker.enabled ? matrix.talker : {};
  // The terminal shares this configuration, and its mode must let nothing run unseen from a room.
  const supervised = matrix.auto_approve_asks ? "review" : "ask";
  // A policy that could not be read is gone from the values, and the room must not run on another in its place.
  const policies = ["matrix.context_edit", ...(talker.enabled ? ["matrix.talker.context_edit"] : [])];
  const unread = policies.some((key) => warnings.some((warning) => warning.endsWith(` ${key} is turned off.`)));
  return {
    approval_mode: approval_mode === "deny" ? "deny" : supervised,
    reasoning_effort: talker.reasoning_effort ?? matrix.reasoning_effort ?? values.reasoning_effort,
    context_edit: {
      ...values.context_edit,
      ...matrix.context_edit,
      ...talker.context_edit,
      ...(unread && { enabled: false }),
    },
    context_vault: talker.context_vault ?? matrix.context_vault ?? values.context_vault,
  };
}

/** The model of an unsplit room, and of a talker's jobs. */
export function workingModel({ access, options }: Host): Promise<ModelRef> {
  return access.select({ flags: options.model });
}

/** Gives a session the talker's model, and takes that back once it is no longer configured. */
export async function seatTalker(host: Host, session: OwnedSession): Promise<void> {
  const { enabled, provider, model } = host.config.values.matrix.talker;
  const { facts, settings } = session.context.state;
  const own = enabled && (provider || model) !== undefined;
  const was = facts[TALKER_MODEL] ?? null;
  if (!own && was === null) return;
  const working = await workingModel(host);
  const wanted = own ? await host.access.select({ flags: { provider, model }, saved: working }) : working;
  // A change of the working model has just put the session on that, so it counts as a change too.
  const now = own ? `${modelKey(wanted)} over ${modelKey(working)}` : null;
  if (was === now) return;
  // After `/clear` the fact is gone, but a model that someone chose has come along.
  const chosen = was === null && modelKey(settings.model) !== modelKey(working);
  if (!chosen) await session.configure({ model: wanted });
  await session.context.append([{ type: "fact", kind: TALKER_MODEL, data: now }]);
}
