export { type BackupReport, backUpBot, type RestoreReport, restoreBot } from "./backup.ts";
