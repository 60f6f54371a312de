import { hash } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { CambiumError, type JsonObject, messageOf, type ToolOutput, unlessAborted } from "@cambium/protocol";
import { createBackoff } from "./backoff.ts";
import { type Catalogue, catalogueSchema, type ListedTool } from "./catalogue.ts";
import { type Definition, type RemoteTarget, targetOf } from "./definitions.ts";
import { type CallWatch, type Link, LinkError } from "./link.ts";
import type { McpOptions, Shelf } from "./options.ts";
import { launch, type ServerProcess } from "./process.ts";
import type { McpSettings } from "./settings.ts";
import { readRecord } from "./shelf.ts";
import type { ServerState, ServerStatus } from "./status.ts";
import type { Account } from "./wire/sign-in.ts";

/** One configured server, through all of its connections. */
export interface Server {
  readonly definition: Definition;
  /** Remembered from an earlier run until the server has answered. */
  readonly catalogue: Catalogue | undefined;
  status(): ServerStatus;
  /** Connects in the background, unless it is connected or must still rest. */
  start(): void;
  /** Resolves once it is connected or has failed. It does not wait out a rest. */
  settled(): Promise<void>;
  /** Resolves once it is connected, waiting out a short rest. */
  ready(signal: AbortSignal): Promise<unknown>;
  call(tool: ListedTool, input: JsonObject, watch: CallWatch): Promise<ToolOutput>;
  /** Drops the connection and forgets its failures. */
  reset(): Promise<void>;
  account(): Account | undefined;
  close(): Promise<void>;
}

export interface ServerOptions extends Pick<McpOptions, "env" | "exec" | "onSecret"> {
  sync: McpSettings["mcp_sync"];
  catalogues: Shelf;
  signIns: Shelf;
  warn(text: string): void;
}

/** One try at the server, and the connection that came of it. */
interface Run {
  stop: AbortController;
  /** Ends the pause before the handshake. */
  hurry(): void;
  connected: Promise<Link>;
  process?: ServerProcess;
  link?: Link;
  /** The latest reading of the tool list. */
  listing?: Promise<void>;
}

/** Loading the SDK takes the thread for tens of milliseconds, which the first request to the model should have first. */
const HANDSHAKE_PAUSE_MS = 250;
const LONGEST_WAIT_MS = 5000;

export function createServer(definition: Definition, options: ServerOptions): Server {
  const { name, entry } = definition;
  const key = hash("sha256", JSON.stringify([entry, entry.command && definition.base]));
  const backoff = createBackoff(options.sync);
  const endings = new Set<Promise<unknown>>();
  const counts = { calls: 0, failedCalls: 0 };
  let catalogue = readRecord(options.catalogues, key, catalogueSchema);
  let run: Run | undefined;
  let failure: LinkError | undefined;
  let negotiate = false;
  let closed = false;

  const accountOf = (target: RemoteTarget): Account => ({ target, shelf: options.signIns, onSecret: options.onSecret });

  function begin(): Run {
    const hurried = Promise.withResolvers<void>();
    const connected = Promise.withResolvers<Link>();
    const own: Run = { stop: new AbortController(), hurry: hurried.resolve, connected: connected.promise };
    const pause = Promise.race([hurried.promise, setTimeout(HANDSHAKE_PAUSE_MS, undefined, { ref: false })]);
    open(own, pause).then(connected.resolve, (error: unknown) => connected.reject(fail(own, error)));
    own.connected.catch(() => undefined);
    return own;
  }

  async function open(own: Run, pause: Promise<void>): Promise<Link> {
    const target = targetOf(definition, options);
    const to = "argv" in target ? launch(options.exec, target) : accountOf(target);
    if ("stop" in to) own.process = to;
    // A command that cannot start is reported without the SDK, and so also by a run that is over in no time.
    const ending = await Promise.race([pause, ...(own.process ? [own.process.ended] : [])]);
    if (ending) throw new LinkError("broken", ending);
    own.stop.signal.throwIfAborted();
    const { connect } = await import("./wire/connect.ts");
    try {
      own.link = await connect({
        to,
        negotiate,
        startupMs: (entry.startup_timeout_sec ?? 60) * 1000,
        callMs: (entry.timeout_sec ?? 300) * 1000,
        signal: own.stop.signal,
        onToolsChanged() {
          // If this fails, the earlier list stands, and the next call finds out what is wrong.
          own.listing = own.connected.then((link) => list(own, link)).catch(() => undefined);
        },
        onLost: (error) => void fail(own, error),
      });
    } catch (error) {
      if (negotiate || !(error instanceof LinkError) || error.failure !== "newer") throw error;
      negotiate = true;
      await own.process?.stop();
      own.stop.signal.throwIfAborted();
      return open(own, pause);
    }
    await list(own, own.link);
    failure = undefined;
    return own.link;
  }

  async function list(own: Run, link: Link): Promise<void> {
    const listed = await link.list();
    own.stop.signal.throwIfAborted();
    const text = JSON.stringify(listed);
    if (text === JSON.stringify(catalogue)) return;
    catalogue = listed;
    for (const problem of listed.problems.slice(0, 5)) options.warn(`MCP server ${name}: ${problem}`);
    await options.catalogues.write(key, text).catch((error: unknown) => options.warn(messageOf(error)));
  }

  function end(own: Run): void {
    if (run === own) run = undefined;
    own.stop.abort();
    own.hurry();
    const ending: Promise<unknown> = Promise.allSettled([own.link?.close(), own.process?.stop()]).then(() =>
      endings.delete(ending),
    );
    endings.add(ending);
  }

  /** Counts a run's failure once, however many calls were waiting on it. */
  function fail(own: Run, error: unknown): LinkError {
    const kind = error instanceof LinkError ? error.failure : "broken";
    const log = own.process?.log();
    const advice = kind === "sign_in" ? ` Run /mcp login ${name}.` : log ? ` Its log ends:\n${log}` : "";
    const explained = new LinkError(kind, `MCP server ${name}: ${messageOf(error)}${advice}`);
    if (!own.stop.signal.aborted) {
      if (backoff.failures === 0) options.warn(explained.message);
      failure = explained;
      backoff.failed();
    }
    end(own);
    return explained;
  }

  function start(): void {
    if (!closed && backoff.waitMs === 0) run ??= begin();
  }

  async function ready(signal: AbortSignal): Promise<{ own: Run; link: Link }> {
    if (backoff.circuitOpen || (!run && backoff.waitMs > LONGEST_WAIT_MS)) {
      const rest = `After ${backoff.failures} failures in a row, it gets its next try in ${Math.ceil(backoff.waitMs / 1000)} s.`;
      throw new CambiumError("failed", `${failure?.message}\n${rest}`);
    }
    if (!run) await setTimeout(backoff.waitMs, undefined, { signal });
    if (closed) throw new CambiumError("failed", `MCP server ${name} is no longer configured.`);
    run ??= begin();
    const own = run;
    own.hurry();
    const link = await unlessAborted(own.connected, signal);
    await unlessAborted(Promise.resolve(own.listing), signal);
    return { own, link };
  }

  async function call(tool: ListedTool, input: JsonObject, watch: CallWatch, renewed = false): Promise<ToolOutput> {
    const { own, link } = await ready(watch.signal);
    try {
      const output = await link.call(tool, input, watch);
      backoff.reset();
      failure = undefined;
      return output;
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
      if (error.failure === "stale" && !renewed) {
        end(own);
        return call(tool, input, watch, true);
      }
      if (error.failure === "stale" || error.failure === "sign_in") throw fail(own, error);
      // A server that is only slow may hold state, such as an open browser, so it keeps running.
      if (error.failure === "timeout") {
        failure = new LinkError("timeout", `MCP server ${name}: ${error.message}`);
        backoff.failed();
      }
      const cause = error.failure === "timeout" ? failure : fail(own, error);
      throw new CambiumError("failed", `${cause?.message}\nThe call may have taken effect. It was not sent again.`);
    }
  }

  function state(): ServerState {
    if (failure?.failure === "sign_in" && !run) return "needs sign-in";
    if (backoff.circuitOpen) return "circuit open";
    if (run) return run.link ? "ready" : "starting";
    return failure ? "failed" : "idle";
  }

  async function reset(): Promise<void> {
    if (run) end(run);
    backoff.reset();
    failure = undefined;
    await Promise.all(endings);
  }

  return {
    definition,
    get catalogue() {
      return catalogue;
    },
    status: () => ({
      name,
      state: state(),
      target: entry.url ?? [entry.command, ...(entry.args ?? [])].join(" "),
      error: failure?.message ?? null,
      retryInMs: backoff.waitMs,
      ...counts,
    }),
    start,
    async settled() {
      start();
      run?.hurry();
      await run?.connected.then(
        () => run?.listing,
        () => undefined,
      );
    },
    ready,
    call(tool, input, watch) {
      counts.calls++;
      return call(tool, input, watch).catch((error: unknown) => {
        if (!watch.signal.aborted) counts.failedCalls++;
        throw error;
      });
    },
    reset,
    account() {
      const target = targetOf(definition, options);
      return "url" in target ? accountOf(target) : undefined;
    },
    close() {
      closed = true;
      return reset();
    },
  };
}
