import { CambiumError, type CommandContext, type CommandResult, MCP_RELOAD, unlessAborted } from "@cambium/protocol";
import type { McpClient } from "./client.ts";
import type { Browser } from "./options.ts";
import type { Server } from "./server.ts";
import { describeStatus, type McpStatus, NO_SERVERS } from "./status.ts";

const STATUS_WAIT_MS = 10_000;
const SIGN_IN_MS = 300_000;

export async function runCommand(
  client: McpClient,
  browser: Browser | undefined,
  args: string,
  context: CommandContext,
): Promise<CommandResult> {
  const [, action = "", name = ""] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
  const status = (): Promise<McpStatus> => unlessAborted(client.status(STATUS_WAIT_MS), context.signal);
  const overview = async (lead: string[] = [], ok = true): Promise<CommandResult> => {
    const data = await status();
    client.forgetWarnings();
    return { ok, text: [...lead, describeStatus(data)].join("\n"), data };
  };

  switch (action) {
    case "":
    case "status":
      return overview();
    case "tools": {
      const only = name ? serverNamed(client, name) : undefined;
      await status();
      const tools = client.pool.tools.filter(({ server }) => !only || server === only);
      const lines = tools.map((tool) =>
        `${tool.name}  ${tool.description.trim().split("\n")[0]?.slice(0, 100)}`.trim(),
      );
      return lines.length > 0 ? { text: lines.join("\n"), data: tools.map((tool) => tool.name) } : overview();
    }
    case "reload": {
      const data = await client.reload("command", true);
      await context.session.append([{ type: "fact", kind: MCP_RELOAD, data }]);
      return overview([data.ok ? "Reloaded." : "Not reloaded: the servers stay as they were."], data.ok);
    }
    case "restart":
      await serverNamed(client, name).reset();
      return overview();
    case "login":
      await login(serverNamed(client, name), browser, context);
      return overview([`Signed in to ${name}.`]);
    case "logout": {
      const server = serverNamed(client, name);
      await server.reset();
      await (await import("./wire/sign-in.ts")).signOut(accountOf(server));
      return { text: `The sign-in to ${name} is removed from this machine.` };
    }
    default:
      throw new CambiumError("failed", `/mcp has no "${action}". It takes tools, reload, restart, login and logout.`);
  }
}

function serverNamed({ pool }: McpClient, name: string): Server {
  const server = pool.servers.find(({ definition }) => definition.name === name);
  if (server) return server;
  const names = pool.servers.map(({ definition }) => definition.name).join(", ");
  const problem = name ? `There is no MCP server "${name}".` : "Name a server.";
  throw new CambiumError("not_found", names ? `${problem} The servers are: ${names}.` : NO_SERVERS);
}

function accountOf(server: Server): NonNullable<ReturnType<Server["account"]>> {
  const account = server.account();
  if (account) return account;
  throw new CambiumError("failed", `${server.definition.name} runs on this machine. Give it its credentials in "env".`);
}

async function login(server: Server, browser: Browser | undefined, { session, signal }: CommandContext): Promise<void> {
  const account = accountOf(server);
  const { name } = server.definition;
  const { createCredentials, signIn } = await import("./wire/sign-in.ts");
  if (!createCredentials(account) || account.target.oauth.grant === "client_credentials")
    throw new CambiumError("failed", `${name} has its credentials in the configuration, and takes no sign-in.`);
  if (!browser) throw new CambiumError("failed", "There is no browser to sign in with here.");
  // The server's refusal says where to sign in, and for which scope.
  await server.reset();
  await unlessAborted(server.settled(), signal);
  const visit = (url: string): void =>
    session.emit({ type: "notice", level: "info", text: `Visit this address to sign in to ${name}:\n${url}` });
  await signIn(account, browser, visit, AbortSignal.any([signal, AbortSignal.timeout(SIGN_IN_MS)]));
  await server.reset();
}
