import { CambiumError, defineTool, isJsonObject, type JsonObject, type Tool, unlessAborted } from "@cambium/protocol";
import * as z from "zod";
import type { Pool } from "./pool.ts";
import type { Server } from "./server.ts";
import { CAP, type McpTool, prefixOf } from "./tools.ts";
import { waitAtMost } from "./waiting.ts";

export const FIND = "mcp_find";
const IN_FULL = 5;
const FULL_CHARS = 12_000;
const BY_NAME = 150;
const INSTRUCTION_CHARS = 2000;
/** How long a search that already has something to show waits for servers that are still starting. */
const STRAGGLER_MS = 3000;

/** Two tools whose descriptions never change, whatever the servers offer. */
export function findAndCall(pool: Pool): Tool[] {
  const find = defineTool({
    name: FIND,
    description:
      "Search the tools of the user's MCP servers and get their schemas. Without a query, lists their names.",
    input: z.object({ query: z.string().max(500).default(""), server: z.string().optional() }),
    parameters: { type: "object", properties: { query: { type: "string" }, server: { type: "string" } } },
    cap: CAP,
    effects: () => [],
    run: async ({ query, server }, { signal }) => ({ text: await search(pool, query, server, signal) }),
  });
  const call = defineTool({
    name: "mcp_call",
    description: `Call a tool that ${FIND} returned.`,
    input: z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()).optional() }),
    parameters: {
      type: "object",
      properties: { name: { type: "string" }, arguments: { type: "object", additionalProperties: true } },
      required: ["name"],
    },
    async route(called, input, signal) {
      if (called !== "mcp_call")
        return called.startsWith("mcp__") ? { tool: await resolve(pool, called, signal), arguments: input } : undefined;
      if (typeof input.name !== "string") throw new CambiumError("failed", `Give the name that ${FIND} returned.`);
      return { arguments: argumentsOf(input), tool: await resolve(pool, input.name, signal) };
    },
    run: () => Promise.reject(new CambiumError("failed", "mcp_call has to be routed to the tool that it names.")),
  });
  return [find, call];
}

/** Models often send a nested object as its JSON text, or put the tool's arguments beside its name. */
function argumentsOf({ name: _name, arguments: given, ...beside }: JsonObject): JsonObject {
  try {
    const value: unknown = typeof given === "string" ? JSON.parse(given || "{}") : (given ?? beside);
    if (isJsonObject(value)) return value;
  } catch {
    // Reported below.
  }
  throw new CambiumError("failed", "arguments must be a JSON object, so the call did not run.");
}

async function resolve(pool: Pool, name: string, signal: AbortSignal): Promise<McpTool> {
  const known = (): McpTool | undefined => pool.tools.find((tool) => tool.name === name);
  for (const server of pool.servers) if (!known() && name.startsWith(prefixOf(server))) await server.ready(signal);
  const tool = known();
  if (tool) return tool;
  const near = ranked(pool.tools, name.replace(/^mcp__/, "")).slice(0, 3);
  const hint = near.length > 0 ? ` The nearest are ${near.map((other) => other.name).join(", ")}.` : "";
  throw new CambiumError("not_found", `There is no MCP tool "${name}".${hint} Look it up with ${FIND}.`);
}

async function search(pool: Pool, query: string, only: string | undefined, signal: AbortSignal): Promise<string> {
  const servers = pool.servers.filter(({ definition }) => !only || definition.name === only);
  if (servers.length === 0) {
    const names = pool.servers.map(({ definition }) => definition.name).join(", ");
    throw new CambiumError("not_found", `There is no MCP server "${only}". The servers are: ${names}.`);
  }
  const browsing = query.trim() === "";
  const matching = (): McpTool[] => {
    const tools = pool.tools.filter(({ server }) => servers.includes(server));
    return browsing ? tools : ranked(tools, query);
  };
  const waiting = new Set(servers.map((server) => server.settled()));
  for (const one of waiting) void one.then(() => waiting.delete(one));
  while (waiting.size > 0 && matching().length === 0) await unlessAborted(Promise.race(waiting), signal);
  await unlessAborted(waitAtMost(STRAGGLER_MS, Promise.all(waiting)), signal);

  const found = matching();
  let room = FULL_CHARS;
  const full = found.slice(0, browsing ? 0 : IN_FULL).flatMap(({ name, description, parameters }, index) => {
    const text = `${name}: ${description}\narguments: ${JSON.stringify(parameters)}`;
    room -= text.length;
    return index === 0 || room > 0 ? [text] : [];
  });
  const rest = found.slice(full.length);
  const shown = rest.slice(0, browsing ? BY_NAME : 20).map(({ name }) => name);
  const more = rest.length > shown.length ? `, and ${rest.length - shown.length} more` : "";
  const relevant = browsing ? servers : [...new Set(found.slice(0, full.length).map(({ server }) => server))];
  return [
    ...(found.length === 0
      ? [browsing ? "There are no tools." : "No tool matches. Leave out the query to list all."]
      : full),
    ...(rest.length > 0 ? [`Search for a name to get its schema: ${shown.join(", ")}${more}.`] : []),
    ...relevant.flatMap(instructionsOf),
    ...servers.flatMap(troubleOf),
  ].join("\n\n");
}

function instructionsOf({ definition, catalogue }: Server): string[] {
  const text = catalogue?.instructions?.slice(0, INSTRUCTION_CHARS).trim();
  return text ? [`The server ${definition.name} says of itself:\n${text}`] : [];
}

function troubleOf(server: Server): string[] {
  const { name, state, error } = server.status();
  if (state === "starting" && !server.catalogue)
    return [`${name} is still starting. Name it as the server to wait for it.`];
  return error && state !== "ready" ? [error] : [];
}

function wordsOf(text: string): string[] {
  const words =
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.map((word) => word.replace(/(?<=..[^s])s$/, ""));
}

/** A rare word counts for more than a common one, and one in the name for more than one in the description. */
function ranked(tools: readonly McpTool[], query: string): McpTool[] {
  const wanted = query.trim();
  const entries = tools.map((tool) => ({
    tool,
    name: new Set(wordsOf(tool.name.slice("mcp__".length))),
    text: wordsOf(tool.description).join(" "),
    score: tool.name === wanted || tool.name.endsWith(`__${wanted}`) ? 1000 : 0,
  }));
  for (const word of new Set(wordsOf(wanted))) {
    const having = entries.filter(({ name, text }) => name.has(word) || text.includes(word));
    for (const entry of having)
      entry.score += (entry.name.has(word) ? 3 : 1) * Math.log(1 + entries.length / having.length);
  }
  return entries
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}
