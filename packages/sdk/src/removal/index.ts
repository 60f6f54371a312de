export { type Aftermath, removeSelected, type Selection, selectSessions } from "./named.ts";
export { backupsOf, type Expired, removeFiles, removeIdle, type Stores, scrubStores } from "./remove.ts";
export type { Worktree } from "./worktrees.ts";
