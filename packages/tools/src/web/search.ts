import { CambiumError, type ToolOutput } from "@cambium/protocol";
import * as z from "zod";
import { exchange, type WebRequest, withinTime } from "./exchange.ts";
import { proxyFor } from "./proxy.ts";
import type { WebOptions } from "./settings.ts";

export interface SearchService {
  name: "tavily" | "brave";
  key: string;
  /** The variable or setting that gave the key. */
  keySource: string;
  baseUrl: string;
}

interface Query {
  query: string;
  count: number;
}

interface Hit {
  title: string;
  url: string;
  excerpt: string;
}

interface Dialect {
  request(query: Query, baseUrl: string, key: string): WebRequest;
  hits: z.ZodType<Hit[]>;
}

const MAX_EXCERPT = 1000;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'", "#39": "'" };
const text = z.string().catch("");

const DIALECTS: Record<SearchService["name"], Dialect> = {
  tavily: {
    request: ({ query, count }, baseUrl, key) => ({
      url: new URL(`${baseUrl}/search`),
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: JSON.stringify({ query, max_results: count }),
    }),
    hits: z
      .object({ results: z.array(z.object({ title: text, url: z.string(), content: text })) })
      .transform(({ results }) => results.map(({ title, url, content }) => ({ title, url, excerpt: content }))),
  },
  brave: {
    request: ({ query, count }, baseUrl, key) => ({
      url: new URL(`${baseUrl}/res/v1/web/search?${new URLSearchParams({ q: query, count: String(count) })}`),
      method: "GET",
      headers: { "x-subscription-token": key, accept: "application/json" },
    }),
    // Brave leaves `web` out when it finds nothing.
    hits: z
      .object({
        web: z.object({ results: z.array(z.object({ title: text, url: z.string(), description: text })) }).optional(),
      })
      .transform(({ web }) =>
        (web?.results ?? []).map((hit) => ({ title: plain(hit.title), url: hit.url, excerpt: plain(hit.description) })),
      ),
  },
};

export async function search(
  query: Query,
  { name, key, keySource, baseUrl }: SearchService,
  { settings, env }: WebOptions,
  interrupt: AbortSignal,
): Promise<ToolOutput> {
  const request = DIALECTS[name].request(query, baseUrl.replace(/\/+$/, ""), key);
  // The user chose this address and the model did not, so the rules for fetching do not apply to it.
  const { status, bytes } = await withinTime(settings.web.timeout, interrupt, (signal) =>
    exchange(request, { proxy: proxyFor(request.url, env) }, settings.web.max_bytes, signal),
  );
  if (status !== 200) {
    const detail = oneLine(bytes.toString().replaceAll(key, "[key]")).slice(0, 300);
    // Brave answers a bad key with 422.
    const advice = [401, 403, 422].includes(status) ? ` The user should check ${keySource}.` : "";
    throw new CambiumError("failed", `The ${name} search failed with status ${status}.${advice} ${detail}`.trim());
  }
  const hits = parseHits(bytes, name).slice(0, query.count);
  const listed = hits.map(({ title, url, excerpt }, index) =>
    `${index + 1}. ${oneLine(title)}\n${url}\n${oneLine(excerpt).slice(0, MAX_EXCERPT)}`.trim(),
  );
  return {
    text: listed.join("\n\n") || "No results.",
    display: { summary: `${hits.length} found for ${query.query}` },
  };
}

function parseHits(bytes: Buffer, name: SearchService["name"]): Hit[] {
  try {
    return DIALECTS[name].hits.parse(JSON.parse(bytes.toString()));
  } catch (cause) {
    throw new CambiumError("failed", `The answer from ${name} is not a list of results. Check web.search.base_url.`, {
      cause,
    });
  }
}

/** Brave marks matches with `<strong>` and escapes the rest. */
function plain(html: string): string {
  return html.replace(/<\/?strong>/g, "").replace(/&(amp|lt|gt|quot|#x27|#39);/g, (_, name) => ENTITIES[name] ?? "");
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
