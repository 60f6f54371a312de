import { isJsonObject, type JsonObject } from "@cambium/protocol";
import type { McpFile } from "./load.ts";
import type { Project } from "./trust.ts";

interface Judged {
  project: Project | undefined;
  withheld: ReadonlyMap<string, unknown>;
  mcpFile: McpFile | undefined;
}

const SERVERS_KEY = "mcp_servers";
const WARNING_SERVERS = 5;
const WARNING_CHARS = 120;

/** All that trust would let take effect, for a person to read before they decide. Nothing in it is shortened. */
export function trustRequest({ project, withheld, mcpFile }: Judged): string | undefined {
  const describe = ([name, server]: [string, JsonObject]): string => {
    const { command: _command, args: _args, url: _url, ...rest } = server;
    const more = Object.entries(rest).map(([key, value]) => `\n      ${quoted(key)}: ${JSON.stringify(value)}`);
    return `  MCP server ${quoted(name)}: ${launchOf(server)}${more.join("")}`;
  };
  const wishes = [...withheld].flatMap(([key, value]) =>
    key === SERVERS_KEY && value ? serversIn(value).map(describe) : `  ${key}: ${JSON.stringify(value)}`,
  );
  const servers = waitingServers(mcpFile).map(describe);
  const parts = [
    ...(wishes.length > 0 ? [`${project?.file} wants to set:`, ...wishes] : []),
    ...(servers.length > 0 ? [`${mcpFile?.file} wants to start:`, ...servers] : []),
  ];
  return parts.length > 0 ? parts.join("\n") : undefined;
}

/** A line for each file that waits for trust. */
export function trustWarnings({ project, withheld, mcpFile }: Judged): string[] {
  const advice = 'Run "cambium trust" to review it.';
  const brief = (servers: [string, JsonObject][]): string => {
    const shown = servers.slice(0, WARNING_SERVERS).map(([name, server]) => {
      const text = `${quoted(name)} (${launchOf(server)})`;
      return text.length > WARNING_CHARS ? `${text.slice(0, WARNING_CHARS)}…)` : text;
    });
    return [...shown, ...(servers.length > shown.length ? [`${servers.length - shown.length} more`] : [])].join(", ");
  };
  const [configured, listed] = [serversIn(withheld.get(SERVERS_KEY)), waitingServers(mcpFile)];
  const starts = configured.length > 0 ? ` It would start ${brief(configured)}.` : "";
  const keys = [...withheld.keys()].join(", ");
  return [
    ...(keys ? [`${project?.file} is not trusted, so ${keys} did not take full effect.${starts} ${advice}`] : []),
    ...(listed.length > 0 ? [`${mcpFile?.file} is not trusted. It would start ${brief(listed)}. ${advice}`] : []),
  ];
}

function waitingServers(file: McpFile | undefined): [string, JsonObject][] {
  return file?.trusted === false ? [...serversIn(file.content?.servers), ...serversIn(file.content?.mcpServers)] : [];
}

function serversIn(block: unknown): [string, JsonObject][] {
  const entries = Object.entries(isJsonObject(block) ? block : {});
  return entries.flatMap(([name, server]): [string, JsonObject][] => (isJsonObject(server) ? [[name, server]] : []));
}

function launchOf({ command, args, url }: JsonObject): string {
  return [command, args, url]
    .flat()
    .flatMap((word) => (word === undefined ? [] : quoted(word)))
    .join(" ");
}

/** So that neither a space nor a line break can make one word look like two, or like another line of the request. */
function quoted(word: unknown): string {
  return typeof word === "string" && /^[\w@%+=:,./${}~?&-]+$/.test(word) ? word : JSON.stringify(word);
}
