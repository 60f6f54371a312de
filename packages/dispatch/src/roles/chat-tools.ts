import {
  CambiumError,
  type Chat,
  chatKey,
  type Database,
  defineCommand,
  defineTool,
  type Feature,
  type Origin,
  type Outbound,
  type SessionContext,
} from "@cambium/protocol";
import * as z from "zod";
import { bootstrapAdmin } from "./bootstrap.ts";
import { OPERATORS_ONLY } from "./open.ts";
import type { RoleSettings } from "./settings.ts";
import { SUPERVISED_CHANNEL } from "./standing.ts";
import type { ChatRole, RoleStore } from "./store.ts";
import { targetOf } from "./target.ts";

const MAX_MESSAGE_CHARS = 100_000;

export interface ChatToolOptions {
  settings: RoleSettings;
  db: Database;
  store: RoleStore;
  channels(): readonly string[];
  chatOf(session: SessionContext): Chat | undefined;
  post(outbound: Outbound): Promise<void>;
  /** Makes a chat known to the bot, so that it has heartbeats before it has spoken. */
  enrol(chat: Chat): Promise<void>;
}

const role = z.enum(["admin", "normal"]);
const chatId = z.string().max(512);
const target = { channel: z.string().optional(), chat_id: chatId.optional() };

/** Who may call these, and for which chat, is the guard's to say. */
export function chatFeature(options: ChatToolOptions): Feature {
  const { settings, db, store, chatOf } = options;

  function find(given: Parameters<typeof targetOf>[0], session: SessionContext): Chat {
    const chat = targetOf(given, chatOf(session) ?? fail("This conversation belongs to no chat."));
    const channels = options.channels();
    if (!channels.includes(chat.channel)) fail(`There is no channel "${chat.channel}". Use ${channels.join(" or ")}.`);
    return chat;
  }

  async function register(chat: Chat, origin: Origin, wanted?: ChatRole, key?: string): Promise<string> {
    if (wanted && chat.channel === SUPERVISED_CHANNEL)
      fail("A Matrix room has no role. Its senders' roles come from matrix.operators.");
    const refusal = await db.write(() => {
      if (!wanted || wanted === store.roleOf(chat)) return undefined;
      if (origin.role === "admin") return void store.setRole(chat, wanted);
      return wanted === "admin" ? bootstrapAdmin(store, settings, chat, key) : "Only an admin can change a role.";
    });
    if (refusal) fail(refusal);
    await options.enrol(chat);
    return wanted
      ? `${chatKey(chat)} has the role ${wanted} from its next message on.`
      : `${chatKey(chat)} is registered.`;
  }

  const send = defineTool({
    name: "message_send",
    description: "Post a message now, apart from your answer. By default to this chat; only an admin can name another.",
    groups: ["chat"],
    input: z.object({ content: z.string().trim().min(1).max(MAX_MESSAGE_CHARS), ...target }),
    effects: () => [],
    async run({ content, ...given }, { session, call }) {
      const chat = find(given, session);
      await options.post({ chat, key: `${session.info.id}:${call}`, kind: "notice", text: content });
      return { text: `Queued for ${chatKey(chat)}.` };
    },
  });
  const enrol = defineTool({
    name: "chat_register",
    description: "Register a chat, by default this one. The first admin needs role admin and the user's bootstrap_key.",
    groups: ["chat"],
    input: z.object({ ...target, role: role.optional(), bootstrap_key: z.string().optional() }),
    effects: () => [],
    run: async ({ role: wanted, bootstrap_key, ...given }, { session, origin }) => ({
      text: await register(find(given, session), origin, wanted, bootstrap_key),
    }),
  });
  const setRole = defineTool({
    name: "chat_set_role",
    description: "Set a chat's role. Admins only.",
    groups: ["chat"],
    input: z.object({ channel: z.string().min(1), chat_id: chatId.min(1), role }),
    effects: () => [],
    async run({ role: wanted, ...given }, { session, origin }) {
      // Also when `normal_chat_tools` names it.
      if (origin.role !== "admin") fail("Only an admin can change a role.");
      return { text: await register(find(given, session), origin, wanted) };
    },
  });
  const command = defineCommand({
    name: "register",
    usage: "[KEY]",
    description: "Show this chat's role, or become the first admin with the bootstrap key, which the model never sees.",
    async run(key, { session, origin }) {
      const chat = find({}, session);
      // Whoever has the console could as well set a key.
      if (origin.door === "console" && key === "admin")
        return { text: await register(chat, { ...origin, role: "admin" }, "admin") };
      return {
        text: key ? await register(chat, origin, "admin", key) : `Your role in ${chatKey(chat)} is ${origin.role}.`,
      };
    },
  });

  return {
    tools: [send, enrol, setRole],
    commands: [command],
    // The list is the same for both roles, so that a change of role keeps the prompt's prefix.
    offers: ({ name }, session) => !OPERATORS_ONLY.has(name) || chatOf(session)?.channel === SUPERVISED_CHANNEL,
  };
}

function fail(message: string): never {
  throw new CambiumError("failed", message);
}
