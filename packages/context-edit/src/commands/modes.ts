import {
  CambiumError,
  type CommandContext,
  type CommandResult,
  type JsonObject,
  type SessionContext,
} from "@cambium/protocol";
import { gaugeOf, modelOf } from "../gauge.ts";
import type { ContextOptions } from "../options.ts";
import { describeContextPolicy, EDIT_FACT, factOf, PRUNER_FACT, policyOf } from "../policy.ts";
import { type ContextSettings, prunerMode } from "../settings.ts";

export async function contextEdit(
  args: string,
  { session }: CommandContext,
  { settings }: ContextOptions,
): Promise<CommandResult> {
  const choice = args.toLowerCase() || "status";
  if (!["on", "off", "status"].includes(choice))
    throw new CambiumError("failed", "Usage: /context-edit on|off|status.");
  if (choice !== "status") await choose(session, EDIT_FACT, { enabled: choice === "on" });
  const { enabled } = policyOf(session, settings);
  return { ...(await status(session, settings)), ok: choice !== "on" || enabled };
}

export async function pruner(
  args: string,
  { session }: CommandContext,
  { settings, select }: ContextOptions,
): Promise<CommandResult> {
  const [name = "", provider, ...extra] = args.split(/\s+/);
  const word = provider === undefined ? name.toLowerCase() : undefined;
  if (extra.length > 0)
    throw new CambiumError("failed", "Usage: /pruner [low|moderate|extreme|off | rule | main | MODEL [PROVIDER]].");
  if (word === "") {
    const choices = [...prunerMode.options, "rule", "main"].map((label) => ({ label, line: `/pruner ${label}` }));
    return { ...(await status(session, settings)), choices };
  }
  const mode = prunerMode.safeParse(word).data;
  if (mode) await choose(session, PRUNER_FACT, { mode });
  else if (word === "rule") await choose(session, PRUNER_FACT, { by: "rule" });
  else if (word === "main" || word === "model")
    await choose(session, PRUNER_FACT, { by: "model", model: "", provider: "" });
  else {
    const chosen = await select({ flags: { model: name, provider }, saved: session.state.settings.model });
    // A missing key is found now, and not in the middle of a turn.
    await session.describeModel(chosen);
    await choose(session, PRUNER_FACT, { by: "model", model: chosen.model, provider: chosen.provider });
  }
  return status(session, settings);
}

async function choose(session: SessionContext, kind: string, change: JsonObject): Promise<void> {
  await session.append([{ type: "fact", kind, data: { ...factOf(session.state, kind), ...change } }]);
}

async function status(session: SessionContext, settings: ContextSettings): Promise<CommandResult> {
  const { limit } = gaugeOf(session.state, await modelOf(session), settings);
  const { enabled, cadence, strategy, retain_turns, pruner } = policyOf(session, settings);
  return {
    text: describeContextPolicy(session, settings, limit),
    data: {
      enabled,
      cadence,
      strategy,
      retain_turns,
      pruner: { mode: pruner.mode, by: pruner.by, model: pruner.model || null },
    },
  };
}
