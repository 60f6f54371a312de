import type { ClientRequest, IncomingMessage } from "node:http";
import { isJsonObject, type JsonObject } from "@cambium/protocol";
import type { Connection } from "../connection.ts";
import { Failure, failureOf, notAReply } from "../failure.ts";
import type { Dialer } from "./agents.ts";
import { headersFor } from "./headers.ts";

/** The part of a fetch `Response` that the SDKs read. The real class would pass every chunk through web streams. */
export interface Incoming {
  ok: boolean;
  status: number;
  url: string;
  headers: { get(name: string): string | null; entries(): [string, string][] };
  body: AsyncIterable<Uint8Array>;
  text(): Promise<string>;
  json(): Promise<unknown>;
}

export interface ExchangeOptions {
  connection: Connection;
  dial: Dialer;
  signal: AbortSignal;
  timeoutMs: number;
}

const MOST_REDIRECTS = 3;
const LARGEST_TEXT = 32 * 2 ** 20;
/** Enough to hold the end marker even if it comes a byte at a time. */
const TAIL_CHUNKS = 20;
const DRAIN_MS = 500;
/** Waiting seldom cures these, so they are reported soon. */
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|ENOENT|EACCES|ERR_PROXY_TUNNEL)$/;
const UNTRUSTED = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|EPROTO|ERR_SSL/;

/** One request and its response. It keeps what happened, because the SDKs' readers may swallow a transport error. */
export class Exchange {
  readonly connection: Connection;
  url = "";
  status: number | undefined;
  failure: Failure | undefined;
  onChunk: (() => void) | undefined;
  readonly #options: ExchangeOptions;
  #tail: Buffer[] = [];
  /** A body that is not a stream, whatever its content type claims. */
  #unstreamed: Buffer[] | undefined;

  constructor(options: ExchangeOptions) {
    this.#options = options;
    this.connection = options.connection;
  }

  /** Whether the chat wire's end marker arrived, which the SDK reads and does not pass on. */
  get sawDone(): boolean {
    return /(^|[\r\n])data: ?\[DONE\]/.test(Buffer.concat(this.#tail).toString("latin1"));
  }

  /**
   * The JSON document that came in place of a stream, once the body has been read; `undefined` after a stream.
   * Throws a `Failure` if it holds an error or is something else, such as a web page.
   */
  document(): JsonObject | undefined {
    if (!this.#unstreamed) return undefined;
    const text = new TextDecoder().decode(Buffer.concat(this.#unstreamed));
    const whole: unknown = /^\s*[{[]/.test(text) ? JSON.parse(text) : undefined;
    const [first] = [whole].flat();
    if (isJsonObject(first) && first.error) throw failureOf(first);
    if (isJsonObject(whole)) return whole;
    throw notAReply();
  }

  /**
   * A POST if it has a body, or else a GET. Rejects with a `Failure` for any status but success. Node's own `fetch`
   * would not do: it gives up on a slow model after five minutes, whatever `timeout_ms` says.
   */
  async request(first: URL, body?: Buffer, defaults?: Record<string, string>): Promise<Incoming> {
    const headers = { ...defaults, ...headersFor(this.connection) };
    let url = first;
    this.url = url.origin + url.pathname;
    for (let redirects = 0; ; redirects++) {
      const response = await this.#send(url, headers, body);
      const status = response.statusCode ?? 0;
      this.status = status;
      if (status < 300) return this.#incoming(response);
      if (status >= 400) {
        const refusal = this.#incoming(response);
        this.failure = failureOf(await refusal.text().catch(() => ""), status, refusal.headers);
        throw this.failure;
      }
      response.destroy();
      const next = URL.parse(response.headers.location ?? "", url.href);
      // Another origin would be handed the key, and any other redirect turns a POST into a GET.
      if (next?.origin !== url.origin || status < 307 || redirects === MOST_REDIRECTS) {
        const target = next ? next.origin + next.pathname : "an invalid address";
        const advice = `it redirects to ${target}, which is not followed. If you trust that address, make it the base URL`;
        throw this.#fail(new Failure("invalid_request", advice, { status }));
      }
      url = next;
    }
  }

  /** The base URL with a path added, keeping any query, such as a gateway's API version. */
  urlOf(path: string): URL {
    const url = new URL(this.connection.baseUrl);
    const [pathname, query] = path.split("?");
    url.pathname = url.pathname.replace(/\/+$/, "") + pathname;
    for (const [name, value] of new URLSearchParams(query)) url.searchParams.set(name, value);
    return url;
  }

  #send(url: URL, headers: Record<string, string>, body: Buffer | undefined): Promise<IncomingMessage> {
    const { dial, signal, timeoutMs } = this.#options;
    signal.throwIfAborted();
    const { request, options } = dial(url, this.connection);
    return new Promise((resolve, reject) => {
      const sent: ClientRequest = request(url, { ...options, method: body ? "POST" : "GET", headers });
      // Settled here and not by the `error` event, which does not come while a proxy is still being dialled.
      const stop = (reason: unknown): void => {
        clearTimeout(timer);
        sent.destroy();
        reject(reason);
      };
      const abort = (): void => stop(signal.reason);
      const timer = setTimeout(() => stop(this.#timeOut("no answer")), timeoutMs);
      signal.addEventListener("abort", abort, { once: true });
      sent.once("close", () => signal.removeEventListener("abort", abort));
      sent.on("error", (error) => stop(this.#fail(networkFailure(error))));
      sent.once("response", (response) => {
        clearTimeout(timer);
        resolve(response);
      });
      sent.end(body);
    });
  }

  #incoming(response: IncomingMessage): Incoming {
    const get = (name: string): string | null => response.headers[name.toLowerCase()]?.toString() ?? null;
    const body = this.#read(response);
    const text = async (): Promise<string> => {
      const chunks: Uint8Array[] = [];
      let size = 0;
      for await (const chunk of body) {
        chunks.push(chunk);
        size += chunk.length;
        if (size > LARGEST_TEXT) break;
      }
      return Buffer.concat(chunks).toString();
    };
    const json = async (): Promise<unknown> => JSON.parse(await text());
    const entries = (): [string, string][] => Object.keys(response.headers).map((name) => [name, get(name) ?? ""]);
    const status = response.statusCode ?? 0;
    return { ok: status < 300, status, url: this.url, headers: { get, entries }, body, text, json };
  }

  async *#read(response: IncomingMessage): AsyncGenerator<Uint8Array> {
    let begun = this.connection.wire === "ollama";
    let kept = 0;
    const silence = setTimeout(() => response.destroy(this.#timeOut("silence")), this.#options.timeoutMs);
    try {
      for await (const chunk of response.iterator({ destroyOnReturn: false })) {
        silence.refresh();
        this.onChunk?.();
        // Gateways send white space to keep a connection open.
        const start = begun ? "" : chunk.toString("utf8", 0, 2000).trimStart();
        if (start && !isStream(start, response)) this.#unstreamed = [];
        begun ||= start !== "";
        if (this.#unstreamed) kept += chunk.length;
        if (kept > LARGEST_TEXT) throw this.#fail(notAReply());
        this.#unstreamed?.push(chunk);
        this.#tail = [...this.#tail.slice(-TAIL_CHUNKS), chunk];
        yield chunk;
      }
    } catch (error) {
      throw this.#fail(networkFailure(error));
    } finally {
      clearTimeout(silence);
      release(response);
    }
  }

  #timeOut(what: string): Failure {
    const message = `timeout: ${what} for ${this.#options.timeoutMs / 1000} s`;
    return this.#fail(new Failure("timeout", message, { retries: 1 }));
  }

  #fail(failure: Failure): Failure {
    this.failure ??= failure;
    return this.failure;
  }
}

function isStream(start: string, { headers }: IncomingMessage): boolean {
  return /event-stream/.test(headers["content-type"] ?? "")
    ? !/^[{[]/.test(start)
    : /^(data|event|id|retry)?:/.test(start);
}

/** A reader stops at the last event, just short of the body's end. Reading on keeps the connection for next time. */
function release(response: IncomingMessage): void {
  if (response.destroyed) return;
  response.on("error", () => {}).resume();
  if (response.complete) return;
  const timer = setTimeout(() => response.destroy(), DRAIN_MS).unref();
  response.once("close", () => clearTimeout(timer));
}

function networkFailure(error: unknown): Failure {
  const { code = "", message } = error as NodeJS.ErrnoException;
  if (UNTRUSTED.test(code)) {
    const advice = "Check the base URL; for a private certificate authority, set NODE_EXTRA_CA_CERTS";
    return new Failure("unavailable", `no secure connection could be made (${code}). ${advice}`, { retries: 0 });
  }
  if (!UNREACHABLE.test(code)) return new Failure("unavailable", `the connection broke (${code || message})`);
  const advice = "Check the base URL and any proxy, and that the server is running";
  return new Failure("unavailable", `it could not be reached (${code}). ${advice}`, { retries: 2 });
}
