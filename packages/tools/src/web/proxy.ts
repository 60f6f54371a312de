import { CambiumError } from "@cambium/protocol";
import { hostOf, inDomain, inRange, literalAddress, portOf } from "./destination.ts";
import type { WebOptions } from "./settings.ts";

const LOOPBACK = ["localhost", "127.0.0.0/8", "::1"];

/** The proxy that the usual variables name for a URL. */
export function proxyFor(url: URL, env: WebOptions["env"]): string | undefined {
  const read = (name: string): string | undefined => (env[name] || env[name.toUpperCase()])?.trim();
  const variable = [`${url.protocol.slice(0, -1)}_proxy`, "all_proxy"].find(read);
  const bypassed = [...LOOPBACK, ...(read("no_proxy") ?? "").split(/[\s,]+/)];
  if (!variable || bypassed.some((entry) => covers(entry, url))) return undefined;
  const value = read(variable) ?? "";
  const proxy = URL.parse(value.includes("://") ? value : `http://${value}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy.href;
  // The value can hold a password, so it is not quoted.
  throw new CambiumError("config", `${variable.toUpperCase()} must be the URL of an http or https proxy.`);
}

function covers(entry: string, url: URL): boolean {
  const [, name = entry, port] = /^([^:]*|\[.*\]):(\d+)$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(url)) return false;
  const address = literalAddress(url);
  return name === "*" || (address ? inRange(address, name) : inDomain(hostOf(url), name));
}
