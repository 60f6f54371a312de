import {
  type Content,
  callsOf,
  type Entry,
  extendView,
  type Message,
  resultOf,
  textOf,
  type Usage,
} from "@cambium/protocol";
import { type ReplyStep, replacementsOf, type Step, stepsOf, type ToolUse, thinkingOf } from "./steps.ts";
import { imageUrl, type Transcript, totalUsage } from "./transcript.ts";
import { editTitle } from "./wording.ts";

const NOTES =
  "final_metrics counts subagents, retried replies and rewound turns too, so it can exceed the sum of the steps. " +
  "The model never read a system step that has extra.in_context false.";

/** The Agent Trajectory Interchange Format, v1.8. A field whose value is unknown is left out. */
export function toAtif(transcript: Transcript): string {
  // Strict parsers reject half of a surrogate pair, even escaped.
  const whole = (_key: string, value: unknown): unknown => (typeof value === "string" ? value.toWellFormed() : value);
  return `${JSON.stringify(trajectoryOf(transcript), whole, 2)}\n`;
}

function trajectoryOf(transcript: Transcript): object {
  const { info, version, entries, children } = transcript;
  const views = viewsAfterReplacements(entries);
  const found = stepsOf(transcript);
  // The format has no trajectory without a step.
  const steps: Step[] = found.length > 0 ? found : [{ type: "event", at: info.createdAt, text: "Session created" }];
  const usage = totalUsage(transcript);
  return {
    schema_version: "ATIF-v1.8",
    session_id: info.id,
    trajectory_id: info.id,
    agent: {
      name: info.parent ? `cambium-${info.kind}` : "cambium",
      version,
      model_name: entries.find((entry) => entry.type === "reply")?.model.model,
      tool_definitions: entries
        .findLast((entry) => entry.type === "setup")
        ?.tools.map((tool) => ({ type: "function", function: tool })),
    },
    notes: NOTES,
    steps: steps.map((step, index) => ({
      step_id: index + 1,
      timestamp: new Date(step.at).toISOString(),
      ...fieldsOf(step, transcript, views),
    })),
    final_metrics: {
      total_prompt_tokens: usage.input_tokens ?? undefined,
      total_completion_tokens: usage.output_tokens ?? undefined,
      total_cached_tokens: usage.cache_read_tokens ?? undefined,
      total_cost_usd: usage.cost_usd ?? undefined,
      total_steps: steps.length,
    },
    extra: { key: info.key ?? undefined, kind: info.kind, cwd: info.cwd },
    subagent_trajectories: unlessEmpty(children.map(trajectoryOf)),
  };
}

function fieldsOf(step: Step, transcript: Transcript, views: Views): object {
  switch (step.type) {
    case "setup":
      return { source: "system", message: step.system };
    case "input":
      return { source: "user", message: contentOf(step.content, transcript), extra: { label: step.label } };
    case "note":
      return {
        source: "system",
        message: step.text,
        extra: { label: step.label, context_management: { type: "injection", boundary: "append" } },
      };
    case "reply":
      return replyFields(step, transcript);
    case "edit":
      return editFields(step, transcript, views.get(step.id));
    case "event": {
      const message = step.detail ? `${step.text}\n${step.detail}` : step.text;
      return { source: "system", message, extra: { in_context: false } };
    }
    case "child":
      return {
        source: "system",
        message: `Started a subagent: ${step.child.info.kind}`,
        observation: { results: [{ subagent_trajectory_ref: [referenceTo(step.child)] }] },
        extra: { in_context: false },
      };
  }
}

function replyFields(step: ReplyStep, transcript: Transcript): object {
  // A provider's own id may be empty or repeated, so the label is what identifies a call.
  const calls = step.uses.map(({ call, allowedBy }) => ({
    tool_call_id: call.label,
    function_name: call.name,
    arguments: call.arguments,
    extra: { provider_call_id: call.id, allowed_by: allowedBy, invalid: call.invalid },
  }));
  const observed = ({ call, result, children }: ToolUse): object => ({
    source_call_id: call.label,
    content: result && contentOf(result.content, transcript),
    subagent_trajectory_ref: unlessEmpty(children.map(referenceTo)),
    extra: result && { outcome: result.outcome, diff: result.display?.diff },
  });
  const results = step.uses.filter(({ result, children }) => result || children.length > 0).map(observed);
  return {
    source: "agent",
    model_name: step.model.model,
    message: textOf(step.blocks),
    reasoning_content: thinkingOf(step) || undefined,
    tool_calls: unlessEmpty(calls),
    observation: unlessEmpty(results) && { results },
    metrics: metricsOf(step.usage),
    llm_call_count: 1,
    extra: { label: step.label, provider: step.model.provider, stop: step.stop },
  };
}

function metricsOf(usage: Usage): object | undefined {
  if (Object.values(usage).every((figure) => figure === null)) return undefined;
  return {
    prompt_tokens: usage.input_tokens ?? undefined,
    completion_tokens: usage.output_tokens ?? undefined,
    cached_tokens: usage.cache_read_tokens ?? undefined,
    cost_usd: usage.cost_usd ?? undefined,
    extra: usage.cache_write_tokens ? { cache_creation_input_tokens: usage.cache_write_tokens } : undefined,
  };
}

function editFields(edit: Entry<"edit">, transcript: Transcript, view: readonly Message[] | undefined): object {
  const targets = edit.changes.flatMap((change) => change.targets);
  const contents = view ? view.flatMap((message) => contentsOf(message, transcript)) : replacementsOf(edit);
  const management = view
    ? { type: edit.restore ? "restoration" : "compaction", boundary: "replace" }
    : targets.length === 0 && contents.length > 0
      ? { type: "injection", boundary: "append" }
      : { type: "pruning", boundary: "truncate" };
  return {
    source: "system",
    message: editTitle(edit),
    observation: unlessEmpty(contents) && { results: contents.map((content) => ({ content })) },
    extra: { context_management: management, reason: edit.reason, targets, tokens: edit.tokens },
  };
}

type Views = ReadonlyMap<string, readonly Message[]>;

/** After a `replace` a reader takes the observation for the whole context, so it must hold what was kept as well. */
function viewsAfterReplacements(entries: readonly Entry[]): Views {
  const replaces = (entry: Entry): boolean =>
    entry.type === "edit" && (entry.reason === "summary" || entry.restore !== undefined);
  const views = new Map<string, readonly Message[]>();
  let view: readonly Message[] = [];
  for (const entry of entries.slice(0, entries.findLastIndex(replaces) + 1)) {
    view = extendView(view, entry);
    if (replaces(entry)) views.set(entry.id, view);
  }
  return views;
}

function contentsOf(message: Message, transcript: Transcript): (string | object[])[] {
  const said = (speaker: string, content: readonly Content[]): string | object[] =>
    contentOf([{ type: "text", text: speaker }, ...content], transcript);
  if (message.role === "user") return [said(message.source === "human" ? "User: " : "", message.content)];
  const prose = textOf(message.blocks);
  return [
    ...(prose === "" ? [] : [`Agent: ${prose}`]),
    ...callsOf(message.blocks).map(({ name, arguments: given, label }) =>
      said(`Call: ${name} ${JSON.stringify(given)}\n`, resultOf(message, label).content),
    ),
  ];
}

/** An export is one file, so an image's `path` is a `data:` URL. */
function contentOf(content: readonly Content[], transcript: Transcript): string | object[] {
  if (content.every(({ type }) => type === "text")) return textOf(content);
  return content.map((block) =>
    block.type === "text"
      ? block
      : { type: "image", source: { media_type: block.mediaType, path: imageUrl(transcript, block) } },
  );
}

function referenceTo({ info }: Transcript): object {
  return { trajectory_id: info.id, session_id: info.id };
}

function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}
