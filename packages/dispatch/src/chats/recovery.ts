import { type Cursor, type Entry, promptKey } from "@cambium/protocol";
import type { ChatSession } from "../queue/ports.ts";

const UNKNOWN = "The bot stopped while this command ran, so its outcome is unknown. It was not run again.";

/** The loop takes up a turn that a crash cut short. A command it does not, so that gets its end here. */
export async function settleCommands(session: ChatSession, after: Cursor): Promise<void> {
  const { context } = session;
  const open = new Map<string, Entry<"command">>();
  for (const entry of after < session.cursor ? await context.journal.after(session.id, after) : []) {
    if (entry.type === "command") open.set(entry.key, entry);
    if (entry.type !== "command_end") continue;
    const origin = open.get(entry.key)?.origin;
    open.delete(entry.key);
    if (!origin || !entry.prompt) continue;
    const content = [{ type: "text" as const, text: entry.prompt }];
    await session.submit({ type: "message", key: promptKey(entry.key), origin, content });
  }
  for (const key of open.keys()) await context.append([{ type: "command_end", key, ok: false, text: UNKNOWN }]);
}
