import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeTextFile, type ModelRef, messageOf, modelKey, type Price } from "@cambium/protocol";
import { PROVIDERS } from "../catalog.ts";
import type { Connection } from "../connection.ts";
import type { Endpoints } from "../endpoints.ts";
import { Failure } from "../failure.ts";
import { explain } from "../request/explain.ts";
import type { Env } from "../transport/agents.ts";
import type { ListedModel } from "../wires/adapter.ts";
import { readCatalogue } from "../wires/catalogue.ts";
import { infoOf, traitsOf } from "./traits.ts";

export type ListingRow = {
  provider: string;
  model: string;
  window: number | null;
  price: Readonly<Record<keyof Price, number>> | null;
  /** Where the name was found first. `cached` is the Codex CLI's own copy of its catalogue. */
  source: "current" | "configured" | "catalogue" | "cached";
};

export interface ModelListing {
  models: ListingRow[];
  /** Why the catalogue is missing. */
  problem?: string;
}

export async function listModels(
  current: ModelRef,
  endpoints: Endpoints,
  env: Env,
  signal: AbortSignal,
): Promise<ModelListing> {
  const { settings } = endpoints;
  const cached = current.provider === "openai_codex";
  let connection: Connection | undefined;
  let listed: ListedModel[] = [];
  let problem: string | undefined;
  try {
    connection = cached ? undefined : await endpoints.connect(current, { signal });
    listed = connection ? await endpoints.catalogue(connection, signal) : await readCodexCache(env);
  } catch (error) {
    signal.throwIfAborted();
    const asked = { ...current, model: "" };
    problem = messageOf(error instanceof Failure && connection ? explain(error, asked, connection, false) : error);
  }

  const configured = [
    ...settings.models.map((entry) => (typeof entry === "string" ? entry : `${entry.id} ${entry.provider ?? ""}`)),
    ...settings.fallback,
  ];
  const found = new Map<string, [ModelRef, ListingRow["source"]]>();
  const add = (ref: ModelRef, source: ListingRow["source"]): void => {
    if (ref.model && !found.has(modelKey(ref))) found.set(modelKey(ref), [ref, source]);
  };
  add(current, "current");
  for (const name of configured) add(await endpoints.resolve(name, current), "configured");
  for (const { id } of listed) add({ ...current, model: id }, cached ? "cached" : "catalogue");

  const facts = new Map(listed.map((model) => [model.id, model]));
  const rowOf = async ([ref, source]: [ModelRef, ListingRow["source"]]): Promise<ListingRow> => {
    const own = ref.provider === current.provider;
    const wire = (own ? connection?.wire : undefined) ?? PROVIDERS[ref.provider]?.wire;
    // Ollama's list has no windows, so each model is asked for its own.
    const traits =
      own && connection?.wire === "ollama" && !problem
        ? await endpoints.traits(ref, connection, signal)
        : traitsOf(ref, settings, own ? facts.get(ref.model) : undefined);
    const { window, price = null } = infoOf(traits, wire, settings);
    return { provider: ref.provider, model: ref.model, window, price, source };
  };
  return { models: await Promise.all([...found.values()].map(rowOf)), ...(problem && { problem }) };
}

async function readCodexCache({ CODEX_HOME, HOME }: Env): Promise<ListedModel[]> {
  const folder = CODEX_HOME || (HOME && join(HOME, ".codex"));
  if (!folder) throw new Error("Set CODEX_HOME to the folder that holds Codex's models_cache.json.");
  const file = join(folder, "models_cache.json");
  try {
    const { models }: { models: { visibility?: string }[] } = JSON.parse(decodeTextFile(await readFile(file)));
    return readCatalogue(models.filter((model) => model.visibility !== "hide"));
  } catch {
    throw new Error(`${file} is missing or is not Codex's list of models. Run the Codex CLI once to write it.`);
  }
}
