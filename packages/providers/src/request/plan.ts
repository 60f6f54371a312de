import { estimatePrompt, type ModelRequest, modelKey, ProviderError, type ToolSpec } from "@cambium/protocol";
import type { Wire } from "../catalog.ts";
import type { Traits } from "../models/table.ts";
import { infoOf } from "../models/traits.ts";
import type { ProviderSettings } from "../settings.ts";
import type { Plan } from "../wires/adapter.ts";
import { toWireTools, type WireTools } from "../wires/tool-schema.ts";
import type { Lessons } from "./lessons.ts";

/** Anthropic's wire demands a budget. A model that cannot give this much says so, and is then asked for less. */
const FIRST_BUDGET = { plain: 8192, reasoning: 32_768 };
export const SMALLEST_BUDGET = 256;
/** The estimate runs low on code and on most languages other than English. */
const ESTIMATE_MARGIN = 1.25;
/** What a provider adds around a prompt, such as its instructions on tools. */
const TEMPLATE_TOKENS = 512;

const wireTools = new WeakMap<readonly ToolSpec[], WireTools & { variant: string }>();

export interface Planned {
  plan: Plan;
  wire: Wire;
  tools: WireTools;
  warnings: string[];
  /** The estimated size of the prompt. */
  tokens: number;
}

/** Decides every setting of one request, or throws `overflow` if it must not be sent. */
export function planRequest(
  request: ModelRequest,
  wire: Wire,
  traits: Traits,
  lessons: Lessons,
  settings: ProviderSettings,
): Planned {
  const tokens = estimatePrompt(request);
  // A default reserve is only advice for compaction, since a provider counts better. Ollama may not count at all.
  const bounded = settings.reserve_output_tokens !== undefined || wire === "ollama";
  const most = (bounded ? infoOf(traits, wire, settings).maxInputTokens : settings.max_input_tokens) ?? Infinity;
  if (tokens > most) {
    const cause = most === settings.max_input_tokens ? "max_input_tokens" : "context_window";
    const size = `The prompt of about ${tokens} tokens is over the ${most} that ${modelKey(request.model)} may be sent.`;
    throw new ProviderError("overflow", `${size} Shorten it, compact the conversation or raise ${cause}.`);
  }

  // A request without tools, such as for a summary or a consultation, is to go by its prompt alone.
  const searching = settings.provider_web_search && request.tools.length > 0;
  const search = searching && canSearch(wire, traits);
  const tools = toolsFor(request.tools, traits);
  const plan: Plan = {
    ...request,
    // Two tools may not share a name, and the provider's search is the one that was asked for.
    tools: tools.tools.filter(({ name }) => !lessons.tools.has(name) && !(search && name === "web_search")),
    traits,
    maxTokens: budgetOf(request.maxTokens ?? settings.max_tokens, wire, traits, tokens),
    temperature: traits.sampling === false ? undefined : settings.temperature,
    effort: request.effort ?? settings.reasoning_effort,
    search,
    cacheTtl: settings.cache_ttl,
    refusedFields: lessons.fields,
    refusedImages: lessons.images,
  };
  const { provider } = request.model;
  const warnings = tools.unusable.map(
    (name) => `The tool ${name} is disabled: its schema cannot be put in a form that ${provider} accepts.`,
  );
  if (searching && !search) {
    warnings.push(`${provider} has no web search of its own, so provider_web_search does not apply to it.`);
  }
  return { plan, wire, tools, warnings, tokens };
}

function canSearch(wire: Wire, traits: Traits): boolean {
  return wire === "anthropic" || wire === "responses" || (wire === "chat" && traits.search !== undefined);
}

/** Many servers refuse a request whose prompt and budget together exceed the window. */
export function budgetOf(asked: number | undefined, wire: Wire, traits: Traits, tokens: number): number | undefined {
  const required = traits.max_output_tokens ?? FIRST_BUDGET[traits.reasoning ? "reasoning" : "plain"];
  const wanted = asked ?? (wire === "anthropic" ? required : undefined);
  if (wanted === undefined || traits.max_tokens_field === "none") return undefined;
  const room = (traits.context_window ?? Infinity) - Math.ceil(tokens * ESTIMATE_MARGIN) - TEMPLATE_TOKENS;
  return Math.min(wanted, traits.max_output_tokens ?? Infinity, Math.max(room, SMALLEST_BUDGET));
}

function toolsFor(specs: readonly ToolSpec[], traits: Traits): WireTools {
  const variant = `${traits.bareUnions} ${traits.flatSchemas}`;
  const known = wireTools.get(specs);
  if (known?.variant === variant) return known;
  const made = { ...toWireTools(specs, traits), variant };
  wireTools.set(specs, made);
  return made;
}
