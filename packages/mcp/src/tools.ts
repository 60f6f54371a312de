import { isJsonObject, type JsonObject, type OutputCap, type SessionContext, type Tool } from "@cambium/protocol";
import * as z from "zod";
import type { ListedTool } from "./catalogue.ts";
import { isAllowed } from "./definitions.ts";
import type { Server } from "./server.ts";

export interface McpTool extends Tool<JsonObject> {
  server: Server;
  parameters: JsonObject;
}

export const CAP: OutputCap = { max_lines: 500, max_chars: 20_000 };
const DESCRIPTION_CHARS = 2000;
/** The server checks the arguments against its schema; it is the only one that knows what it means by it. */
const input = z.custom<JsonObject>(isJsonObject);

export function prefixOf(server: Server): string {
  return `mcp__${server.definition.name}__`;
}

/** `isListed` says whether a session's requests carry the tool. Any session can reach it through `mcp_call`. */
export function toolsOf(
  server: Server,
  allowlist: readonly string[],
  isListed: (name: string, session: SessionContext) => boolean,
): McpTool[] {
  const owner = server.definition.name;
  const { enabled_tools, disabled_tools } = server.definition.entry;
  const allowed = ({ name }: ListedTool): boolean =>
    (enabled_tools?.includes(name) ?? true) &&
    !disabled_tools?.includes(name) &&
    isAllowed(allowlist, [prefixOf(server) + name, `${owner}.${name}`, `${owner}/${name}`, name]);
  return (server.catalogue?.tools ?? []).filter(allowed).map((listed) => {
    const name = prefixOf(server) + listed.name;
    const { $schema: _, ...parameters } = listed.inputSchema;
    // No `effects`: a server's own claim that a tool only reads is no reason to let it run unasked.
    return {
      name,
      server,
      description: listed.description.slice(0, DESCRIPTION_CHARS).toWellFormed(),
      input,
      parameters,
      cap: CAP,
      offered: (session) => isListed(name, session),
      run: (values, { session, call, signal }) =>
        server.call(listed, values, { signal, onProgress: (text) => session.emit({ type: "progress", call, text }) }),
    };
  });
}
