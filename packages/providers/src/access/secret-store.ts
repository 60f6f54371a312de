import { chmodSync, existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { CambiumError } from "@cambium/protocol";
import * as z from "zod";
import { readUserFile } from "./user-file.ts";

export const DEFAULT_SLOT = "default";
export const SLOT_NAME = /^[A-Za-z\d][\w.-]{0,63}$/;

/** A sign-in. It records who issued it, so that its refresh token can go to no one else. */
export interface Login {
  access_token: string;
  refresh_token?: string | undefined;
  /** In milliseconds since the epoch. */
  expires_at?: number | undefined;
  renew_at?: number | undefined;
  client_id: string;
  token_url: string;
  revocation_url?: string | undefined;
  /** The issuer takes a client secret only in the Authorization header. */
  basic_auth?: boolean | undefined;
}

/** An API key, or a sign-in. */
export type Credential = string | Login;

export interface Slot {
  provider: string;
  slot: string;
}

/** One owner-only file for each slot, at `provider/<provider>/<slot>`. */
export interface SecretStore {
  pathOf(slot: Slot): string;
  slots(): Slot[];
  /** Needs no lock, since a slot is replaced in one step. */
  read(slot: Slot): Credential | undefined;
  /** Stores what `next` returns, or empties the slot for `undefined`. No other change to the slot overlaps it. */
  change<Next extends Credential | undefined>(slot: Slot, next: () => Next | Promise<Next>): Promise<Next>;
}

export function createSecretStore(dataDir: string): SecretStore {
  const root = join(dataDir, "secrets");
  const pathOf = ({ provider, slot }: Slot): string => join(root, "provider", checkedName(provider), checkedName(slot));
  return {
    pathOf,
    slots: () =>
      namesIn(join(root, "provider")).flatMap((provider) =>
        namesIn(join(root, "provider", provider)).map((slot) => ({ provider, slot })),
      ),
    read(slot) {
      const path = pathOf(slot);
      const text = readUserFile(path)?.trim();
      if (!text) return undefined;
      const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
      if (mode & 0o077 && process.platform !== "win32") {
        throw new CambiumError("config", `${path} is open to other users. Run "chmod 600" on it.`);
      }
      return text.startsWith("{") ? parseLogin(text, path, slot) : text;
    },
    async change(slot, next) {
      const path = pathOf(slot);
      const { withFileLock, writePrivateFile } = await import("./private-file.ts");
      return withFileLock(join(root, "locks", slot.provider, slot.slot), async () => {
        chmodSync(root, 0o700);
        const credential = await next();
        if (credential === undefined) rmSync(path, { force: true });
        else writePrivateFile(path, `${typeof credential === "string" ? credential : JSON.stringify(credential)}\n`);
        return credential;
      });
    },
  };
}

export function secretsOf(credential: Credential | undefined): (string | undefined)[] {
  return typeof credential === "object" ? [credential.access_token, credential.refresh_token] : [credential];
}

/** The command that fills a slot, quoted for a message. */
export function loginCommand({ provider, slot }: Slot): string {
  return `"cambium auth login ${provider}${slot === DEFAULT_SLOT ? "" : ` --slot ${slot}`}"`;
}

export function checkedName(name: string): string {
  if (SLOT_NAME.test(name)) return name;
  throw new CambiumError(
    "config",
    `${JSON.stringify(name.slice(0, 80))} cannot name a provider or a slot. Use up to 64 letters, digits, dots, dashes and underscores.`,
  );
}

function namesIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  try {
    return readdirSync(folder)
      .filter((name) => SLOT_NAME.test(name))
      .sort();
  } catch {
    // Reading the slot that is needed reports the fault, with its path.
    return [];
  }
}

function parseLogin(text: string, path: string, slot: Slot): Login {
  const login = z.object({
    access_token: z.string(),
    refresh_token: z.string().optional(),
    expires_at: z.number().optional(),
    renew_at: z.number().optional(),
    client_id: z.string().min(1),
    token_url: z.url(),
    revocation_url: z.url().optional(),
    basic_auth: z.boolean().optional(),
  });
  try {
    return login.parse(JSON.parse(text));
  } catch {
    // The parser's own message would quote the file.
    throw new CambiumError("config", `${path} is damaged. Run ${loginCommand(slot)} to replace it.`);
  }
}
