import type { CallBlock, CallOutcome, Content, OutputCap, Result, ToolOutput } from "@cambium/protocol";
import type { Log } from "./log.ts";
import { capText } from "./output-cap.ts";
import type { Work } from "./runtime.ts";

const UNKNOWN =
  "The outcome of this call is unknown: Cambium stopped while it ran. It was not run again. Check what it did before you repeat it.";

export function plainResult({ label, name }: CallBlock, outcome: CallOutcome, text: string): Result {
  return { type: "result", call: label, name, outcome, content: [{ type: "text", text }] };
}

/** Caps a tool's output, and stores its images and whatever text was cut. */
export async function toolResult(
  { runtime: { journal }, log }: Work,
  call: CallBlock,
  outcome: CallOutcome,
  { text, images = [], display, pinned }: ToolOutput,
  cap: OutputCap,
): Promise<Result> {
  const canRecall = log.state.tools.some(({ name }) => name === "recall");
  const capped = capText(text, cap, canRecall ? call.label : undefined);
  const full = capped === undefined ? undefined : await journal.putBlob(Buffer.from(text));
  const content: Content[] = [{ type: "text", text: capped ?? text }];
  for (const { mediaType, bytes } of images)
    content.push({ type: "image", mediaType, blob: await journal.putBlob(bytes) });
  return { type: "result", call: call.label, name: call.name, outcome, content, full, display, pinned };
}

/** Gives a result to calls that a crash or an interrupt left without one. A turn that goes on can still run the unstarted. */
export async function settleCutCalls(log: Log, which: "all" | "started"): Promise<void> {
  const { pending = [], started = [] } = log.state.turn ?? {};
  const results = pending.flatMap((call) => {
    if (started.includes(call.label)) return [plainResult(call, "unknown", UNKNOWN)];
    return which === "all"
      ? [plainResult(call, "skipped", "Not run: the turn was interrupted before this call started.")]
      : [];
  });
  if (results.length > 0) await log.append(results);
}
