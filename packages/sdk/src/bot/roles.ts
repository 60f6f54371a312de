import { mkdirSync } from "node:fs";
import { join } from "node:path";
import {
  chatFeature,
  createRoleStore,
  forbidden,
  guardByRole,
  SUPERVISED_CHANNEL,
  standingOf,
} from "@cambium/dispatch";
import { fileNameFor, loadedFiles } from "@cambium/instructions";
import { type Mcp, reloadTool } from "@cambium/mcp";
import { realPath, toolNamed } from "@cambium/policy";
import {
  type Chat,
  type Command,
  type CommandContext,
  chatKey,
  type Origin,
  type Role,
  resolvePath,
  type SessionContext,
} from "@cambium/protocol";
import { createIsolation, parseCommandLine } from "@cambium/tools/isolation";
import { searchService } from "@cambium/tools/web";
import { mcpOf } from "../wiring/mcp.ts";
import type { BotPart, BotServices } from "./part.ts";

/** The folder that a normal chat's files are confined to. */
export function folderOf({ cwd: workspace }: Pick<BotServices, "cwd">, chat: Chat): string {
  return join(workspace, "chats", fileNameFor(chatKey(chat)));
}

export const rolesPart: BotPart = (bot) => {
  const { db, queue, env } = bot;
  const { values } = bot.config;
  const settings = {
    ...values,
    normal_chat_tools: values.normal_chat_tools.flatMap((name) => [name, toolNamed(name)]),
  };
  const store = createRoleStore(db);
  const chatOf = (session: SessionContext): Chat | undefined => bot.venueOf(session)?.chat;
  const isolation = createIsolation({
    settings,
    env,
    applies: ({ origin, session }) => standingOf(origin, chatOf(session)) !== "operator",
  });
  bot.figures.set("isolation", isolation.status);

  /** A room's directory is its operators' to choose. */
  function directoryOf(chat: Chat, role: Role): string | undefined {
    if (chat.channel === SUPERVISED_CHANNEL) return undefined;
    return role === "admin" ? bot.cwd : folderOf(bot, chat);
  }

  /** A room's session stays in its operators' directory, since moving it would change their prompt and settings. */
  function guestFolder(session: SessionContext, { role }: Origin): string | undefined {
    const chat = chatOf(session);
    return chat?.channel === SUPERVISED_CHANNEL && role !== "admin" ? folderOf(bot, chat) : undefined;
  }

  const chats = chatFeature({
    ...{ settings, db, store, chatOf, post: queue.post },
    channels: () => bot.channels.map(({ name }) => name),
    enrol: queue.enrol,
  });

  function loadedPaths(session: SessionContext): string[] {
    const { context_files, skills_dir, instruction_roots } = values;
    const named = [...context_files, skills_dir, ...Object.values(instruction_roots)];
    const heartbeat = resolvePath(bot.cwd, values.heartbeat.prompt_path);
    const loaded = loadedFiles(session.state).map(({ path }) => path);
    return [...named, heartbeat, ...loaded].flatMap((path) =>
      path ? [resolvePath(session.state.settings.cwd, path)] : [],
    );
  }

  function launchers(): string[] {
    const servers = values.mcp_config_path ?? join(bot.cwd, ".mcp.json");
    return [servers, ...bot.config.watched()];
  }

  function mayUse(command: Command, { origin, session }: CommandContext): boolean {
    const chat = chatOf(session);
    const standing = standingOf(origin, chat);
    if (!chat || standing === "operator") return true;
    return !forbidden({ name: `/${command.name}`, command, arguments: {}, origin }, standing, chat, { settings });
  }

  const keySource = searchService({ settings, env })?.keySource;
  return {
    options: () => ({
      guests: true,
      adapt: isolation.adapt,
      listsCommand: mayUse,
      goesByRole: (session, origin) => standingOf(origin, chatOf(session)) !== "operator",
      directoryOf: guestFolder,
    }),
    role: (chat, inbound) => inbound.role ?? store.roleOf(chat),
    profile: ({ chat }, profile) => ({ ...profile, cwd: directoryOf(chat, store.roleOf(chat)) ?? profile.cwd }),
    async beforeInput({ chat }, session, { role }) {
      const cwd = directoryOf(chat, role);
      if (role !== "admin") mkdirSync(folderOf(bot, chat), { recursive: true, mode: 0o700 });
      if (cwd && cwd !== session.context.state.settings.cwd) await session.configure({ cwd });
    },
    features: (host) => [chats, { tools: [reloadTool(() => mcpOf(host()) as Mcp)] }],
    guard: (gate, host) =>
      guardByRole(gate, {
        ...{ settings, chatOf, realPath, loadedPaths, launchers, workspace: bot.cwd, parseCommand: parseCommandLine },
        folderOf: (chat) => folderOf(bot, chat),
        searchVariable: values.web.search.api_key ? undefined : keySource,
        async sandboxFor({ name, session }, root) {
          const { policy } = host();
          if (isolation.isolates(name))
            return policy.sandboxAt(session, root, ["fetch_url", "web_search"].includes(name));
          return name === "bash" ? policy.sandboxOf(session) : undefined;
        },
      }),
  };
};
