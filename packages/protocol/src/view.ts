import { callsOf } from "./content.ts";
import type { EntryBody, Result } from "./entry.ts";
import { type CallResult, labelled, type Message, noteMessage } from "./message.ts";
import { applyEdit, withoutThinking } from "./view-edit.ts";

/** The conversation as the model sees it after one more entry. */
export function extendView(messages: readonly Message[], entry: EntryBody): readonly Message[] {
  switch (entry.type) {
    case "input":
      return [...messages, { role: "user", label: entry.label, source: "human", content: entry.content }];
    case "note":
      return [...messages, noteMessage(entry)];
    case "reply":
      return [
        ...messages,
        { role: "assistant", label: entry.label, model: entry.model, blocks: entry.blocks, results: {} },
      ];
    case "result":
      return withResult(messages, entry);
    case "edit":
      return applyEdit(messages, entry);
    case "setup":
      return messages.map(withoutThinking);
    default:
      return messages;
  }
}

function withResult(messages: readonly Message[], entry: Result): readonly Message[] {
  const { call, outcome, content, pinned } = entry;
  const index = messages.findLastIndex(
    (message) => message.role === "assistant" && callsOf(message.blocks).some((block) => block.label === call),
  );
  const step = messages[index];
  if (step?.role !== "assistant") return messages;
  const summary = entry.display?.summary;
  const result: CallResult = {
    outcome,
    content: labelled(call, content),
    ...(pinned && { pinned }),
    ...(summary && { summary }),
  };
  return messages.with(index, { ...step, results: { ...step.results, [call]: result } });
}
