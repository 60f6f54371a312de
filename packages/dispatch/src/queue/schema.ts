/** Drops the text of dead letters that belong to a session, or that were refused in its chat. */
export const QUEUE_PURGE = `UPDATE inbound SET state = 'done', body = NULL, reason = NULL
  WHERE state = 'dead' AND ? IN (session, (SELECT session FROM chats WHERE key = chat AND inbound.session IS NULL))`;

export const QUEUE_TABLES = `
  -- \`cursor\` is where following the session takes up again. \`unsettled\` marks work that has no inbound row.
  CREATE TABLE chats (
    key TEXT PRIMARY KEY,
    session TEXT,
    cursor INTEGER NOT NULL DEFAULT 0,
    unsettled INTEGER NOT NULL DEFAULT 0
  ) STRICT, WITHOUT ROWID;

  -- A row that is done keeps its id and loses its body, so that a repeated message is still recognised.
  CREATE TABLE inbound (
    position INTEGER PRIMARY KEY,
    chat TEXT NOT NULL,
    id TEXT NOT NULL,
    at INTEGER NOT NULL,
    state TEXT NOT NULL,
    lane TEXT NOT NULL,
    available_at INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    starts INTEGER NOT NULL DEFAULT 0,
    round INTEGER NOT NULL DEFAULT 0,
    session TEXT,
    reason TEXT,
    body TEXT,
    UNIQUE (chat, id)
  ) STRICT;
  CREATE INDEX inbound_open ON inbound (chat, position) WHERE state IN ('pending', 'processing');
  CREATE INDEX inbound_processing ON inbound (chat) WHERE state = 'processing';
  CREATE INDEX inbound_metered ON inbound (chat, at) WHERE lane = 'metered';
  CREATE INDEX inbound_dead ON inbound (position) WHERE state = 'dead';

  -- Counting the rows for each message would make a backlog quadratic.
  CREATE TABLE depth (state TEXT PRIMARY KEY, rows INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  INSERT INTO depth VALUES ('pending', 0), ('processing', 0), ('dead', 0);
  CREATE TRIGGER inbound_added AFTER INSERT ON inbound BEGIN
    UPDATE depth SET rows = rows + 1 WHERE state = new.state;
  END;
  CREATE TRIGGER inbound_moved AFTER UPDATE OF state ON inbound BEGIN
    UPDATE depth SET rows = rows - 1 WHERE state = old.state;
    UPDATE depth SET rows = rows + 1 WHERE state = new.state;
  END;
  CREATE TRIGGER inbound_removed AFTER DELETE ON inbound BEGIN
    UPDATE depth SET rows = rows - 1 WHERE state = old.state;
  END;

  CREATE TABLE spend (
    day TEXT NOT NULL,
    payer TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    cost REAL NOT NULL,
    PRIMARY KEY (day, payer)
  ) STRICT, WITHOUT ROWID;
`;
