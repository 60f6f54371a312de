export { type BackupReport, backUpBot, type RestoreReport, restoreBot } from "./backup.ts";
export { workDeadLetters } from "./dead-letters.ts";
export { createLog } from "./log.ts";
export { preflight } from "./preflight.ts";
