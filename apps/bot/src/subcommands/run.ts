import { EXIT_CODES, keepHeapSmall } from "@cambium/cli/process";
import { type Bot, createBot } from "@cambium/sdk/bot";
import { createLog } from "@cambium/sdk/operator";
import { trustWarnings } from "@cambium/sdk/program";
import { botOptionsOf, MODEL, parseFlags } from "../flags.ts";
import { remember } from "../surroundings.ts";

const USAGE = `Usage: cambium-bot [run] [--config FILE] [--provider NAME] [--model NAME] [--base-url URL]

Starts the bot. With no channel configured it chats on the console, until /exit or the end of
the input. The log goes to stderr as lines of JSON.
SIGTERM or Ctrl-C lets running turns finish, for bus.drain_timeout_ms at most. A second one
stops at once. Either way, what is unfinished goes on at the next start.
`;

/** Under an older Node, one Ctrl-C arrives twice: from the terminal, and from the launcher. */
const ECHO_MS = 500;

export async function run(args: string[]): Promise<number> {
  const flags = parseFlags(args, { usage: USAGE, own: MODEL });
  if (!flags) return 0;
  let isDraining = (): boolean => false;
  const stopRequest = whenSignalled(() => isDraining());
  let log: Awaited<ReturnType<typeof createLog>> | undefined;
  const bot = await createBot({
    ...botOptionsOf(flags.values),
    async log(surroundings) {
      log = await createLog(remember(surroundings));
      const { config } = surroundings;
      for (const warning of [...config.warnings, ...trustWarnings(config)]) log.warn({}, warning);
      return log;
    },
  });
  isDraining = () => bot.services.phase === "draining";
  if (log && wouldDisturb(bot)) log.level = "warn";

  // Node would print these past the mask, and not as JSON.
  process.removeAllListeners("warning").on("warning", ({ message }) => log?.warn({}, message));
  process.on("uncaughtException", (error) => {
    log?.fatal({ error: error?.stack ?? String(error) }, "The bot has crashed. Its work goes on at the next start.");
    process.exit(EXIT_CODES.failed);
  });

  bot.services.on(({ type }) => type === "settled" && keepHeapSmall());
  const started = bot.start();
  void stopRequest.then((signal) => {
    log?.info({ signal }, "The bot is draining.");
    return bot.stop();
  });
  await started;
  await bot.stopped;
  return EXIT_CODES.done;
}

/** Routine lines would come between a person and the chat, unless that person asked for them. */
function wouldDisturb({ services: { channels, config } }: Bot): boolean {
  return process.stderr.isTTY && !config.sources.has("log_level") && channels.some(({ name }) => name === "console");
}

/** Resolves at the first signal. A second one ends the process, as does a first once the console has begun a drain. */
function whenSignalled(isDraining: () => boolean): Promise<string> {
  const { promise, resolve } = Promise.withResolvers<string>();
  let firstAt: number | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      if (firstAt === undefined && isDraining()) process.exit(EXIT_CODES.cancelled);
      firstAt ??= performance.now();
      if (performance.now() - firstAt > ECHO_MS) process.exit(EXIT_CODES.cancelled);
      resolve(signal);
    });
  }
  return promise;
}
