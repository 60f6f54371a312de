import { isCommandLine } from "@cambium/commands";
import { type BotEvent, consoleChannel, createDispatcher, createSpend, type Dispatcher } from "@cambium/dispatch";
import { openJournal } from "@cambium/journal";
import { createMask } from "@cambium/policy/masking";
import {
  CambiumError,
  type Channel,
  type ChannelHost,
  type Chat,
  chatKey,
  type Log,
  messageOf,
  type Role,
} from "@cambium/protocol";
import type { Host } from "../host.ts";
import { journalFile } from "../journal-file.ts";
import type { HostOptions } from "../services.ts";
import { lockBot, openBotDatabase } from "./database.ts";
import { createHosts } from "./hosts.ts";
import { type BotOptions, makeWorkspace, readBotSurroundings } from "./options.ts";
import type { BotPhase, BotServices, Contribution, Speaker } from "./part.ts";
import { PARTS } from "./parts.ts";

const quiet = (): void => {};
const SILENT: Log = { debug: quiet, info: quiet, warn: quiet, error: quiet };

export interface Bot {
  /** Resolves once every channel takes input. A start that fails leaves nothing running. */
  start(): Promise<void>;
  /** Takes no more input, lets running turns finish for `bus.drain_timeout_ms`, and releases everything. */
  stop(): Promise<void>;
  /** Resolves once it has stopped, by `stop` or from its console. */
  readonly stopped: Promise<void>;
  readonly services: BotServices;
}

/** Takes the data folder for itself and opens it. Nothing runs until `start`. */
export async function createBot(options: BotOptions = {}): Promise<Bot> {
  const surroundings = await readBotSurroundings(options);
  const { dirs, env, config } = surroundings;
  const log = (typeof options.log === "function" ? await options.log(surroundings) : options.log) ?? SILENT;
  /** What has been opened or started, to be undone in reverse. */
  const undo: (() => unknown)[] = [lockBot(dirs)];
  const listeners = new Set<(event: BotEvent) => void>();
  const parts: Contribution[] = [];
  const channels: Channel[] = [];
  const started: Channel[] = [];
  const stopped = Promise.withResolvers<void>();
  let phase: BotPhase = "new";
  let starting: Promise<void> | undefined;
  let stopping: Promise<void> | undefined;

  async function each(steps: readonly (() => unknown)[], what: string): Promise<void> {
    for (const step of steps) {
      try {
        await step();
      } catch (error) {
        log.error({ error: messageOf(error) }, what);
      }
    }
  }
  const release = (): Promise<void> => each(undo.splice(0).reverse(), "A part of the bot did not stop well.");

  try {
    const journal = await openJournal(journalFile(surroundings), { grouped: true });
    undo.push(() => journal.close());
    const db = await openBotDatabase(dirs);
    undo.push(() => db.close());
    const firstHost = (): Host => hosts.list[0] as Host;
    const secrets = (): string[] => [...config.secrets, ...hosts.list.flatMap((host) => host.secrets())];
    const mask = createMask({ env, secrets });
    const roleOf = (chat: Chat, speaker: Speaker): Role =>
      parts.reduce<Role>((role, part) => part.role?.(chat, speaker, role) ?? role, speaker.role ?? "normal");
    const queue: Dispatcher = createDispatcher({
      ...{ bus: config.values.bus, db, journal, log },
      channel: (name) => channels.find((channel) => channel.name === name),
      open: (venue, id) => hosts.open(venue, id),
      isImmediate: (chat, line) => hosts.isImmediate(chat, line),
      roleOf,
      async review(verdict) {
        for (const part of parts) if ((await part.review?.(verdict)) === false) return false;
        return true;
      },
      mask: mask.text,
      audit: (start) => firstHost().audit.delivery(start),
      emit(event) {
        for (const listener of listeners) listener(event);
      },
    });
    const services: BotServices = {
      ...{ ...surroundings, cwd: makeWorkspace(surroundings), log, db, journal, queue, channels, figures: new Map() },
      spend: createSpend(db, config.values.daily_limits, (error) =>
        log.error({ error: messageOf(error) }, "Spending could not be recorded."),
      ),
      get phase() {
        return phase;
      },
      get hosts() {
        return hosts.list;
      },
      secrets,
      roleOf: (chat, sender) =>
        roleOf(chat, { sender, role: channels.find(({ name }) => name === chat.channel)?.roleOf?.(chat, sender) }),
      reaches: (chat) => channels.some((channel) => channel.name === chat.channel && !channel.deserted?.(chat)),
      venueOf: (session) => hosts.venueOf(session),
      on(listener) {
        listeners.add(listener);
        return () => void listeners.delete(listener);
      },
      alert: (text) =>
        each(
          started.map((channel) => () => channel.alert?.(text)),
          "An alert was not sent.",
        ),
    };
    const hosts = createHosts(services, parts, hostOptionsOf(options));
    for (const make of [...PARTS, ...(options.parts ?? [])]) {
      const part = await make(services);
      parts.push(part);
      undo.push(() => part.stop?.());
    }
    channels.push(...parts.flatMap((part) => part.channels ?? []), ...(options.channels ?? []));
    if (config.values.cli.enabled ?? channels.length === 0) {
      const alone = channels.length === 0;
      const streams = options.console ?? { input: process.stdin, output: process.stdout };
      // A service has no input, which is no reason to stop its other channels.
      channels.push(consoleChannel({ ...streams, onExit: (how) => (how !== "end" || alone) && void stop() }));
    }
    checkNames(channels);
    undo.push(
      () =>
        each(
          started.map((channel) => () => channel.stop()),
          "A channel did not stop well.",
        ),
      () => hosts.close(),
      () => queue.stop(),
    );

    async function start(): Promise<void> {
      phase = "starting";
      await hosts.start();
      for (const part of parts) await part.start?.();
      for (const channel of channels) {
        started.push(channel);
        await channel.start(channelHost(services, channel.name));
      }
      await queue.start();
      phase = "running";
      log.info({ channels: channels.map(({ name }) => name), data: dirs.data }, "The bot has started.");
    }

    function stop(): Promise<void> {
      stopping ??= (async () => {
        await starting?.catch(quiet);
        phase = "draining";
        await each(
          [...started, ...parts].map((source) => () => source.drain?.()),
          "A part of the bot did not drain.",
        );
        await queue.drain();
        await release();
        phase = "stopped";
        log.info({}, "The bot has stopped.");
        stopped.resolve();
      })();
      return stopping;
    }

    return {
      services,
      stopped: stopped.promise,
      stop,
      async start() {
        if (stopping) throw new CambiumError("session_closed", "This bot has stopped. Make another with createBot().");
        starting ??= start();
        await starting.catch(async (error: unknown) => {
          await stop();
          throw error;
        });
      },
    };
  } catch (error) {
    await release();
    throw error;
  }
}

export function hostOptionsOf({ provider, model, baseUrl, system, tools, features = [] }: BotOptions): HostOptions {
  const named = typeof provider === "string";
  return {
    model: { provider: named ? provider : undefined, model, baseUrl },
    provider: named ? undefined : provider,
    system,
    features: [{ tools }, ...features],
  };
}

function checkNames(channels: readonly Channel[]): void {
  for (const [index, { name }] of channels.entries()) {
    if (!/^[\w-]+$/.test(name) || channels.findIndex((other) => other.name === name) !== index)
      throw new CambiumError(
        "config",
        `"${name}" cannot name a channel. Give each its own name of letters and digits.`,
      );
  }
}

function channelHost({ queue, journal, log }: BotServices, name: string): ChannelHost {
  return {
    log,
    parse: (text) =>
      isCommandLine(text) ? { type: "command", line: text } : { type: "message", content: [{ type: "text", text }] },
    accept: (inbound) => queue.accept(name, inbound),
    withdraw: (id, among) => queue.withdraw(id, (chat) => chat.channel === name && among(chat)),
    post: queue.post,
    receipt: (chat, key) => journal.outbox.receipt(key, chatKey(chat)),
    withSession: queue.withSession,
  };
}
