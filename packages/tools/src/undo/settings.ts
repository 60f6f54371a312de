import { type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

export const undoSettings = {
  undo: settingGroup({
    snapshots: setting(z.boolean().default(true), {
      description: "Takes the snapshots that let /rewind restore files. /undo works without them.",
    }),
    keep_days: setting(z.int().positive().default(30), {
      description: "Days after which a snapshot is removed.",
      project: "never",
    }),
    max_files: setting(z.int().positive().default(100_000), {
      description: "New untracked files above which a snapshot falls back to tracked and touched files.",
    }),
    max_total_mb: setting(z.number().positive().default(500), {
      description: "Megabytes of new untracked files above which a snapshot falls back in the same way.",
    }),
    max_file_mb: setting(z.number().positive().max(1000).default(20), {
      description: "Megabytes above which a file is left out of snapshots.",
    }),
  }),
};

export type UndoSettings = SettingsOf<typeof undoSettings>;
