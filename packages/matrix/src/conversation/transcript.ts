import { createHash } from "node:crypto";

/** What someone said, as the model is to read it. */
export interface Utterance {
  eventId: string;
  sender: string;
  name: string;
  /** `operator`, `guest`, `bot`, or `you`. */
  standing: string;
  text: string;
  /** Where it can be read, if that is in another room. */
  link?: string | undefined;
  /** An attachment's receipt. */
  receipt?: Record<string, string> | undefined;
}

const ELEMENT = /<(message|quote) id="([0-9a-f]{10})"[^\n]*>\n.*?\n<\/\1>/gs;

/** Stands for an event's id in the prompt, at a third of the tokens. */
export function tagOf(eventId: string): string {
  return createHash("sha256").update(eventId).digest("hex").slice(0, 10);
}

/** Neither a text nor a name can close its element, so nobody can put words in an operator's mouth. */
export function elementOf(kind: "message" | "quote", said: Utterance): string {
  const { eventId, sender, name, standing, text, link, receipt } = said;
  const head = attributes({
    id: tagOf(eventId),
    from: sender,
    ...(name !== sender && { name }),
    as: standing,
    ...(link && { link }),
  });
  const body = text.replace(/<(?=\s*\/?\s*(message|quote|attachment|note)\b)/gi, "&lt;");
  const lines = [body, receipt ? `<attachment ${attributes(receipt)}/>` : ""].filter(Boolean);
  return `<${kind} ${head}>\n${lines.join("\n")}\n</${kind}>`;
}

export function imageMark(eventId: string): string {
  return `<quote id="${tagOf(eventId)}">\nIts image is attached.\n</quote>`;
}

function attributes(values: Record<string, string>): string {
  const quoted = (value: string): string => JSON.stringify(value).replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return Object.entries(values)
    .map(([name, value]) => `${name}=${quoted(value)}`)
    .join(" ");
}

export function tagsIn(text: string): string[] {
  return [...text.matchAll(ELEMENT)].map(([, , tag = ""]) => tag);
}

export function withoutElements(text: string, tags: ReadonlySet<string>): string {
  return text.replace(ELEMENT, (whole, kind: string, tag: string) =>
    tags.has(tag) ? `(A ${kind} was deleted.)` : whole,
  );
}
