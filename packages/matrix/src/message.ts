import * as z from "zod";
import type { RoomEvent } from "./client/port.ts";

/** A field of the wrong type reads as absent, so that no odd client makes a message vanish. */
const maybe = <Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> =>
  schema.optional().catch(undefined);

const eventId = maybe(z.string().startsWith("$").max(255));

const relation = z.object({
  rel_type: maybe(z.string()),
  event_id: eventId,
  key: maybe(z.string()),
  is_falling_back: maybe(z.boolean()),
  "m.in_reply_to": maybe(z.object({ event_id: eventId })),
});

const content = z.object({
  msgtype: maybe(z.string()),
  body: maybe(z.string()),
  formatted_body: maybe(z.string()),
  filename: maybe(z.string()),
  info: maybe(z.object({ mimetype: maybe(z.string()), size: maybe(z.number()) })),
  "m.mentions": maybe(z.object({ user_ids: maybe(z.array(z.string())) })),
  "m.new_content": maybe(z.object({ body: maybe(z.string()) })),
  "m.relates_to": maybe(relation),
});

const FILE_TYPES = ["m.image", "m.file", "m.video", "m.audio"];

/** As its sender declares it. */
export interface Attachment {
  name: string;
  mediaType: string | undefined;
  size: number | undefined;
  /** Its kind, type or name says that it is an image. */
  image: boolean;
}

export interface RoomMessage {
  /** Without a reply's fallback quotation. For a file, its caption. */
  text: string;
  notice: boolean;
  /** From `m.mentions`, or else from the links that older clients write. `undefined` if it has neither. */
  mentions: string[] | undefined;
  replyTo: string | undefined;
  /** The message that this is a new version of. */
  edits: string | undefined;
  attachment: Attachment | undefined;
}

export function relationOf({ content: given }: RoomEvent): z.output<typeof relation> | undefined {
  return maybe(relation).parse(given["m.relates_to"]);
}

export function threadOf(event: RoomEvent): string | undefined {
  const related = relationOf(event);
  return related?.rel_type === "m.thread" ? related.event_id : undefined;
}

/** `undefined` for an event that says nothing, such as one that has been redacted. */
export function readMessage(event: RoomEvent): RoomMessage | undefined {
  if (event.type !== "m.room.message" && event.type !== "m.sticker") return undefined;
  const { msgtype = "m.image", filename, info, formatted_body, ...fields } = content.parse(event.content);
  const related = fields["m.relates_to"];
  const edits = related?.rel_type === "m.replace" ? related.event_id : undefined;
  const body = (edits ? fields["m.new_content"]?.body : undefined) ?? fields.body;
  if (body === undefined || msgtype.startsWith("m.key.verification")) return undefined;
  const replyTo = related?.["m.in_reply_to"]?.event_id;
  const said = (replyTo ? body.replace(/^> (\* )?<@.*\n(>.*\n)*\n/, "") : body).trim().toWellFormed();
  const common = {
    notice: msgtype === "m.notice",
    mentions: fields["m.mentions"] ? (fields["m.mentions"].user_ids ?? []) : linkedUsers(formatted_body),
    replyTo: related?.rel_type === "m.thread" && related.is_falling_back ? undefined : replyTo,
    edits,
  };
  if (edits || !FILE_TYPES.includes(msgtype))
    return said ? { ...common, text: said, attachment: undefined } : undefined;
  const name = (filename ?? said).slice(0, 200).toWellFormed() || "unnamed";
  const mediaType = info?.mimetype?.slice(0, 100).toWellFormed();
  const image = msgtype === "m.image" || /^image\//i.test(mediaType ?? "") || /\.(png|jpe?g|gif|webp)$/i.test(name);
  const text = filename === undefined || filename === said ? "" : said;
  return { ...common, text, attachment: { name, mediaType, size: info?.size, image } };
}

function linkedUsers(html = ""): string[] | undefined {
  const own = html.slice(html.lastIndexOf("</mx-reply>") + 1);
  const links = [...own.matchAll(/matrix\.to\/#\/(?:@|%40)([^"'?<>\s]{1,255})/g)];
  return links.length > 0 ? links.map(([, rest = ""]) => `@${rest.replace(/%3A/gi, ":")}`) : undefined;
}
