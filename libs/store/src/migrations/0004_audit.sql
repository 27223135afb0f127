-- An entry's id begins with its time, so ids order and page the trail, and bound it in time.
CREATE TABLE audit (
    id TEXT NOT NULL PRIMARY KEY,
    principal TEXT NOT NULL,
    action TEXT NOT NULL,
    run TEXT,
    tokens BIGINT,
    body BYTEA NOT NULL
);
CREATE INDEX audit_by_principal ON audit (principal, id);
CREATE INDEX audit_by_action ON audit (action, id);
CREATE INDEX audit_by_run ON audit (run, id) WHERE run IS NOT NULL;
CREATE INDEX audit_of_tokens ON audit (principal, id, tokens) WHERE tokens IS NOT NULL;

-- The runs whose logs are in the trail, each as it was at `updated_at`. With 0 it may have more.
CREATE TABLE audited_runs (
    run TEXT NOT NULL PRIMARY KEY,
    updated_at BIGINT NOT NULL
);
CREATE INDEX audited_runs_open ON audited_runs (run) WHERE updated_at = 0;
