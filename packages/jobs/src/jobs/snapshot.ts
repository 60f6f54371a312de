import { callsOf, estimateText, type Message, textOf } from "@cambium/protocol";

/**
 * The text of a conversation as its model now sees it, one JSON object a line, so that nothing in it can pass for the
 * prompt around it. Images, reasoning and calls that have no result yet are left out, and so is the oldest of whatever
 * does not fit `maxTokens`.
 */
export function snapshotOf(messages: readonly Message[], maxTokens: number): string {
  const lines = messages.flatMap(linesOf).map((line) => JSON.stringify(line));
  let left = maxTokens;
  const lost = lines.findLastIndex((line) => {
    left -= estimateText(line) + 1;
    return left < 0;
  });
  const gap = lost < 0 ? [] : [`(The first ${lost + 1} lines did not fit, and are missing.)`];
  return [...gap, ...lines.slice(lost + 1)].join("\n") || "(The conversation holds no messages.)";
}

function linesOf(message: Message): object[] {
  if (message.role === "user") {
    const images = message.content.filter(({ type }) => type === "image").length;
    const from = message.source === "human" ? "person" : "note";
    return [{ from, text: textOf(message.content), ...(images > 0 && { images_left_out: images }) }];
  }
  const text = textOf(message.blocks);
  const calls = callsOf(message.blocks).flatMap(({ label, name, arguments: given }) => {
    const result = message.results[label];
    return result ? [{ from: "tool", name, arguments: given, text: textOf(result.content) }] : [];
  });
  return [...(text.trim() === "" ? [] : [{ from: "assistant", text }]), ...calls];
}
