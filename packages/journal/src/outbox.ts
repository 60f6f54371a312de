import { hash } from "node:crypto";
import type { Database, DeadPost, Outbox, Post, QueuedPost, SqlValue } from "@cambium/protocol";

const COLUMNS = `id, entry, destination, part, revision, content, session, attempted_at AS attemptedAt, failures,
  retry_at AS retryAt`;
const PENDING = "FROM outbox WHERE receipt IS NULL AND died_at IS NULL";
// With a bare parameter as its limit, SQLite would plan the statement again for every call.
const LIMIT = "LIMIT ? + 0";
const DEAD = "FROM outbox WHERE died_at IS NOT NULL";

function idOf({ entry, destination, part, revision }: Omit<Post, "content">): string {
  return hash("sha256", JSON.stringify([entry, destination, part, revision]));
}

export function createOutbox(db: Database): Outbox {
  const update = async (change: string, ...values: SqlValue[]): Promise<void> =>
    void (await db.write(() => db.run(`UPDATE outbox SET ${change} WHERE id = ?`, ...values), { sync: true }));
  const posts = <Row extends QueuedPost>(sql: string, ...values: SqlValue[]): Promise<Row[]> =>
    db.read(() => db.all<Row>(sql, ...values).map((row) => ({ ...row, content: JSON.parse(row.content as string) })));
  return {
    put: (added, deadBecause) =>
      db.write(
        () => {
          for (const post of added) {
            const { entry, destination, part, revision, content, session = null } = post;
            db.run(
              `INSERT OR IGNORE INTO outbox (id, entry, destination, part, revision, content, session, died_at, reason)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
              ...[idOf(post), entry, destination, part, revision, JSON.stringify(content), session],
              ...(deadBecause ? [Date.now(), deadBecause] : [null, null]),
            );
          }
        },
        { sync: true },
      ),
    pending: (destination, limit = -1) =>
      destination === undefined
        ? posts(`SELECT ${COLUMNS} ${PENDING} ORDER BY position LIMIT ?`, limit)
        : posts(`SELECT ${COLUMNS} ${PENDING} AND destination = ? ORDER BY position ${LIMIT}`, destination, limit),
    destinations: () =>
      db.read(() => db.all<Post>(`SELECT DISTINCT destination ${PENDING}`).map(({ destination }) => destination)),
    attempt: (id) => update("attempted_at = coalesce(attempted_at, ?)", Date.now(), id),
    confirm: (id, receipt) => update("receipt = ?, content = 'null'", receipt, id),
    receipt: (entry, destination) =>
      db.read(() => {
        const id = idOf({ entry, destination, part: 0, revision: 0 });
        return db.get<{ receipt: string | null }>("SELECT receipt FROM outbox WHERE id = ?", id)?.receipt ?? undefined;
      }),
    postpone: (id, { failures, retryAt }) => update("failures = ?, retry_at = ?", failures, Math.ceil(retryAt), id),
    bury: (id, reason) => update("failures = failures + 1, died_at = ?, reason = ?", Date.now(), reason, id),
    dead: (limit) =>
      posts<DeadPost>(`SELECT ${COLUMNS}, reason, died_at AS diedAt ${DEAD} ORDER BY position LIMIT ?`, limit),
    revive: (id) =>
      db.write(
        () =>
          db.run(
            "UPDATE outbox SET died_at = NULL, reason = NULL, failures = 0, retry_at = 0 WHERE id = ? AND died_at IS NOT NULL",
            id,
          ) > 0,
        { sync: true },
      ),
    depth: () =>
      db.read(
        () =>
          db.get(`SELECT (SELECT count(*) ${PENDING}) AS pending, (SELECT count(*) ${DEAD}) AS dead`) as {
            pending: number;
            dead: number;
          },
      ),
  };
}
