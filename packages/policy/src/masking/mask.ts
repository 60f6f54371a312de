import type { Json } from "@cambium/protocol";
import { createKnown, fragmentSpans, knownSpans, type MaskOptions, startOfPartial } from "./known.ts";
import { isCredentialField, LOOK_BACK, openShape, type Span, shapedSpans } from "./shapes.ts";

export const MASKED = "[masked]";

export interface Mask {
  /** Mask first and shorten afterwards. A shaped value that is found here is from then on masked anywhere. */
  text(text: string): string;
  /** A model's prose. The result is exactly what the pieces of a `stream("prose")` of it add up to. */
  prose(text: string): string;
  /** Every string in a value. */
  json<Value extends Json | undefined>(value: Value): Value;
  /** For text that arrives in pieces. A program's `output` may have had parts left out. */
  stream(kind: "prose" | "output"): MaskStream;
  /** Whether any string in a value would be masked. */
  holdsCredential(value: Json | undefined): boolean;
}

export interface MaskStream {
  /** All that can be shown by now. Only a possible start of a credential is held back. */
  push(piece: string): string;
  /** What was held back. */
  end(): string;
}

export function createMask(options: MaskOptions = {}): Mask {
  const known = createKnown(options);

  function spansIn(text: string, from: number, kind: "prose" | "output", shaped = shapedSpans(text, from)): Span[] {
    const values = known.values();
    const fragments = kind === "output" ? fragmentSpans(text, from, values) : [];
    return merged([...shaped, ...knownSpans(text, from, values), ...fragments]);
  }

  function learnFrom(text: string, shaped: readonly Span[]): void {
    for (const span of shaped) known.learn(text.slice(...span));
  }

  function text(whole: string): string {
    const shaped = shapedSpans(whole, 0);
    learnFrom(whole, shaped);
    return shown(whole, 0, whole.length, spansIn(whole, 0, "output", shaped));
  }

  function prose(whole: string): string {
    const shaped = shapedSpans(whole, 0);
    const masked = shown(whole, 0, whole.length, spansIn(whole, 0, "prose", shaped));
    // Learning first would mask what the stream has already shown.
    learnFrom(whole, shaped);
    return masked;
  }

  function json(value: Json | undefined, name = ""): Json | undefined {
    if (typeof value === "string") return isCredentialField(name, value) ? MASKED : text(value);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => json(item) ?? null);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [text(key), json(item, key)]));
  }

  function holdsCredential(value: Json | undefined, name = ""): boolean {
    if (typeof value === "string") return isCredentialField(name, value) || spansIn(value, 0, "prose").length > 0;
    if (typeof value !== "object" || value === null) return false;
    return Object.entries(value).some(([key, item]) => holdsCredential(key) || holdsCredential(item, key));
  }

  function stream(kind: "prose" | "output"): MaskStream {
    let recent = "";
    let held = "";
    function take(piece: string, last: boolean): string {
      const all = recent + held + piece;
      const from = recent.length;
      const spans = spansIn(all, from, kind);
      const open = last
        ? all.length
        : Math.min(openShape(all, from), startOfPartial(all, from, all.length, known.values()));
      const to = spans.find(([start, end]) => start < open && open < end)?.[0] ?? open;
      recent = all.slice(Math.max(0, to - LOOK_BACK), to);
      held = all.slice(to);
      return shown(all, from, to, spans);
    }
    return { push: (piece) => take(piece, false), end: () => (held === "" ? "" : take("", true)) };
  }

  return {
    text,
    prose,
    stream,
    json: <Value extends Json | undefined>(value: Value) => json(value) as Value,
    holdsCredential: (value) => holdsCredential(value),
  };
}

/** In order, with those that overlap joined. */
function merged(spans: Span[]): Span[] {
  const joined: [number, number][] = [];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const previous = joined.at(-1);
    if (previous && start < previous[1]) previous[1] = Math.max(previous[1], end);
    else joined.push([start, end]);
  }
  return joined;
}

function shown(text: string, from: number, to: number, spans: readonly Span[]): string {
  let result = "";
  let at = from;
  for (const [start, end] of spans) {
    if (start >= to) break;
    result += text.slice(at, start) + MASKED;
    at = end;
  }
  return result + text.slice(at, to);
}
