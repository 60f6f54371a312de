import { type Content, type JsonObject, messageOf, type SessionContext, specOf, type Tool } from "@cambium/protocol";
import { type ContentBlock, ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { IDENTITY } from "../identity.ts";
import type { Relay, ServedSession } from "./relay.ts";

export interface Served {
  relay: Relay;
  /** A started session whose provider is the relay's. */
  session: ServedSession & { readonly context: SessionContext };
  /** Those of its tools that the client may call. */
  tools: readonly Tool[];
}

/** The protocol's side of one connection or request. All of them share the session, and so its workspace. */
export function createToolServer({ relay, session, tools }: Served): Server {
  const { journal, state } = session.context;
  const instructions = `These tools work in ${state.settings.cwd}. Calls run one at a time, under the user's Cambium policy.`;
  const server = new Server(IDENTITY, { capabilities: { tools: {} }, instructions });

  async function blockOf(part: Content): Promise<ContentBlock> {
    if (part.type === "text") return part;
    const data = Buffer.from(await journal.getBlob(part.blob)).toString("base64");
    return { type: "image", mimeType: part.mediaType, data };
  }

  server.setRequestHandler("tools/list", () => ({
    tools: tools.map(specOf).map(({ parameters, ...spec }) => ({
      ...spec,
      inputSchema: { ...parameters, type: "object" as const },
    })),
  }));

  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    if (!tools.some(({ name }) => name === params.name))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool "${params.name}".`);
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const onProgress = (message: string): void => {
      if (progressToken === undefined) return;
      const update = { progressToken, progress: ++progress, message };
      mcpReq.notify({ method: "notifications/progress", params: update }).catch(() => undefined);
    };
    try {
      const input = (params.arguments ?? {}) as JsonObject;
      const { outcome, content, refusal } = await relay.call(session, params.name, input, {
        signal: mcpReq.signal,
        onProgress,
      });
      const hint: Content[] = refusal?.hint
        ? [{ type: "text", text: `The user can allow it with ${refusal.hint}.` }]
        : [];
      const isError = outcome !== "ok" && outcome !== "skipped";
      return { isError, content: await Promise.all([...content, ...hint].map(blockOf)) };
    } catch (error) {
      return { isError: true, content: [{ type: "text", text: messageOf(error) }] };
    }
  });
  return server;
}
