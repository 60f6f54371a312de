import type { Role } from "@cambium/protocol";
import type { RoomMessage } from "../message.ts";

export type Mention = "us" | "others" | "none";

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Clients write a mention as the display name, and people type the account's name. */
export function mentionOf(
  message: Pick<RoomMessage, "text" | "mentions"> | undefined,
  self: { id: string; name: string | undefined },
  members: readonly { id: string }[] = [],
): { mention: Mention; said: string } {
  const { text = "", mentions = [] } = message ?? {};
  const local = self.id.slice(1, self.id.indexOf(":"));
  const names = [self.id, self.name ?? local, local].map(literal).join("|");
  const listed = mentions.includes(self.id);
  // A bare name needs its colon or comma: "bot farms are bad" calls nobody.
  const start = new RegExp(
    `^(?:@?(?:${names})[:,](?:\\s+|$)|(?:${listed ? "@?" : "@|(?=@)"})(?:${names})(?:\\s+|$))`,
    "iu",
  );
  const said = text.replace(start, "");
  const spelt = new RegExp(`${literal(self.id)}(?![\\w:-]|\\.\\w)`).test(text);
  if (listed || spelt || said !== text) return { mention: "us", said };
  const opening = /^@\S+?(?=[:,]?\s)/.exec(text)?.[0];
  return { mention: mentions.length > 0 || members.some(({ id }) => id === opening) ? "others" : "none", said };
}

export interface Circumstances {
  role: Role;
  mention: Mention;
  /** How many people are in the room. */
  humans: number;
  repliesToUs: boolean;
  /** It is in a thread that the bot has been drawn into, or that grows from one of its messages. */
  inOurThread: boolean;
}

export function isAddressed({ role, mention, humans, repliesToUs, inOurThread }: Circumstances): boolean {
  if (mention === "us") return true;
  if (role === "agent") return false;
  return repliesToUs || (mention === "none" && (humans <= 1 || inOurThread));
}
