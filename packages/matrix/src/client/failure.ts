import { CambiumError } from "@cambium/protocol";

export type FailureKind =
  /** The network or the homeserver broke. Only this kind and `auth` can pass by themselves. */
  | "unavailable"
  | "auth"
  /** Not in the room, or not allowed to do that there. */
  | "forbidden"
  | "not_found"
  | "too_large"
  | "invalid";

export class MatrixFailure extends CambiumError {
  override readonly name = "MatrixFailure";
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string, options?: ErrorOptions) {
    super(kind === "auth" ? "config" : "failed", message, options);
    this.kind = kind;
  }
}

/** There is no working token, and no password to get one with. */
export class PasswordNeeded extends MatrixFailure {
  constructor(problem: string) {
    super("auth", `${problem} Run "cambium-bot configure", or set matrix.user and matrix.password.`);
  }
}

export function failedAs(error: unknown, ...kinds: FailureKind[]): error is MatrixFailure {
  return error instanceof MatrixFailure && kinds.includes(error.kind);
}
