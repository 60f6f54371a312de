import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { messageOf } from "@cambium/protocol";
import { waitFor } from "../wait.ts";
import { Refusal } from "../wires/refusal.ts";
import { createAdmission, FORMATS } from "./admission.ts";
import { deliver, sendJson } from "./delivery.ts";
import { createDirector, type PendingRequest } from "./director.ts";
import { answerLookup, type Lookup, wireOfLookup } from "./listings.ts";
import { DEFAULT_MODEL, type ModelServerOptions, withDefaults } from "./options.ts";
import { type RecordedRequest, WIRES, type Wire } from "./request.ts";
import type { Step } from "./script.ts";

/** The provider that speaks each wire, as `LLM_PROVIDER` names it. */
export const PROVIDER_OF: Readonly<Record<Wire, string>> = {
  anthropic: "anthropic",
  responses: "openai",
  chat: "openai_compatible",
  ollama: "ollama",
};
// Anything may come before these, as behind a gateway. Anthropic's client adds the `/v1` itself.
const ENDPOINTS: Readonly<Record<Wire, RegExp>> = {
  anthropic: /(?<!\/v1)\/v1\/messages$/,
  responses: /\/responses$/,
  chat: /\/chat\/completions$/,
  ollama: /(?<!\/v1)\/api\/chat$/,
};

export interface ModelServer extends AsyncDisposable {
  /** The origin, without a path. */
  readonly url: string;
  /** Every request for a reply, refused ones included, in order of arrival. */
  readonly requests: readonly RecordedRequest[];
  /** Every other request, such as those for a list of models. */
  readonly lookups: readonly Lookup[];
  /** Why requests were turned away. Scripted faults are not among them; running out of script is. */
  readonly refusals: string[];
  /** How many steps of the script are unused. */
  readonly remaining: number;
  /** The base URL as that wire's client takes it. */
  baseUrl(wire: Wire): string;
  /** The variables that point a program at this server. */
  env(wire?: Wire): Record<string, string>;
  enqueue(...steps: Step[]): void;
  /** Resolves with the `count`th request, counted from 1, once it has arrived. */
  waitForRequest(count?: number): Promise<RecordedRequest>;
  /** Resolves with the next request for which the script has no step; the caller supplies its reply. */
  next(): Promise<PendingRequest>;
  /** Lets every reply that a `hang`, `silence` or `delay` now holds go on. */
  release(): void;
  close(): Promise<void>;
}

function baseUrlFor(wire: Wire, origin: string): string {
  return wire === "anthropic" || wire === "ollama" ? origin : `${origin}/v1`;
}

export function modelEnv(wire: Wire, origin: string, model: string, apiKey = "test-key"): Record<string, string> {
  return {
    LLM_PROVIDER: PROVIDER_OF[wire],
    LLM_BASE_URL: baseUrlFor(wire, origin),
    LLM_MODEL: model,
    LLM_API_KEY: apiKey,
  };
}

/** Starts a scripted model on loopback that speaks every wire and refuses what the real services refuse. */
export async function startModelServer(options: ModelServerOptions = {}): Promise<ModelServer> {
  const settings = withDefaults(options);
  const admission = createAdmission(settings);
  const director = createDirector(settings);
  const requests: RecordedRequest[] = [];
  const lookups: Lookup[] = [];
  let released = Promise.withResolvers<void>();

  async function converse(wire: Wire, { path, headers, raw }: Lookup, response: ServerResponse): Promise<void> {
    const verdict = admission.judge({ index: requests.length, wire, path, headers, raw });
    const { request } = verdict;
    requests.push(request);
    if ("refusal" in verdict) throw verdict.refusal;
    // Taken now, so that a release reaches every request that a test has seen arrive.
    const release = released.promise;
    const closed = new Promise<void>((resolve) => response.once("close", resolve));
    response.once("close", () => {
      request.aborted = !response.writableEnded && !response.errored;
    });
    const reply = await director.replyTo(request).catch((error: unknown) => {
      request.refusal = error instanceof Refusal ? error.message : `The test script threw: ${messageOf(error)}`;
      throw new Refusal(request.refusal);
    });
    admission.remember(reply);
    const pause = (ms?: number): Promise<void> => firstOf([release, closed], ms);
    await deliver(reply, { ...verdict, response, pause, bytesPerToken: settings.bytesPerToken });
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = "GET", headers, url = "/" } = incoming;
    const lookup = { method, headers, path: url.replace(/\?.*/, ""), raw: await text(incoming) };
    const wire = method === "POST" ? WIRES.find((name) => ENDPOINTS[name].test(lookup.path)) : undefined;
    try {
      if (wire) return await converse(wire, lookup, response);
      lookups.push(lookup);
      sendJson(response, 200, answerLookup(lookup, settings));
    } catch (error) {
      const refusal = error instanceof Refusal ? error : new Refusal(`The model server failed: ${messageOf(error)}`);
      sendJson(response, refusal.status, FORMATS[wire ?? wireOfLookup(lookup)].errorBody(refusal));
    }
  }

  // Idle connections are never closed from here: that would race with a client's next request.
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    handle(incoming, response).catch(() => response.destroy());
  });
  server.listen(options.socketPath ? { path: options.socketPath } : { host: "127.0.0.1", port: options.port ?? 0 });
  await once(server, "listening");
  const address = server.address();
  const url = address && typeof address === "object" ? `http://127.0.0.1:${address.port}` : "http://localhost";

  async function close(): Promise<void> {
    director.close();
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }

  return {
    url,
    requests,
    lookups,
    get refusals() {
      return requests.flatMap(({ refusal }) => refusal ?? []);
    },
    get remaining() {
      return director.remaining();
    },
    baseUrl: (wire) => baseUrlFor(wire, url),
    env: (wire = "anthropic") => modelEnv(wire, url, options.models?.[0] ?? DEFAULT_MODEL, options.apiKey),
    enqueue: director.enqueue,
    waitForRequest: (count = 1) => waitFor(() => requests[count - 1], { what: `request ${count}` }),
    next: director.next,
    release() {
      released.resolve();
      released = Promise.withResolvers();
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

function firstOf(events: readonly Promise<void>[], ms: number | undefined): Promise<void> {
  const { promise: elapsed, resolve } = Promise.withResolvers<void>();
  const timer = ms === undefined ? undefined : setTimeout(resolve, ms);
  return Promise.race([...events, elapsed]).finally(() => clearTimeout(timer));
}
