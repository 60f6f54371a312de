import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDatabase } from "@cambium/journal";
import { type Chat, textOf } from "@cambium/protocol";
import * as fc from "fast-check";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { isActive, parseActiveHours } from "../src/heartbeat/active-hours.ts";
import { createHeartbeat, type Heartbeat } from "../src/heartbeat/heartbeat.ts";
import { type HeartbeatSettings, heartbeatSettings } from "../src/heartbeat/settings.ts";
import { HEARTBEAT_HEARD, HEARTBEAT_TABLES } from "../src/heartbeat/store.ts";

const MINUTE = 60_000;
const INTERVAL = 5 * MINUTE;
const chat = (id: string): Chat => ({ channel: "test", id });

async function rig(settings: Partial<HeartbeatSettings> = {}, chats = "a") {
  const folder = mkdtempSync(join(tmpdir(), "heartbeat-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const promptFile = join(folder, "HEARTBEAT.md");
  writeFileSync(promptFile, "Check the disk.");
  const db = await openDatabase(":memory:", [HEARTBEAT_TABLES, HEARTBEAT_HEARD]);
  const world = { busy: "", open: false, sent: "", text: "", told: "" };
  const start = (changed: Partial<HeartbeatSettings> = {}): Heartbeat => {
    const heartbeat = createHeartbeat({
      db,
      promptFile,
      settings: heartbeatSettings.heartbeat.parse({ enabled: true, ...settings, ...changed }),
      log: { debug() {}, info() {}, warn() {}, error() {} },
      reaches: ({ channel }) => channel === "test",
      queue: {
        async post({ chat }) {
          world.told += chat.id;
        },
        busy: (chat, id) => (id ? world.open : world.busy.includes(chat.id)),
        enqueue(_, inbound) {
          world.sent += inbound.chat;
          world.text = inbound.type === "message" ? textOf(inbound.content) : "";
          return { status: "accepted" };
        },
      },
    });
    heartbeat.start();
    return heartbeat;
  };
  const heartbeat = start();
  for (const id of chats) heartbeat.meet(chat(id));
  /** The chats that were given a turn in that time. */
  const after = async (ms: number): Promise<string> => {
    world.sent = "";
    await vi.advanceTimersByTimeAsync(ms);
    return world.sent;
  };
  return { heartbeat, start, world, after, promptFile };
}

beforeEach(() => void vi.useFakeTimers({ now: new Date(2026, 5, 1, 12) }));
afterEach(() => void vi.useRealTimers());

test("each chat has an interval of its own, which a restart keeps", async () => {
  const { heartbeat, start, after } = await rig();
  expect(await after(2 * MINUTE)).toBe("");
  heartbeat.meet(chat("b"));
  heartbeat.meet(chat("a"));
  expect(await after(3 * MINUTE)).toBe("a");
  heartbeat.stop();
  start();
  expect([await after(MINUTE), await after(MINUTE), await after(3 * MINUTE)]).toEqual(["", "b", "a"]);
});

test("a chat in which nobody writes is told once that its heartbeats stop, and a message starts them again", async () => {
  const { heartbeat, world, after } = await rig({ max_idle_ms: 12 * MINUTE }, "ab");
  expect(await after(10 * MINUTE)).toBe("abab");
  heartbeat.meet(chat("b"));
  expect([await after(10 * MINUTE), world.told]).toEqual(["bb", "a"]);
  expect([await after(60 * MINUTE), world.told]).toEqual(["", "ab"]);
  heartbeat.meet(chat("a"));
  expect(await after(INTERVAL)).toBe("a");
});

test("with max_idle_ms at 0 a silent chat keeps its heartbeats", async () => {
  const { after } = await rig({ max_idle_ms: 0, interval_ms: 60 * MINUTE });
  vi.setSystemTime(new Date(2030, 0, 1));
  expect(await after(MINUTE)).toBe("a");
});

test("a chat whose channel is off gets none", async () => {
  const { heartbeat, after } = await rig();
  heartbeat.meet({ channel: "gone", id: "b" });
  expect(await after(INTERVAL)).toBe("a");
});

test("a shortened interval applies from the restart", async () => {
  const { heartbeat, start, after } = await rig();
  heartbeat.stop();
  start({ interval_ms: 1000 });
  expect(await after(1000)).toBe("a");
});

test("one run starts max_dispatch_per_run chats, and the rest follow after wake_retry_ms", async () => {
  const { after } = await rig({ max_dispatch_per_run: 2, wake_retry_ms: 7000 }, "abcde");
  expect([await after(INTERVAL), await after(7000), await after(7000), await after(7000)]).toEqual([
    "ab",
    "cd",
    "e",
    "",
  ]);
});

test("a busy chat is tried again until it is free, and holds up no other", async () => {
  const { heartbeat, world, after } = await rig({ max_dispatch_per_run: 1 }, "ab");
  world.busy = "a";
  expect(await after(INTERVAL + 5000)).toBe("b");
  world.busy = "";
  expect(await after(1000)).toBe("a");
  expect(heartbeat.status().skips.busy).toBeGreaterThan(0);
});

test("without the busy gate a chat still has only one heartbeat waiting", async () => {
  const { world, after } = await rig({ skip_when_inbound_busy: false });
  Object.assign(world, { busy: "a", open: true });
  expect(await after(4 * INTERVAL)).toBe("a");
});

test("nothing runs outside the active hours unless forced, and one heartbeat runs when they begin", async () => {
  const { heartbeat, after } = await rig({ active_hours: "13:00-02:00" }, "ab");
  await expect(heartbeat.trigger({ force: false })).rejects.toThrow("outside the active hours");
  await heartbeat.trigger({ force: true, chat: chat("b") });
  expect(await after(59 * MINUTE)).toBe("b");
  expect(await after(2 * MINUTE)).toBe("ab");
});

test("triggers within the debounce time make one run", async () => {
  const { heartbeat, after } = await rig({ wake_debounce_ms: 1000 }, "ab");
  await heartbeat.trigger({ force: false, chat: chat("a") });
  expect(await after(950)).toBe("");
  await heartbeat.trigger({ force: false });
  expect([await after(50), await after(MINUTE)]).toEqual(["ab", ""]);
  await expect(heartbeat.trigger({ force: false, chat: chat("z") })).rejects.toThrow("knows no chat test:z");
});

test("it is switched without a restart, and force passes both the switch and a busy chat", async () => {
  const { heartbeat, world, after } = await rig({ enabled: false });
  expect(await after(2 * INTERVAL)).toBe("");
  await expect(heartbeat.trigger({ force: false })).rejects.toThrow("is off");
  world.busy = "a";
  await heartbeat.trigger({ force: true });
  expect(await after(2 * INTERVAL)).toBe("a");
  world.busy = "";
  heartbeat.enable(true);
  expect(await after(1)).toBe("a");
  heartbeat.enable(false);
  expect(await after(2 * INTERVAL)).toBe("");
});

test("a missing, blank or huge prompt runs nothing, and one saved as UTF-16 is read when it appears", async () => {
  const { heartbeat, world, after, promptFile } = await rig();
  rmSync(promptFile);
  expect(await after(INTERVAL)).toBe("");
  writeFileSync(promptFile, "\uFEFF \r\n");
  await expect(heartbeat.trigger({ force: true })).rejects.toThrow("missing or empty");
  writeFileSync(promptFile, "x".repeat(70_000));
  expect(await after(MINUTE)).toBe("");
  expect(heartbeat.status()).toMatchObject({ scopes: { run: { failed: 1 } }, skips: { no_prompt: 1 } });
  writeFileSync(promptFile, "\uFEFFPrüfe\r\nalles\r\n", "utf16le");
  expect(await after(MINUTE)).toBe("a");
  expect(world.text).toMatch(/HEARTBEAT_OK.*\n\nPrüfe\nalles$/);
});

test.each([
  [" \n", {}, false],
  ["HEARTBEAT_OK", {}, false],
  ["**HEARTBEAT_OK**.\n", {}, false],
  ["HEARTBEAT_OK, but the disk is full.", {}, true],
  ["HEARTBEAT_OK", { suppress_ack: false }, true],
  ["", { suppress_ack: false }, false],
  ["(ok)", { ack_token: "(ok)" }, false],
])("the reply %j with %j is posted: %s", async (text, settings, posted) => {
  expect(await (await rig(settings)).heartbeat.admits(chat("a"), "1", { text, failed: false })).toBe(posted);
});

test("a reply is posted once in the dedupe window, across restarts", async () => {
  const { heartbeat, start } = await rig({ enabled: false, dedupe_window_ms: 10 * MINUTE });
  const full = { text: "Disk full.", failed: false };
  expect(await heartbeat.admits(chat("a"), "1", full)).toBe(true);
  const again = start();
  expect(await again.admits(chat("a"), "1", full), "a crash came before the post").toBe(true);
  expect(await again.admits(chat("b"), "2", full)).toBe(true);
  await vi.advanceTimersByTimeAsync(9 * MINUTE);
  expect(await again.admits(chat("a"), "3", { ...full, text: "Disk\nfull. " })).toBe(false);
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(await again.admits(chat("a"), "4", full)).toBe(true);
  expect(again.status().scopes.delivery).toEqual({ sent: 3, skipped: 1, failed: 0 });
});

test("active hours hold exactly the minutes from their start up to their end", async () => {
  const minutes = fc.nat(24 * 60 - 1);
  const clock = (minute: number): string => new Date(minute * MINUTE).toISOString().slice(11, 16);
  const since = (from: number, to: number): number => (to - from + 1440) % 1440;
  const property = fc.property(minutes, minutes, minutes, (from, to, now) => {
    const hours = parseActiveHours(`${clock(from)}-${clock(to)}`);
    expect(hours && isActive(hours, new Date(2026, 5, 1, 0, now))).toBe(since(from, now) < (since(from, to) || 1440));
  });
  await fc.assert(property, { seed: 11 });
  expect(parseActiveHours("9:00 - 24:00")).toEqual({ from: 540, to: 1440 });
  for (const active_hours of ["9-17", "25:00-26:00", "09:00", "09:60-10:00"]) {
    expect(heartbeatSettings.heartbeat.safeParse({ active_hours }).success).toBe(false);
  }
});
