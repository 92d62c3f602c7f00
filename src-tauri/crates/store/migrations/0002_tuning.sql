-- An attempt that a later one has replaced. The two share a position.
ALTER TABLE runs ADD COLUMN superseded INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN is_unsafe INTEGER NOT NULL DEFAULT 0;
DROP INDEX runs_of_session;
CREATE INDEX runs_of_session ON runs (session_id, position, status, contender, workload, superseded, is_unsafe);

-- Hundreds of values that most runs of a contender share, so each distinct set is kept once.
CREATE TABLE settings (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    key TEXT NOT NULL,
    settings TEXT NOT NULL,
    PRIMARY KEY (session_id, key)
) STRICT;
