import { join } from "node:path";
import type { Log } from "@cambium/protocol";

/** The keys of the `matrix` settings that the client reads. */
export interface Account {
  server?: string | undefined;
  user?: string | undefined;
  password?: string | undefined;
  access_token?: string | undefined;
  recovery_key?: string | undefined;
  e2ee: boolean;
  operators: readonly string[];
  /** User ids, each with the master key that it must have for its events to count as verified. */
  trusted_keys?: Readonly<Record<string, string>> | undefined;
}

export interface ClientOptions {
  account: Account;
  /** The data folder. */
  directory: string;
  log: Log;
  signal?: AbortSignal;
}

export function databaseFile(directory: string): string {
  return join(directory, "matrix.db");
}

export function recoveryKeyFile(directory: string): string {
  return join(directory, "matrix-recovery-key");
}
