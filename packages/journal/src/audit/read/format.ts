import type { Json, Usage } from "@cambium/protocol";

export interface Mask {
  text(text: string): string;
  json<Value extends Json | undefined>(value: Value): Value;
}

/** Beyond what is shown, so that a credential which the cut would split is still seen whole. */
const MASKED_BEYOND = 400;

/** The start of a text on one line, masked before it is shortened. */
export function preview(text: string, width: number, mask: Mask["text"]): string {
  const start = text.slice(0, width + MASKED_BEYOND);
  // Masking can make the start shorter than the width, and then its end would be shown.
  const masked = mask(start);
  const shown = (masked === start ? text.slice(0, width + 1) : mask(text)).slice(0, width + 1);
  const line = shown.slice(0, width).toWellFormed().replace(/\s+/g, " ").trim();
  return shown.length > width ? `${line}…` : line;
}

/** Arguments are masked as values: in JSON's spelling a credential may be escaped, or known only by its field. */
export function maskedArguments(json: string, mask: Mask): string {
  try {
    return JSON.stringify(mask.json(JSON.parse(json)));
  } catch {
    return mask.text(json);
  }
}

/** For texts that come again and again, such as the names of tools and rules. */
export function remembering(mask: Mask["text"]): Mask["text"] {
  const masked = new Map<string, string>();
  return (text) => {
    const shown = masked.get(text) ?? mask(text);
    masked.set(text, shown);
    return shown;
  };
}

const pad = (value: number, width = 2): string => String(value).padStart(width, "0");

export function clock(at: number): string {
  const date = new Date(at);
  return `${pad(date.getHours())}:${pad(date.getMinutes())}:${pad(date.getSeconds())}.${pad(date.getMilliseconds(), 3)}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

export function dollars(cost: number | null): string {
  return cost === null ? "-" : `$${cost.toFixed(4)}`;
}

export function tokens({ input_tokens, output_tokens }: Usage): string {
  if (input_tokens === null && output_tokens === null) return "usage unknown";
  return `${input_tokens ?? "?"} in, ${output_tokens ?? "?"} out`;
}
