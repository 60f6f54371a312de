import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeTextFile, errnoOf, isJsonObject, type JsonObject } from "@cambium/protocol";
import type { Definition } from "./definitions.ts";
import { isEnabled, type McpSettings, type ServerEntry, serverSchema } from "./settings.ts";

export interface ImportOptions {
  agents: McpSettings["mcp_import"];
  env: Readonly<Record<string, string | undefined>>;
  /** The user's home, and the folders that Codex and Cursor keep their files in. */
  homes: { home: string; codex: string; cursor: string };
  /** The working directory, and those above it up to the project's root. */
  folders: readonly [string, ...string[]];
  /** Whether the user has trusted the project in Cambium. */
  trusted: boolean;
  /** Reads JSON as people write it, with comments and trailing commas. */
  parseJson(text: string): Promise<JsonObject>;
}

export interface Imported {
  /** Of two with one name, the later counts. */
  definitions: Definition[];
  /** The entries and files that cannot be used. They belong to other programs, so they stop nothing here. */
  skipped: string[];
  /** Local servers that do not start, since nobody has trusted the project. */
  untrusted: string[];
}

/** What an agent's file holds for this project. */
interface Found {
  servers: JsonObject;
  /** Whether the user has trusted the project in that agent. */
  trusted?: boolean;
  /** Where its local servers start, when that is not the working directory. */
  startsIn?: string;
}

/** The servers that the user has set up in Claude Code, Codex and Cursor. */
export async function importServers(options: ImportOptions): Promise<Imported> {
  const { env, homes, folders } = options;
  const readers = {
    claude: { file: join(env.CLAUDE_CONFIG_DIR || homes.home, ".claude.json"), read: claude },
    codex: { file: join(homes.codex, "config.toml"), read: codex },
    cursor: { file: join(homes.cursor, "mcp.json"), read: cursor },
  };
  const skipped: string[] = [];
  const files: (Found & { file: string })[] = [];
  for (const { file, read } of options.agents.toReversed().map((agent) => readers[agent])) {
    try {
      const text = decodeTextFile(readFileSync(file)).trim();
      if (text !== "") files.push({ file, ...(await read(text, options)) });
    } catch (error) {
      // A parser's message would quote the file, which holds tokens.
      if (errnoOf(error) !== "ENOENT")
        skipped.push(`${file} cannot be read, so its MCP servers are not used. Check its syntax.`);
    }
  }

  const trusted = options.trusted || files.some((found) => found.trusted);
  const imported: Imported = { definitions: [], skipped, untrusted: [] };
  for (const { file, servers, startsIn } of files) {
    for (const [name, raw] of Object.entries(servers)) {
      const { data: entry, error } = serverSchema.safeParse(raw);
      const [issue] = error?.issues ?? [];
      if (issue)
        skipped.push(`The MCP server ${[name, ...issue.path].join(".")} in ${file} is not used: ${issue.message}.`);
      if (!entry || !isEnabled(entry) || isCambium(entry)) continue;
      // `npx` and `python -m` run what they find in the working directory, which in a fresh clone is a stranger's.
      if (entry.command && !trusted && !startsIn) imported.untrusted.push(name);
      else
        imported.definitions.push({
          name,
          entry: { ...(entry.command && startsIn && { cwd: startsIn }), ...entry },
          base: folders[0],
          from: file,
        });
    }
  }
  return imported;
}

function claude(text: string, { folders }: ImportOptions): Found {
  const { mcpServers, projects } = objectOf(JSON.parse(text));
  const here = folders.toReversed().map((folder) => objectOf(objectOf(projects)[folder]));
  const off = here.flatMap((project) => project.disabledMcpServers ?? []);
  const all = [mcpServers, ...here.map((project) => project.mcpServers)].flatMap((block) =>
    Object.entries(objectOf(block)),
  );
  return {
    servers: Object.fromEntries(all.filter(([name]) => !off.includes(name))),
    trusted: here.some((project) => project.hasTrustDialogAccepted === true),
  };
}

async function codex(text: string, { folders }: ImportOptions): Promise<Found> {
  const { mcp_servers, projects } = objectOf((await import("smol-toml")).parse(text));
  const servers = Object.entries(objectOf(mcp_servers)).map(([name, server]) => [name, fromCodex(objectOf(server))]);
  return {
    servers: Object.fromEntries(servers),
    trusted: folders.some((folder) => objectOf(objectOf(projects)[folder]).trust_level === "trusted"),
  };
}

function fromCodex({ bearer_token_env_var: token, tool_timeout_sec, oauth: _, ...server }: JsonObject): JsonObject {
  const fromEnvironment = Object.entries(objectOf(server.env_http_headers)).map(([name, key]) => [
    name,
    `\${${key}:-}`,
  ]);
  const headers = {
    ...objectOf(server.http_headers),
    ...Object.fromEntries(fromEnvironment),
    ...(token && { Authorization: `Bearer \${${token}}` }),
  };
  return { ...server, headers, ...(tool_timeout_sec && { timeout_sec: tool_timeout_sec }) };
}

/** Cursor's own list is for every project alike, and names the project as `${workspaceFolder}`. */
async function cursor(text: string, { homes, parseJson }: ImportOptions): Promise<Found> {
  return { servers: objectOf((await parseJson(text)).mcpServers), startsIn: homes.home };
}

/** `cambium serve` would only offer the session its own tools again. */
function isCambium({ command, args = [] }: ServerEntry): boolean {
  return /(^|[\s/])cambium(\.js)? serve( |$)/.test([command, ...args].join(" "));
}

function objectOf(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}
