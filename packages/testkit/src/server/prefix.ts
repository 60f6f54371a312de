import { hash } from "node:crypto";
import type { Prompt, TokenUsage, Wire } from "./request.ts";

const IMAGE_TOKENS = 1600;
const FRAMING_TOKENS = 4;
const MIN_CACHED_TOKENS = 1024;
const LOOK_BACK_BLOCKS = 20;

/** The smallest piece of a prompt that a cache can end on: a tool, a block, an item or a message. */
export interface Segment {
  /** Its place in the request body. */
  path: string;
  /** Its JSON, without cache markers. */
  json: string;
  /** What it is charged for. */
  text: string;
  images?: number;
  breakpoint?: boolean;
}

/** A segment together with all that comes before it. */
export interface Prefix {
  segment: Segment;
  hash: string;
  tokens: number;
}

export function fingerprint(text: string): string {
  return hash("sha256", text).slice(0, 24);
}

export function countTokens(text: string, bytesPerToken: number): number {
  return Math.ceil(Buffer.byteLength(text) / bytesPerToken);
}

export function chainPrefixes(segments: readonly Segment[], bytesPerToken: number): Prefix[] {
  let chain = "";
  let tokens = 0;
  return segments.map((segment) => {
    chain = fingerprint(chain + segment.json);
    tokens += FRAMING_TOKENS + countTokens(segment.text, bytesPerToken) + (segment.images ?? 0) * IMAGE_TOKENS;
    return { segment, hash: chain, tokens };
  });
}

/** Describes the first place where `next` fails to repeat `previous`. */
export function findDivergence(previous: readonly Prefix[], next: readonly Prefix[]): string | undefined {
  const index = previous.findIndex((prefix, at) => prefix.hash !== next[at]?.hash);
  const before = previous[index]?.segment;
  if (!before) return undefined;
  const after = next[index]?.segment.json;
  if (after === undefined) return `${before.path} is gone`;
  let same = 0;
  while (same < after.length && before.json[same] === after[same]) same++;
  const excerpt = (json: string): string => json.slice(Math.max(0, same - 30), same + 70);
  return `${before.path} was …${excerpt(before.json)}… and is now …${excerpt(after)}…`;
}

export type CacheUse = Pick<TokenUsage, "cacheRead" | "cacheWrite">;
export type PromptCache = (wire: Wire, prompt: Prompt, prefixes: readonly Prefix[]) => CacheUse;

/** Entries are kept for each wire and model, and never expire. */
export function createPromptCache(): PromptCache {
  const stores = new Map<string, Set<string>>();
  return (wire, { model }, prefixes) => {
    if (wire === "ollama") return { cacheRead: 0, cacheWrite: 0 };
    const stored = stores.get(`${wire}/${model}`) ?? new Set<string>();
    stores.set(`${wire}/${model}`, stored);
    // Anthropic stores at breakpoints alone and searches only a little way back from each. OpenAI needs no marks.
    const marked = wire === "anthropic";
    const reachable = marked ? prefixes.filter((_, at) => nearBreakpoint(prefixes, at)) : prefixes;
    const cacheRead = reachable.findLast((prefix) => stored.has(prefix.hash))?.tokens ?? 0;
    const written = prefixes.filter(
      ({ segment, tokens }) => tokens >= MIN_CACHED_TOKENS && (!marked || segment.breakpoint),
    );
    for (const prefix of written) stored.add(prefix.hash);
    return { cacheRead, cacheWrite: Math.max(0, (written.at(-1)?.tokens ?? 0) - cacheRead) };
  };
}

function nearBreakpoint(prefixes: readonly Prefix[], index: number): boolean {
  return prefixes.slice(index, index + LOOK_BACK_BLOCKS).some(({ segment }) => segment.breakpoint);
}
