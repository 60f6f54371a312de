import { createHash, timingSafeEqual } from "node:crypto";
import type { Chat } from "@cambium/protocol";
import type { RoleSettings } from "./settings.ts";
import type { RoleStore } from "./store.ts";

/** Makes `chat` the first admin, or says why not. Failures count over all chats, since a chat id costs nothing. */
export function bootstrapAdmin(
  store: RoleStore,
  settings: RoleSettings,
  chat: Chat,
  given: string | undefined,
  now: number = Date.now(),
): string | undefined {
  const key = settings.admin_bootstrap_key?.trim();
  if (!key) return "No admin_bootstrap_key is set, so only an admin can make this chat an admin.";
  if (store.hasAdmin()) return "There is an admin already. Ask it to use chat_set_role.";
  const { failures, lockedUntil } = store.attempts();
  if (now < lockedUntil)
    return `The bootstrap is locked after too many wrong keys, for ${minutes(lockedUntil - now)} more.`;
  const digest = digestOf(key);
  if (settings.admin_bootstrap_single_use && store.isSpent(digest.toString("hex")))
    return "The bootstrap key has been used. Whoever runs the bot can set a new one.";
  if (!given?.trim()) return "Give the bootstrap key.";

  if (timingSafeEqual(digestOf(given.trim()), digest)) return void store.promote(chat, digest.toString("hex"));
  if (failures + 1 < settings.admin_bootstrap_max_attempts) {
    store.setAttempts({ failures: failures + 1, lockedUntil: 0 });
    return "That is not the bootstrap key.";
  }
  const lockout = Math.ceil(settings.admin_bootstrap_lockout_minutes * 60_000);
  store.setAttempts({ failures: 0, lockedUntil: now + lockout });
  return `That is not the bootstrap key. The bootstrap is now locked for ${minutes(lockout)}.`;
}

function digestOf(key: string): Buffer {
  return createHash("sha256").update(key).digest();
}

function minutes(ms: number): string {
  return `${Math.ceil(ms / 60_000)} min`;
}
