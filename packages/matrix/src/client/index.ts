import type { ClientOptions } from "./account.ts";
import type { MatrixClient } from "./port.ts";

export { type Account, type ClientOptions, databaseFile, recoveryKeyFile } from "./account.ts";
export { findHomeserver, probeHomeserver } from "./discovery.ts";
export { type FailureKind, failedAs, MatrixFailure, PasswordNeeded } from "./failure.ts";
export * from "./port.ts";

/** Logs in if need be, loads the device's keys and catches up. The SDK is not loaded before this is called. */
export async function openMatrixClient(options: ClientOptions): Promise<MatrixClient> {
  return (await import("./client.ts")).openClient(options);
}
