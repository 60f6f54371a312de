import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, relative } from "node:path";
import type { SessionContext } from "@cambium/protocol";
import { tempOf } from "../temp.ts";
import type { UndoOptions } from "./feature.ts";
import { capture } from "./store/capture.ts";
import { toText } from "./store/git.ts";
import { openStore, pathIn } from "./store/layout.ts";
import { compare } from "./store/objects.ts";
import type { Snapshot } from "./store/snapshot.ts";

export interface ProjectWatch {
  /**
   * The files that differ from the first look, whatever changed them, each with a mark that changes with its content.
   * `written` are absolute paths to look at even where the project is too large to search for new files.
   */
  look(written: readonly string[], signal: AbortSignal): Promise<Map<string, string>>;
  close(): Promise<void>;
}

export function watchProject({ settings, dataDir, env }: UndoOptions, session: SessionContext): ProjectWatch {
  const home = { dataDir: dataDir ?? mkdtempSync(join(tempOf(env), "cambium-watch-")), env };
  let first: Snapshot | undefined;
  return {
    async look(written, signal) {
      const store = await openStore(home, realpathSync(session.state.settings.cwd));
      const include = first?.partial ? written.flatMap((file) => pathIn(store, file) || []) : [];
      const options = { session: session.info.id, limits: settings.undo, include, signal, onReading() {} };
      const now = await capture(store, options);
      first ??= now;
      const [differences = []] = now.id === first.id ? [] : await compare(store, [[first, now]]);
      return new Map(
        [...differences].map(([path, { to }]) => [
          relative(store.project, join(store.workTree, toText(path))),
          JSON.stringify(to),
        ]),
      );
    },
    async close() {
      if (dataDir === undefined) await rm(home.dataDir, { recursive: true, force: true });
    },
  };
}
