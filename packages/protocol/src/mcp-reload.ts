/** The kind of the fact that records each reload of the MCP servers. The audit and the bot's figures read it. */
export const MCP_RELOAD = "mcp_reload";

export type McpReload = { ok: boolean; reason: string; durationMs: number; problems: string[] };
