import type { Listener } from "@cambium/mcp/serve";
import { CambiumError, type Tool } from "@cambium/protocol";
import { createHost, type Host } from "./host.ts";
import type { HostOptions } from "./services.ts";
import type { Surroundings } from "./surroundings.ts";

export interface ServeOptions extends Pick<HostOptions, "addDirs" | "js"> {
  /** Serves streamable HTTP on loopback. Without it, the process's stdin and stdout. */
  http?: { port: number; token: string };
}

export interface ToolService {
  host: Host;
  url: string | undefined;
  /** Interrupts what runs and ends every process that a call started. */
  close(): Promise<void>;
}

/** Offers Cambium's tools to an MCP client, in one journalled session. It needs no model and no key. */
export async function serveTools(
  surroundings: Surroundings,
  { http, ...options }: ServeOptions = {},
): Promise<ToolService> {
  const { createRelay, listenOnPort, listenOnStdio } = await import("@cambium/mcp/serve");
  const { config, cwd } = surroundings;
  const values = {
    ...config.values,
    // Nobody can be asked, as with --prompt.
    approval_mode: config.values.approval_mode ?? "sandbox",
    // A project's .mcp.json may name this very server, which would then start itself without end.
    mcp_enabled: false,
  };
  const fixed = { ...config, values, watched: () => [], secrets: [...config.secrets, ...(http ? [http.token] : [])] };
  const relay = createRelay();
  const host = await createHost({ ...surroundings, config: fixed }, { ...options, provider: relay.provider });
  let listener: (Listener & { url?: string }) | undefined;
  const close = async (): Promise<void> => {
    await listener?.close();
    await host.close();
  };
  try {
    // Its kind keeps it from being the conversation that --resume finds.
    const session = await host.open({ key: (await host.journal.create({ kind: "serve", cwd })).id });
    const tools = session.context.tools.filter(needsNoConversation);
    if (tools.every(({ name }) => name === "recall"))
      throw new CambiumError("config", "There is no tool to serve. Choose from core, file, code, data, git and web.");
    await session.start();
    const served = { relay, session, tools };
    listener = http ? await listenOnPort(served, http.port, http.token) : listenOnStdio(served);
    return { host, url: listener.url, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** The `chat` tools and those that a setting adds act on a conversation, which here is the client's own. */
function needsNoConversation({ groups = [] }: Tool): boolean {
  return groups.some((group) => group !== "chat");
}
