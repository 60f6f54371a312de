export { type Forgotten, forgetSessions, vaultPagesOf } from "./quotations.ts";
export { backupsOf, type Expired, removeFiles, removeIdle, type Stores, scrubStores } from "./remove.ts";
export { type Worktree, worktreesOf } from "./worktrees.ts";
