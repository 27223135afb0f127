-- A `head` is what a list shows, and a `body` is the rest. Both are sealed JSON.

CREATE TABLE evaluation_sets (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    version BIGINT NOT NULL,
    head BYTEA NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (project, id)
);

CREATE TABLE evaluation_reports (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    set_id TEXT NOT NULL,
    cancelled BIGINT NOT NULL,
    head BYTEA NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (project, id)
);
