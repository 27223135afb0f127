-- Times are in microseconds. A `body` is sealed JSON, and a `topic` or `cue` is a hash of text.

CREATE TABLE review_items (
    project TEXT NOT NULL,
    id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    author TEXT NOT NULL,
    topic TEXT NOT NULL,
    cue TEXT NOT NULL,
    proposed_at BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (project, id)
);
CREATE INDEX review_items_by_cue ON review_items (project, cue, status);
CREATE INDEX review_items_by_topic ON review_items (project, topic);

CREATE TABLE feedback (
    project TEXT NOT NULL,
    run TEXT NOT NULL,
    principal TEXT NOT NULL,
    given_at BIGINT NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (project, run, principal)
);

CREATE TABLE rules (
    project TEXT NOT NULL,
    id BIGINT NOT NULL,
    principal TEXT NOT NULL,
    topic TEXT NOT NULL,
    status TEXT NOT NULL,
    confidence DOUBLE PRECISION NOT NULL,
    weighed_at BIGINT NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (project, id),
    UNIQUE (project, principal, topic)
);

CREATE TABLE memory_versions (
    project TEXT NOT NULL,
    principal TEXT NOT NULL,
    version BIGINT NOT NULL,
    saved_at BIGINT NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (project, principal, version)
);
