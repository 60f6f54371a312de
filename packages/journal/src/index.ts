export { openDatabase } from "./database.ts";
export { openJournal } from "./journal.ts";
export { fileLocks } from "./locks.ts";
export { restoreJournal } from "./restore.ts";
