import type { Backend, Conversation, Opening } from "@cambium/acp";
import { isCommandLine } from "@cambium/commands";
import { trustWarnings } from "@cambium/config";
import { MODE_DESCRIPTIONS } from "@cambium/policy";
import { maskItem, maskSession } from "@cambium/policy/masking";
import { CambiumError, hasCode, type ImageBlock, messageOf, randomId, type SessionInfo } from "@cambium/protocol";
import { checkImage } from "@cambium/tools";
import { backendOf } from "./chat.ts";
import type { EditorOptions } from "./editor.ts";
import { createHost, type Host } from "./host.ts";
import { loadMask, maskOf } from "./masking.ts";
import { journalOf } from "./services.ts";
import type { Config } from "./settings.ts";
import type { Surroundings } from "./surroundings.ts";
import { version } from "./version.ts";

const SHOWN = ["input", "reply", "result", "command", "command_end", "turn_end"] as const;
const EDITOR_ENVIRONMENT = "An editor may not pass on your shell's variables.";

/** Everything that `@cambium/acp` needs. Each conversation gets a host of its own. */
export function editorBackend(options: EditorOptions): Backend {
  return {
    version: version(),
    modes: MODE_DESCRIPTIONS,
    open: (opening) => openConversation(opening, options),
    list: async (cwd) => listConversations(await options.surroundings(cwd), cwd !== undefined),
    isCommandLine,
    mask: options.mask,
  };
}

async function listConversations(surroundings: Surroundings, onlyHere: boolean): Promise<SessionInfo[]> {
  const mask = await loadMask(surroundings);
  const journal = await journalOf(surroundings);
  try {
    const sessions = await journal.list({ kind: "main", ...(onlyHere && { cwd: surroundings.cwd }) });
    return sessions.filter(({ turns }) => turns > 0).map((info) => ({ ...info, title: mask.text(info.title) }));
  } finally {
    await journal.close();
  }
}

async function openConversation(opening: Opening, options: EditorOptions): Promise<Conversation> {
  const surroundings = await options.surroundings(opening.cwd);
  const config = withServers(surroundings.config, serversOf(opening));
  const addDirs = [...(options.host?.addDirs ?? []), ...opening.addDirs];
  const host = await createHost(
    { ...surroundings, config },
    { ...options.host, addDirs, canAsk: true, streaming: true },
  );
  try {
    if (opening.id !== undefined && !(await host.journal.find(opening.id)))
      throw new CambiumError("not_found", `There is no saved session "${opening.id}". Start a new one.`);
    // /clear hands a key on to the fresh session, so the editor's thread loads what it last showed.
    return await conversationOf(host, opening.id ?? `editor-${randomId(6)}`, opening.id !== undefined);
  } catch (error) {
    await host.close();
    if (!hasCode(error, "config")) throw error;
    throw new CambiumError("config", `${maskOf(host).text(messageOf(error))} ${EDITOR_ENVIRONMENT}`);
  }
}

async function conversationOf(host: Host, id: string, saved: boolean): Promise<Conversation> {
  const mask = maskOf(host);
  // History can be read without a key, which is then missed at the first prompt.
  const door = await backendOf(host, await host.open({ key: id, unchecked: saved }));
  return {
    id,
    get session() {
      return maskSession(door.session, mask);
    },
    get cursor() {
      return door.session.cursor;
    },
    get cwd() {
      return door.session.context.state.settings.cwd;
    },
    get commands() {
      return host.commands.filter(({ name }) => name !== "quit");
    },
    warnings: [...host.config.warnings, ...trustWarnings(host.config)],
    start: () => door.session.start(),
    async *history() {
      for await (const entry of door.session.context.history(SHOWN)) yield maskItem(entry, mask);
    },
    status: async () => ({ ...(await door.status()), costUsd: door.session.context.state.usage.cost_usd }),
    move: async (to) => void (await door.open(to)),
    storeImage: (bytes, name) => storeImage(host, bytes, name),
    readBlob: (blob) => host.journal.getBlob(blob),
    mask: (text) => mask.text(text),
    close: host.close,
  };
}

async function storeImage({ journal }: Host, bytes: Buffer, name: string): Promise<ImageBlock> {
  const mediaType = await checkImage(bytes, name);
  return { type: "image", mediaType, blob: await journal.putBlob(bytes) };
}

function serversOf({ mcpServers }: Opening): Config["mcp_servers"] {
  const byName = (pairs: readonly { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return Object.fromEntries(
    mcpServers.map((server) => [
      server.name,
      "command" in server
        ? { command: server.command, args: server.args, env: byName(server.env) }
        : { type: server.type, url: server.url, headers: byName(server.headers) },
    ]),
  );
}

/** The editor's servers are the user's own, and last through a reload of the files. */
function withServers(config: Surroundings["config"], servers: Config["mcp_servers"]): Surroundings["config"] {
  return {
    ...config,
    values: { ...config.values, mcp_servers: { ...config.values.mcp_servers, ...servers } },
    reload: async () => withServers(await config.reload(), servers),
  };
}
