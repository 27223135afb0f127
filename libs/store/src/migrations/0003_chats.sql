-- A chat is its runs. It has a row here only if it was made empty or was given a title.
-- `chat` is a hash of its id.
CREATE TABLE chats (
    principal TEXT NOT NULL,
    chat TEXT NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (principal, chat)
);

-- `token` is a hash of the caller and their key.
CREATE TABLE idempotency_keys (
    token TEXT NOT NULL PRIMARY KEY,
    used_at BIGINT NOT NULL,
    body BYTEA NOT NULL
);
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (used_at);
