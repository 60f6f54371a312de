export { type Forgotten, forgetSessions, vaultPagesOf } from "./quotations.ts";
export { type Expired, removeFiles, removeIdle, type Stores } from "./remove.ts";
export { type Worktree, worktreesOf } from "./worktrees.ts";
