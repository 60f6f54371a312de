import { type JsonObject, messageOf } from "@cambium/protocol";
import { ConnectionError, createClient, HTTPError, MatrixError, type MatrixClient as Sdk } from "matrix-js-sdk";
import type { ClientOptions } from "./account.ts";
import type { Database } from "./database.ts";
import { driveEncryption, type Encryption, masterKeyOf } from "./encryption.ts";
import { failedAs, MatrixFailure } from "./failure.ts";
import { bodyOf, type Fetch, fetchPatiently, refusal } from "./http.ts";
import { establishIdentity, readRecoveryKey } from "./identity.ts";
import { createKeyStore } from "./key-store.ts";
import type { Login } from "./login.ts";
import type { RoomStates } from "./room-state.ts";
import { sdkLogger } from "./sdk-log.ts";
import { answerVerifications } from "./verification.ts";

export interface RequestOptions {
  query?: Record<string, string | number | undefined>;
  body?: JsonObject;
  /** The version of the client API, by default `v3`. */
  version?: string;
  signal?: AbortSignal | undefined;
}

/** The SDK, bound to one device of the account. */
export interface Device {
  id: string;
  sdk: Sdk;
  /** Missing when `e2ee` is off. */
  encryption: Encryption | undefined;
  /** With the token, renewed if need be. */
  fetch: Fetch;
  request(method: "GET" | "POST" | "PUT", path: string, options?: RequestOptions): Promise<JsonObject>;
  /** Makes sure that the homeserver has this device's keys and no others. Once is enough. */
  publish(): Promise<void>;
  close(): Promise<void>;
}

export interface DeviceOptions extends ClientOptions {
  db: Database;
  login: Login;
  rooms: RoomStates;
  onLateKey(roomId: string): void;
  /** The homeserver's time, as it answers. */
  onTime(time: number): void;
}

export async function openDevice(options: DeviceOptions): Promise<Device> {
  const { account, directory, db, login, log } = options;
  const { server, userId, deviceId } = login.current;
  const closing = new AbortController();
  const keys = createKeyStore(db, deviceId);
  const replaced = (): MatrixFailure => new MatrixFailure("unavailable", `Device ${deviceId} was logged out.`);

  const fetch: Fetch = async (url, init = {}) => {
    const signal = AbortSignal.any([closing.signal, ...[init.signal, options.signal].flatMap((given) => given ?? [])]);
    if (init.method !== "GET") await keys.saved();
    for (let renewed = false; ; renewed = true) {
      if (login.current.deviceId !== deviceId) throw replaced();
      const { token } = login.current;
      const headers = new Headers(init.headers);
      headers.set("authorization", `Bearer ${token}`);
      const response = await fetchPatiently(url, { ...init, headers, signal });
      const body = response.status === 401 ? await bodyOf(response.clone()) : {};
      if (renewed || body.errcode !== "M_UNKNOWN_TOKEN") return response;
      await login.renew(token, body.soft_logout === true ? "kept" : "deleted");
    }
  };

  const sdk: Sdk = createClient({
    baseUrl: server,
    userId,
    deviceId,
    logger: sdkLogger(log),
    fetchFn: fetch as typeof globalThis.fetch,
    verificationMethods: ["m.sas.v1"],
    cryptoCallbacks: {
      async getSecretStorageKey() {
        const [id, key] = [await sdk.secretStorage.getDefaultKeyId(), readRecoveryKey(account, directory)];
        return id && key ? [id, key] : null;
      },
    },
  });

  // The SDK never clears a request's timer, which would keep a closed client's process alive. `fetch` has its own.
  const send = sdk.http.requestOtherUrl.bind(sdk.http);
  sdk.http.requestOtherUrl = (method, url, body, given) =>
    send(method, url, body, given && { ...given, localTimeoutMs: undefined });

  async function request(method: string, path: string, given: RequestOptions = {}): Promise<JsonObject> {
    const url = sdk.http.getUrl(path, given.query, `/_matrix/client/${given.version ?? "v3"}`);
    const response = await fetch(url, {
      method,
      signal: given.signal ?? null,
      ...(method !== "GET" && {
        headers: { "content-type": "application/json" },
        body: JSON.stringify(given.body ?? {}),
      }),
    });
    if (!response.ok) throw refusal(response.status, await bodyOf(response));
    const time = Date.parse(response.headers.get("date") ?? "");
    // Nothing between here and the homeserver keeps a copy of a sync.
    if (path === "/sync" && !Number.isNaN(time)) options.onTime(time);
    return response.json().then(
      (body) => body as JsonObject,
      (error: unknown) => {
        throw new MatrixFailure("unavailable", `The homeserver's answer was cut short: ${messageOf(error)}`);
      },
    );
  }

  async function close(): Promise<void> {
    closing.abort();
    sdk.stopClient();
    await keys.close();
  }

  let encryption: Encryption | undefined;
  if (account.e2ee) {
    await keys
      .open((cryptoDatabasePrefix) => sdk.initRustCrypto({ cryptoDatabasePrefix }))
      .catch(async (error: unknown) => {
        await close();
        const advice = "Restore it from a backup, or move it away to log in as a new device.";
        throw new MatrixFailure("auth", `The keys in ${db.file} cannot be loaded: ${messageOf(error)}. ${advice}`);
      });
    encryption = driveEncryption({ ...options, sdk, keys });
    answerVerifications(sdk, account.operators, log);
  }

  async function publishedKey(): Promise<string | undefined> {
    const answer = await request("POST", "/keys/query", { body: { device_keys: { [userId]: [deviceId] } } });
    const devices = answer.device_keys as Record<string, Record<string, { keys: Record<string, string> }>> | undefined;
    return devices?.[userId]?.[deviceId]?.keys[`ed25519:${deviceId}`];
  }

  async function sign(): Promise<void> {
    try {
      if (await establishIdentity(sdk, account, directory, log).catch(rethrow)) db.set("signed", deviceId);
    } catch (error) {
      // Encryption works without either, and not every homeserver offers them.
      if (!failedAs(error, "forbidden", "not_found", "invalid")) throw error;
      log.warn({ advice: error.message }, "Cross-signing or key backup could not be set up.");
    }
  }

  let published = false;
  async function publish(): Promise<void> {
    if (published || !encryption) return;
    const theirs = await publishedKey();
    if (theirs && theirs !== (await sdk.getCrypto()?.getOwnDeviceKeys())?.ed25519) {
      throw new MatrixFailure(
        "auth",
        `Device ${deviceId} of ${userId} has encryption keys that are not those in ${db.file}, so its token is another ` +
          "client's. Move the file away, remove matrix.access_token and log in with a password to get a device of its own.",
      );
    }
    if (!theirs && db.get("published") === deviceId) {
      await login.renew(login.current.token, "deleted");
      throw replaced();
    }
    if (!theirs) {
      await encryption.exchangeKeys();
      if (!(await publishedKey()))
        throw new MatrixFailure("unavailable", "The homeserver did not take this device's keys.");
    }
    db.set("published", deviceId);
    if (db.get("signed") !== deviceId) await sign();
    published = true;
    log.info(
      { user: userId, device: deviceId, master_key: await masterKeyOf(sdk, userId) },
      "The Matrix device is ready.",
    );
  }

  return { id: deviceId, sdk, encryption, fetch, request, publish, close };
}

/** Throws what the SDK threw as a `MatrixFailure`. */
export function rethrow(error: unknown): never {
  if (error instanceof HTTPError) {
    throw refusal(error.httpStatus ?? 500, error instanceof MatrixError ? (error.data as JsonObject) : {});
  }
  throw error instanceof ConnectionError ? new MatrixFailure("unavailable", error.message) : error;
}
