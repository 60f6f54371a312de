import { type Command, type Effect, type Feature, onlyReads, type SessionContext } from "@cambium/protocol";
import type { FileEdit } from "../files/file-edit.ts";
import type { Lasting } from "./lasting.ts";
import type { Recorder } from "./recorder.ts";
import type { UndoSettings } from "./settings.ts";
import type { StoreHome } from "./store/layout.ts";

export interface UndoOptions {
  settings: UndoSettings;
  /** Without one, snapshots go to a temporary folder that is removed when the session closes. */
  dataDir: string | undefined;
  env: StoreHome["env"];
  /** The facts that a rewind or a fork takes along. */
  lasting?: readonly Lasting[];
}

const WRITES_PROJECT: readonly Effect[] = [{ kind: "write", path: "." }];
const READS_PROJECT: readonly Effect[] = [{ kind: "read", path: "." }];

/** Snapshots around each turn that may change files, and the commands. A session that only reads loads none of it. */
export function undoFeature(options: UndoOptions): Feature {
  const { lasting = [] } = options;
  let loading: Promise<Recorder> | undefined;
  const recorder = (): Promise<Recorder> => {
    loading ??= import("./recorder.ts").then(({ createRecorder }) => createRecorder(options));
    return loading;
  };

  const commands: Command[] = [
    {
      name: "undo",
      usage: "[--force | --skip]",
      description: [
        "Revert the last file edit, byte for byte. Repeat it to go further back.",
        "  --force  revert it even though you have changed the file since",
        "  --skip   leave that edit as it is, so that the next /undo reaches the one before",
      ].join("\n"),
      effects: () => WRITES_PROJECT,
      run: async (args, context) => (await import("./undo-command.ts")).undo(args, context, await recorder()),
    },
    {
      name: "rewind",
      usage: "[TURN | undo] [options]",
      description: [
        "Return the conversation, the files or both to the start of a turn.",
        "Alone it lists the turns. With a turn it shows what would change. `undo` takes back the last rewind.",
        "  --yes           go ahead",
        "  --files         only the files",
        "  --conversation  only the conversation",
        "  --force         also revert what you changed yourself since",
      ].join("\n"),
      effects(args) {
        const words = args.split(/\s+/);
        if (args === "" || words.includes("--conversation")) return [];
        return words.includes("--yes") ? WRITES_PROJECT : READS_PROJECT;
      },
      run: async (args, context) =>
        (await import("./rewind-command.ts")).rewind(args, context, await recorder(), lasting),
    },
    {
      name: "fork",
      usage: "[KEY] [--at TURN]",
      description: "Continue in a copy of this conversation.\n  --at TURN  copy it only up to the start of that turn",
      run: async (args, context) => (await import("./fork-command.ts")).fork(args, context, lasting),
    },
    {
      name: "diff",
      usage: "[REF] [--stat]",
      description: "Show the project's changes against HEAD or another commit, and name its untracked files.",
      immediate: true,
      effects: () => READS_PROJECT,
      run: async (args, context) => (await import("./diff-command.ts")).showDiff(args, context),
    },
  ];

  return {
    commands,
    async aroundCall(allowed, run) {
      // A normal chat runs no programs and cannot rewind, and its edits are recorded one by one.
      const wanted = options.settings.undo.snapshots && allowed.context.origin.role !== "normal";
      if (wanted && !onlyReads(allowed.effects)) await (await recorder()).beforeCall(allowed);
      return run();
    },
    afterTurn: async (_end, session) => (await loading)?.afterTurn(session),
    close: async (session) => (await loading)?.close(session),
  };
}

/** The edits that `/undo` can still revert, oldest first. */
export async function pendingEdits(session: SessionContext): Promise<FileEdit[]> {
  const { readTimeline, standingEdits } = await import("./timeline.ts");
  return standingEdits(await readTimeline(session)).map(({ data }) => data);
}

/** The patch of all that a session changed, without the files that `withholds` names. */
export async function changesOf(
  session: SessionContext,
  home: StoreHome,
  withholds: (path: string) => boolean,
): Promise<string> {
  return (await import("./changes.ts")).changesOf(session, home, withholds);
}

/** Removes a session's snapshots, and all file content that no other session's snapshots hold. */
export async function purgeSnapshots(home: StoreHome, session: string): Promise<void> {
  await (await import("./store/cleanup.ts")).purgeSnapshots(home, session);
}
