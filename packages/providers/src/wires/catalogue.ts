import { isJsonObject, type Json, type JsonObject } from "@cambium/protocol";
import { Failure } from "../failure.ts";
import type { Traits } from "../models/table.ts";
import type { ListedModel } from "./adapter.ts";

/** Reads a `/models` answer. Every provider has its own name for the window, and most give none. */
export function readCatalogue(answer: unknown): ListedModel[] {
  const rows = isJsonObject(answer) ? (answer.data ?? answer.models) : answer;
  if (!Array.isArray(rows)) throw new Failure("invalid_request", "its answer is not a list of models");
  return rows.filter(isJsonObject).flatMap((row) => {
    const id = row.id ?? row.slug ?? row.name;
    // An id is shown on a terminal and put into command lines.
    if (typeof id !== "string" || !/^[^\s\p{Cc}]+$/u.test(id)) return [];
    const served = isJsonObject(row.meta) ? row.meta.n_ctx : undefined;
    const window = positive(row.context_window, row.context_length, row.max_model_len, row.max_input_tokens, served);
    const output = positive(row.max_tokens, row.max_completion_tokens);
    const price = isJsonObject(row.pricing) ? priceOf(row.pricing) : undefined;
    return {
      // Google lists `models/gemini-…` but is asked for `gemini-…`.
      id: id.replace(/^models\/(?=gem)/, ""),
      ...(window && { context_window: window }),
      ...(output && { max_output_tokens: output }),
      ...(price && { price }),
    };
  });
}

function positive(...values: (Json | undefined)[]): number | undefined {
  return values.find((value): value is number => typeof value === "number" && value > 0);
}

/** OpenRouter gives dollars for one token, as text, and -1 when the price depends on the route. */
function priceOf(pricing: JsonObject): Traits["price"] {
  const perMillion = (key: string): number | undefined => {
    const value = Number.parseFloat(String(pricing[key]));
    return value >= 0 ? Number((value * 1e6).toPrecision(10)) : undefined;
  };
  const [input, output] = [perMillion("prompt"), perMillion("completion")];
  if (input === undefined || output === undefined) return undefined;
  return { input, output, cache_read: perMillion("input_cache_read"), cache_write: perMillion("input_cache_write") };
}
