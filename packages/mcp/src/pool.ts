import { isDeepStrictEqual } from "node:util";
import { estimateText, type SessionContext, specOf } from "@cambium/protocol";
import type { Definition } from "./definitions.ts";
import type { McpOptions } from "./options.ts";
import { createServer, type Server } from "./server.ts";
import type { McpSettings } from "./settings.ts";
import { memoryShelf } from "./shelf.ts";
import { type McpTool, toolsOf } from "./tools.ts";

/** However few the tools, a list beyond this costs more in each request than looking them up does. */
const MOST_LISTED_TOKENS = 8000;

/** The servers that are configured now, and their tools. */
export interface Pool {
  readonly servers: readonly Server[];
  readonly tools: readonly McpTool[];
  /** Stops the servers that are gone or have changed. The others keep running. */
  apply(definitions: readonly Definition[], settings: McpSettings): Promise<void>;
  close(): Promise<void>;
}

export function createPool(options: McpOptions, warn: (text: string) => void): Pool {
  const shelves = { catalogues: options.catalogues ?? memoryShelf(), signIns: options.signIns ?? memoryShelf() };
  let { settings } = options.sources;
  let servers: Server[] = [];
  let built: { from: unknown[]; tools: McpTool[]; small: boolean } | undefined;

  /** A session keeps the list that it began with, so that a tool which turns up later leaves its prefix alone. */
  function isListed(name: string, { state }: SessionContext): boolean {
    return state.system === "" ? current().small : state.tools.some((spec) => spec.name === name);
  }

  function current(): NonNullable<typeof built> {
    const from = [settings, ...servers.map((server) => server.catalogue)];
    if (built?.from.length === from.length && built.from.every((part, index) => part === from[index])) return built;
    const all = servers.flatMap((server) => toolsOf(server, settings.allowed_mcp_tools, isListed));
    const tools = [...new Map(all.map((tool) => [tool.name, tool])).values()];
    const few = tools.length <= settings.mcp_listed_tools;
    built = { from, tools, small: few && estimateText(JSON.stringify(tools.map(specOf))) <= MOST_LISTED_TOKENS };
    return built;
  }

  async function apply(definitions: readonly Definition[], next: McpSettings): Promise<void> {
    const before = servers;
    settings = next;
    servers = definitions.map(
      (definition) =>
        before.find((server) => isDeepStrictEqual(server.definition, definition)) ??
        createServer(definition, { ...options, ...shelves, sync: next.mcp_sync, warn }),
    );
    await Promise.all(before.filter((server) => !servers.includes(server)).map((server) => server.close()));
  }

  return {
    get servers() {
      return servers;
    },
    get tools() {
      return current().tools;
    },
    apply,
    close: () => apply([], settings),
  };
}
