import { isIP } from "node:net";
import { domainToASCII } from "node:url";

export interface Subnet {
  address: string;
  prefix: number;
  family: "ipv4" | "ipv6";
}

export const PRIVATE_RANGES = [
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "::1",
  "fc00::/7",
  "fe80::/10",
];

/** An address or a CIDR range. */
export function parseSubnet(text: string): Subnet | undefined {
  const [, address = "", bits] = /^([\da-f:.]+)(?:\/(\d{1,3}))?$/i.exec(text) ?? [];
  const version = isIP(address);
  const width = version === 4 ? 32 : 128;
  const prefix = Number(bits ?? width);
  return version && prefix <= width ? { address, prefix, family: version === 4 ? "ipv4" : "ipv6" } : undefined;
}

export type HostTest = (host: string) => boolean;

/** A domain with its subdomains, or one of the forms that published domain lists use. */
export function parseDomain(text: string): HostTest | undefined {
  const [, kind = "suffix", value = ""] = /^(?:(suffix|domain|full|keyword|regexp?):\s*)?(\S+)$/.exec(text) ?? [];
  if (kind.startsWith("regex")) return parseExpression(value);
  if (kind === "keyword") return (host) => host.includes(value.toLowerCase());
  const bare = value.replace(/^[*+]?\.|\.$/g, "");
  const name = /^[\p{L}\p{N}_.-]+$/u.test(bare) && domainToASCII(bare);
  if (!name) return undefined;
  return (host) => host === name || (kind !== "full" && host.endsWith(`.${name}`));
}

function parseExpression(source: string): HostTest | undefined {
  try {
    const expression = new RegExp(source, "i");
    return (host) => expression.test(host);
  } catch {
    return undefined;
  }
}

/** `*` stands for any text, slashes included, and `?` for one character. */
export function matchesGlob(glob: string, text: string): boolean {
  const source = glob
    .replace(/[$()+.[\\\]^{|}]/g, "\\$&")
    .replaceAll("?", ".")
    .replace(/\*+/g, ".*");
  return new RegExp(`^${source}$`, "i").test(text);
}
