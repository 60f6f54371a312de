import { isAbsolute } from "node:path";
import {
  type AgentCapabilities,
  type AgentContext,
  agent,
  MessageTooLargeError,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
  type ResumeSessionRequest,
  type SessionModeState,
} from "@agentclientprotocol/sdk";
import { CambiumError, createSequence, hasCode, messageOf } from "@cambium/protocol";
import type { Backend } from "./backend.ts";
import { openThread, type Thread } from "./thread.ts";

const CAPABILITIES: AgentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  mcpCapabilities: { http: true, sse: true },
  sessionCapabilities: { list: {}, resume: {}, close: {}, additionalDirectories: {} },
};

const INTERNAL_ERROR = -32603;
const NOT_FOUND = -32002;

export interface Streams {
  input: ReadableStream<Uint8Array>;
  output: WritableStream<Uint8Array>;
  /** Ends the connection from this side. */
  signal?: AbortSignal;
}

type Place = Omit<ResumeSessionRequest, "sessionId"> & { sessionId?: string };

/** Serves one editor. Resolves once it has gone and all its sessions are closed. */
export async function serveAcp(backend: Backend, { input, output, signal }: Streams): Promise<void> {
  const threads = new Map<string, Thread>();
  let showsNotices = false;
  // Opening and closing take turns, so that no session is opened twice or left open at the end.
  const inOrder = createSequence().run;

  /** The SDK would show any other error as "Internal error". */
  async function answering<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof RequestError) throw error;
      const code = hasCode(error, "not_found") ? NOT_FOUND : INTERNAL_ERROR;
      throw new RequestError(code, await backend.mask(messageOf(error)));
    }
  }

  function threadOf(id: string): Thread {
    const thread = threads.get(id);
    if (!thread) throw new CambiumError("not_found", `The session "${id}" is not open. Load it, or start a new one.`);
    return thread;
  }

  async function close(id: string): Promise<void> {
    const thread = threads.get(id);
    threads.delete(id);
    await thread?.close();
  }

  function open(client: AgentContext, place: Place, replay = false): Promise<{ id: string; modes: SessionModeState }> {
    const { sessionId: id, cwd, additionalDirectories: addDirs = [], mcpServers = [] } = place;
    const relative = [cwd, ...addDirs].find((path) => !isAbsolute(path));
    if (relative !== undefined) throw RequestError.invalidParams(undefined, `"${relative}" is not an absolute path.`);
    return inOrder(async () => {
      if (id !== undefined) await close(id);
      const conversation = await backend.open({ id, cwd, addDirs, mcpServers });
      const thread = openThread(backend, conversation, { client, showsNotices });
      threads.set(conversation.id, thread);
      try {
        return { id: conversation.id, modes: await thread.begin(replay) };
      } catch (error) {
        await close(conversation.id);
        throw error;
      }
    });
  }

  const { session } = methods.agent;
  const connection = agent({ name: "cambium" })
    .onRequest(methods.agent.initialize, ({ params }) => {
      showsNotices = Boolean(params.clientCapabilities?.session?.notices);
      const agentInfo = { name: "cambium", title: "Cambium", version: backend.version };
      return { protocolVersion: PROTOCOL_VERSION, agentCapabilities: CAPABILITIES, authMethods: [], agentInfo };
    })
    .onRequest(session.new, ({ client, params }) =>
      answering(() => open(client, params)).then(({ id, modes }) => ({ sessionId: id, modes })),
    )
    .onRequest(session.load, ({ client, params }) =>
      answering(() => open(client, params, true)).then(({ modes }) => ({ modes })),
    )
    .onRequest(session.resume, ({ client, params }) =>
      answering(() => open(client, params)).then(({ modes }) => ({ modes })),
    )
    .onRequest(session.list, ({ params }) =>
      answering(async () => ({
        sessions: (await backend.list(params.cwd ?? undefined)).map(({ id, key, cwd, title, updatedAt }) => ({
          sessionId: key ?? id,
          cwd,
          title,
          updatedAt: new Date(updatedAt).toISOString(),
        })),
      })),
    )
    .onRequest(session.close, ({ params }) => answering(() => inOrder(() => close(params.sessionId))))
    .onRequest(session.setMode, ({ params }) => answering(() => threadOf(params.sessionId).setMode(params.modeId)))
    .onRequest(session.prompt, ({ params, signal: cancelled }) =>
      answering(async () => ({ stopReason: await threadOf(params.sessionId).prompt(params.prompt, cancelled) })),
    )
    .onNotification(session.cancel, ({ params }) => threads.get(params.sessionId)?.cancel())
    .connect(ndJsonStream(output, input));

  signal?.addEventListener("abort", () => connection.close());
  if (signal?.aborted) connection.close();
  await connection.closed;
  await inOrder(() => Promise.allSettled([...threads.keys()].map(close)));
  const { reason } = connection.signal;
  if (reason instanceof MessageTooLargeError) {
    const limit = `${reason.maxMessageBytes / 2 ** 20} MB`;
    throw new CambiumError("failed", `The editor sent a message of more than ${limit}. Attach less to a prompt.`);
  }
}
