import { chmodSync } from "node:fs";
import { CambiumError, messageOf } from "@cambium/protocol";
import type { Database } from "better-sqlite3";
import { isBusy } from "./failure.ts";
import { APPLICATION_ID } from "./schema.ts";

/** Reads the schema version, and refuses a database that is not ours to change. */
export function checkedVersion(db: Database, latest: number): number {
  const { version, application, tables } = db
    .prepare(
      `SELECT user_version AS version, application_id AS application, (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_user_version, pragma_application_id`,
    )
    .get() as Record<"version" | "application" | "tables", number>;
  if (tables > 0 && application !== APPLICATION_ID) {
    throw new CambiumError(
      "journal",
      `${db.name} is not a Cambium journal and was left as it is. Move it away, or set CAMBIUM_HOME.`,
    );
  }
  if (version > latest) {
    throw new CambiumError(
      "journal",
      `${db.name} was written by a newer Cambium (format ${version}; this one reads up to ${latest}). Upgrade Cambium.`,
    );
  }
  return version;
}

export function migrate(db: Database, migrations: readonly string[]): void {
  const version = checkedVersion(db, migrations.length);
  if (version === migrations.length) return;
  const apply = db.transaction(() => {
    // Read again under the write lock: several processes may be creating the same new database.
    for (const script of migrations.slice(checkedVersion(db, migrations.length))) db.exec(script);
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.pragma(`user_version = ${migrations.length}`);
  }).immediate;
  if (version === 0) {
    apply();
    return;
  }

  takeExclusively(db, "upgraded");
  const backup = `${db.name}.v${version}-${Date.now()}.bak`;
  db.prepare("VACUUM INTO ?").run(backup);
  chmodSync(backup, 0o600);
  try {
    apply();
  } catch (error) {
    const message = `Upgrading ${db.name} failed (${messageOf(error)}). It is unchanged, and a copy is in ${backup}.`;
    throw new CambiumError("journal", message, { cause: error });
  }
  db.pragma("locking_mode = NORMAL");
  // The exclusive lock is given up only at the next access.
  checkedVersion(db, migrations.length);
}

/** Every open connection to a WAL database holds a shared lock, so this succeeds only when there is no other. */
export function takeExclusively(db: Database, purpose: string): void {
  const patience = db.pragma("busy_timeout", { simple: true });
  db.pragma("busy_timeout = 500");
  db.pragma("locking_mode = EXCLUSIVE");
  try {
    db.exec("BEGIN IMMEDIATE; COMMIT");
  } catch (error) {
    if (!isBusy(error)) throw error;
    throw new CambiumError(
      "journal",
      `${db.name} cannot be ${purpose} while another process has it open. Stop other Cambium processes and try again.`,
    );
  }
  db.pragma(`busy_timeout = ${patience}`);
}
