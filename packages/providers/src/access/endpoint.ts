import { CambiumError } from "@cambium/protocol";
import type { Wire } from "../catalog.ts";
import { isLoopback as isLoopbackUrl } from "../transport/agents.ts";

export function isLoopback(url: string): boolean {
  const parsed = URL.parse(url);
  return parsed !== null && isLoopbackUrl(parsed);
}

/** What is wrong with a base URL, if anything. The URL is quoted only where it cannot hold a credential. */
export function endpointFault(text: string): string | undefined {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) {
    const shown = /^[\w.-]*[.:/][\w.:/-]*$/.test(text) ? `, not "${text}"` : "";
    return `must be a URL that starts with http:// or https://${shown}`;
  }
  // A base URL is journalled and shown in errors.
  if (url.username || url.password) return "must not hold a user name or password; give the key separately";
  if (/[?&][^=&]*(key|token|secret|pass|auth|sig|code)[^=&]*=/i.test(url.search))
    return "must not hold a key in its query; give the key separately";
  return undefined;
}

/** A base URL as the wire's SDK takes it. `source` says where the user wrote it. */
export function parseEndpoint(text: string, wire: Wire, source: string): string {
  const fault = endpointFault(text);
  if (fault) throw new CambiumError("config", `${source} ${fault}.`);
  const { origin, pathname, search } = new URL(text);
  // People paste the address of a request from a provider's page as often as the base.
  const path = pathname.replace(/\/+$/, "").replace(/\/(chat\/completions|responses|messages|api\/chat)$/, "");
  return origin + (wire === "anthropic" || wire === "ollama" ? path.replace(/\/v1$/, "") : path) + search;
}

/** `OLLAMA_HOST` is the address that the server binds, so its scheme and port are optional. */
export function ollamaHostUrl(host: string): string {
  const bare = `http://${host.replace(/^:/, "127.0.0.1:")}${/:\d+(\/|$)/.test(host) ? "" : ":11434"}`;
  return (host.includes("://") ? host : bare).replace("//0.0.0.0", "//127.0.0.1");
}
