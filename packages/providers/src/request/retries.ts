import { setTimeout as sleep } from "node:timers/promises";
import { backoff, type ModelReply, type ModelRequest } from "@cambium/protocol";
import type { Endpoints } from "../endpoints.ts";
import { Failure } from "../failure.ts";
import { loadAdapter } from "../wires/adapter.ts";
import { attempt, discard, type Journey } from "./attempt.ts";
import { explain } from "./explain.ts";
import { replyOf, truncationWarning } from "./outcome.ts";
import { planRequest } from "./plan.ts";
import type { Use } from "./rate-limit.ts";

/** A longer wait is a limit to report or to fall back from, not a hiccup to sit through. */
const LONGEST_RETRY_AFTER_MS = 120_000;

/** Asks one model, retrying what is worth retrying. With `hasFallback`, a limit is reported instead of waited out. */
export async function askModel(
  request: ModelRequest,
  endpoints: Endpoints,
  journey: Journey,
  hasFallback: boolean,
): Promise<ModelReply> {
  const { model } = request;
  const { settings } = endpoints;
  const { signal, emit } = journey;
  const lessons = endpoints.lessons(model);
  const warn = (text: string): void => {
    if (endpoints.isNews(text)) emit({ type: "notice", level: "warning", text });
  };
  let connection = await endpoints.connect(model, { signal });
  let { maxTokens } = request;
  let renewed = false;
  let retries = 0;

  for (;;) {
    const traits = await endpoints.traits(model, connection, signal);
    const learned = lessons.count;
    const planned = planRequest({ ...request, maxTokens }, connection.wire, traits, lessons, settings);
    planned.warnings.forEach(warn);
    const body = await (await loadAdapter(connection.wire)).encode(planned.plan);
    const use = await awaitTurn(endpoints, model.provider, planned.tokens, journey);
    const outcome = await attempt(request, body, endpoints.exchange(connection, signal), journey);
    if (!(outcome instanceof Failure)) {
      if (use) use.tokens = (outcome.usage.input_tokens ?? use.tokens) + (outcome.usage.output_tokens ?? 0);
      const text = truncationWarning(outcome, planned);
      if (text) emit({ type: "notice", level: "warning", text });
      return replyOf(outcome, planned, settings);
    }
    if (use) use.tokens = 0;
    const reason = explain(outcome, model, connection, false).message;

    if (outcome.status === 401 && !renewed) {
      renewed = true;
      const expired = connection.apiKey;
      connection = await endpoints.connect(model, { signal, renew: true });
      if (connection.apiKey !== expired) continue;
    }

    const { correct, fitWindow } = await import("./corrections.ts");
    const change = correct({ failure: outcome, plan: planned.plan, body, lessons });
    if (change) warn(`${reason} Trying again, ${change}.`);
    // A request running beside this one may have been the first to learn the lesson.
    if (lessons.count > learned) continue;
    if (outcome.kind === "overflow") {
      maxTokens = fitWindow(outcome, planned.plan, lessons);
      if (maxTokens) continue;
    }

    const waitMs = outcome.waitMs ?? backoff(retries + 1, settings.retry_delay_ms, settings.max_retry_delay_ms);
    const spent = retries >= Math.min(outcome.retries, settings.max_retries);
    if (spent || waitMs > LONGEST_RETRY_AFTER_MS || (outcome.kind === "rate_limit" && hasFallback)) {
      throw explain(outcome, model, connection, true);
    }
    discard(journey);
    emit({ type: "retry", attempt: ++retries, waitMs, reason });
    await pause(waitMs, signal);
    connection = await endpoints.connect(model, { signal });
  }
}

async function awaitTurn(endpoints: Endpoints, id: string, tokens: number, journey: Journey): Promise<Use | undefined> {
  for (;;) {
    const turn = endpoints.limiter(id)?.take(tokens, Date.now());
    if (typeof turn !== "number") return turn;
    const text = `Waiting ${Math.ceil(turn / 1000)} s to stay within rate_limits.${id}.`;
    journey.emit({ type: "notice", level: "info", text });
    await pause(turn, journey.signal);
  }
}

async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
}
