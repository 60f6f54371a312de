import { type EntryBody, localDate, specOf, type Tool, type ToolSpec } from "@cambium/protocol";
import type { Work } from "./runtime.ts";

const specs = new WeakMap<Tool, ToolSpec>();

function cachedSpec(tool: Tool): ToolSpec {
  const spec = specs.get(tool) ?? specOf(tool);
  specs.set(tool, spec);
  return spec;
}

const texts = new WeakMap<ToolSpec, string>();

function textOfSpec(spec: ToolSpec): string {
  const text = texts.get(spec) ?? JSON.stringify(spec);
  texts.set(spec, text);
  return text;
}

/** What a turn must begin with so that the model is neither stale nor needlessly cut off from its cache. */
export async function refreshSetup(work: Work): Promise<EntryBody[]> {
  return [...(await changedSetup(work)), ...changedDate(work)];
}

/** A tool that has merely been ruled out is no reason to break the cache: it stays listed and is refused when called. */
async function changedSetup({ runtime, session, log: { state } }: Work): Promise<EntryBody[]> {
  const system = await runtime.system(session);
  const tools = session.tools.map(cachedSpec);
  const known = new Set(state.tools.map(textOfSpec));
  const unchanged = system === state.system && tools.every((spec) => known.has(textOfSpec(spec)));
  return unchanged ? [] : [{ type: "setup", system, tools }];
}

function changedDate({ log }: Work): EntryBody[] {
  const now = Date.now();
  const previous = log.state.lastReply?.at ?? now;
  if (localDate(previous) === localDate(now)) return [];
  return [{ type: "note", label: log.nextLabel("n"), text: `The date is now ${localDate(now)}.` }];
}
