import http from "node:http";
import https from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { pipeline, type Readable, type Transform } from "node:stream";
import zlib from "node:zlib";
import { CambiumError, messageOf } from "@cambium/protocol";

export interface WebRequest {
  url: URL;
  method: "GET" | "POST";
  /** Names in lower case. */
  headers: Readonly<Record<string, string>>;
  body?: string;
}

export interface WebResponse {
  status: number;
  statusText: string;
  headers: http.IncomingHttpHeaders;
  bytes: Buffer;
  /** There was more than the limit. */
  truncated: boolean;
}

export interface Route {
  proxy: string | undefined;
  /** Without a proxy, the only addresses to connect to. The name is not resolved a second time. */
  addresses?: readonly string[];
}

/** Aborting a request does not reach a tunnel that the proxy has not yet opened, so this is what frees its socket. */
const TUNNEL_MS = 30_000;
const REDIRECTS = [301, 302, 303, 307, 308];
const DECODERS = new Map<string, () => Transform>([
  ["gzip", zlib.createUnzip],
  ["x-gzip", zlib.createUnzip],
  ["deflate", zlib.createUnzip],
  ["br", zlib.createBrotliDecompress],
  ["zstd", zlib.createZstdDecompress],
]);

export function redirectOf({ status, headers }: Pick<WebResponse, "status" | "headers">): string | undefined {
  return REDIRECTS.includes(status) ? headers.location : undefined;
}

/** One request and its response. Redirects are left to the caller, who must check them. */
export async function exchange(
  { url, method, headers, body }: WebRequest,
  { proxy, addresses }: Route,
  maxBytes: number,
  signal: AbortSignal,
): Promise<WebResponse> {
  signal.throwIfAborted();
  const transport = url.protocol === "https:" ? https : http;
  // A new agent each time: a pooled socket would have been checked for another request.
  const agent = new transport.Agent(
    proxy
      ? { proxyEnv: { HTTP_PROXY: proxy, HTTPS_PROXY: proxy }, timeout: TUNNEL_MS }
      : { ...(addresses && { lookup: pinnedTo(addresses) }) },
  );
  try {
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const all = { "user-agent": "Cambium", "accept-encoding": "gzip, br", ...headers };
      transport.request(url, { method, headers: all, agent, signal }, resolve).on("error", reject).end(body);
    });
    const head = {
      status: response.statusCode ?? 0,
      statusText: response.statusMessage ?? "",
      headers: response.headers,
    };
    if (redirectOf(head) || head.status === 204 || head.headers["content-length"] === "0")
      return { ...head, bytes: Buffer.alloc(0), truncated: false };
    return { ...head, ...(await readUpTo(decoded(response), maxBytes)) };
  } catch (cause) {
    const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
    const told = proxy
      ? `through the proxy failed: ${reason.replaceAll(proxy, new URL(proxy).host)}`
      : `failed: ${reason}`;
    throw new CambiumError("failed", `The request to ${url.host} ${told}.`, { cause });
  } finally {
    agent.destroy();
  }
}

/** Gives up at the time limit or on an interrupt, also where the work cannot be cancelled, as a DNS query cannot. */
export async function withinTime<Result>(
  seconds: number,
  interrupt: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  interrupt.throwIfAborted();
  const controller = new AbortController();
  const ended = Promise.withResolvers<never>();
  const end = (message: string): void => ended.reject(new CambiumError("failed", message));
  const timer = setTimeout(end, seconds * 1000, `Timed out after ${seconds} s (web.timeout).`);
  interrupt.addEventListener("abort", () => end("Interrupted."), { signal: controller.signal });
  try {
    return await Promise.race([ended.promise, work(controller.signal)]);
  } finally {
    clearTimeout(timer);
    controller.abort();
  }
}

function pinnedTo(addresses: readonly string[]): LookupFunction {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_hostname, { all }, callback) =>
    setImmediate(() => (all ? callback(null, found) : callback(null, found[0]?.address ?? "", found[0]?.family)));
}

function decoded(response: http.IncomingMessage): Readable {
  const codings = (response.headers["content-encoding"] ?? "").toLowerCase().split(/\s*,\s*/);
  const decoders = codings.flatMap((coding) => DECODERS.get(coding) ?? []);
  if (decoders.length > 2) throw new Error("the response is compressed too many times over");
  // A failure anywhere destroys the last stream, whose reader reports it.
  return decoders.reduceRight<Readable>((source, decoder) => pipeline(source, decoder(), () => {}), response);
}

async function readUpTo(stream: Readable, maxBytes: number): Promise<Pick<WebResponse, "bytes" | "truncated">> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, maxBytes)), truncated: size > maxBytes };
}
