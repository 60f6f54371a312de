export { MIGRATIONS as JOURNAL_MIGRATIONS } from "../schema.ts";
export { type Backup, type BackupOrder, createBackup, type Part } from "./create.ts";
export { inspectDatabase } from "./inspect.ts";
export { type Manifest, verifyBackup } from "./manifest.ts";
export { type RestoreOrder, restoreBackup } from "./restore.ts";
