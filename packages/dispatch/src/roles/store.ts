import { type Chat, chatKey, type Database } from "@cambium/protocol";

export const ROLE_TABLES = `
  CREATE TABLE admins (chat TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  CREATE TABLE spent_bootstrap_keys (sha256 TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  CREATE TABLE bootstrap_attempts (failures INTEGER NOT NULL, locked_until INTEGER NOT NULL) STRICT;
  INSERT INTO bootstrap_attempts VALUES (0, 0);
`;

export type ChatRole = "admin" | "normal";

export interface Attempts {
  failures: number;
  lockedUntil: number;
}

/** What changes anything belongs inside the database's `write`. */
export interface RoleStore {
  roleOf(chat: Chat): ChatRole;
  setRole(chat: Chat, role: ChatRole): void;
  hasAdmin(): boolean;
  isSpent(sha256: string): boolean;
  /** Makes an admin with the key of this digest. */
  promote(chat: Chat, sha256: string): void;
  attempts(): Attempts;
  setAttempts(attempts: Attempts): void;
}

export function createRoleStore(db: Database): RoleStore {
  const store: RoleStore = {
    roleOf: (chat) => (db.get("SELECT 1 FROM admins WHERE chat = ?", chatKey(chat)) ? "admin" : "normal"),
    setRole: (chat, role) =>
      void db.run(
        role === "admin" ? "REPLACE INTO admins VALUES (?)" : "DELETE FROM admins WHERE chat = ?",
        chatKey(chat),
      ),
    hasAdmin: () => db.get("SELECT 1 FROM admins") !== undefined,
    isSpent: (sha256) => db.get("SELECT 1 FROM spent_bootstrap_keys WHERE sha256 = ?", sha256) !== undefined,
    promote(chat, sha256) {
      store.setRole(chat, "admin");
      store.setAttempts({ failures: 0, lockedUntil: 0 });
      db.run("REPLACE INTO spent_bootstrap_keys VALUES (?)", sha256);
    },
    attempts: () =>
      db.get<Attempts>("SELECT failures, locked_until AS lockedUntil FROM bootstrap_attempts") as Attempts,
    setAttempts: ({ failures, lockedUntil }) =>
      void db.run("UPDATE bootstrap_attempts SET failures = ?, locked_until = ?", failures, lockedUntil),
  };
  return store;
}
