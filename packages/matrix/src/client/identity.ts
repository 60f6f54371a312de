import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { decodeTextFile, type Log, messageOf } from "@cambium/protocol";
import type { MatrixError, MatrixClient as Sdk, UIAuthCallback } from "matrix-js-sdk";
import { type CryptoApi, decodeRecoveryKey } from "matrix-js-sdk/lib/crypto-api/index.js";
import { type Account, recoveryKeyFile } from "./account.ts";
import { MatrixFailure } from "./failure.ts";

type Key = Uint8Array<ArrayBuffer>;

/** The configured recovery key, or else the one that an earlier start made. */
export function readRecoveryKey(account: Account, directory: string): Key | undefined {
  const file = recoveryKeyFile(directory);
  const text = account.recovery_key ?? (existsSync(file) ? decodeTextFile(readFileSync(file)) : undefined);
  if (text === undefined) return undefined;
  try {
    return decodeRecoveryKey(text.replace(/\s/g, ""));
  } catch {
    const source = account.recovery_key ? "matrix.recovery_key" : file;
    throw new MatrixFailure("auth", `${source} is not a recovery key. One has 48 characters, in groups of four.`);
  }
}

/**
 * Gives the account a cross-signing identity and a key backup, both kept on the server under the recovery key, and
 * signs this device. Each step can be cut short and done again. An existing identity is never replaced, since everyone
 * who verified it would be warned. Resolves to whether the device is signed.
 */
export async function establishIdentity(sdk: Sdk, account: Account, directory: string, log: Log): Promise<boolean> {
  const crypto = sdk.getCrypto() as CryptoApi;
  const unsigned = (advice: string): false => {
    log.warn({ advice }, "This Matrix device is not cross-signed, so clients will show it as unverified.");
    return false;
  };
  const published = await crypto.userHasCrossSigningKeys();
  const { privateKeysCachedLocally, privateKeysInSecretStorage } = await crypto.getCrossSigningStatus();
  if (published && !privateKeysCachedLocally.masterKey && !privateKeysInSecretStorage) {
    return unsigned(
      "The account's identity is held by another client. Set up recovery there, then set matrix.recovery_key.",
    );
  }

  const [, storage] = (await sdk.secretStorage.getKey()) ?? [];
  const key = readRecoveryKey(account, directory);
  if (!storage) {
    const privateKey = key ?? (await createRecoveryKey(crypto, directory, log));
    await crypto.bootstrapSecretStorage({ createSecretStorageKey: async () => ({ privateKey }) });
  } else if (!key || !(await sdk.secretStorage.checkKey(key, storage))) {
    if (!account.recovery_key)
      return unsigned("The account already has a recovery key. Set matrix.recovery_key to it.");
    throw new MatrixFailure(
      "auth",
      `matrix.recovery_key is not the recovery key of ${sdk.getUserId()}. Correct or remove it.`,
    );
  }

  try {
    await crypto.bootstrapCrossSigning({
      setupNewCrossSigning: !published,
      authUploadDeviceSigningKeys: withPassword(sdk.getSafeUserId(), account.password),
    });
  } catch (error) {
    if ((error as MatrixError).httpStatus !== 401) throw error;
    return unsigned(`The homeserver wants a password for this. Set matrix.password. ${messageOf(error)}`);
  }
  await crypto.crossSignDevice(`${sdk.getDeviceId()}`);
  await crypto.userHasCrossSigningKeys();

  const backup = await crypto.getKeyBackupInfo();
  if (backup && (await sdk.secretStorage.isStored("m.megolm_backup.v1"))) {
    await crypto.loadSessionBackupPrivateKeyFromSecretStorage();
  } else if (!backup || (await crypto.isKeyBackupTrusted(backup)).trusted) await crypto.resetKeyBackup();
  else
    log.warn({ advice: "Delete it in the client that made it." }, "The account's key backup is not the bot's to use.");
  await crypto.checkKeyBackupAndEnable();
  return true;
}

/** On disk before the server hears of it, so that a crash cannot lock the account's secrets away. */
async function createRecoveryKey(crypto: CryptoApi, directory: string, log: Log): Promise<Key> {
  const { privateKey, encodedPrivateKey } = await crypto.createRecoveryKeyFromPassphrase();
  const file = recoveryKeyFile(directory);
  writeFileSync(`${file}.new`, `${encodedPrivateKey}\n`, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
  log.info({ file }, "Made a Matrix recovery key; keep a copy on another machine.");
  return privateKey;
}

function withPassword(user: string, password: string | undefined): UIAuthCallback<void> {
  return (upload) =>
    upload(null).catch((error: MatrixError) => {
      if (error.httpStatus !== 401 || !password) throw error;
      const identifier = { type: "m.id.user", user };
      return upload({ type: "m.login.password", identifier, password, session: error.data.session });
    });
}
