-- Times are microseconds since the Unix epoch.
CREATE TABLE runs (
    key        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    thread     TEXT,
    principal  TEXT,
    title      TEXT NOT NULL,
    scope      TEXT NOT NULL,
    graph      TEXT NOT NULL,
    status     TEXT NOT NULL,
    owner      TEXT,
    epoch      INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;

CREATE INDEX runs_by_thread ON runs (thread) WHERE thread IS NOT NULL;
CREATE INDEX runs_by_principal ON runs (principal) WHERE principal IS NOT NULL;

-- `input` and `output` hold JSON as text, or the hash of a row of `blobs` as a blob.
CREATE TABLE log (
    run         INTEGER NOT NULL,
    seq         INTEGER NOT NULL,
    kind        TEXT NOT NULL,
    node        TEXT,
    iteration   INTEGER,
    branch      INTEGER,
    parent      INTEGER,
    at          INTEGER NOT NULL,
    duration_us INTEGER NOT NULL,
    label       TEXT,
    input       ANY,
    output      ANY,
    UNIQUE (run, seq)
) STRICT;

CREATE TABLE blobs (
    hash  BLOB NOT NULL UNIQUE,
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE attachments (
    run  INTEGER NOT NULL,
    name TEXT NOT NULL,
    hash BLOB NOT NULL,
    PRIMARY KEY (run, name)
) STRICT, WITHOUT ROWID;
