import {
  CambiumError,
  type CommandContext,
  type CommandResult,
  type Label,
  type SessionContext,
  typedAt,
} from "@cambium/protocol";
import { type MeasuredEdit, measured, report } from "../commit.ts";
import { gaugeOf, modelOf } from "../gauge.ts";
import { bareLabel, itemsOf, labelsOf, withinRange } from "../items.ts";
import type { ContextOptions } from "../options.ts";
import { PINS_FACT, userPins } from "../protection.ts";
import { planCompaction } from "../summary/compact.ts";
import { planUndo } from "../undo.ts";
import { overview } from "./overview.ts";

const USAGE = "Usage: /context [all | pin ID… | unpin ID… | drop ID… | undo]. /context all shows the ids.";
const EDIT_NAMES: Record<string, string> = { fold: "fold", summary: "compaction", user: "drop" };

export async function context(
  args: string,
  { session, origin }: CommandContext,
  { settings }: ContextOptions,
): Promise<CommandResult> {
  const [action = "", ...ids] = args
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if ((action === "" || action === "all") && ids.length === 0)
    return overview(session, settings, action === "all", origin.door);
  if (action === "undo" && ids.length === 0) {
    requireIdle(session);
    const { edit, undone } = await planUndo(session);
    await session.append([edit]);
    return outcome(`Undid the last ${EDIT_NAMES[undone] ?? "edit"}`, edit, origin.door);
  }
  if (!["pin", "unpin", "drop"].includes(action) || ids.length === 0) throw new CambiumError("failed", USAGE);

  const items = itemsOf(session.state.messages);
  const named = (id: string): Label[] => {
    const within = withinRange(id, items) ?? [];
    return within.length > 0 ? labelsOf(within) : [id];
  };
  const labels = [...new Set(ids.map(bareLabel).flatMap(named))];
  const missing = labels.find((label) => !items.some((item) => item.label === label));
  if (missing) throw new CambiumError("not_found", `${missing} is not in the context. /context all shows what is.`);
  const pins = userPins(session.state, items);
  const others = pins.filter((label) => !labels.includes(label));
  const pinning = (data: Label[]) => ({ type: "fact", kind: PINS_FACT, data }) as const;
  if (action === "pin") {
    await session.append([pinning([...others, ...labels])]);
    return { text: `Pinned ${labels.join(", ")}: no fold, edit or summary will touch it.` };
  }
  if (action === "unpin") {
    const loose = labels.find((label) => !pins.includes(label));
    if (loose) throw new CambiumError("failed", `You have not pinned ${loose}. /context drop ${loose} removes it.`);
    await session.append([pinning(others)]);
    return { text: `Unpinned ${labels.join(", ")}.` };
  }
  requireIdle(session);
  const edit = measured(session.state, { reason: "user", changes: [{ targets: labels }] });
  await session.append([edit, pinning(others)]);
  return outcome(`Dropped ${labels.join(", ")}`, edit, origin.door);
}

export async function compact(
  focus: string,
  { session, signal, origin }: CommandContext,
  { settings, beforeCompaction }: ContextOptions,
): Promise<CommandResult> {
  const gauge = gaugeOf(session.state, await modelOf(session), settings);
  const edit = await planCompaction(session, { gauge, focus, signal, beforeCompaction });
  if (!edit) return { text: "There is nothing to compact yet." };
  await session.append([edit]);
  return outcome("Compacted the conversation", edit, origin.door);
}

function outcome(what: string, edit: MeasuredEdit, door: string): CommandResult {
  const hint = edit.restore ? "" : typedAt(door, " /context undo takes it back.");
  return {
    text: report(what, edit) + hint,
    data: { tokens_before: edit.tokens.before, tokens_after: edit.tokens.after },
  };
}

/** The command is immediate, so that the window can be looked at and pinned during a turn. */
function requireIdle({ state }: SessionContext): void {
  if (state.turn)
    throw new CambiumError("failed", "A turn is running. Wait for its end, or interrupt it, and try again.");
}
