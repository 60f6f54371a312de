import type { Content, Followed, Label, ReplyBlock, Session } from "@cambium/protocol";
import type { Mask, MaskStream } from "./mask.ts";

/** The same session as a screen may show it. What is submitted passes unchanged. */
export function maskSession(session: Session, mask: Mask): Session {
  return {
    id: session.id,
    submit: (submission) => session.submit(submission),
    follow: (after, signal) => maskFollowed(session.follow(after, signal), mask),
  };
}

/** Masks entries, and deltas and progress across their pieces. What was held back comes just before its entry. */
export async function* maskFollowed(items: AsyncIterable<Followed>, mask: Mask): AsyncGenerator<Followed> {
  const deltas = new Map<"text" | "thinking", MaskStream>();
  const progress = new Map<Label, MaskStream>();

  function* endDeltas(kinds: readonly ("text" | "thinking")[]): Generator<Followed> {
    for (const kind of kinds) {
      const text = deltas.get(kind)?.end();
      deltas.delete(kind);
      if (text) yield { type: "delta", kind, text };
    }
  }

  for await (const item of items) {
    if (item.type === "delta") {
      if (item.kind === "text") yield* endDeltas(["thinking"]);
      const text = streamOf(deltas, item.kind, () => mask.stream("prose")).push(item.text);
      if (text !== "") yield { ...item, text };
    } else if (item.type === "progress") {
      const text = streamOf(progress, item.call, () => mask.stream("output")).push(item.text);
      if (text !== "") yield { ...item, text };
    } else {
      if (item.type === "reply") yield* endDeltas(["thinking", "text"]);
      if (item.type === "discard" || item.type === "turn_end") deltas.clear();
      if (item.type === "result") {
        const text = progress.get(item.call)?.end();
        progress.delete(item.call);
        if (text) yield { type: "progress", call: item.call, text };
      }
      yield maskItem(item, mask);
    }
  }
}

function streamOf<Key>(streams: Map<Key, MaskStream>, key: Key, create: () => MaskStream): MaskStream {
  const stream = streams.get(key) ?? create();
  streams.set(key, stream);
  return stream;
}

/** One item that is complete in itself. A question stays as it is: nobody can approve what they cannot read. */
export function maskItem<Item extends Followed>(item: Item, mask: Mask): Item {
  return { ...item, ...maskedFields(item, mask) };
}

function maskedFields(item: Followed, mask: Mask): object {
  const content = (blocks: readonly Content[]): Content[] =>
    blocks.map((block) => (block.type === "text" ? { ...block, text: mask.text(block.text) } : block));
  const fields = <Holder extends object>(holder: Holder, ...names: (keyof Holder)[]): object =>
    mask.json(Object.fromEntries(names.flatMap((name) => (holder[name] ? [[name, holder[name]]] : []))));
  switch (item.type) {
    case "input":
      return { content: content(item.content) };
    case "reply":
      return { blocks: maskBlocks(item.blocks, mask) };
    case "result":
      return { content: content(item.content), ...fields(item, "display", "refusal") };
    case "turn_end":
      return fields(item, "text", "reason");
    case "command":
      return fields(item, "line");
    case "command_end": {
      // A choice's line is submitted, not shown.
      const choices = item.choices?.map((choice) => ({ ...choice, label: mask.text(choice.label) }));
      return { ...fields(item, "text", "display", "data", "prompt"), ...(choices && { choices }) };
    }
    case "note":
    case "notice":
    case "delta":
    case "progress":
      return fields(item, "text");
    case "answer":
    case "retry":
      return fields(item, "reason");
    case "edit":
      return fields(item, "changes");
    case "fact":
      return fields(item, "data");
    case "setup":
      return fields(item, "system");
    default:
      return {};
  }
}

/** A reply's text blocks are read as one text, so a credential may lie across two of them. */
function maskBlocks(blocks: readonly ReplyBlock[], mask: Mask): ReplyBlock[] {
  const last = blocks.findLastIndex((block) => block.type === "text");
  const several = blocks.findIndex((block) => block.type === "text") !== last;
  const stream = mask.stream("prose");
  const withText = blocks.map((block, at) => {
    if (block.type !== "text") return block;
    const text = several ? stream.push(block.text) + (at === last ? stream.end() : "") : mask.prose(block.text);
    return { ...block, text };
  });
  // Only now, so that nothing learned from these alters text that has been streamed.
  return withText.map((block) => {
    if (block.type === "thinking") return { ...block, text: mask.text(block.text) };
    if (block.type !== "call") return block;
    return {
      ...block,
      arguments: mask.json(block.arguments),
      ...(block.invalid && { invalid: mask.text(block.invalid) }),
    };
  });
}
