import { CambiumError, type Chat, chatKey, type Database, type Log, messageOf, randomId } from "@cambium/protocol";
import type { Queue } from "../queue/dispatcher.ts";
import { isActive, parseActiveHours } from "./active-hours.ts";
import { heartbeatMessage, isAck, readPrompt } from "./prompt.ts";
import type { HeartbeatSettings } from "./settings.ts";
import { type Beat, openHeartbeatStore } from "./store.ts";
import { count, emptyCounts, type HeartbeatCounts, type Skip } from "./tally.ts";

export const HEARTBEAT_DOOR = "heartbeat";

export interface HeartbeatOptions {
  db: Database;
  settings: HeartbeatSettings;
  /** `prompt_path`, made absolute. */
  promptFile: string;
  log: Log;
  queue: Pick<Queue, "enqueue" | "busy" | "post">;
  /** A chat that is deserted, or whose channel is off, would pay for replies that nobody gets. */
  reaches(chat: Chat): boolean;
}

export interface HeartbeatStatus extends HeartbeatCounts {
  enabled: boolean;
  lastRunAt: number | null;
}

export interface Heartbeat {
  /** Someone has written in the chat. That gives it heartbeats, the first of them one interval from now. */
  meet(chat: Chat): void;
  /** Throws when nothing could come of it. */
  trigger(wake: { reason?: string; force: boolean; chat?: Chat }): Promise<void>;
  enable(enabled: boolean, reason?: string): void;
  /** Whether to post what a heartbeat's turn ended with. */
  admits(chat: Chat, id: string, reply: { text: string; failed: boolean }): Promise<boolean>;
  status(): HeartbeatStatus;
  /** The status with the settings and the chats that are due next, for a person. */
  report(): object;
  start(): void;
  stop(): void;
}

/** The longest wait before the clock and the prompt are read again. */
const RECHECK_MS = 60_000;
const IDLE_NOTICE =
  "Nobody has written here for a long time, so the heartbeat has stopped (heartbeat.max_idle_ms). Any message starts it again.";

export function createHeartbeat(options: HeartbeatOptions): Heartbeat {
  const { db, settings, promptFile, log, queue, reaches } = options;
  const store = openHeartbeatStore(db);
  const hours = parseActiveHours(settings.active_hours);
  const inHours = (): boolean => !hours || isActive(hours, new Date());
  const recheckMs = Math.min(settings.interval_ms, RECHECK_MS);
  const state: HeartbeatStatus = { enabled: settings.enabled, lastRunAt: null, ...emptyCounts() };
  let running = false;
  let timer: NodeJS.Timeout | undefined;
  let timerAt = Infinity;
  let wakeAt = 0;

  function dispatch(beat: Beat, text: string, now: number): "sent" | Skip {
    const next = { ...beat, dueAt: now + settings.interval_ms, forced: false };
    if (!reaches(beat.chat)) {
      store.save(next);
      return "no_reader";
    }
    if (beat.lastMessage && queue.busy(beat.chat, beat.lastMessage)) {
      store.save(next);
      return "unfinished";
    }
    if (settings.skip_when_inbound_busy && !beat.forced && queue.busy(beat.chat)) {
      store.save({ ...next, dueAt: now + settings.wake_retry_ms });
      return "busy";
    }
    const id = `heartbeat:${randomId()}`;
    store.save({ ...next, lastMessage: id });
    const from = { door: HEARTBEAT_DOOR, sender: HEARTBEAT_DOOR, quiet: true, disposable: true };
    const content = [{ type: "text" as const, text }];
    const acceptance = queue.enqueue(beat.chat.channel, { type: "message", content, chat: beat.chat.id, id, ...from });
    if (acceptance.status === "refused") throw new CambiumError("failed", acceptance.reason);
    return "sent";
  }

  /** The chat is told, since someone may only have been reading. */
  async function dismiss(beat: Beat): Promise<Skip> {
    const { chat, heardAt } = beat;
    if (reaches(chat)) await queue.post({ chat, key: `heartbeat:idle:${heardAt}`, kind: "notice", text: IDLE_NOTICE });
    await db.write(() => store.remove(beat));
    return "idle";
  }

  /** Returns the wait before the next. Chats that a closed gate holds back stay due, and run once it opens. */
  async function run(): Promise<number> {
    const now = Date.now();
    const onlyForced = !state.enabled || !inHours();
    if (state.enabled && onlyForced && isDue(store.upcoming(1)[0], now)) count(state, "run", "inactive_hours");
    const due = store.upcoming(settings.max_dispatch_per_run, onlyForced).filter((beat) => isDue(beat, now));
    if (due.length > 0) {
      const prompt = readPrompt(promptFile);
      if (prompt === "") {
        count(state, "run", "no_prompt");
        return recheckMs;
      }
      const text = heartbeatMessage(prompt, settings.ack_token);
      for (const beat of due) {
        const idle = !beat.forced && settings.max_idle_ms > 0 && now - beat.heardAt >= settings.max_idle_ms;
        count(state, "run", await (idle ? dismiss(beat) : db.write(() => dispatch(beat, text, now))));
      }
      state.lastRunAt = now;
    }
    const [next] = store.upcoming(1, onlyForced);
    if (!next) return state.enabled ? recheckMs : Infinity;
    return isDue(next, now) ? settings.wake_retry_ms : Math.min(next.dueAt - now, recheckMs);
  }

  async function tick(): Promise<void> {
    timerAt = Infinity;
    try {
      runWithin(await run());
    } catch (error) {
      count(state, "run", "failed");
      log.error({ error: messageOf(error) }, "The heartbeat could not run.");
      runWithin(recheckMs);
    }
  }

  function runWithin(ms: number): void {
    if (!running || performance.now() + ms >= timerAt) return;
    clearTimeout(timer);
    timerAt = performance.now() + ms;
    timer = setTimeout(tick, ms);
  }

  function obstacle(force: boolean): string | undefined {
    if (readPrompt(promptFile) === "") return `${promptFile} is missing or empty. Write the heartbeat's prompt there.`;
    if (force) return undefined;
    if (!state.enabled) return "The heartbeat is off. Turn it on with heartbeat_enable, or set force.";
    return inHours() ? undefined : `It is outside the active hours, ${settings.active_hours}. Set force to run anyway.`;
  }

  function suppression(chat: Chat, id: string, text: string): Skip | undefined {
    if (text.trim() === "") return "empty";
    if (settings.suppress_ack && isAck(text, settings.ack_token)) return "ack";
    return store.claim(chat, id, text, settings.dedupe_window_ms) ? undefined : "duplicate";
  }

  return {
    meet: (chat) => store.hear(chat, Date.now(), Date.now() + settings.interval_ms),
    async trigger({ reason, force, chat }) {
      const problem = obstacle(force);
      if (problem) throw new CambiumError("failed", problem);
      if (wakeAt <= Date.now()) wakeAt = Date.now() + settings.wake_debounce_ms;
      if ((await db.write(() => store.hasten(wakeAt, force, chat))) === 0 && chat) {
        throw new CambiumError("not_found", `The bot knows no chat ${chatKey(chat)}. A chat must write first.`);
      }
      log.info({ reason, force, chat: chat && chatKey(chat) }, "The heartbeat was triggered.");
      runWithin(wakeAt - Date.now());
    },
    enable(enabled, reason) {
      state.enabled = enabled;
      log.info({ enabled, reason }, "The heartbeat was switched.");
      runWithin(0);
    },
    async admits(chat, id, { text, failed }) {
      const skip = await db.write(() => suppression(chat, id, text));
      count(state, "delivery", failed ? "failed" : (skip ?? "sent"));
      return !skip;
    },
    status: () => structuredClone(state),
    report: () => ({
      ...state,
      lastRunAt: state.lastRunAt && new Date(state.lastRunAt),
      inActiveHours: inHours(),
      settings: { ...settings, prompt_path: promptFile },
      nextDue: store.upcoming(10).map(({ chat, dueAt }) => ({ chat: chatKey(chat), at: new Date(dueAt) })),
    }),
    start() {
      running = true;
      // The interval may have been longer when the times were stored.
      store.hasten(Date.now() + settings.interval_ms, false);
      runWithin(0);
    },
    stop() {
      running = false;
      timerAt = Infinity;
      clearTimeout(timer);
    },
  };
}

function isDue(beat: Beat | undefined, now: number): boolean {
  return beat !== undefined && beat.dueAt <= now;
}
