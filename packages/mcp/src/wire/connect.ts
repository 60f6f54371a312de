import { messageOf } from "@cambium/protocol";
import {
  Client,
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { pageSchema, readCatalogue } from "../catalogue.ts";
import type { RemoteTarget } from "../definitions.ts";
import { IDENTITY } from "../identity.ts";
import { type Link, LinkError } from "../link.ts";
import type { ServerProcess } from "../process.ts";
import { outputOf } from "./result.ts";
import { type Account, createCredentials } from "./sign-in.ts";
import { processTransport } from "./stdio.ts";

export interface Connection {
  to: ServerProcess | Account;
  /** Asks for the server's revision of the protocol first. Some older servers exit when they are asked. */
  negotiate: boolean;
  startupMs: number;
  callMs: number;
  signal: AbortSignal;
  onToolsChanged(): void;
  onLost(error: LinkError): void;
}

const UNSUPPORTED_VERSION = -32022;
const GOODBYE_MS = 500;
// The SDK would write to the console, over the terminal's screen.
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

/** Cursor's entries do not name their transport, so the older one is tried when the newer is turned away. */
export function connect(connection: Connection): Promise<Link> {
  const { to } = connection;
  return open(connection).catch((error: unknown) => {
    if (!("target" in to) || to.target.sse !== undefined) throw error;
    if (!(error instanceof LinkError) || error.failure !== "older") throw error;
    return open({ ...connection, to: { ...to, target: { ...to.target, sse: true } } }).catch((second: unknown) => {
      throw second instanceof LinkError && second.failure === "sign_in" ? second : error;
    });
  });
}

async function open({ to, negotiate, startupMs, callMs, signal, ...events }: Connection): Promise<Link> {
  let fault: string | undefined;
  const credentials = "target" in to ? createCredentials(to) : undefined;
  const transport: Transport =
    "target" in to
      ? remoteTransport(to.target, credentials)
      : processTransport(to, (sentence) => {
          fault = sentence;
        });
  const client = new Client(IDENTITY, {
    logger: SILENT,
    versionNegotiation: { mode: negotiate ? "auto" : "legacy" },
    listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: events.onToolsChanged } },
  });

  async function failureOf(error: unknown, limitMs: number): Promise<LinkError> {
    if (error instanceof LinkError) return error;
    if (fault) return new LinkError("broken", fault);
    if (error instanceof InsufficientScopeError) {
      await credentials?.needs(error);
      return new LinkError("sign_in", `It needs a sign-in with the scope "${error.requiredScope ?? ""}".`);
    }
    const status = error instanceof SdkHttpError ? error.status : undefined;
    if (credentials && (error instanceof UnauthorizedError || status === 401))
      return new LinkError("sign_in", "It needs a sign-in.");
    const text = explained(error);
    if (
      (error instanceof ProtocolError && error.code === UNSUPPORTED_VERSION) ||
      text.includes(`${UNSUPPORTED_VERSION}`)
    )
      return new LinkError("newer", text);
    if ((status === 404 || status === 400) && transport.sessionId) return new LinkError("stale", text);
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
      return new LinkError("timeout", `It did not answer within ${limitMs / 1000} seconds.`);
    const failure = status === 400 || status === 404 || status === 405 ? "older" : "broken";
    return new LinkError(failure, status ? `It answered with HTTP ${status}. ${text}` : text);
  }

  // Opening an SSE stream heeds neither the timeout nor the signal.
  const deadline = AbortSignal.any([signal, AbortSignal.timeout(startupMs)]);
  const givenUp = Promise.withResolvers<never>();
  const giveUp = (): void =>
    givenUp.reject(new LinkError("timeout", `It did not answer within ${startupMs / 1000} seconds.`));
  deadline.addEventListener("abort", giveUp);
  try {
    signal.throwIfAborted();
    await Promise.race([client.connect(transport, { timeout: startupMs }), givenUp.promise]);
  } catch (error) {
    const failure = await failureOf(error, startupMs);
    await transport.close();
    throw failure;
  } finally {
    deadline.removeEventListener("abort", giveUp);
  }
  client.onclose = () => events.onLost(new LinkError("broken", fault ?? "The connection was closed."));
  // The SDK would open the stream again by itself, which to the server is a new session that was never initialised.
  client.onerror = (error) => {
    if (error instanceof SseError) void transport.close();
  };

  return {
    async list() {
      const instructions = client.getInstructions();
      if (!client.getServerCapabilities()?.tools) return { tools: [], problems: [], instructions };
      const catalogue = await readCatalogue((cursor) =>
        client.request({ method: "tools/list", params: { cursor } }, pageSchema, { timeout: startupMs, signal }),
      ).catch(async (error: unknown) => Promise.reject(await failureOf(error, startupMs)));
      return { ...catalogue, instructions };
    },
    async call({ name, inputSchema }, input, watch) {
      try {
        const result = await client.callTool(
          { name, arguments: input },
          {
            // Without an output schema: a model can read a result that does not fit one, and the call has had its effect.
            toolDefinition: { name, inputSchema: { ...inputSchema, type: "object" } },
            signal: watch.signal,
            timeout: callMs,
            resetTimeoutOnProgress: true,
            onprogress: ({ progress, total, message }) =>
              watch.onProgress(`${message ?? (total ? `${progress}/${total}` : progress)}\n`),
          },
        );
        return outputOf(result);
      } catch (error) {
        watch.signal.throwIfAborted();
        // An answer, though not the one hoped for: the server is well.
        const answered =
          error instanceof ProtocolError || (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult);
        if (answered) return { ok: false, text: error.message };
        throw await failureOf(error, callMs);
      }
    },
    async close() {
      client.onclose = undefined;
      if (transport instanceof StreamableHTTPClientTransport) {
        const timer = setTimeout(() => void transport.close(), GOODBYE_MS);
        await transport.terminateSession().catch(() => undefined);
        clearTimeout(timer);
      }
      await client.close();
    },
  };
}

function remoteTransport(
  { url, sse, headers }: RemoteTarget,
  authProvider: ReturnType<typeof createCredentials>,
): Transport {
  const options = { authProvider, requestInit: { headers } };
  return sse ? new SSEClientTransport(new URL(url), options) : new StreamableHTTPClientTransport(new URL(url), options);
}

/** `fetch failed` says nothing by itself, and a server's error page can be long. */
function explained(error: unknown): string {
  const cause = error instanceof Error && error.cause instanceof Error ? `: ${error.cause.message}` : "";
  return `${messageOf(error).replace("Error POSTing to endpoint: ", "")}${cause}`.slice(0, 500).replace(/[.\s]*$/, ".");
}
