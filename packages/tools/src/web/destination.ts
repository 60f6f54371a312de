import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { CambiumError } from "@cambium/protocol";
import ipaddr from "ipaddr.js";
import { canonicalHost, type WebOptions, type WebSettings } from "./settings.ts";

export function hostOf(url: URL): string {
  return url.hostname.replace(/\.$/, "");
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}

export function literalAddress(url: URL): string | undefined {
  const address = url.hostname.replace(/^\[|\]$/g, "");
  return isIP(address) ? address : undefined;
}

export function inDomain(host: string, domain: string): boolean {
  const name = canonicalHost(domain);
  return name !== undefined && (host === name || host.endsWith(`.${name}`));
}

/** Whether an address is, or lies in, an entry such as `10.1.2.3` or `10.0.0.0/8`. */
export function inRange(address: string, entry: string): boolean {
  const actual = unwrapped(address);
  const bare = entry.replace(/^\[|\]$/g, "");
  if (isIP(bare)) return unwrapped(bare).toNormalizedString() === actual.toNormalizedString();
  if (!ipaddr.isValidCIDR(bare)) return false;
  const [network, bits] = ipaddr.parseCIDR(bare);
  return network.kind() === actual.kind() && actual.match(network, bits);
}

export function isPublic(address: string): boolean {
  const parsed = unwrapped(address);
  // The library calls every unassigned IPv6 address unicast; only 2000::/3 is routed.
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || inRange(address, "2000::/3"));
}

/** An IPv6 address that only carries an IPv4 one (mapped, or NAT64) is judged as that. */
function unwrapped(address: string): ipaddr.IPv4 | ipaddr.IPv6 {
  const parsed = ipaddr.process(address);
  const nat64 = parsed.kind() === "ipv6" && parsed.match(ipaddr.parse("64:ff9b::"), 96);
  return nat64 ? ipaddr.fromByteArray(parsed.toByteArray().slice(12)) : parsed;
}

/** Everything that can be checked without the network. */
export function checkUrl(url: URL, settings: WebSettings): void {
  const { allowed_web_domains: domains, allowed_web_ports: ports } = settings;
  const [host, port, address] = [hostOf(url), portOf(url), literalAddress(url)];
  const names = (entry: string): boolean => inDomain(host, entry) || (address !== undefined && inRange(address, entry));
  if (!/^https?:$/.test(url.protocol)) refuse(`${url.protocol} is not http or https`);
  if (settings.blocked_web_domains.some(names)) refuse(`${host} is in blocked_web_domains`);
  if (domains.length > 0 && !domains.some(names))
    refuse(`${host} is not in allowed_web_domains (${domains.join(", ")})`);
  if (settings.blocked_web_ports.includes(port)) refuse(`port ${port} is in blocked_web_ports`);
  if (ports.length > 0 && !ports.includes(port))
    refuse(`port ${port} is not in allowed_web_ports (${ports.join(", ")})`);
  if (address) checkAddress(host, address, settings);
}

/** The addresses that a request to this URL may connect to; none when the name does not resolve. */
export async function checkedAddresses(
  url: URL,
  { settings, resolve = systemResolver }: WebOptions,
): Promise<string[]> {
  checkUrl(url, settings);
  const literal = literalAddress(url);
  const addresses = literal ? [literal] : await resolve(url.hostname).catch(() => []);
  for (const address of addresses) checkAddress(hostOf(url), address, settings);
  return [...addresses];
}

function checkAddress(host: string, address: string, { allowed_private_hosts: allowed }: WebSettings): void {
  if (isPublic(address) || allowed.some((entry) => canonicalHost(entry) === host || inRange(address, entry))) return;
  const subject = host.includes(address) ? `${host} is` : `${host} resolves to ${address},`;
  refuse(`${subject} a private address. The user can allow it by adding "${host}" to allowed_private_hosts`);
}

async function systemResolver(hostname: string): Promise<string[]> {
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}

function refuse(reason: string): never {
  throw new CambiumError("failed", `Refused: ${reason}.`);
}
