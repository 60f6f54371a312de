import { type Log, messageOf } from "@cambium/protocol";
import type { Hono } from "hono";
import { createApp, listen } from "../server.ts";
import type { HttpSettings } from "../settings.ts";
import type { Figures } from "./figures.ts";
import { createMonitor, objectivesOf } from "./slo.ts";
import type { Phase, Status } from "./status.ts";

/** The bot, as its operator sees it. */
export interface Watched {
  version: string;
  phase(): Phase;
  /** Why it cannot work at the moment. */
  problems(): string[];
  figures(): Promise<Figures>;
  alert(text: string): Promise<void>;
}

export interface Operations {
  /** Where the endpoints are, if they are served. */
  url: string | undefined;
  stop(): Promise<void>;
}

type Settings = Pick<HttpSettings, "observability" | "slo">;

/** Serves the endpoints, logs the figures and watches the objectives, as far as the settings ask for each. */
export async function startOperations(bot: Watched, settings: Settings, log: Log): Promise<Operations> {
  const { observability, slo } = settings;
  const { http } = observability;
  const listener = http.enabled
    ? await listen(await routes(bot, settings, log), http, "observability.http")
    : undefined;
  if (listener) log.info({ url: listener.url }, "The operations endpoints are listening.");
  const check = createMonitor({ limits: slo, log, tell: bot.alert });

  async function report(): Promise<void> {
    if (bot.phase() !== "running") return;
    const figures = await bot.figures();
    const { queue, turns, usage, tools, mcp } = figures;
    const failureRates = { tools: tools.failureRate, mcp: mcp.failureRate };
    if (observability.enabled) log.info({ queue, turns, usage, failureRates }, "The figures.");
    await check(figures);
  }
  const timer = setInterval(
    () => report().catch((error: unknown) => log.error({ error: messageOf(error) }, "The figures could not be read.")),
    observability.report_interval_ms,
  ).unref();

  return {
    url: listener?.url,
    async stop() {
      clearInterval(timer);
      await listener?.close();
    },
  };
}

async function routes(bot: Watched, { slo }: Settings, log: Log): Promise<Hono> {
  const { renderMetrics } = await import("./metrics.ts");
  const startedAt = performance.now();
  const problems = (): string[] => (bot.phase() === "running" ? bot.problems() : [`The bot is ${bot.phase()}.`]);

  async function status(): Promise<Status> {
    const figures = await bot.figures();
    const found = problems();
    return {
      version: bot.version,
      phase: bot.phase(),
      uptimeMs: Math.round(performance.now() - startedAt),
      ready: found.length === 0,
      problems: found,
      ...figures,
      slo: objectivesOf(figures, slo),
    };
  }

  return createApp(log, "GET /health/live, /health/ready, /health/startup, /metrics or /status")
    .get("/health/live", (c) => c.json({ status: "ok" }))
    .get("/health/startup", (c) =>
      bot.phase() === "starting" ? c.json({ status: "starting" }, 503) : c.json({ status: "ok" }),
    )
    .get("/health/ready", (c) => {
      const found = problems();
      return found.length > 0 ? c.json({ status: "unready", problems: found }, 503) : c.json({ status: "ok" });
    })
    .get("/status", async (c) => c.json(await status()))
    .get("/metrics", async (c) => {
      const { text, contentType } = await renderMetrics(await status());
      return c.body(text, 200, { "Content-Type": contentType });
    });
}
