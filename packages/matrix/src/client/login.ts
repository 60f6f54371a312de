import type { JsonObject, Log } from "@cambium/protocol";
import { z } from "zod";
import type { Account } from "./account.ts";
import type { Database } from "./database.ts";
import { notAHomeserver, serverAddress } from "./discovery.ts";
import { MatrixFailure, PasswordNeeded } from "./failure.ts";
import { bodyOf, fetchPatiently, refusal } from "./http.ts";

export interface Credentials {
  server: string;
  userId: string;
  deviceId: string;
  /** When this device began. The homeserver knows no transaction id from before. */
  since: number;
  token: string;
  refreshToken?: string | undefined;
}

export interface Login {
  readonly current: Credentials;
  /** Replaces a token that was refused. The homeserver has either kept its device or deleted it. */
  renew(refused: string, device: "kept" | "deleted"): Promise<void>;
}

const Granted = z.object({
  access_token: z.string(),
  refresh_token: z.string().optional(),
  expires_in_ms: z.number().optional(),
});
const Owner = z.object({ user_id: z.string(), device_id: z.string() });

/** Uses the stored login where there is one, without needing the homeserver. */
export async function logIn(db: Database, account: Account, log: Log, signal: AbortSignal): Promise<Login> {
  const stored = db.get<Credentials>("login");
  const server = account.server ? serverAddress(account.server) : stored?.server;
  if (!server)
    throw new MatrixFailure("auth", 'No homeserver is set. Run "cambium-bot configure", or set matrix.server.');

  async function ask(path: string, init: RequestInit): Promise<JsonObject> {
    const response = await fetchPatiently(`${server}/_matrix/client/v3/${path}`, { ...init, signal });
    const body = await bodyOf(response);
    if (response.ok && Object.keys(body).length > 0) return body;
    if (response.status >= 500 || body.errcode) throw refusal(response.status, body);
    throw notAHomeserver(`${server}`);
  }
  const post = (path: string, body: JsonObject): Promise<JsonObject> =>
    ask(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
  const refused =
    (message: string) =>
    (error: unknown): never => {
      if (!(error instanceof MatrixFailure) || error.kind === "unavailable" || !/ M_/.test(error.message)) throw error;
      throw new MatrixFailure("auth", `${message} ${error.message}`);
    };

  const withPassword = async (user: string, device?: Credentials, expiring = false): Promise<Credentials> => {
    const answer = await post("login", {
      type: "m.login.password",
      identifier: { type: "m.id.user", user },
      password: account.password,
      device_id: device?.deviceId,
      initial_device_display_name: "Cambium",
      refresh_token: expiring,
    }).catch(refused(`${user} could not log in to ${server}. Check the user name and password.`));
    const { access_token: token, refresh_token: refreshToken, expires_in_ms } = Granted.parse(answer);
    const { user_id: userId, device_id: deviceId } = Owner.parse(answer);
    const credentials = { server, userId, deviceId, token, refreshToken, since: device?.since ?? Date.now() };
    // Asking for a refresh token shortens the token's life and dates every backup, so only ask where it expires anyway.
    return expires_in_ms && !expiring ? withPassword(userId, credentials, true) : credentials;
  };

  const withToken = async (token: string): Promise<Credentials> => {
    const answer = await ask("account/whoami", { headers: { authorization: `Bearer ${token}` } }).catch(
      refused("matrix.access_token was refused. Replace it, or remove it and set matrix.password."),
    );
    const owner = Owner.safeParse(answer).data;
    if (!owner) throw new MatrixFailure("auth", "matrix.access_token belongs to no device. Use one from a login.");
    const { user_id: userId, device_id: deviceId } = owner;
    if (account.user && !isSameUser(account.user, userId)) {
      throw new MatrixFailure("auth", `matrix.access_token belongs to ${userId}, but matrix.user is ${account.user}.`);
    }
    if (stored && (stored.deviceId !== deviceId || stored.userId !== userId)) {
      throw new MatrixFailure(
        "auth",
        `matrix.access_token belongs to device ${deviceId} of ${userId}, but ${db.file} holds the keys of device ` +
          `${stored.deviceId} of ${stored.userId}. Use that device's token, or move the file away to start afresh.`,
      );
    }
    return { server, userId, deviceId, token, since: stored?.since ?? Date.now() };
  };

  function first(): Credentials | Promise<Credentials> {
    if (stored && account.user && !isSameUser(account.user, stored.userId)) {
      const advice = "Give each account its own CAMBIUM_HOME, or move the file away.";
      throw new MatrixFailure(
        "auth",
        `matrix.user is ${account.user}, but ${db.file} belongs to ${stored.userId}. ${advice}`,
      );
    }
    // A stored token is never shown to a server other than the one that issued it.
    const usable = stored && stored.server === server;
    const token = account.access_token;
    if (token && (!usable || token !== db.get("configured-token"))) return withToken(token);
    if (usable) return stored;
    const user = stored?.userId ?? account.user;
    if (user && account.password) return withPassword(user, stored);
    throw new PasswordNeeded(`The bot is not logged in to ${server}.`);
  }

  async function renewed(old: Credentials, device: "kept" | "deleted"): Promise<Credentials> {
    if (old.refreshToken && device === "kept") {
      try {
        const granted = Granted.parse(await post("refresh", { refresh_token: old.refreshToken }));
        return { ...old, token: granted.access_token, refreshToken: granted.refresh_token ?? old.refreshToken };
      } catch (error) {
        if (!(error instanceof MatrixFailure) || error.kind === "unavailable") throw error;
      }
    }
    if (!account.password) {
      const what = device === "kept" ? "has expired" : "was logged out";
      throw new PasswordNeeded(`The Matrix login of ${old.userId} ${what}.`);
    }
    log.warn({ device: old.deviceId, state: device }, "The Matrix token was refused; logging in again.");
    return withPassword(old.userId, device === "kept" ? old : undefined);
  }

  let current = await first();
  db.transaction(() => {
    db.set("login", current);
    db.set("configured-token", account.access_token);
  });
  let renewal: Promise<void> | undefined;

  return {
    get current() {
      return current;
    },
    async renew(token, device) {
      if (token !== current.token) return;
      renewal ??= renewed(current, device).then(
        (credentials) => {
          renewal = undefined;
          current = credentials;
          db.set("login", current);
        },
        (error: unknown) => {
          // A wrong password stays wrong until a restart, and trying it again could lock the account.
          if (!(error instanceof MatrixFailure && error.kind === "auth")) renewal = undefined;
          throw error;
        },
      );
      await renewal;
    },
  };
}

function isSameUser(configured: string, userId: string): boolean {
  const name = configured.toLowerCase().replace(/^@/, "");
  const id = userId.toLowerCase().slice(1);
  return id === name || id.startsWith(`${name}:`);
}
