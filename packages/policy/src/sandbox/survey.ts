import { type Dirent, readdirSync } from "node:fs";
import { entryAt } from "./paths.ts";

/** Installed and generated code: vast, and full of sample keys and certificates that it needs. */
const SKIPPED = new Set([".git", "node_modules", "site-packages", "__pycache__", ".venv", "target"]);
const MAX_DIRECTORIES = 20_000;
/** Before each program, this many of the shallowest directories are checked for changes, and as many others in turn. */
const CHECKED = 200;
/** A file system's clock is coarse, so a listing this close to a change may have missed the next one. */
const SETTLED_MS = 50;

interface Listing {
  changedAt: number;
  hidden: string[];
}

export interface Survey {
  /** Sockets, and what the rule hides. */
  hidden(): string[];
  /** The `.git` of submodules and nested clones. Those that commands make later stay theirs to remove. */
  repositories(): string[];
}

/** A mount needs a path, so whatever is known only by a pattern has to be found first. */
export function createSurvey(roots: readonly string[], hides: (path: string) => boolean): Survey {
  const listings = new Map<string, Listing>();
  const repositories: string[] = [];
  let first = true;
  let turn = 0;

  function list(start: readonly string[]): void {
    const queue = [...start];
    for (const directory of queue) {
      if (listings.size >= MAX_DIRECTORIES && !listings.has(directory)) continue;
      const changedAt = entryAt(directory)?.ctimeMs ?? 0;
      const hidden: string[] = [];
      listings.set(directory, { changedAt: Date.now() - changedAt < SETTLED_MS ? 0 : changedAt, hidden });
      for (const entry of entriesOf(directory)) {
        const path = `${directory === "/" ? "" : directory}/${entry.name}`;
        if (entry.name === ".git" && first && !entry.isSymbolicLink()) repositories.push(path);
        if (entry.isSocket() || hides(path)) hidden.push(path);
        else if (entry.isDirectory() && !SKIPPED.has(entry.name) && !listings.has(path)) queue.push(path);
      }
    }
  }

  function refresh(): void {
    const known = [...listings.keys()];
    turn = turn + CHECKED < known.length ? turn + CHECKED : CHECKED;
    for (const directory of [...known.slice(0, CHECKED), ...known.slice(turn, turn + CHECKED)]) {
      const entry = entryAt(directory);
      if (!entry?.isDirectory()) listings.delete(directory);
      else if (entry.ctimeMs !== listings.get(directory)?.changedAt) list([directory]);
    }
  }

  function begin(): void {
    list(roots);
    first = false;
  }

  return {
    hidden() {
      if (first) begin();
      else refresh();
      return [...listings.values()].flatMap(({ hidden }) => hidden);
    },
    repositories() {
      if (first) begin();
      return repositories;
    },
  };
}

function entriesOf(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return [];
  }
}
