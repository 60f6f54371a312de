import { CambiumError, errnoOf, messageOf } from "@cambium/protocol";

export function isBusy(error: unknown): boolean {
  return errnoOf(error).startsWith("SQLITE_BUSY");
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(errnoOf(error)) || error instanceof SyntaxError;
}

/** Turns whatever SQLite or the file system threw into an error that says what to do. */
export function journalError(file: string, error: unknown): CambiumError {
  if (error instanceof CambiumError) return error;
  return new CambiumError("journal", explain(file, error), { cause: error });
}

function explain(file: string, error: unknown): string {
  const code = errnoOf(error);
  if (isDamage(error)) {
    return `The journal ${file} is damaged (${messageOf(error)}) and was left as it is. Restore a backup of it, or move it away to start afresh.`;
  }
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT)/.test(code)) {
    return `The disk that holds ${file} is full. Free some space and resume the session: everything before this step is saved.`;
  }
  if (code.startsWith("SQLITE_IOERR")) {
    return `Could not read or write ${file} (${code}). Check the disk and its free space, then resume the session.`;
  }
  if (isBusy(error)) return `Another program keeps ${file} locked. Close it and try again.`;
  return `Could not use the journal ${file}: ${messageOf(error)}. Check that its folder is yours and writable, or set CAMBIUM_HOME to one that is.`;
}
