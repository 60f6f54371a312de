import { statSync } from "node:fs";
import { defineCommand, type Feature, MCP_RELOAD, type McpReload } from "@cambium/protocol";
import type { McpClient } from "./client.ts";
import type { McpOptions, Sources } from "./options.ts";
import type { McpStatus } from "./status.ts";

export interface Mcp {
  feature: Feature;
  /** With `waitMs`, it first starts the servers and gives them that long to answer. */
  status(waitMs?: number): Promise<McpStatus>;
  /** Whether a file that names servers differs from when it was last read. */
  changed(): boolean;
  /** `retry` also ends the pause of servers that have failed. */
  reload(reason: string, retry?: boolean): Promise<McpReload>;
  /** Stops the servers. */
  close(): Promise<void>;
}

/** Until a server is configured, this is all that is loaded, and it offers no tool. */
export async function createMcp(options: McpOptions): Promise<Mcp> {
  let { watched = [] } = options.sources;
  let stamp = stampOf(watched);
  let loading: Promise<McpClient> | undefined;
  let client: McpClient | undefined;

  async function reread(): Promise<Sources> {
    // Taken before the files are read, so that a change made meanwhile is still seen as one.
    stamp = stampOf(watched);
    const sources = (await options.reread?.()) ?? options.sources;
    const next = sources.watched ?? [];
    if (next.join() !== watched.join()) stamp = stampOf(next);
    watched = next;
    return sources;
  }

  function load(): Promise<McpClient> {
    loading ??= import("./client.ts").then(async ({ createClient }) => {
      client = await createClient(options, reread);
      return client;
    });
    return loading;
  }

  const changed = (): boolean => stampOf(watched) !== stamp;
  const { settings, file, imported } = options.sources;
  const fromOthers = imported && imported.definitions.length + imported.untrusted.length > 0;
  if (settings.mcp_enabled && (file || fromOthers || Object.keys(settings.mcp_servers).length > 0)) await load();

  const command = defineCommand({
    name: "mcp",
    usage: "[tools [SERVER] | reload | restart SERVER | login SERVER | logout SERVER]",
    description: "Show the MCP servers, their tools and errors, or sign in to one.",
    // These start programs or use the user's accounts.
    effects: (args) =>
      /^(reload|restart|login|logout)\b/.test(args) ? [{ kind: "consent", reason: "It changes the MCP servers." }] : [],
    async run(args, context) {
      const [{ runCommand }, loaded] = await Promise.all([import("./command.ts"), load()]);
      if (changed() && args !== "reload") await loaded.reload("file changed");
      return runCommand(loaded, options.browser, args, context);
    },
  });

  return {
    feature: {
      get tools() {
        return client?.tools ?? [];
      },
      commands: [command],
      async beforeRequest({ session }) {
        if (session.state.turn?.steps === 0 && !session.parent && changed()) {
          const data = await (await load()).reload("file changed");
          await session.append([{ type: "fact", kind: MCP_RELOAD, data }]);
        }
        await client?.beforeRequest(session);
      },
      afterTurn: async (_end, session) => client?.report(session),
    },
    status: async (waitMs) => (await load()).status(waitMs),
    changed,
    reload: async (reason, retry) => (await load()).reload(reason, retry),
    close: async () => (await loading)?.close(),
  };
}

function stampOf(files: readonly string[]): string {
  const stamps = files.map((file) => {
    try {
      const stats = statSync(file, { throwIfNoEntry: false });
      return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    } catch {
      return "unreadable";
    }
  });
  return stamps.join();
}
