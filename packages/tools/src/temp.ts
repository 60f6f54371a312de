import { tmpdir } from "node:os";
import { resolve } from "node:path";

/** Where temporary files go. It is absolute, since the watchdog and git work from other directories. */
export function tempOf(env: Readonly<Record<string, string | undefined>>): string {
  return resolve(env.TMPDIR || tmpdir());
}
