import { type CallBlock, callsOf, type Followed, type Label, type SessionState, textOf } from "@cambium/protocol";
import { callTitle } from "../../call-title.ts";
import { printableLine } from "../../printable-line.ts";
import { clip, counted, linesOf, paragraph } from "../text/cells.ts";
import { bold, cyan, dim, green, italic, struck, yellow } from "../text/style.ts";
import type { Status } from "./backend.ts";
import { callRow, outputRows } from "./blocks.ts";
import { duration } from "./status.ts";
import { CYCLE_MODE } from "./transcript.ts";

export const SPIN_MS = 125;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const QUIET_MS = 60_000;
const TAIL_LINES = 5;
const MOST_TASKS = 6;

/** What the session is doing now, as its entries and transients tell it. */
export interface Activity {
  readonly busy: boolean;
  /** Whether time is passing on screen: not when idle, nor while a question waits. */
  readonly moving: boolean;
  take(item: Followed, now: number): void;
  /** An interrupt has been sent, which a command may take a moment to obey. */
  stop(): void;
  rows(width: number, now: number, amongCalls: boolean): string[];
  /** A line of facts, once for each minute in which the model has said nothing. */
  progress(now: number): string | undefined;
}

export function createActivity({ turn }: SessionState, openedAt: number): Activity {
  const calls = new Map<Label, CallBlock>(turn?.pending.map((call) => [call.label, call]));
  const running = new Set<Label>();
  const outputs = new Map<Label, string>();
  const commands = new Set<string>();
  let done = new Map<string, number>();
  let inTurn = turn !== null;
  let [startedAt, heardAt] = [openedAt, openedAt];
  let asking = false;
  let stopping = false;
  let thought: string | undefined;
  let retry: { until: number; attempt: number; reason: string } | undefined;

  function take(item: Followed, now: number): void {
    if (item.type !== "notice" && item.type !== "fact") retry = undefined;
    if (item.type === "turn_start" || item.type === "command") stopping = false;
    switch (item.type) {
      case "turn_start":
        [inTurn, startedAt, heardAt, done] = [true, now, now, new Map()];
        return;
      case "command":
        if (!inTurn) [startedAt, heardAt] = [now, now];
        if (item.line !== CYCLE_MODE) commands.add(item.key);
        return;
      case "command_end":
        commands.delete(item.key);
        if (!inTurn) outputs.clear();
        return;
      case "delta":
        thought = item.kind === "thinking" ? ((thought ?? "") + item.text).slice(-400) : undefined;
        if (item.kind === "text") heardAt = now;
        return;
      case "retry":
        retry = { until: now + item.waitMs, attempt: item.attempt, reason: item.reason };
        return;
      case "reply":
        thought = undefined;
        if (textOf(item.blocks).trim() !== "") heardAt = now;
        for (const call of callsOf(item.blocks)) calls.set(call.label, call);
        return;
      case "question":
      case "answer":
        [asking, heardAt] = [item.type === "question", now];
        return;
      case "call_start":
        running.add(item.call);
        return;
      case "progress":
        outputs.set(item.call, ((outputs.get(item.call) ?? "") + item.text).slice(-4000));
        return;
      case "result":
        for (const held of [calls, running, outputs]) held.delete(item.call);
        done.set(item.name, (done.get(item.name) ?? 0) + 1);
        asking = false;
        return;
      case "turn_end":
        [inTurn, asking, thought] = [false, false, undefined];
        return;
    }
  }

  const runningCalls = (): CallBlock[] => [...running].flatMap((label) => calls.get(label) ?? []);
  const tail = (text = "", width: number): string[] =>
    outputRows(
      linesOf(text)
        .filter((line) => line.trim() !== "")
        .slice(-TAIL_LINES),
      width,
    );

  function headline(now: number): string {
    const spinner = SPINNER.charAt(Math.floor(now / SPIN_MS) % SPINNER.length);
    if (stopping) return `${yellow(spinner)} Stopping`;
    if (retry && retry.until > now)
      return (
        yellow(`${spinner} Retrying in ${Math.ceil((retry.until - now) / 1000)}s`) +
        dim(` · attempt ${retry.attempt} · esc interrupts`)
      );
    return `${cyan(spinner)} ${thought === undefined ? "Working" : "Thinking"} ${dim(`${duration(now - startedAt)} · esc interrupts`)}`;
  }

  const activity: Activity = {
    get busy() {
      return inTurn || commands.size > 0;
    },
    get moving() {
      return activity.busy && !asking;
    },
    take,
    stop() {
      stopping = true;
    },
    rows(width, now, amongCalls) {
      if (!activity.moving) return [];
      const work = inTurn
        ? runningCalls().flatMap((call) => [callRow(cyan("▸"), call, width), ...tail(outputs.get(call.label), width)])
        : [...outputs.values()].flatMap((text) => tail(text, width));
      const thinking = thought?.trim().split("\n").at(-1);
      return [
        ...(inTurn && work.length > 0 && !amongCalls ? [""] : []),
        ...work,
        "",
        headline(now),
        ...(retry && retry.until > now ? paragraph("  ", printableLine(retry.reason, width * 2), width, dim) : []),
        ...(thinking ? [dim(italic(`  ${clip(printableLine(thinking, 400), width - 2)}`))] : []),
      ];
    },
    progress(now) {
      if (!inTurn || asking || now - heardAt < QUIET_MS) return undefined;
      heardAt = now;
      const total = [...done.values()].reduce((sum, count) => sum + count, 0);
      const kinds = total > 0 ? ` (${[...done].map(([name, count]) => `${count} ${name}`).join(", ")})` : "";
      const titles = runningCalls().map((call) => callTitle(call.name, call.arguments, 60));
      const doing = titles.length > 0 ? `running ${titles.join(", ")}` : "waiting for the model";
      return `${duration(now - startedAt)} in: ${counted(total, "call")} finished${kinds}; ${doing}.`;
    },
  };
  return activity;
}

/** The tasks around the one in hand, for as long as any is open. */
export function taskRows(tasks: Status["tasks"], width: number): string[] {
  const next = tasks.findIndex(({ status }) => status !== "done");
  if (next < 0) return [];
  const start = Math.max(0, Math.min(next - 1, tasks.length - MOST_TASKS));
  const rows = tasks.slice(start, start + MOST_TASKS).map(({ text, status }) => {
    const line = clip(printableLine(text, 400), width - 4);
    if (status === "done") return `  ${green("✓")} ${dim(struck(line))}`;
    return status === "in_progress" ? `  ${cyan("▸")} ${bold(line)}` : `  ☐ ${line}`;
  });
  const finished = tasks.filter(({ status }) => status === "done").length;
  return ["", dim(`  Tasks: ${finished} of ${tasks.length} done`), ...rows];
}
