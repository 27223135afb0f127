-- `version` is a hash of the project file's text, which `text` holds without its passwords.

CREATE TABLE project_versions (
    project TEXT NOT NULL,
    number BIGINT NOT NULL,
    version TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    body BYTEA NOT NULL,
    text BYTEA NOT NULL,
    PRIMARY KEY (project, number)
);

-- `cipher` is a nonce and the value under AES-256-GCM, with the key that `key_id` names.

CREATE TABLE secrets (
    name TEXT NOT NULL PRIMARY KEY,
    key_id TEXT NOT NULL,
    saved_at BIGINT NOT NULL,
    cipher BYTEA NOT NULL
);
