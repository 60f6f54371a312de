import { type McpReload, messageOf, type SessionContext, type Tool } from "@cambium/protocol";
import { announce } from "./announce.ts";
import { definitionsOf, waitingForTrust } from "./definitions.ts";
import { findAndCall } from "./find-and-call.ts";
import type { McpOptions, Sources } from "./options.ts";
import { createPool, type Pool } from "./pool.ts";
import type { McpStatus } from "./status.ts";
import { waitAtMost } from "./waiting.ts";

/** All that is loaded only once a server is configured. */
export interface McpClient {
  readonly pool: Pool;
  readonly tools: readonly Tool[];
  status(waitMs?: number): Promise<McpStatus>;
  /** If the files are not valid, the servers stay as they were. `retry` ends the pause of those that failed. */
  reload(reason: string, retry?: boolean): Promise<McpReload>;
  beforeRequest(session: SessionContext): Promise<void>;
  /** Shows what went wrong in the background. */
  report(session: SessionContext): void;
  /** For when the status has been shown, which says the same. */
  forgetWarnings(): void;
  close(): Promise<void>;
}

export async function createClient(options: McpOptions, reread: () => Promise<Sources>): Promise<McpClient> {
  const warnings = new Set<string>();
  const pool = createPool(options, (text) => warnings.add(text));
  const pair = findAndCall(pool);
  const counts = { reloads: 0, failedReloads: 0 };
  const { settings } = options.sources;
  let { imported } = options.sources;
  let { definitions, problems } = definitionsOf(options.sources);
  const waiting = waitingForTrust(options.sources, definitions);
  let withheld = [...(options.sources.withheld ?? []), ...waiting];
  let reloading: Promise<unknown> = Promise.resolve();
  let closed = false;

  const startAll = (): void => {
    for (const server of pool.servers) server.start();
  };
  const report = (session: SessionContext): void => {
    if (session.parent) return;
    for (const text of warnings) session.emit({ type: "notice", level: "warning", text });
    warnings.clear();
  };

  async function reload(reason: string): Promise<McpReload> {
    const began = performance.now();
    try {
      const sources = await reread();
      ({ definitions, problems } = definitionsOf(sources));
      if (problems.length === 0 && !closed) {
        const now = [...(sources.withheld ?? []), ...waitingForTrust(sources, definitions)];
        for (const text of now) if (!withheld.includes(text)) warnings.add(text);
        withheld = now;
        imported = sources.imported;
        await pool.apply(definitions, sources.settings);
      }
    } catch (error) {
      problems = [messageOf(error)];
    }
    for (const problem of problems) warnings.add(`${problem} The MCP servers stay as they were.`);
    counts.reloads++;
    if (problems.length > 0) counts.failedReloads++;
    return { ok: problems.length === 0, reason, durationMs: Math.round(performance.now() - began), problems };
  }

  for (const text of [...problems, ...waiting]) warnings.add(text);
  await pool.apply(definitions, settings);
  if (options.eager) startAll();
  if (settings.mcp_wait_ms > 0) {
    const unknown = pool.servers.filter((server) => !server.catalogue);
    await waitAtMost(settings.mcp_wait_ms, Promise.all(unknown.map((server) => server.settled())));
  }

  return {
    pool,
    get tools() {
      return pool.servers.length > 0 ? [...pair, ...pool.tools] : [];
    },
    async status(waitMs = 0) {
      if (waitMs > 0) await waitAtMost(waitMs, Promise.all(pool.servers.map((server) => server.settled())));
      const servers = pool.servers.map((server) => ({
        ...server.status(),
        from: server.definition.from ?? null,
        tools: pool.tools.filter((tool) => tool.server === server).map(({ name }) => name),
        problems: server.catalogue?.problems ?? [],
      }));
      return { servers, problems: [...problems, ...(imported?.skipped ?? [])], withheld: [...withheld], ...counts };
    },
    async reload(reason, retry = false) {
      const done = reloading.then(() => reload(reason));
      reloading = done;
      const outcome = await done;
      const resting = pool.servers.filter((server) => retry && server.status().error !== null);
      await Promise.all(resting.map((server) => server.reset()));
      return outcome;
    },
    async beforeRequest(session) {
      report(session);
      if (session.state.turn?.steps === 0) startAll();
      await announce(pool, session);
    },
    report,
    forgetWarnings: () => warnings.clear(),
    close() {
      closed = true;
      return pool.close();
    },
  };
}
