import { createMeter, type Operations, type PartFigures, startOperations, type Traffic } from "@cambium/http";
import { messageOf } from "@cambium/protocol";
import { maskOf } from "../masking.ts";
import { version } from "../version.ts";
import { mcpOf } from "../wiring/mcp.ts";
import { migrationHistory } from "./database.ts";
import type { BotPart, BotServices } from "./part.ts";

const PHASES = {
  new: "starting",
  starting: "starting",
  running: "running",
  draining: "stopping",
  stopped: "stopping",
} as const;

export const operationsPart: BotPart = (bot) => {
  const meter = createMeter(bot.config.values.slo.window_ms);
  const figures = partFigures(bot);
  let operations: Operations | undefined;
  return {
    features: [meter.feature],
    async start() {
      operations = await startOperations(
        {
          version: version(),
          phase: () => PHASES[bot.phase],
          problems: () => problemsOf(bot),
          figures: async () => ({ ...(await figures()), ...meter.read() }),
          alert: bot.alert,
        },
        bot.config.values,
        bot.log,
      );
    },
    stop: () => operations?.stop(),
  };
};

function problemsOf({ channels, db, hosts }: BotServices): string[] {
  const problems = channels.flatMap((channel) => {
    const why = channel.unready?.();
    return why === undefined ? [] : `${channel.name}: ${why}`;
  });
  try {
    migrationHistory(db);
  } catch (error) {
    problems.push(`The database cannot be read: ${messageOf(error)}`);
  }
  return problems.map((problem) => (hosts[0] ? maskOf(hosts[0]).text(problem) : problem));
}

function partFigures(bot: BotServices): () => Promise<PartFigures> {
  const none = (): Traffic => ({ done: 0, retry: 0, dead: 0, ms: 0 });
  const traffic = { inbound: none(), outbound: none() };
  const arrived = { accepted: 0, duplicate: 0, refused: 0 };
  bot.on((event) => {
    if (event.type === "arrived") arrived[event.status]++;
    if (event.type !== "settled") return;
    traffic[event.direction][event.outcome]++;
    if (event.outcome === "done") traffic[event.direction].ms += Math.max(0, event.ms);
  });

  return async () => {
    const { inbound, outbound, loadedChats } = await bot.queue.stats();
    const clients = new Set(bot.hosts.flatMap((host) => mcpOf(host) ?? []));
    const mcp = await Promise.all([...clients].map((client) => client.status()));
    // Each host has a client of its own for a server, and starts it when one of its chats needs it.
    const servers = Map.groupBy(
      mcp.flatMap(({ servers }) => servers),
      ({ name }) => name,
    );
    const { pending, processing, dead } = inbound;
    return {
      queue: {
        inbound: { pending, processing, deadLetter: dead, ...traffic.inbound },
        outbound: { pending: outbound.pending, deadLetter: outbound.dead, ...traffic.outbound },
      },
      arrived: { ...arrived },
      loadedChats,
      migrations: await bot.db.read(() => migrationHistory(bot.db)),
      mcpServers: [...servers].map(([name, all]) => ({
        name,
        state: (all.find(({ state }) => state === "ready") ?? all[0])?.state ?? "",
      })),
      mcpReloads: {
        total: mcp.reduce((sum, { reloads }) => sum + reloads, 0),
        failures: mcp.reduce((sum, { failedReloads }) => sum + failedReloads, 0),
      },
      ...Object.fromEntries([...bot.figures].map(([name, read]) => [name, read()])),
    };
  };
}
