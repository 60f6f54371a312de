import type { IncomingHttpHeaders } from "node:http";
import { anthropic } from "../wires/anthropic/index.ts";
import { chat } from "../wires/chat/index.ts";
import { type Circumstances, parseObject, payloadOf, type Reading, type WireFormat } from "../wires/format.ts";
import { ollama } from "../wires/ollama/index.ts";
import { hasLoneSurrogate, promptTokens, Refusal } from "../wires/refusal.ts";
import { responses } from "../wires/responses/index.ts";
import type { Settings } from "./options.ts";
import { chainPrefixes, createPromptCache, findDivergence, type Prefix } from "./prefix.ts";
import { digestPrompt, type Prompt, type RecordedRequest, type Wire } from "./request.ts";
import type { Reply } from "./script.ts";

export const FORMATS: Readonly<Record<Wire, WireFormat>> = { anthropic, responses, chat, ollama };

const UNREADABLE: Prompt = { model: "", stream: false, maxTokens: undefined, system: "", tools: [], messages: [] };

export type Arrival = Pick<RecordedRequest, "index" | "wire" | "path" | "headers" | "raw">;

export interface Admitted {
  request: RecordedRequest;
  reading: Reading;
  circumstances: Circumstances;
}

export interface Admission {
  /** Reads a request, holds it to its wire's rules, and accounts for its tokens. */
  judge(arrival: Arrival): Admitted | { request: RecordedRequest; refusal: Refusal };
  /** Notes what a reply makes legal in later requests. */
  remember(reply: Reply): void;
}

export function createAdmission(settings: Settings): Admission {
  const cache = createPromptCache();
  const dialects = new Set(settings.dialects);
  const recordings: string[] = [];
  const replayed = (value: string): boolean => value !== "" && recordings.some((line) => line.includes(`"${value}"`));
  let previous: readonly Prefix[] = [];
  let paused = false;

  function admit(request: RecordedRequest, wellFormed: boolean): Admitted {
    checkKey(request.headers, settings);
    if (!wellFormed) throw new Refusal("The request body is not valid JSON.");
    const reading = FORMATS[request.wire].read(request.body);
    const prefixes = chainPrefixes(reading.segments, settings.bytesPerToken);
    const tokens = promptTokens({ prefixes });
    const divergence = findDivergence(previous, prefixes);
    Object.assign(request, reading.prompt, digestPrompt(reading.prompt), { divergence, extendsPrevious: !divergence });
    request.usage.input = tokens;
    // Only an escape can spell half a pair in UTF-8, so most bodies need no walk.
    if (/\\ud[89a-f]/i.test(request.raw) && hasLoneSurrogate(request.body)) {
      throw new Refusal("The request body is not valid JSON: lone surrogate in string");
    }
    checkModel(request, settings);
    const circumstances = { prefixes, window: settings.window, dialects, paused, replayed };
    reading.check(circumstances);
    previous = prefixes;
    const input = Math.min(tokens, reading.truncatesAt ?? tokens, settings.window);
    request.truncated = input < tokens;
    request.usage = { input, output: 0, ...cache(request.wire, reading.prompt, prefixes) };
    return { request, reading, circumstances };
  }

  return {
    judge(arrival) {
      const body = parseObject(arrival.raw);
      const request: RecordedRequest = {
        ...arrival,
        ...UNREADABLE,
        ...digestPrompt(UNREADABLE),
        body: body ?? {},
        extendsPrevious: false,
        usage: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
        truncated: false,
        aborted: false,
      };
      try {
        return admit(request, body !== undefined);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        request.refusal = error.message;
        return { request, refusal: error };
      }
    },
    remember({ raw = [], stop }) {
      const payloads = raw.map(payloadOf);
      recordings.push(...payloads);
      paused ||= stop === "pause" || payloads.some((payload) => payload.includes('"pause_turn"'));
    },
  };
}

export function checkKey(headers: IncomingHttpHeaders, { apiKey }: Settings): void {
  if (apiKey === undefined || headers["x-api-key"] === apiKey || headers.authorization === `Bearer ${apiKey}`) return;
  throw new Refusal("Incorrect API key provided.", { status: 401 });
}

export function checkModel({ wire, model }: Pick<RecordedRequest, "wire" | "model">, { models }: Settings): void {
  if (!models || models.includes(model) || (wire === "ollama" && models.includes(`${model}:latest`))) return;
  if (wire === "anthropic") throw new Refusal(`model: ${model}`, { status: 404 });
  if (wire === "ollama") throw new Refusal(`model '${model}' not found`, { status: 404 });
  throw new Refusal(`The model \`${model}\` does not exist or you do not have access to it.`, {
    status: 404,
    code: "model_not_found",
  });
}
