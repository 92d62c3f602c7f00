CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT,
    started_at TEXT NOT NULL,
    ended_at TEXT,
    tags TEXT NOT NULL,
    notes TEXT NOT NULL,
    -- Rises with every change to the session or its runs, for those who follow it.
    revision INTEGER NOT NULL DEFAULT 0,
    activity TEXT
) STRICT;

-- Apart from sessions, whose rows are rewritten several times a second while they run.
CREATE TABLE setups (
    session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    setup TEXT NOT NULL
) STRICT;

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    position INTEGER NOT NULL,
    status TEXT NOT NULL,
    contender TEXT NOT NULL,
    workload TEXT NOT NULL,
    record TEXT NOT NULL,
    -- A cache: it is computed again from the ticks when the analysis version differs.
    summary TEXT,
    analysis_version INTEGER
) STRICT;
CREATE INDEX runs_of_session ON runs (session_id, position, status, contender, workload);

CREATE TABLE ticks (
    -- Never reused, so that a follower can ask for what came after the last one it saw.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    source TEXT NOT NULL,
    format INTEGER NOT NULL,
    data BLOB NOT NULL
) STRICT;
CREATE INDEX ticks_of_run ON ticks (run_id, id);

CREATE TABLE controls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    control TEXT NOT NULL
) STRICT;

-- No foreign key: a change must be undone even if its session is deleted.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL,
    change TEXT NOT NULL
) STRICT;
