import { type ImageBlock, messageOf } from "@cambium/protocol";
import { failedAs } from "../client/failure.ts";
import type { RoomEvent } from "../client/port.ts";
import type { Attachment } from "../message.ts";
import type { Rooms } from "../rooms.ts";

const DOWNLOAD_MS = 60_000;

export interface Received {
  /** Stays in the conversation whether or not the file could be read. */
  receipt: Record<string, string>;
  image?: ImageBlock;
  /** Why it could not be read. */
  problem?: string;
}

/** Only an image that the bot is asked about is downloaded. */
export async function receive(rooms: Rooms, event: RoomEvent, file: Attachment, wanted: boolean): Promise<Received> {
  const receiptOf = (status: string): Received["receipt"] => ({
    name: file.name,
    declared_type: file.mediaType ?? "unknown",
    declared_bytes: String(file.size ?? "unknown"),
    sender: event.sender,
    event: event.id,
    status,
  });
  const unread = (problem: string): Received => ({ receipt: receiptOf(`not read: ${problem}`), problem });
  if (!file.image)
    return unread("Only PNG, JPEG, GIF and WebP images can be read. Paste its text, or put it in the project.");
  if (!wanted) return { receipt: receiptOf("not read: it is shown to you if someone replies to it") };
  const maxBytes = rooms.settings.max_image_bytes;
  try {
    const bytes = await rooms.client.download(event.content, { maxBytes, signal: AbortSignal.timeout(DOWNLOAD_MS) });
    const mediaType = await rooms.checkImage(Buffer.from(bytes), "The file");
    const image: ImageBlock = { type: "image", mediaType, blob: await rooms.journal.putBlob(bytes) };
    return { receipt: receiptOf(`read as ${mediaType}`), image };
  } catch (error) {
    if (!failedAs(error, "too_large")) return unread(messageOf(error));
    return unread(`It is over the limit of ${maxBytes.toLocaleString("en")} bytes for images. Send a smaller copy.`);
  }
}
