import {
  CambiumError,
  type Change,
  callsOf,
  type EntryBody,
  hasCode,
  type SessionContext,
  type Step,
  type ToolOutput,
} from "@cambium/protocol";
import { commitEdit, measured, report } from "../commit.ts";
import { gaugeOf, modelOf } from "../gauge.ts";
import { hasTopic, labelsOf, TOPICS } from "../items.ts";
import type { ContextOptions } from "../options.ts";
import { EDIT_TOOL, type Policy, policyOf, SETTLED_FACT } from "../policy.ts";
import type { ContextSettings } from "../settings.ts";
import { fileInVault } from "../vault.ts";
import { changeFor } from "./changes.ts";
import { inventory, surfaceOf } from "./surface.ts";
import { type EditRequest, editRequest } from "./tool.ts";

/** The queue is the reply itself, so a request outlives a crash. A call only says early what is wrong with it. */
export async function queueRequest(
  session: SessionContext,
  settings: ContextSettings,
  request: EditRequest,
): Promise<ToolOutput> {
  const policy = policyOf(session, settings);
  const surface = surfaceOf(session, policy);
  if (request.op === "list") return { text: inventory(surface), display: { summary: "Listed the context" } };
  const { percent, full } = gaugeOf(session.state, await modelOf(session), settings);
  const invited = surface.items.some((item) => hasTopic(item, TOPICS.reminder));
  if (policy.cadence === "pressure" && percent < settings.context_warn_pct && !full && !invited) {
    const when = `Edits are allowed once the context is ${settings.context_warn_pct}% full, and it is at ${Math.floor(percent)}%`;
    throw new CambiumError("invalid_edit", `${when}. You will be told. Nothing changed.`);
  }
  const { targets } = await changeFor(request, surface, session, () => "n0");
  return {
    text: "Queued. It applies after this batch.",
    display: { summary: `${request.op} ${targets.join(" ")}`.trim() },
  };
}

/** Applies the requests of a finished batch as one edit, or none of them, and tells the model which. */
export async function settleBatch(
  session: SessionContext,
  policy: Policy,
  step: Step,
  options: ContextOptions,
): Promise<void> {
  const settled: EntryBody = { type: "fact", kind: SETTLED_FACT, data: step.label };
  const calls = callsOf(step.blocks).filter((call) => call.name === EDIT_TOOL && call.arguments.op !== "list");
  const queued = calls.filter(({ label }) => step.results[label]?.outcome === "ok");
  if (queued.length === 0) return void (await session.append([settled]));
  try {
    if (queued.length < calls.length) {
      throw new CambiumError("invalid_edit", "The edit was rejected and nothing changed: one of its calls failed.");
    }
    const requests = queued.map((call) =>
      editRequest.parse(Object.fromEntries(Object.entries(call.arguments).filter(([, value]) => value !== null))),
    );
    await applyRequests(session, policy, requests, options, [settled]);
  } catch (error) {
    if (!hasCode(error, "invalid_edit")) throw error;
    await session.append([{ type: "note", label: session.nextLabel("n"), text: error.message }, settled]);
    session.emit({ type: "notice", level: "warning", text: error.message });
  }
}

/** Rejects with `invalid_edit`, having changed nothing. */
export async function applyRequests(
  session: SessionContext,
  policy: Policy,
  requests: readonly EditRequest[],
  { mask }: ContextOptions,
  alongside: readonly EntryBody[] = [],
): Promise<void> {
  if (requests.filter(({ op }) => op === "note").length > 1) {
    throw new CambiumError(
      "invalid_edit",
      "The edit was rejected and nothing changed: there is only one working note.",
    );
  }
  const surface = surfaceOf(session, policy);
  const changes: Change[] = [];
  for (const request of requests)
    changes.push(await changeFor(request, surface, session, () => session.nextLabel("n")));
  const targets = new Set(changes.flatMap((change) => change.targets));
  const reminders = surface.items.filter((item) => hasTopic(item, TOPICS.reminder) && !targets.has(item.label));
  if (reminders.length > 0) changes.push({ targets: labelsOf(reminders) });
  const edit = measured(session.state, { reason: "model", changes });

  const removed = surface.items.filter(({ label }) => targets.has(label));
  const remarks = requests.flatMap(({ op, text }) => (op !== "note" && text?.trim() ? [text] : []));
  const filed =
    policy.vault && removed.length > 0 && (await fileInVault(policy.vault, session, { items: removed, remarks, mask }));
  const what = `Edited the context (${[...new Set(requests.map(({ op }) => op))].join(", ")})`;
  const text = `${report(what, edit)}${filed ? ` The originals are filed in ${filed}` : ""}`;
  await commitEdit(session, edit, what, [{ type: "note", label: session.nextLabel("n"), text }, ...alongside]);
}
