import {
  type Answered,
  type CallBlock,
  type Decision,
  type Display,
  type Effect,
  type FileView,
  type GateRequest,
  type Question,
  type Result,
  randomId,
  resolvePath,
  type SessionContext,
  unlessAborted,
} from "@cambium/protocol";
import { GRACE_MS } from "./abort.ts";
import { plainResult } from "./results.ts";
import type { Runtime, Work } from "./runtime.ts";

export function absoluteEffects(
  effects: readonly Effect[] | undefined,
  cwd: string,
  view: FileView | undefined,
): readonly Effect[] | undefined {
  return effects?.map((effect) =>
    "path" in effect
      ? { ...effect, path: view?.resolve(effect.path, effect.kind) ?? resolvePath(cwd, effect.path) }
      : effect,
  );
}

/** A child follows the conversation that it serves. */
export function isDryRun(runtime: Runtime, session: SessionContext): boolean {
  return session.parent
    ? isDryRun(runtime, session.parent)
    : (session.state.settings.dryRun ?? runtime.settings.dry_run);
}

/** The decision under which a call may run, or the result that it gets instead. */
export async function admit(
  work: Work,
  call: CallBlock,
  request: GateRequest,
  preview: (decision: Decision) => Promise<Display | undefined>,
): Promise<Decision | Result> {
  const { gate, settings, canAsk } = work.runtime;
  const decision = await unlessAborted(gate.decide(request), work.signal, GRACE_MS);
  const { verdict, by, reason, hint, remember, localOnly, individual } = decision;
  const refuse = (text: string, refusal: Result["refusal"]): Result => ({
    ...plainResult(call, "refused", text),
    refusal,
  });

  if (verdict === "deny") return refuse(`Refused: ${reason}`, { by, hint });
  if (isDryRun(work.runtime, work.session)) {
    const text = `Dry run: ${call.name} was not run${verdict === "ask" ? ", and would need approval" : ""}.`;
    // A preview reads the file, which a call that still needs approval has no leave to show the model.
    return { ...plainResult(call, "skipped", text), display: await preview(decision) };
  }
  if (verdict === "allow") return decision;
  if (!canAsk) {
    const advice = "Nobody can be asked here. Do not work around this; if the task needs it, say that you are blocked.";
    return refuse(`Refused, since it needs approval: ${reason} ${advice}`, { by, hint });
  }

  const about = { call: call.label, name: call.name, arguments: call.arguments, preview: await preview(decision) };
  const answer = await ask(work, { question: randomId(4), ...about, reason, remember, localOnly, individual });
  if (!answer)
    return refuse(`Refused: nobody answered within ${settings.approval_timeout_sec} seconds.`, { by: "timeout" });
  const { sender } = answer.origin;
  if (answer.decision === "deny")
    return refuse(`The user refused this call${answer.reason ? `: ${answer.reason}` : "."}`, { by: sender });
  if (answer.decision !== "once" && remember?.length) await gate.remember?.(request, decision, answer.decision);
  return { ...decision, by: sender };
}

/** The answer comes through the inbox, from whichever door gives it first. */
async function ask({ log, runtime, signal }: Work, question: Question): Promise<Answered | undefined> {
  const answered = Promise.withResolvers<Answered | undefined>();
  const unlisten = log.feed.listen((item) => {
    if (item.type === "answer" && item.question === question.question) answered.resolve(item);
  });
  const seconds = runtime.settings.approval_timeout_sec;
  const timer = seconds > 0 ? setTimeout(() => answered.resolve(undefined), seconds * 1000) : undefined;
  try {
    await log.append([{ type: "question", ...question }]);
    return await unlessAborted(answered.promise, signal);
  } finally {
    clearTimeout(timer);
    unlisten();
  }
}
