import {
  type CallBlock,
  type CallResult,
  callsOf,
  estimateBlocks,
  type Label,
  type Message,
  oneLine,
  resultOf,
  textOf,
} from "@cambium/protocol";

/** The topics of the notes that this package writes. */
export const TOPICS = {
  index: "fold_index",
  unlisted: "fold_unlisted",
  summary: "summary",
  working: "working_note",
  /** A request to edit, which has no use once any edit is made. */
  reminder: "context_reminder",
} as const;

interface Common {
  label: Label;
  tokens: number;
  /** Without the label or the frame that the view adds. */
  text: string;
  /** The index of its message. */
  place: number;
}

/** One thing in the context that has a label. */
export type Item = Common &
  (
    | { kind: "human" | "prose" }
    | { kind: "note"; topic: string | undefined; pinned: boolean }
    | { kind: "call"; call: CallBlock; result: CallResult }
  );
export type CallItem = Extract<Item, { kind: "call" }>;

const known = new WeakMap<Message, Item[]>();

export function itemsOf(messages: readonly Message[]): Item[] {
  return messages.flatMap((message, place) => {
    const cached = known.get(message);
    if (cached?.[0]?.place === place) return cached;
    const items = itemsIn(message, place);
    known.set(message, items);
    return items;
  });
}

function itemsIn(message: Message, place: number): Item[] {
  const { label } = message;
  if (message.role === "user") {
    const item = { label, place, tokens: estimateBlocks(message.content), text: textOf(message.content) };
    if (message.source === "human") return [{ ...item, kind: "human" }];
    const text = item.text.replace(/^<note[^>]*>\n/, "").replace(/\n<\/note>$/, "");
    return [{ ...item, text, kind: "note", topic: message.topic, pinned: message.pinned === true }];
  }
  const calls = callsOf(message.blocks).map((call): Item => {
    const result = resultOf(message, call.label);
    const text = textOf(result.content).replace(/^\[r\d+\] ?/, "");
    return {
      kind: "call",
      label: call.label,
      place,
      tokens: estimateBlocks([call, ...result.content]),
      text,
      call,
      result,
    };
  });
  const text = textOf(message.blocks);
  if (text.trim() === "" && calls.length > 0) return calls;
  const tokens = estimateBlocks(message.blocks.filter(({ type }) => type === "text" || type === "opaque"));
  return [{ kind: "prose", label, place, tokens, text }, ...calls];
}

export function isCall(item: Item): item is CallItem {
  return item.kind === "call";
}

export function hasTopic(item: Item, topic: string): boolean {
  return item.kind === "note" && item.topic === topic;
}

export function labelsOf(items: readonly Item[]): Label[] {
  return items.map(({ label }) => label);
}

export function tokensOf(items: readonly { tokens: number }[]): number {
  return items.reduce((sum, { tokens }) => sum + tokens, 0);
}

/** What an item is, in a few words. */
export function titleOf(item: Item): string {
  return isCall(item) ? callTitle(item.call) : oneLine(item.text, 70);
}

/** Short arguments say what a call was about, and long ones are its payload; a call with only one is about that. */
export function callTitle({ name, arguments: given }: CallBlock): string {
  const values = Object.entries(given).map(([key, value]) =>
    typeof value === "string" ? value : `${key}=${JSON.stringify(value)}`,
  );
  const short = values.filter((value) => value.length <= 100 && !value.includes("\n"));
  const subject = short.some((value) => !/^\w+=/.test(value)) ? short : values;
  return oneLine(`${name} ${subject.map((value) => oneLine(value, 100)).join(" ")}`, 90);
}

/** As models and people write an id: `[r12]`, `R12`. */
export function bareLabel(id: string): Label {
  return id.replace(/[[\]\s]/g, "").toLowerCase();
}

/** The items within a range such as `r3-r9`, or `undefined` for an id that is no range. */
export function withinRange(id: string, items: readonly Item[]): Item[] | undefined {
  const [, kind, from, to] = /^([rmnu])(\d+)(?:-|\.\.)\1?(\d+)$/.exec(id) ?? [];
  if (!kind) return undefined;
  return items.filter(({ label }) => {
    const number = Number(label.slice(1));
    return label[0] === kind && number >= Number(from) && number <= Number(to);
  });
}
