export type ErrorCode =
  /** A flag, setting or argument is wrong, or something needed is not set up. */
  | "config"
  | "provider"
  /** The journal could not be read or written. */
  | "journal"
  /** Another process owns the session. */
  | "session_busy"
  | "session_closed"
  | "not_found"
  | "invalid_edit"
  /** The final answer did not fit the schema that was asked for. */
  | "invalid_answer"
  /** A tool or command could not do what it was asked. */
  | "failed";

/** An expected failure. Its message says what happened and what to do, and is shown without a stack trace. */
export class CambiumError extends Error {
  override readonly name: string = "CambiumError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export type ProviderFailure =
  /** The prompt does not fit the model's window. */
  | "overflow"
  /** Replayed thinking was rejected; the request can succeed without it. */
  | "stale_thinking"
  | "auth"
  | "rate_limit"
  | "quota"
  | "timeout"
  /** The network, the server or the stream broke. */
  | "unavailable"
  | "invalid_request";

/** A request that failed for good: the provider has already made whatever retries were worth making. */
export class ProviderError extends CambiumError {
  override readonly name = "ProviderError";
  readonly kind: ProviderFailure;
  readonly status: number | undefined;

  constructor(kind: ProviderFailure, message: string, options?: ErrorOptions & { status?: number }) {
    super("provider", message, options);
    this.kind = kind;
    this.status = options?.status;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, code: ErrorCode): error is CambiumError {
  return error instanceof CambiumError && error.code === code;
}

/** The code of an error from the operating system or SQLite, such as `ENOENT`. Empty if it has none. */
export function errnoOf(error: unknown): string {
  return error instanceof Object && "code" in error ? String(error.code) : "";
}
