export { openJournal } from "./journal.ts";
export { restoreJournal } from "./restore.ts";
