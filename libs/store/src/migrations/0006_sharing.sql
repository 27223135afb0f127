-- What a home with SQLite keeps in files. Processes that share PostgreSQL have no folder in common.

-- `chat` is a hash of the principal and the session. Ids rise with time.
CREATE TABLE uploads (
    id TEXT NOT NULL PRIMARY KEY,
    chat TEXT NOT NULL,
    body BYTEA NOT NULL
);
CREATE INDEX uploads_by_chat ON uploads (chat, id);

CREATE TABLE upload_parts (
    upload TEXT NOT NULL,
    part BIGINT NOT NULL,
    bytes BYTEA NOT NULL,
    PRIMARY KEY (upload, part)
);

CREATE TABLE project_texts (
    project TEXT NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL,
    body BYTEA NOT NULL
);
