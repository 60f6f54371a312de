import { randomBytes } from "node:crypto";
import type { JsonObject } from "@cambium/protocol";
import { createScratch, type RunningProgram, waitFor } from "@cambium/testkit";
import { freePort } from "../config/free-port.ts";
import type { Python } from "./obtain.ts";

export interface Synapse extends AsyncDisposable {
  url: string;
  /** Kills it and starts it again on the same data and port. */
  restart(): Promise<void>;
}

const UNLIMITED = { per_second: 10_000, burst_count: 10_000 };

/** A homeserver on loopback with open registration, no rate limits, and no federation unless it is given a port for that. */
export async function startSynapse(python: Python, settings: JsonObject = {}, federation?: number): Promise<Synapse> {
  const scratch = createScratch({ git: false });
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  scratch.write("homeserver.yaml", JSON.stringify({ ...configuration(port, federation), ...settings }));
  scratch.write(
    "log.yaml",
    JSON.stringify({
      version: 1,
      handlers: { stderr: { class: "logging.StreamHandler" } },
      root: { level: "ERROR", handlers: ["stderr"] },
    }),
  );

  async function launch(): Promise<RunningProgram> {
    const args = [...python.args, "-m", "synapse.app.homeserver", "--config-path", "homeserver.yaml"];
    const running = scratch.start(python.program, args, { env: python.env });
    let ended = false;
    void running.exited.then(() => {
      ended = true;
    });
    const answers = async (): Promise<boolean> =>
      (await fetch(`${url}/_matrix/client/versions`).catch(() => undefined))?.ok ?? false;
    await waitFor(() => ended || answers(), { timeoutMs: 180_000 }).catch(() => {});
    if (await answers()) return running;
    await scratch.remove();
    throw new Error(`Synapse did not start:\n${running.stderr}`);
  }

  let running = await launch();
  return {
    url,
    async restart() {
      await running.kill();
      running = await launch();
    },
    [Symbol.asyncDispose]: scratch.remove,
  };
}

function configuration(port: number, federation: number | undefined): JsonObject {
  const listener = (at: number, name: string, tls: boolean): JsonObject => ({
    ...{ port: at, tls, bind_addresses: ["127.0.0.1"], type: "http" },
    resources: [{ names: [name] }],
  });
  return {
    server_name: "localhost",
    listeners: [listener(port, "client", false), ...(federation ? [listener(federation, "federation", true)] : [])],
    database: { name: "sqlite3", args: { database: "homeserver.db" } },
    media_store_path: "media",
    log_config: "log.yaml",
    signing_key: `ed25519 a_test ${randomBytes(32).toString("base64").replaceAll("=", "")}`,
    macaroon_secret_key: randomBytes(16).toString("hex"),
    report_stats: false,
    trusted_key_servers: [],
    federation_domain_whitelist: [],
    send_federation: false,
    presence: { enabled: false },
    enable_registration: true,
    enable_registration_without_verification: true,
    enable_authenticated_media: true,
    bcrypt_rounds: 4,
    filter_timeline_limit: 1000,
    // Without it the stock clients can be left with stale members after two events race. The bot does not ask for it.
    experimental_features: { msc4222_enabled: true },
    caches: { sync_response_cache_duration: 0 },
    rc_message: UNLIMITED,
    rc_registration: UNLIMITED,
    rc_room_creation: UNLIMITED,
    rc_media_create: UNLIMITED,
    rc_key_requests: UNLIMITED,
    rc_joins_per_room: UNLIMITED,
    rc_joins: { local: UNLIMITED, remote: UNLIMITED },
    rc_login: { address: UNLIMITED, account: UNLIMITED, failed_attempts: UNLIMITED },
    rc_invites: { per_room: UNLIMITED, per_user: UNLIMITED, per_issuer: UNLIMITED },
  };
}
