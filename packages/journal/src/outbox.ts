import { hash } from "node:crypto";
import type { Outbox, QueuedPost } from "@cambium/protocol";
import type { Database } from "./database.ts";

export function createOutbox(db: Database): Outbox {
  const synced = async (work: () => unknown): Promise<void> => void (await db.write(work, { sync: true }));
  return {
    put: (posts) =>
      synced(() => {
        for (const { entry, destination, part, revision, content } of posts) {
          db.run(
            "INSERT OR IGNORE INTO outbox (id, entry, destination, part, revision, content) VALUES (?, ?, ?, ?, ?, ?)",
            hash("sha256", JSON.stringify([entry, destination, part, revision])),
            ...[entry, destination, part, revision, JSON.stringify(content)],
          );
        }
      }),
    pending: (destination) =>
      db.read(() =>
        db
          .all<QueuedPost & { content: string }>(
            `SELECT id, entry, destination, part, revision, content, attempted_at AS attemptedAt FROM outbox
             WHERE receipt IS NULL AND destination = coalesce(?, destination) ORDER BY position`,
            destination ?? null,
          )
          .map((row) => ({ ...row, content: JSON.parse(row.content) })),
      ),
    attempt: (id) =>
      synced(() => db.run("UPDATE outbox SET attempted_at = coalesce(attempted_at, ?) WHERE id = ?", Date.now(), id)),
    confirm: (id, receipt) =>
      synced(() => db.run("UPDATE outbox SET receipt = ?, content = 'null' WHERE id = ?", receipt, id)),
  };
}
