import type { Chat } from "@cambium/protocol";

/** The chat that a call's `channel` and `chat_id` name. Some models fill an optional text with "". */
export function targetOf({ channel, chat_id }: { channel?: unknown; chat_id?: unknown }, own: Chat): Chat {
  return { channel: String(channel || own.channel), id: String(chat_id || own.id) };
}
