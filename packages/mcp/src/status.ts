import { counted } from "@cambium/protocol";

export type ServerState = "idle" | "starting" | "ready" | "needs sign-in" | "failed" | "circuit open";

export type ServerStatus = {
  name: string;
  state: ServerState;
  /** The command or the address, with its variables not filled in. */
  target: string;
  error: string | null;
  retryInMs: number;
  calls: number;
  failedCalls: number;
};

export type McpStatus = {
  servers: (ServerStatus & { from: string | null; tools: string[]; problems: string[] })[];
  /** What is wrong with the files that name the servers. */
  problems: string[];
  /** What waits for `cambium trust`. */
  withheld: string[];
  reloads: number;
  failedReloads: number;
};

export const NO_SERVERS = "No MCP server is configured. Name one in mcp_servers, or in the project's .mcp.json.";

export function describeStatus({ servers, problems, withheld }: McpStatus): string {
  const lines = servers.flatMap(({ name, state, tools, target, from, error, retryInMs, problems: leftOut }) => {
    const count = state === "ready" ? `, ${counted(tools.length, "tool")}` : "";
    const retry = retryInMs > 0 && state !== "needs sign-in" ? `, next try in ${Math.ceil(retryInMs / 1000)} s` : "";
    const details = [...(error ? [error.replace(`MCP server ${name}: `, "")] : []), ...leftOut];
    return [
      `${name}: ${state}${count}${retry} (${target})${from ? `, from ${from}` : ""}`,
      ...details.map((text) => text.replace(/^/gm, "  ")),
    ];
  });
  return [...lines, ...problems, ...withheld].join("\n") || NO_SERVERS;
}
