import { applyEdit, type Change, extendView, type Label, type Message, type RequestMoment } from "@cambium/protocol";
import { commitEdit, measured } from "../commit.ts";
import { gaugeOf, modelOf } from "../gauge.ts";
import { hasTopic, itemsOf, TOPICS } from "../items.ts";
import type { ContextSettings } from "../settings.ts";
import { standingEdits } from "../undo.ts";
import { summaryOf } from "./compact.ts";

/** The kind of the fact that lists the messages which the summary has already been written without. */
const LEFT_OUT = "summary_leaves_out";

export async function resummarise(
  { session, signal }: RequestMoment,
  withdrawal: (messages: readonly Message[]) => Change[],
  settings: ContextSettings,
): Promise<void> {
  const summary = itemsOf(session.state.messages).find((item) => hasTopic(item, TOPICS.summary));
  if (!summary) return;
  const standing = new Set((await standingEdits(session)).map(({ id }) => id));
  const [covered, withdrawn] = [new Set<Label>(), new Set<Label>()];
  let view: readonly Message[] = [];
  let leftOut: readonly Label[] = [];
  for await (const entry of session.history(["input", "note", "reply", "result", "edit", "fact"])) {
    if (entry.type === "fact") {
      // It follows its edit, and holds only until that is undone.
      if (entry.kind === LEFT_OUT && entry.parent && standing.has(entry.parent)) leftOut = entry.data as Label[];
      continue;
    }
    if (entry.type === "edit" && !standing.has(entry.id)) continue;
    const summarises = entry.type === "edit" && entry.reason === "summary";
    if (summarises) for (const label of targetsOf(withdrawal(view))) withdrawn.add(label);
    // Each summary builds on the one before, so from the first that is tainted all are.
    if (summarises && withdrawn.size > 0) for (const label of targetsOf(entry.changes)) covered.add(label);
    else view = extendView(view, entry);
  }
  if (withdrawn.values().every((label) => leftOut.includes(label))) return;

  const cleaned = applyEdit(view, { type: "edit", reason: "redaction", changes: withdrawal(view) });
  const items = itemsOf(cleaned).filter(({ label }) => covered.has(label));
  const room = gaugeOf(session.state, await modelOf(session), settings).limit;
  const as = await summaryOf(session, items, { focus: "", room, signal });
  const edit = measured(session.state, { reason: "summary", changes: [{ targets: [summary.label], as }] });
  await commitEdit(session, edit, "Summarised again, without what was deleted", [
    { type: "fact", kind: LEFT_OUT, data: [...withdrawn] },
  ]);
}

function targetsOf(changes: readonly Change[]): Label[] {
  return changes.flatMap(({ targets }) => targets);
}
