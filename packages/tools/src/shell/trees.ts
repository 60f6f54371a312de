import { spawn } from "node:child_process";
import { mkdtempSync, rmdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { startWatchdog, type Watchdog } from "./watchdog.ts";

const WINDOWS = process.platform === "win32";
const LINGER_CHECK_MS = 1000;

/** One program and everything that it starts. */
export interface Tree {
  /** Goes into the program's environment, where its descendants inherit it. */
  mark: Record<string, string>;
  started(pid: number): void;
  /** Takes over a launch's placeholders. */
  holds(placeholders: readonly string[]): void;
  /** Also for a program that never started. */
  leaderExited(): void;
  stop(): Promise<void>;
}

export interface Trees {
  plant(): Tree;
  /** A private directory that goes when the processes do. */
  scratch(): string;
  close(): Promise<void>;
}

/** Keeps the watchdog told of every process group that is ours. */
export function createTrees(path: string | undefined, temp: string): Trees {
  // The name is unique, so a Cambium that runs inside another passes on both marks.
  const variable = `_CAMBIUM_${Math.random().toString(36).slice(2).toUpperCase()}`;
  const groups = new Set<number>();
  let watchdog: Watchdog | undefined;
  let scratch: string | undefined;
  let planted = 0;
  let held = 0;

  function guard(): Watchdog | undefined {
    if (WINDOWS || watchdog?.alive) return watchdog;
    watchdog = startWatchdog(`${variable}=`, path);
    for (const group of groups) watchdog.watch(group);
    if (scratch) watchdog.remove(scratch);
    return watchdog;
  }

  /** An empty group's id can be given to a stranger, so it is forgotten as soon as it is empty. */
  function forgetWhenEmpty(group: number): void {
    if (!WINDOWS && groups.has(group) && signalGroup(group, 0)) {
      setTimeout(forgetWhenEmpty, LINGER_CHECK_MS, group).unref();
    } else if (groups.delete(group)) watchdog?.forget(group);
  }

  async function stop(group: number, tag: string): Promise<void> {
    if (WINDOWS) return groups.has(group) ? taskkill(group) : undefined;
    const sweep = startWatchdog(tag, path);
    if (groups.has(group)) sweep.watch(group);
    await sweep.release();
    // The sweep cannot start when the command has used up the process table.
    if (groups.has(group)) signalGroup(group, "SIGKILL");
  }

  return {
    plant() {
      guard();
      const value = `${++planted}.`;
      let group: number | undefined;
      let places: string[] = [];
      let stopping: Promise<void> | undefined;
      function tidy(): void {
        if (places.length === 0) return;
        held -= places.length;
        for (const place of places.splice(0)) removeIfEmpty(place);
        if (held === 0) watchdog?.tidied();
      }
      return {
        mark: { [variable]: value },
        started(pid) {
          group = pid;
          groups.add(pid);
          watchdog?.watch(pid);
        },
        holds(placeholders) {
          places = [...placeholders];
          held += places.length;
          for (const place of places) watchdog?.tidy(place);
        },
        leaderExited() {
          if (group !== undefined) forgetWhenEmpty(group);
          if (!stopping) tidy();
        },
        async stop() {
          if (group !== undefined) stopping ??= stop(group, `${variable}=${value}`).then(tidy);
          await stopping;
        },
      };
    },
    scratch() {
      if (scratch === undefined) {
        scratch = mkdtempSync(join(temp, "cambium-"));
        guard()?.remove(scratch);
      }
      return scratch;
    },
    async close() {
      const [ending, directory, left] = [watchdog && guard(), scratch, [...groups]];
      watchdog = scratch = undefined;
      groups.clear();
      if (!WINDOWS) return ending?.release();
      await Promise.all(left.map(taskkill));
      if (directory) await rm(directory, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

function removeIfEmpty(directory: string): void {
  try {
    rmdirSync(directory);
  } catch {
    // It is still in use, or has become the real thing.
  }
}

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

function taskkill(pid: number): Promise<void> {
  return new Promise((resolve) => {
    spawn("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore", windowsHide: true })
      .once("exit", () => resolve())
      .once("error", () => resolve());
  });
}
