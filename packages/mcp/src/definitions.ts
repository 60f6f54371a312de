import { CambiumError, isJsonObject, resolvePath } from "@cambium/protocol";
import type { McpOptions, Sources } from "./options.ts";
import { isEnabled, type ServerEntry, serverSchema } from "./settings.ts";

export interface Definition {
  name: string;
  entry: ServerEntry;
  /** The folder that relative paths start from. */
  base: string;
  /** The file of another agent that names it. */
  from?: string;
}

export interface LocalTarget {
  argv: [program: string, ...args: string[]];
  env: Record<string, string>;
  cwd: string;
}

export interface RemoteTarget {
  url: string;
  /** Whether it is on the older SSE transport, if the entry says. */
  sse: boolean | undefined;
  headers: Record<string, string>;
  oauth: NonNullable<ServerEntry["oauth"]>;
}

export type Target = LocalTarget | RemoteTarget;

const MOST_SERVERS = 100;
const VARIABLE = /\$\{(?:env:)?([\w.:-]+?)(?::-([^}]*))?\}/g;
const CREDENTIAL_NAME = /key|token|secret|passw|authorization|cookie/i;

/** The servers to run, and what is wrong with the sources. A sound entry is returned also beside a faulty one. */
export function definitionsOf({ settings, cwd, file, imported }: Sources): {
  definitions: Definition[];
  problems: string[];
} {
  if (!settings.mcp_enabled) return { definitions: [], problems: [] };
  const problems = file?.problem ? [file.problem] : [];
  const byName = new Map(imported?.definitions.map((definition) => [definition.name, definition]));
  for (const spelling of ["servers", "mcpServers"]) {
    const block = file?.content?.[spelling];
    if (!file || block == null) continue;
    const complain = (path: readonly PropertyKey[], message: string): void =>
      void problems.push(`Bad value for ${[spelling, ...path].join(".")} in ${file.file}: ${message}.`);
    if (!isJsonObject(block)) complain([], "expected servers by name");
    for (const [name, raw] of Object.entries(isJsonObject(block) ? block : {})) {
      const { data: entry, error } = serverSchema.safeParse(raw);
      if (entry && file.trusted) byName.set(name, { name, entry, base: file.root });
      for (const issue of error?.issues.slice(0, 1) ?? [])
        complain([name, ...issue.path], issue.message.replace(/^Invalid \w+: /, ""));
    }
  }
  const keys = Object.keys(file?.content ?? {}).filter((key) => key !== "$schema");
  if (keys.length > 0 && !keys.includes("servers") && !keys.includes("mcpServers"))
    problems.push(`${file?.file} has neither "mcpServers" nor "servers". Put the servers under one of them.`);
  for (const [name, entry] of Object.entries(settings.mcp_servers)) byName.set(name, { name, entry, base: cwd });

  const definitions = [...byName.values()].filter(
    ({ name, entry }) => isEnabled(entry) && isAllowed(settings.allowed_mcp_servers, [name]),
  );
  if (definitions.length <= MOST_SERVERS) return { definitions, problems };
  const excess = `${definitions.length} MCP servers are configured, and the limit is ${MOST_SERVERS}. Disable some.`;
  return { definitions: [], problems: [...problems, excess] };
}

/** A warning of the imported servers that would be used if the project were trusted. */
export function waitingForTrust({ settings, imported }: Sources, used: readonly Definition[]): string[] {
  const names = [...new Set(imported?.untrusted)].filter(
    (name) =>
      !Object.hasOwn(settings.mcp_servers, name) &&
      !used.some((other) => other.name === name) &&
      isAllowed(settings.allowed_mcp_servers, [name]),
  );
  if (names.length === 0) return [];
  const fix = 'Run "cambium trust", or set mcp_import to [] to do without them.';
  return [`Your MCP servers from other agents (${names.join(", ")}) start only in a trusted project. ${fix}`];
}

export function isAllowed(allowlist: readonly string[], spellings: readonly string[]): boolean {
  return allowlist.length === 0 || allowlist.some((pattern) => spellings.some((name) => matches(pattern, name)));
}

function matches(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return name === first;
  let from = first.length;
  for (const piece of rest) {
    const at = name.indexOf(piece, from);
    if (at === -1) return false;
    from = at + piece.length;
  }
  return name.startsWith(first) && name.slice(from).endsWith(last);
}

/** Fills in `${NAME}`, `${NAME:-default}`, `${env:NAME}` and `${workspaceFolder}`. A bare `$NAME` stays as it is. */
export function targetOf({ entry, base }: Definition, { env, onSecret }: Pick<McpOptions, "env" | "onSecret">): Target {
  const known: McpOptions["env"] = { ...env, workspaceFolder: base, userHome: env.HOME };
  const fill = (text: string): string =>
    text.replace(VARIABLE, (whole, name: string, fallback?: string) => {
      const set = Object.hasOwn(known, name) ? known[name] : undefined;
      const value = fallback === undefined ? set : set || fallback;
      if (value !== undefined) return value;
      throw new CambiumError("config", `${whole} has no value. Set that variable, or write the value in its place.`);
    });
  const fillAll = (pairs: readonly (readonly [string, string])[]): Record<string, string> => {
    const filled = pairs.map(([name, value]) => [name, fill(value)] as const);
    for (const [name, value] of filled)
      if (CREDENTIAL_NAME.test(name)) onSecret?.(value.replace(/^(Bearer|Basic) /i, ""));
    return Object.fromEntries(filled);
  };

  if (entry.command !== undefined) {
    const split = (pair: string): [string, string] => [
      pair.slice(0, pair.indexOf("=")),
      pair.slice(pair.indexOf("=") + 1),
    ];
    const program = fill(entry.command);
    return {
      argv: [program.startsWith("~/") ? resolvePath(base, program) : program, ...(entry.args ?? []).map(fill)],
      env: fillAll(Array.isArray(entry.env) ? entry.env.map(split) : Object.entries(entry.env ?? {})),
      cwd: resolvePath(base, fill(entry.cwd ?? ".")),
    };
  }
  const url = URL.parse(fill(entry.url ?? ""));
  if (!url || !/^https?:$/.test(url.protocol) || url.password)
    throw new CambiumError("config", 'Its "url" must start with http:// or https://, and hold no password.');
  const headers = fillAll(Object.entries(entry.headers ?? {}));
  // `fetch` would refuse these with a message that quotes the value.
  const broken = Object.keys(headers).find((name) => /[^\t\x20-\x7e\x80-\xff]/.test(headers[name]?.trim() ?? ""));
  if (broken) throw new CambiumError("config", `Its header ${broken} holds a line break or another illegal character.`);
  const { clientId, callbackPort, ...own } = entry.oauth ?? {};
  const oauth = {
    ...(clientId && { client_id: clientId }),
    ...(callbackPort && { redirect_uri: `http://localhost:${callbackPort}/callback` }),
    ...own,
  };
  return { url: url.href, sse: entry.type && entry.type === "sse", headers, oauth: fillAll(Object.entries(oauth)) };
}
