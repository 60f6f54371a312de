/** Marks the file as Cambium's: "Camb". */
export const APPLICATION_ID = 0x43616d62;

/** Each script takes the database from one version to the next. A released script never changes. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    key TEXT UNIQUE,
    kind TEXT NOT NULL,
    cwd TEXT NOT NULL,
    head TEXT,
    forked_from TEXT,
    parent_session TEXT,
    parent_call TEXT,
    title TEXT NOT NULL DEFAULT '',
    turns INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX sessions_by_parent ON sessions (parent_session) WHERE parent_session IS NOT NULL;

  -- Sessions whose rows are gone and whose text may still lie in free pages and backups.
  CREATE TABLE unscrubbed (session TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

  -- AUTOINCREMENT, so that a cursor is never given twice, even after a purge.
  CREATE TABLE entries (
    cursor INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    session TEXT NOT NULL,
    parent TEXT,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    body TEXT NOT NULL
  ) STRICT;
  CREATE INDEX entries_by_session ON entries (session);

  CREATE TABLE labels (
    session TEXT NOT NULL,
    label TEXT NOT NULL,
    cursor INTEGER NOT NULL,
    PRIMARY KEY (session, label)
  ) STRICT, WITHOUT ROWID;

  -- A consumed row keeps its key and loses its body, so that a repeated submission is still recognised.
  CREATE TABLE inbox (
    position INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    key TEXT NOT NULL,
    at INTEGER NOT NULL,
    body TEXT,
    UNIQUE (session, key)
  ) STRICT;
  CREATE INDEX inbox_waiting ON inbox (session, position) WHERE body IS NOT NULL;

  CREATE TABLE outbox (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    entry TEXT NOT NULL,
    destination TEXT NOT NULL,
    part INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    content TEXT NOT NULL,
    session TEXT,
    attempted_at INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    retry_at INTEGER NOT NULL DEFAULT 0,
    receipt TEXT,
    died_at INTEGER,
    reason TEXT
  ) STRICT;
  CREATE INDEX outbox_waiting ON outbox (destination, position) WHERE receipt IS NULL AND died_at IS NULL;
  CREATE INDEX outbox_dead ON outbox (position) WHERE died_at IS NOT NULL;

  -- The index keeps words and no text. A passage's id is its row in it.
  CREATE VIRTUAL TABLE search USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
  );
  CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    cursor INTEGER NOT NULL,
    label TEXT NOT NULL
  ) STRICT;
  CREATE INDEX passages_by_session ON passages (session);
  CREATE TABLE search_progress (cursor INTEGER NOT NULL) STRICT;
  INSERT INTO search_progress VALUES (0);

  -- A blob is stored just before the entry that names it. Until then only \`at\` says that it is wanted.
  CREATE TABLE blobs (id TEXT PRIMARY KEY, at INTEGER NOT NULL, bytes BLOB NOT NULL) STRICT;
  CREATE TABLE checkpoints (session TEXT PRIMARY KEY, body BLOB NOT NULL) STRICT;
  `,
];
