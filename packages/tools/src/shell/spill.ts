import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, type SessionContext } from "@cambium/protocol";

const MAX_MB = 64;
const MAX_FILES = 8;

/** A file for output that is too large to hold. */
export interface Spill {
  write(bytes: Buffer): void;
  /** Returns a sentence that says where the output is. */
  close(): string;
}

/** Only the newest files are kept, so that a noisy session cannot fill the disk. */
export function createSpills(directory: (session: SessionContext) => string): (session: SessionContext) => Spill {
  const paths: string[] = [];

  function create(folder: string): { path: string; fd: number } {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const path = join(folder, `output-${Math.random().toString(36).slice(2, 10)}.log`);
    const fd = openSync(path, "wx", 0o600);
    paths.push(path);
    for (const old of paths.splice(0, paths.length - MAX_FILES)) rmSync(old, { force: true });
    return { path, fd };
  }

  return (session) => {
    let file: { path: string; fd: number } | undefined;
    let room = MAX_MB * 1024 * 1024;
    let failure: string | undefined;
    return {
      write(bytes) {
        try {
          if (room > 0 && failure === undefined) {
            file ??= create(directory(session));
            // Writing synchronously holds the command back, where a queue would grow without bound.
            writeFileSync(file.fd, bytes.subarray(0, room));
          }
          room -= bytes.length;
        } catch (error) {
          failure = messageOf(error);
        }
      },
      close() {
        if (file) closeSync(file.fd);
        if (failure !== undefined || !file) return `It could not be saved: ${failure}.`;
        return `${room < 0 ? `Its first ${MAX_MB} MB are` : "All of it is"} in ${file.path}`;
      },
    };
  };
}
