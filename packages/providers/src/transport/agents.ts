import type { Agent, RequestOptions, request } from "node:http";
import { CambiumError } from "@cambium/protocol";
import type { Connection } from "../connection.ts";

export type Env = Readonly<Record<string, string | undefined>>;

/** How to send to a URL: the module for its scheme, and a keep-alive agent that knows the proxy. */
export type Dialer = (url: URL, connection: Connection) => { request: typeof request; options: RequestOptions };

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/.test(hostname);
}

export function createDialer(env: Env): Dialer {
  const agents = new Map<string, Agent>();
  return (url, { socketPath, direct }) => {
    const secure = url.protocol === "https:" && !socketPath;
    // An `import` of node:http reads its WebSocket export, which loads undici: 25 ms at every start.
    const scheme = secure ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
    // A proxy would take a loopback address for its own.
    const proxied = !direct && !socketPath && !isLoopback(url);
    const key = `${secure} ${proxied}`;
    const agent =
      agents.get(key) ?? new scheme.Agent({ keepAlive: true, ...(proxied && { proxyEnv: proxyOf(env, secure) }) });
    agents.set(key, agent);
    return { request: scheme.request, options: { agent, ...(socketPath && { socketPath, protocol: "http:" }) } };
  };
}

function proxyOf(env: Env, secure: boolean): Record<string, string | undefined> | undefined {
  const own = secure ? "https_proxy" : "http_proxy";
  const name = [own, own.toUpperCase(), "all_proxy", "ALL_PROXY"].find((candidate) => env[candidate]?.trim());
  const value = name && env[name]?.trim();
  if (!value) return undefined;
  const address = value.includes("://") ? value : `http://${value}`;
  if (!/^https?:$/.test(URL.parse(address)?.protocol ?? "")) {
    throw new CambiumError("config", `${name} is not an http:// or https:// address. Correct it or unset it.`);
  }
  return { [own]: address, no_proxy: env.no_proxy || env.NO_PROXY };
}
