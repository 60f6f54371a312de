export type { Account, ClientOptions } from "./account.ts";
export { type FailureKind, failedAs, MatrixFailure } from "./failure.ts";
export * from "./port.ts";
