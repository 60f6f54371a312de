import type { IncomingHttpHeaders } from "node:http";
import type { JsonObject } from "@cambium/protocol";
import { parseObject } from "../wires/format.ts";
import { Refusal } from "../wires/refusal.ts";
import { checkKey, checkModel } from "./admission.ts";
import { DEFAULT_MODEL, type Settings } from "./options.ts";
import type { Wire } from "./request.ts";

const CREATED = "2026-01-01T00:00:00Z";
const DETAILS = { format: "gguf", family: "llama" };

/** A request for something other than a reply. */
export interface Lookup {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  raw: string;
}

export function wireOfLookup({ path, headers }: Lookup): Wire {
  if (/\/api\/[a-z]+$/.test(path)) return "ollama";
  return headers["anthropic-version"] ? "anthropic" : "chat";
}

export function answerLookup(lookup: Lookup, settings: Settings): JsonObject {
  const { method, path } = lookup;
  const { window, models = [DEFAULT_MODEL] } = settings;
  const wire = wireOfLookup(lookup);
  const describe = (id: string): JsonObject =>
    wire === "anthropic"
      ? { type: "model", id, display_name: id, created_at: CREATED, max_input_tokens: window, max_tokens: null }
      : { object: "model", id, created: Date.parse(CREATED) / 1000, owned_by: "testkit", context_length: window };
  checkKey(lookup.headers, settings);

  if (method === "POST" && path.endsWith("/api/show")) {
    checkModel({ wire, model: String(parseObject(lookup.raw)?.model) }, settings);
    return {
      details: DETAILS,
      model_info: { "general.architecture": "llama", "llama.context_length": window },
      capabilities: ["completion", "tools", "thinking", "vision"],
    };
  }
  if (method === "GET" && path.endsWith("/api/tags")) {
    return { models: models.map((name) => ({ name, model: name, modified_at: CREATED, size: 0, details: DETAILS })) };
  }
  if (method === "GET" && path.endsWith("/models")) {
    const page = { has_more: false, first_id: models[0] ?? null, last_id: models.at(-1) ?? null };
    return { data: models.map(describe), ...(wire === "anthropic" ? page : { object: "list" }) };
  }
  const id = /\/models\/(.+)$/.exec(path)?.[1];
  if (method !== "GET" || !id) throw new Refusal(`Unknown request URL: ${method} ${path}`, { status: 404 });
  checkModel({ wire, model: decodeURIComponent(id) }, settings);
  return describe(decodeURIComponent(id));
}
