export { vaultPagesOf } from "@cambium/context-edit";
export { type Forgotten, forgetSessions } from "./quotations.ts";
export { backupsOf, type Expired, removeFiles, removeIdle, type Stores, scrubStores } from "./remove.ts";
export { type Worktree, worktreesOf } from "./worktrees.ts";
