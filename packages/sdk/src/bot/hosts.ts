import { mkdirSync } from "node:fs";
import type { OwnedSession } from "@cambium/core";
import { type ChatSession, SUPERVISED_CHANNEL, type Venue } from "@cambium/dispatch";
import { createMask, maskFollowed } from "@cambium/policy/masking";
import {
  CambiumError,
  type Chat,
  chatKey,
  type Gate,
  hasCode,
  JOB_UPDATE,
  messageOf,
  type Origin,
  type SessionContext,
  type SessionInfo,
  topOf,
} from "@cambium/protocol";
import { createHost, type Host } from "../host.ts";
import type { HostOptions } from "../services.ts";
import { jobsOf, loadLedger } from "../wiring/jobs.ts";
import { chatBudget, priceCheck } from "./budget.ts";
import { createHostPool, type Wanted } from "./host-pool.ts";
import type { BotServices, Contribution, Profile } from "./part.ts";

const DEFAULT_MAX_TURNS = 30;
/** The kind of the fact that holds what the configuration gave a session, to tell a change of it from a `/model`. */
const CONFIGURED = "configured";

interface Loaded {
  venue: Venue;
  session?: SessionContext;
  heardAt: number;
}

/** Opens chats' sessions, each on the host that its profile calls for. */
export interface Hosts {
  readonly list: readonly Host[];
  start(): Promise<void>;
  open(venue: Venue, id: string | null): Promise<ChatSession>;
  isImmediate(chat: Chat, line: string): boolean;
  venueOf(session: SessionContext): Venue | undefined;
  close(): Promise<void>;
}

export function createHosts(bot: BotServices, parts: readonly Contribution[], given: HostOptions): Hosts {
  const pool = createHostPool(bot.log);
  const { list } = pool;
  const byChannel = new Map<string, Host>();
  const loaded = new WeakMap<SessionInfo, Loaded>();

  const profileOf = (venue: Venue, directory?: string): Profile =>
    parts.reduce<Profile>((profile, part) => part.profile?.(venue, profile, directory) ?? profile, {});

  function hostFor(channel: string, wanted?: Profile["host"]): Wanted {
    const own = bot.channels.find(({ name }) => name === channel)?.features;
    const name = `${own ? channel : ""}/${wanted?.name ?? ""}`;
    return { name, revision: wanted?.revision, build: () => build(own, wanted) };
  }

  async function build(own: HostOptions["features"] = [], profile?: Profile["host"]): Promise<Host> {
    const { cwd, env, dirs, journal } = bot;
    const { base: config, ...wanted } = (await profile?.load?.()) ?? { ...profile, base: bot.config };
    const { bus } = config.values;
    const retries = {
      max_retries: bus.max_attempts - 1,
      retry_delay_ms: bus.retry_backoff_ms,
      max_retry_delay_ms: bus.max_retry_backoff_ms,
    };
    const values = { ...config.values, ...retries, ...wanted.config };
    const self = (): Host => host;
    const features = parts.flatMap(({ features: added = [] }) => (typeof added === "function" ? added(self) : added));
    const added = parts.map((part) => part.options?.(self));
    const options: HostOptions = Object.assign({ defaultMaxTurns: DEFAULT_MAX_TURNS }, given, ...added, wanted.options);
    const host: Host = await createHost(
      { cwd, env, dirs, config: { ...config, values } },
      {
        ...options,
        homeJournal: journal,
        features: [
          ...priceCheck(bot),
          ...features,
          ...(given.features ?? []),
          ...own,
          ...(wanted.options?.features ?? []),
        ],
        guard: (gate) => parts.reduce<Gate>((inner, part) => part.guard?.(inner, self) ?? inner, gate),
        onChunk(session) {
          const about = loaded.get(topOf(session).info);
          if (about) about.heardAt = Date.now();
        },
        budgetOf(info, origin) {
          const about = loaded.get(info);
          const sender = (): string | undefined => (origin ?? about?.session?.state.turn?.origin)?.sender;
          return about
            ? chatBudget((list[0] ?? host).budget, bot.spend.budgetOf(about.venue.chat, sender))
            : host.budget;
        },
      },
    );
    return host;
  }

  async function configure(host: Host, session: OwnedSession, cwd: string): Promise<void> {
    const { options, access } = host;
    const model = await access.select({ flags: options.model });
    const { state } = session.context;
    const was = state.facts[CONFIGURED] as { model: string; cwd: string } | undefined;
    const now = { model: JSON.stringify(model), cwd };
    // A session that /clear or /switch has led to keeps what it came with.
    if (!state.head || was) {
      await session.configure({ ...(was?.model !== now.model && { model }), ...(was?.cwd !== cwd && { cwd }) });
    }
    if (was?.model !== now.model || was.cwd !== cwd)
      await session.context.append([{ type: "fact", kind: CONFIGURED, data: now }]);
  }

  /** A provider that is down may come back, but without a model or a key every message would be a dead letter. */
  async function requireModel(channel: string, { access, options }: Host): Promise<void> {
    const wanted = profileOf({ chat: { channel, id: "" }, isolated: false }).host?.options;
    const { provider, model: flags } = { ...options, ...wanted };
    try {
      if (!provider) await access.connect(await access.select({ flags }));
    } catch (error) {
      // A Matrix bot needs no model of its own to carry a terminal's conversation.
      if (hasCode(error, "config") && channel !== SUPERVISED_CHANNEL) throw error;
      bot.log.warn({ channel, error: messageOf(error) }, "The model cannot be used.");
    }
  }

  async function openOn(
    host: Host,
    venue: Venue,
    found: SessionInfo | undefined,
    { cwd, host: wanted }: Profile & { cwd: string },
  ): Promise<ChatSession> {
    const { journal } = bot;
    // Trying for a lock that is held would block every other chat for a moment.
    if (found && (await journal.owned(found.id)))
      throw new CambiumError("session_busy", `The session of ${chatKey(venue.chat)} is open elsewhere.`);
    if (!found?.head || found.cwd === cwd) mkdirSync(cwd, { recursive: true, mode: 0o700 });
    const fresh = venue.isolated ? { kind: "isolated" } : { key: chatKey(venue.chat) };
    const info = found ?? (await journal.create({ cwd, ...fresh }));
    const about: Loaded = { venue, heardAt: 0 };
    loaded.set(info, about);
    const session = await host.own(info);
    about.session = session.context;
    try {
      await configure(host, session, cwd);
      await settleJobs(session.context);
      for (const part of parts) await part.opened?.(venue, session, host);
    } catch (error) {
      await session.close();
      throw error;
    }
    const mask = createMask({ env: host.env, secrets: host.secrets });
    const { follow } = session;
    return Object.assign(session, {
      follow: (after: number) => maskFollowed(follow(after), mask),
      heardAt: () => about.heardAt,
      hasJobs: () => hasJobs(list, session.id),
      outdated() {
        const now = profileOf(venue, session.context.state.settings.cwd).host;
        return now?.name !== wanted?.name || now?.revision !== wanted?.revision;
      },
      async prepare(origin: Origin) {
        for (const part of parts) await part.beforeInput?.(venue, session, origin);
      },
    });
  }

  return {
    list,
    async start() {
      await pool.get(hostFor(""));
      for (const { name } of bot.channels) {
        const host = await pool.get(hostFor(name));
        byChannel.set(name, host);
        await requireModel(name, host);
      }
    },
    async open(venue, id) {
      const found = id === null ? undefined : await bot.journal.find(id);
      const { cwd = bot.cwd, host: wanted } = profileOf(venue, found?.cwd);
      const { building, release } = pool.lease(hostFor(venue.chat.channel, wanted));
      try {
        const session = await openOn(await building, venue, found, { cwd, host: wanted });
        const { close } = session;
        let closed: Promise<void> | undefined;
        session.close = (how) => (closed ??= close(how).finally(release));
        return session;
      } catch (error) {
        release();
        throw error;
      }
    },
    isImmediate: ({ channel }, line) => (byChannel.get(channel) ?? list[0])?.isImmediate(line) ?? false,
    venueOf: (session) => loaded.get(topOf(session).info)?.venue,
    close: pool.close,
  };
}

/** A job runs on the host of the chat that it works for, which need not be the one that asked for it. */
export function hasJobs(hosts: readonly Host[], session: string): boolean {
  return hosts.some((host) => jobsOf(host)?.activeIn(session));
}

/** A job that died with the last bot has told nobody. Its report then waits in the inbox, and is posted. */
async function settleJobs({ state, journal, info }: SessionContext): Promise<void> {
  if (!state.facts[JOB_UPDATE]) return;
  const { readJob, settle } = await loadLedger();
  for (const { id } of await journal.list({ parent: info.id, kind: "job" })) {
    const job = await readJob(journal, id);
    if (job) await settle(journal, job);
  }
}
