import { type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

const word = z.union([z.string(), z.number(), z.boolean()], { error: "expected text" }).transform(String);
const seconds = z.number().positive().max(86_400);
const milliseconds = z.int().min(0).max(3_600_000);

export const serverSchema = z
  .object({
    type: z.enum(["stdio", "http", "streamable-http", "streamableHttp", "sse"]).optional(),
    command: z.string().min(1).optional(),
    args: z.array(word).optional(),
    env: z
      .union([z.record(z.string(), word), z.array(z.string().regex(/^[^=]+=/, 'expected "NAME=value"'))], {
        error: 'expected {"NAME": "value"} or ["NAME=value"]',
      })
      .optional(),
    cwd: z.string().optional(),
    url: z.string().min(1).optional(),
    headers: z.record(z.string(), word).optional(),
    oauth: z
      .object({
        grant: z.enum(["authorization_code", "client_credentials"]).optional(),
        client_id: z.string().optional(),
        client_secret: z.string().optional(),
        client_metadata_url: z.string().optional(),
        redirect_uri: z.string().optional(),
        scope: z.string().optional(),
        // As Claude Code spells them in .mcp.json.
        clientId: z.string().optional(),
        callbackPort: z.int().min(1).max(65_535).optional(),
      })
      .optional(),
    enabled: z.boolean().optional(),
    disabled: z.boolean().optional(),
    enabled_tools: z.array(z.string()).optional(),
    disabled_tools: z.array(z.string()).optional(),
    startup_timeout_sec: seconds.optional(),
    timeout_sec: seconds.optional(),
  })
  .superRefine((server, context) => {
    if (!isEnabled(server)) return;
    const problem = (message: string): void => context.addIssue({ code: "custom", message });
    if ((server.command === undefined) === (server.url === undefined))
      problem('expected exactly one of "command" and "url"');
    // Editors write an empty `env` or `args` beside a `url`.
    else if (server.url && Object.keys({ ...server.args, ...server.env }).length > 0)
      problem('expected "args" and "env" only with "command"');
    else if (server.command && Object.keys({ ...server.headers, ...server.oauth }).length > 0)
      problem('expected "headers" and "oauth" only with "url"');
  });

/** A server as its user wrote it. */
export type ServerEntry = z.output<typeof serverSchema>;

export function isEnabled({ enabled, disabled }: { enabled?: boolean; disabled?: boolean }): boolean {
  return enabled !== false && disabled !== true;
}

/** An empty list allows everything, so it is the one list that an untrusted project cannot ask for. */
function narrowed(wanted: string[], current: string[]): string[] | undefined {
  const kept = current.length === 0 ? wanted : wanted.filter((name) => current.includes(name));
  return kept.length > 0 ? kept : undefined;
}

export const mcpSettings = {
  mcp_enabled: setting(z.boolean().default(true), {
    description: "Turned off, no MCP server is started or contacted.",
    project: (wanted) => (wanted ? undefined : false),
  }),
  mcp_servers: setting(z.record(z.string().min(1), serverSchema).default({}), {
    description: "MCP servers by name, each with a command (and args, env) or a url (and headers, oauth).",
    // Merging by field would send the headers that were meant for one address to the next.
    merge: (earlier, later) => ({ ...earlier, ...later }),
  }),
  mcp_config_path: setting(z.string().min(1).optional(), {
    description: "A file of MCP servers to read in place of the project's .mcp.json. It counts as your own.",
    project: "never",
    paths: true,
  }),
  mcp_import: setting(z.array(z.enum(["claude", "codex", "cursor"])).default(["claude", "codex", "cursor"]), {
    description: "The agents whose MCP servers the terminal, --prompt and editors use too. The first to name one wins.",
    project: (wanted, current) => current.filter((agent) => wanted.includes(agent)),
  }),
  allowed_mcp_servers: setting(z.array(z.string()).default([]), {
    description: "If not empty, the only MCP servers that are used. * stands for any text.",
    project: narrowed,
  }),
  allowed_mcp_tools: setting(z.array(z.string()).default([]), {
    description: "If not empty, the only MCP tools that are offered, as mcp__server__tool, server.tool or tool.",
    project: narrowed,
  }),
  mcp_listed_tools: setting(z.int().min(0).max(100).default(40), {
    description: "With more MCP tools than this, requests list none and the model looks them up with mcp_find.",
    project: "free",
  }),
  mcp_wait_ms: setting(milliseconds.default(0), {
    description: "How long start-up waits for MCP servers whose tools are not yet known, so that they can be listed.",
  }),
  mcp_sync: settingGroup({
    failure_backoff_base_ms: setting(milliseconds.default(1000), {
      description: "The pause after an MCP server's first failure. It doubles with each further one.",
    }),
    failure_backoff_max_ms: setting(milliseconds.default(60_000), { description: "The longest such pause." }),
    open_circuit_after_failures: setting(z.int().positive().default(5), {
      description: "After this many failures in a row, calls to the server are refused at once.",
    }),
    circuit_reset_ms: setting(milliseconds.default(30_000), {
      description: "How long they are refused before the server gets another try.",
    }),
  }),
};

export type McpSettings = SettingsOf<typeof mcpSettings>;
