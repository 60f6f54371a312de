import { type Log, messageOf } from "@cambium/protocol";
import type { MatrixClient as Sdk } from "matrix-js-sdk";
import {
  CryptoEvent,
  type VerificationRequest,
  VerificationRequestEvent,
  type Verifier,
  VerifierEvent,
} from "matrix-js-sdk/lib/crypto-api/index.js";
import type { RoomEvent } from "./port.ts";

export function isVerificationStep({ type, content }: RoomEvent): boolean {
  return type.startsWith("m.key.verification.") || content.msgtype === "m.key.verification.request";
}

/**
 * Lets an operator verify the bot by comparing emoji with its log, which the homeserver cannot alter. Nobody compares
 * on the bot's side, so this earns the operator no trust: only `trusted_keys` does.
 */
export function answerVerifications(sdk: Sdk, operators: readonly string[], log: Log): void {
  /** The SDK holds a request only weakly, and one that is collected hears no more. */
  const latest = new Map<string, VerificationRequest>();

  async function verify(request: VerificationRequest): Promise<void> {
    const operator = request.otherUserId;
    latest.set(operator, request);
    const started = new Promise<Verifier>((resolve) => {
      request.on(VerificationRequestEvent.Change, () => request.verifier && resolve(request.verifier));
    });
    await request.accept();
    const verifier = await started;
    verifier.on(VerifierEvent.ShowSas, ({ sas, confirm }) => {
      const emoji = sas.emoji?.map(([symbol, name]) => `${symbol} ${name}`).join(", ");
      log.warn(
        { operator, emoji, numbers: sas.decimal?.join(" ") },
        "Verification: confirm only if your client shows these.",
      );
      confirm().catch((error: Error) => verifier.cancel(error));
    });
    await verifier.verify();
    log.info({ operator }, "An operator has verified the bot.");
  }

  sdk.on(CryptoEvent.VerificationRequestReceived, (request) => {
    // Verifying another device of the bot's own account would hand it the account's secrets.
    if (request.isSelfVerification || !operators.includes(request.otherUserId)) return;
    verify(request).catch((error: unknown) => log.warn({ error: messageOf(error) }, "A verification did not finish."));
  });
}
