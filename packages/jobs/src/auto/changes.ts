import { relative } from "node:path";
import type { Effect } from "@cambium/protocol";
import type { ProjectWatch } from "./feature.ts";

/** Which files a run has changed. */
export interface Changes {
  /** Told what a call that succeeded had declared. */
  note(effects: readonly Effect[] | undefined): void;
  /** Whether any file has changed since the last look. The first look is the baseline. */
  look(signal: AbortSignal): Promise<boolean>;
  /** As of the last look. */
  files(): string[];
  /** Whether a command may have changed files that are not listed. */
  partial(): boolean;
  close(): Promise<void>;
}

const TEST_FOLDER = /(^|[/\\])(tests?|specs?|__tests__|__snapshots__|testdata|testthat|e2e)[/\\]/i;
const TEST_NAME = /(^|[/\\._-])(tests?|specs?|conftest)([._-][^/\\]*)?\.\w+$/i;
const TEST_CLASS = /\w(Tests?|Spec)\.\w+$/;

export function isTestFile(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(path) || TEST_CLASS.test(path);
}

/** Snapshots see what commands do, and see through a write of the same bytes. Without them, calls are taken at their word. */
export function trackChanges(cwd: string, watch: ProjectWatch | undefined): Changes {
  const written = new Set<string>();
  let seen = new Map<string, string>();
  let watching = watch;
  let acted = false;
  let ranCommands = false;

  return {
    note(effects) {
      const runs = effects?.some(({ kind }) => kind === "command" || kind === "code") ?? true;
      const paths = effects?.flatMap((effect) => (effect.kind === "write" ? [effect.path] : [])) ?? [];
      for (const path of paths) written.add(path);
      ranCommands ||= runs;
      acted ||= runs || paths.length > 0;
    },
    async look(signal) {
      const before = seen;
      const now = await watching?.look([...written], signal).catch(() => {
        if (!signal.aborted) watching = undefined;
        return undefined;
      });
      seen = now ?? new Map([...before, ...[...written].map((path) => [relative(cwd, path), ""] as const)]);
      const changed = now
        ? now.size !== before.size || [...now].some(([path, mark]) => before.get(path) !== mark)
        : acted;
      acted = false;
      return changed;
    },
    files: () => [...seen.keys()].sort(),
    partial: () => !watching && ranCommands,
    close: async () => watch?.close(),
  };
}
