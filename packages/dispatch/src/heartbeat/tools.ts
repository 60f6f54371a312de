import { CambiumError, type Chat, defineTool, type Tool, type ToolContext } from "@cambium/protocol";
import * as z from "zod";
import type { Heartbeat } from "./heartbeat.ts";

const reason = z.string().max(200).optional().describe("For the log");

/** For admins only. They pass the gate as the bot's own notes: nobody is asked, but plan mode holds them back. */
export function heartbeatTools(heartbeat: Heartbeat, chatOf: (context: ToolContext) => Chat): Tool[] {
  const status = defineTool({
    name: "heartbeat_status",
    description: "Show the heartbeat's state, settings and counts, and the chats that are due next.",
    groups: ["chat"],
    input: z.object({}),
    effects: () => [],
    run: async () => ({ text: JSON.stringify(heartbeat.report(), null, 1) }),
  });

  const trigger = defineTool({
    name: "heartbeat_trigger",
    description: "Run the heartbeat now, for every chat or for one.",
    groups: ["chat"],
    input: z.object({
      reason,
      force: z.boolean().default(false).describe("Also when it is off, outside active hours, or the chat is busy"),
      channel: z.string().optional().describe("By default this chat's"),
      chat_id: z.string().optional(),
    }),
    effects: () => [{ kind: "memory" }],
    async run({ reason, force, channel, chat_id }, context) {
      if (channel && !chat_id)
        throw new CambiumError("failed", "Give chat_id with channel, or neither for every chat.");
      const chat = chat_id ? { channel: channel || chatOf(context).channel, id: chat_id } : undefined;
      await heartbeat.trigger({ reason, force, chat });
      return { text: `A heartbeat is queued for ${chat_id ?? "every chat"}.` };
    },
  });

  const enable = defineTool({
    name: "heartbeat_enable",
    description: "Turn the heartbeat on or off until the bot restarts.",
    groups: ["chat"],
    input: z.object({ enabled: z.boolean(), reason }),
    effects: () => [{ kind: "memory" }],
    async run({ enabled, reason }) {
      heartbeat.enable(enabled, reason);
      return { text: `The heartbeat is ${enabled ? "on" : "off"}. After a restart, heartbeat.enabled applies again.` };
    },
  });

  return [status, trigger, enable];
}
