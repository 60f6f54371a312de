import { isIP } from "node:net";
import { onlyLower, type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

/** A host as a URL spells it, so that case, punycode and a final dot make no difference. */
export function canonicalHost(host: string): string | undefined {
  const bare = host.replace(/^\*?\./, "").replace(/^\[(.*)\]$/, "$1");
  if (isIP(bare) !== 6 && /[/:@?#*\s]/.test(bare)) return undefined;
  return URL.parse(`http://${isIP(bare) === 6 ? `[${bare}]` : bare}`)?.hostname.replace(/\.$/, "");
}

function isRange(text: string): boolean {
  const [, address = "", bits] = /^(.+)\/(\d+)$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

const domain = z.string().refine(canonicalHost, "expected a host such as example.com, without scheme, port or path");
const hostOrRange = z
  .string()
  .refine((text) => isRange(text) || canonicalHost(text), "expected a host, an address or a range such as 10.0.0.0/8");
const port = z.int().min(1).max(65535);

/** An empty list allows everything, so only a non-empty part of the current list tightens it. */
function onlyNarrow<Item>(wanted: Item[], current: Item[] | undefined): Item[] | undefined {
  const kept = current?.length ? wanted.filter((item) => current.includes(item)) : wanted;
  return kept.length > 0 ? kept : undefined;
}

export const webSettings = {
  allowed_web_domains: setting(z.array(domain).default([]), {
    description: "When not empty, the only domains that fetch_url may reach. Subdomains are included.",
    project: onlyNarrow,
  }),
  blocked_web_domains: setting(z.array(domain).default([]), {
    description: "Domains that fetch_url may not reach. Subdomains are included.",
    project: "free",
    merge: "add",
  }),
  allowed_web_ports: setting(z.array(port).default([]), {
    description: "When not empty, the only ports that fetch_url may use.",
    project: onlyNarrow,
  }),
  blocked_web_ports: setting(z.array(port).default([]), {
    description: "Ports that fetch_url may not use.",
    project: "free",
    merge: "add",
  }),
  allowed_private_hosts: setting(z.array(hostOrRange).default([]), {
    description: "Host names, addresses and ranges that fetch_url may reach although they are private.",
  }),
  web: settingGroup({
    timeout: setting(z.number().positive().max(3600).default(15), {
      description: "Seconds that a fetch or a search may take in all.",
      project: onlyLower,
    }),
    max_bytes: setting(z.int().positive().default(5_000_000), {
      description: "How much of a response is read, after decompression.",
      project: onlyLower,
    }),
    search: settingGroup({
      provider: setting(z.enum(["tavily", "brave"]).optional(), {
        description: "The service behind web_search. By default, the one whose key is set.",
      }),
      api_key: setting(z.string().optional(), {
        description: "The search service's key, in place of TAVILY_API_KEY or BRAVE_API_KEY.",
        secret: true,
      }),
      base_url: setting(z.url({ protocol: /^https?$/ }).optional(), {
        description: "Another address for the search service.",
      }),
    }),
  }),
};

export type WebSettings = SettingsOf<typeof webSettings>;

/** The addresses of a host name. */
export type Resolver = (hostname: string) => Promise<readonly string[]>;

export interface WebOptions {
  settings: WebSettings;
  /** Read for search keys and proxy variables. */
  env: Readonly<Record<string, string | undefined>>;
  /** The system's resolver by default. */
  resolve?: Resolver;
}
