-- Times are microseconds since the Unix epoch.
CREATE TABLE runs (
    key        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    thread     TEXT,
    principal  TEXT,
    title      TEXT NOT NULL,
    scope      TEXT NOT NULL,
    graph      TEXT NOT NULL,
    fork_run   TEXT,
    fork_step  TEXT,
    imported   INTEGER NOT NULL,
    compacted  INTEGER NOT NULL,
    status     TEXT NOT NULL,
    verdict    TEXT,
    owner      TEXT,
    epoch      INTEGER NOT NULL,
    last_stop  INTEGER NOT NULL DEFAULT 0,
    started_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;

CREATE INDEX runs_by_thread ON runs (thread) WHERE thread IS NOT NULL;
CREATE INDEX runs_by_principal ON runs (principal) WHERE principal IS NOT NULL;

-- With a rowid, the rows of one commit share pages, whichever runs they belong to.
CREATE TABLE log (
    run   INTEGER NOT NULL,
    seq   INTEGER NOT NULL,
    label TEXT,
    body  BLOB NOT NULL,
    UNIQUE (run, seq)
) STRICT;

CREATE TABLE blobs (
    id    BLOB NOT NULL UNIQUE,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE blob_uses (
    run           INTEGER NOT NULL,
    is_attachment INTEGER NOT NULL,
    name          TEXT NOT NULL,
    blob          BLOB NOT NULL,
    PRIMARY KEY (run, is_attachment, name, blob)
) STRICT, WITHOUT ROWID;

CREATE INDEX blob_uses_by_blob ON blob_uses (blob);

CREATE TRIGGER drop_unused_blob AFTER DELETE ON blob_uses BEGIN
    DELETE FROM blobs WHERE id = OLD.blob
        AND NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob = OLD.blob);
END;

CREATE TABLE cancel_requests (
    run INTEGER PRIMARY KEY
) STRICT;

CREATE TRIGGER drop_run AFTER DELETE ON runs BEGIN
    DELETE FROM log WHERE run = OLD.key;
    DELETE FROM blob_uses WHERE run = OLD.key;
    DELETE FROM cancel_requests WHERE run = OLD.key;
END;

CREATE TRIGGER drop_cancel_request AFTER UPDATE OF last_stop ON runs BEGIN
    DELETE FROM cancel_requests WHERE run = OLD.key;
END;

CREATE TABLE items (
    namespace  TEXT NOT NULL,
    key        TEXT NOT NULL,
    expires_at INTEGER,
    value      BLOB NOT NULL,
    UNIQUE (namespace, key)
) STRICT;

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT, WITHOUT ROWID;
