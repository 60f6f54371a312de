import { fenced, type JsonObject } from "@cambium/protocol";
import { MAX_CONTENT_BYTES } from "../client/port.ts";
import { escapeHtml, toHtml, withoutRoomPing } from "./html.ts";
import { splitMarkdown } from "./split.ts";

/** Tells other Cambium bots that the sender is one. It holds the bot's id, since forwarding a post copies it. */
export const BOT_MARK = "org.cambium.bot";

/** The fields of a post that only tells how work stands, and so is no part of what was said in a room. */
export const STATUS_MARK = "org.cambium.status";
export const STATUS = { [STATUS_MARK]: true };

/** Room for what is added at delivery: the mark, and a relation with two event ids at their longest. */
const ADDED_BYTES = 1100;

/** How a post is to appear, beyond its text. */
export type Style = {
  /** Ready HTML, which makes the text its plain twin. The two must fit one event: see `fitsOneEvent`. */
  html?: string;
  /** Takes the place of the text, and unlike that is not masked. */
  exact?: string;
  /** The only people whom it notifies by name. */
  mentions?: string[];
  /** Sent as `m.text`. A notice makes no phone ring, even with a mention. */
  loud?: boolean;
  /** Later revisions replace it. */
  editable?: boolean;
  /** More fields of the content, or other values for them. */
  fields?: JsonObject;
};

function contentOf(text: string, { html = toHtml(text), mentions = [], loud, fields }: Style): JsonObject {
  return {
    msgtype: loud ? "m.text" : "m.notice",
    body: withoutRoomPing(text),
    ...(html !== "" && { format: "org.matrix.custom.html", formatted_body: html }),
    "m.mentions": mentions.length > 0 ? { user_ids: mentions } : {},
    ...fields,
  };
}

/** An edit holds its content twice, once for clients that know nothing of edits. */
export function editOf(content: JsonObject, target: string): JsonObject {
  return {
    ...content,
    body: `* ${content.body}`,
    "m.mentions": {},
    "m.new_content": content,
    "m.relates_to": { rel_type: "m.replace", event_id: target },
  };
}

export function fitsOneEvent(text: string, style: Style): boolean {
  const content = contentOf(text, style);
  const largest = style.editable ? editOf(content, "") : content;
  return Buffer.byteLength(JSON.stringify(largest)) + ADDED_BYTES <= MAX_CONTENT_BYTES;
}

/** The contents of the events that carry a text, each within the limit as it will finally be sent. */
export function contentsOf(given: string, style: Style): JsonObject[] {
  const text = given.toWellFormed();
  if (style.html !== undefined && fitsOneEvent(text, style)) return [contentOf(text, style)];
  const { html: _, ...plain } = style;
  return splitMarkdown(text, (part) => fitsOneEvent(part, plain)).map((part) => contentOf(part, plain));
}

/** The same for text that is not Markdown, and may be laid out in columns. */
export function plainContentsOf(text: string, style: Style): JsonObject[] {
  const html = text.includes("\n") ? `<pre><code>${escapeHtml(text)}</code></pre>` : escapeHtml(text);
  return fitsOneEvent(text, { ...style, html })
    ? contentsOf(text, { ...style, html })
    : contentsOf(fenced(text), style);
}
