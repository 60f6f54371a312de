import { setTimeout as sleep } from "node:timers/promises";
import { type ModelReply, type ModelRequest, modelKey, type RequestContext, type Usage } from "@cambium/protocol";
import type { Connection } from "./connection.ts";
import { learn, learnWindow } from "./corrections.ts";
import type { Endpoints } from "./endpoints.ts";
import { explain } from "./explain.ts";
import { asFailure, Failure, failureOf } from "./failure.ts";
import { costOfRequest } from "./models/traits.ts";
import { canSearch, type Planned, planRequest, SMALLEST_BUDGET } from "./plan.ts";
import type { Use } from "./rate-limit.ts";
import type { Exchange } from "./transport/exchange.ts";
import { type Decoded, loadAdapter, type Sink } from "./wires/adapter.ts";

/** One request on its way through retries and fallbacks. */
export interface Journey extends RequestContext {
  attempts: number;
  /** Deltas have gone out that the next attempt will replace. */
  streamed: boolean;
}

const LONGEST_BACKOFF_MS = 30_000;
/** A longer wait is a limit to report or to fall back from, not a hiccup to sit through. */
const LONGEST_RETRY_AFTER_MS = 120_000;
const BLAMES_BUDGET = /max_(\w+_)?tokens|in the (completion|output)/i;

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
    const planned = planRequest({ ...request, maxTokens }, connection.wire, traits, lessons, settings);
    const { plan } = planned;
    for (const name of planned.tools.unusable) {
      warn(`The tool ${name} is disabled: its schema cannot be put in a form that ${model.provider} accepts.`);
    }
    if (settings.provider_web_search && !canSearch(connection.wire, traits)) {
      warn(`${model.provider} has no web search of its own, so provider_web_search does not apply to it.`);
    }
    const body = await (await loadAdapter(connection.wire)).encode(plan);
    const use = await awaitTurn(endpoints, model.provider, planned.tokens, journey);
    const outcome = await attempt(request, body, endpoints.exchange(connection, signal), journey);
    if (!(outcome instanceof Failure)) {
      const { input_tokens: input, output_tokens: output } = outcome.usage;
      if (use) use.tokens = (input ?? use.tokens) + (output ?? 0);
      if (connection.wire === "ollama" && input !== null) reportTruncation(input, planned, journey);
      return replyOf(outcome, planned, connection, endpoints);
    }

    if (use) use.tokens = 0;
    if (outcome.status === 401 && !renewed) {
      renewed = true;
      const before = connection.apiKey;
      connection = await endpoints.connect(model, { signal, renew: true });
      if (connection.apiKey !== before) continue;
    }
    const change = learn(outcome, plan, body, lessons);
    if (change) {
      warn(`${explain(outcome, model, connection, false).message} Trying again, ${change}.`);
      continue;
    }
    if (outcome.kind === "overflow") learnWindow(outcome, plan, lessons);
    if (outcome.kind === "overflow" && BLAMES_BUDGET.test(outcome.detail) && (plan.maxTokens ?? 0) > SMALLEST_BUDGET) {
      maxTokens = smallerBudget(outcome, planned);
      if (maxTokens) continue;
    }
    const limited = outcome.kind === "rate_limit" && hasFallback;
    const waitMs = outcome.waitMs ?? backoff(settings.retry_delay_ms, retries);
    if (limited || retries >= Math.min(outcome.retries, settings.max_retries) || waitMs > LONGEST_RETRY_AFTER_MS) {
      throw explain(outcome, model, connection, true);
    }
    retries++;
    discard(journey);
    emit({ type: "retry", attempt: retries, waitMs, reason: explain(outcome, model, connection, false).message });
    await pause(waitMs, signal);
    connection = await endpoints.connect(model, { signal });
  }
}

async function attempt(
  { session, model }: ModelRequest,
  body: Buffer,
  exchange: Exchange,
  journey: Journey,
): Promise<Decoded | Failure> {
  const adapter = await loadAdapter(exchange.connection.wire);
  journey.signal.throwIfAborted();
  discard(journey);
  const sink: Sink = {
    delta(kind, text) {
      if (!text || journey.signal.aborted) return;
      journey.streamed = true;
      journey.emit({ type: "delta", kind, text });
    },
  };
  const number = ++journey.attempts;
  const startedAt = Date.now();
  const outcome = await adapter.send(body, exchange, sink).catch((error) => diagnose(error, exchange, journey));
  const error = outcome instanceof Failure ? explain(outcome, model, exchange.connection, false).message : undefined;
  journey.onAttempt?.({
    session,
    model,
    number,
    url: exchange.url,
    // Decoding a long conversation is work that only an observer who reads it should cause.
    get body(): string {
      return body.toString();
    },
    startedAt,
    durationMs: Date.now() - startedAt,
    ...(exchange.status !== undefined && { status: exchange.status }),
    ...(error && { error: journey.signal.aborted ? "interrupted" : error }),
    ...(sink.rawUsage !== undefined && { rawUsage: sink.rawUsage }),
  });
  journey.signal.throwIfAborted();
  return outcome;
}

function diagnose(error: unknown, { failure, unstreamed }: Exchange, { streamed }: Journey): Failure {
  if (failure) return failure;
  if (unstreamed === undefined || streamed || /^\s*(data|event)?:/.test(unstreamed)) return asFailure(error);
  if (/^\s*\{.{0,40}"error"/s.test(unstreamed)) return failureOf(unstreamed);
  return new Failure("invalid_request", "its answer is not a model's stream. Check the base URL and the provider");
}

function replyOf(
  decoded: Decoded,
  { plan, tools }: Planned,
  { wire }: Connection,
  { settings }: Endpoints,
): ModelReply {
  const { usage, uncountedTokens = 0 } = decoded;
  const billed: Usage = { ...usage, output_tokens: usage.output_tokens && usage.output_tokens + uncountedTokens };
  const maxTokens = plan.refusedFields.has("max_output_tokens") ? undefined : plan.maxTokens;
  // llama.cpp's Responses endpoint calls a reply complete even when the budget cut it off.
  const spent = wire === "responses" && decoded.stop === "end" && usage.output_tokens === maxTokens;
  return {
    model: plan.model,
    blocks: decoded.blocks.map((block) =>
      block.type === "call" ? { ...block, name: tools.names.get(block.name) ?? block.name } : block,
    ),
    stop: spent ? "length" : decoded.stop,
    usage: { ...usage, cost_usd: usage.cost_usd ?? costOfRequest(billed, plan.traits, wire, settings) },
    ...(maxTokens !== undefined && { maxTokens }),
  };
}

/** Older versions of Ollama drop the start of a prompt that does not fit, and answer as if nothing had happened. */
function reportTruncation(read: number, { plan, tokens }: Planned, { emit }: Journey): void {
  const filled = read >= (plan.traits.context_window ?? Infinity);
  if (!filled && (read > tokens / 2 || tokens - read < 2000)) return;
  const loss = `${modelKey(plan.model)} read only ${read} tokens of a prompt of about ${tokens}, so it was probably truncated.`;
  emit({ type: "notice", level: "warning", text: `${loss} Set context_window to what the server can hold.` });
}

/** The server's own sum, where it shows it; otherwise half. `undefined` when the prompt alone is too large. */
function smallerBudget({ message }: Failure, { plan }: Planned): number | undefined {
  const sent = plan.maxTokens ?? 0;
  const window = Number(/(?:> |length is )(\d+)/.exec(message)?.[1]);
  const prompt = Number(/(\d+)(?: \+ | in the messages| of text input| input tokens)/.exec(message)?.[1]);
  const budget = window - prompt < sent ? window - prompt : Math.max(Math.floor(sent / 2), SMALLEST_BUDGET);
  return budget >= SMALLEST_BUDGET ? budget : undefined;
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

/** Jitter keeps sessions that failed together from coming back together. */
function backoff(firstMs: number, retries: number): number {
  return Math.round(Math.min(firstMs * 2 ** retries, LONGEST_BACKOFF_MS) * (1 - Math.random() / 4));
}

function discard(journey: Journey): void {
  if (journey.streamed) journey.emit({ type: "discard" });
  journey.streamed = false;
}

async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
}
