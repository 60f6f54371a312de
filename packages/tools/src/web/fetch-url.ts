import { CambiumError, messageOf, type ToolOutput } from "@cambium/protocol";
import { readContent } from "./content.ts";
import { checkedAddresses, checkUrl, hostOf } from "./destination.ts";
import { exchange, redirectOf, type WebRequest, type WebResponse, withinTime } from "./exchange.ts";
import { proxyFor } from "./proxy.ts";
import type { WebOptions } from "./settings.ts";

export interface FetchInput {
  url: string;
  method?: "GET" | "POST";
  headers?: Record<string, string>;
  body?: string;
  raw?: boolean;
}

const MAX_REDIRECTS = 10;
const ACCEPT = "text/markdown, text/html;q=0.9, */*;q=0.8";
/** With these, a request could name another site than the one that was checked, or hide a second request. */
const FRAMING = /^(host|content-length|transfer-encoding|connection|upgrade|expect|te|trailer|proxy-.*)$/;

export function fetchUrl(input: FetchInput, options: WebOptions, interrupt: AbortSignal): Promise<ToolOutput> {
  return withinTime(options.settings.web.timeout, interrupt, async (signal) => {
    let request = firstRequest(input);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await send(request, options, signal);
      const location = redirectOf(response);
      if (location === undefined) return present(request.url, response, input.raw ?? false, signal);
      const target = checkedTarget(location, request.url, options);
      // The gate allowed one host. Another needs a call of its own, which also leaves the credentials behind.
      if (hostOf(target) !== hostOf(request.url)) {
        const text = `${response.status} redirect to another host: ${target.href}\nCall fetch_url with that URL to follow it.`;
        return { text, display: { summary: `Redirected to ${target.host}` } };
      }
      request = redirected(request, target, response.status);
    }
    throw new CambiumError("failed", `Gave up after ${MAX_REDIRECTS} redirects, at ${shown(request.url)}.`);
  });
}

function firstRequest({ url, method = "GET", headers = {}, body, raw }: FetchInput): WebRequest {
  const given = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  const framing = given.find(([name]) => FRAMING.test(name));
  if (framing) throw new CambiumError("failed", `The ${framing[0]} header is set automatically. Leave it out.`);
  const defaults = { accept: raw ? "*/*" : ACCEPT, ...(body && { "content-type": typeOf(body) }) };
  return { url: new URL(url), method, headers: { ...defaults, ...Object.fromEntries(given) }, body };
}

function typeOf(body: string): string {
  try {
    JSON.parse(body);
    return "application/json";
  } catch {
    return /^[\w.%[\]-]+=\S*$/.test(body) ? "application/x-www-form-urlencoded" : "text/plain; charset=utf-8";
  }
}

async function send(request: WebRequest, options: WebOptions, signal: AbortSignal): Promise<WebResponse> {
  const addresses = await checkedAddresses(request.url, options);
  const proxy = proxyFor(request.url, options.env);
  // Behind a proxy, outside names often resolve only there.
  if (addresses.length === 0 && !proxy) {
    throw new CambiumError("failed", `${request.url.hostname} could not be resolved. Check the name and the network.`);
  }
  return exchange(request, { proxy, addresses }, options.settings.web.max_bytes, signal);
}

function checkedTarget(location: string, from: URL, { settings }: WebOptions): URL {
  // Node reads headers as Latin-1, but servers send addresses in UTF-8.
  const target = URL.parse(Buffer.from(location, "latin1").toString(), from.href);
  if (!target) throw new CambiumError("failed", `${shown(from)} redirects to "${location}", which is not a URL.`);
  if (target.origin !== from.origin) Object.assign(target, { username: "", password: "" });
  try {
    checkUrl(target, settings);
  } catch (error) {
    throw new CambiumError("failed", `${shown(from)} redirects to ${shown(target)}. ${messageOf(error)}`);
  }
  return target;
}

function redirected(request: WebRequest, url: URL, status: number): WebRequest {
  const keepsBody = status === 307 || status === 308;
  // Any header may be a credential, so another port or scheme gets only those that describe content.
  const headers = Object.entries(request.headers)
    .filter(([name]) => url.origin === request.url.origin || /^(accept|content-type$|user-agent$)/.test(name))
    .filter(([name]) => keepsBody || !name.startsWith("content-"));
  return { ...(keepsBody ? request : { method: "GET" }), url, headers: Object.fromEntries(headers) };
}

async function present(url: URL, response: WebResponse, raw: boolean, signal: AbortSignal): Promise<ToolOutput> {
  const { status, statusText, headers, bytes, truncated } = response;
  const { text, images } = await readContent(response, shown(url), raw, signal);
  const summary = `${`${status} ${statusText}`.trim()} ${shown(url)}`;
  const lines = [`${summary} (${headers["content-type"] ?? "no type"}, ${bytes.length} bytes)`];
  if (truncated) lines.push("The response is longer than web.max_bytes; the rest was not read.");
  if (headers["retry-after"]) lines.push(`Retry-After: ${headers["retry-after"]}`);
  if (text) lines.push("", text);
  return { text: lines.join("\n"), ok: status < 400, ...(images && { images }), display: { summary } };
}

function shown(url: URL): string {
  return Object.assign(new URL(url), { username: "", password: "" }).href;
}
