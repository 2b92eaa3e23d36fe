"""The tables of `project.sqlite`, which holds the user's work."""

SCHEMA = """
CREATE TABLE reviews (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL DEFAULT 0);
CREATE TABLE settings (review INTEGER NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (review, name));
CREATE TABLE imports (
    id INTEGER PRIMARY KEY, review INTEGER NOT NULL, file TEXT NOT NULL, format TEXT NOT NULL,
    database TEXT NOT NULL, date TEXT NOT NULL, round INTEGER NOT NULL,
    origin TEXT NOT NULL,  -- "database" or "citations"
    records INTEGER NOT NULL, details TEXT NOT NULL,
    last_decision INTEGER NOT NULL  -- the id of the last decision before it
);
CREATE TABLE records (
    id INTEGER PRIMARY KEY, review INTEGER NOT NULL, import INTEGER NOT NULL, fingerprint TEXT NOT NULL,
    kept INTEGER NOT NULL,  -- the record that stands for this one's group of duplicates
    study TEXT NOT NULL DEFAULT ''
);
CREATE TABLE contents (id INTEGER PRIMARY KEY, fields TEXT NOT NULL);
CREATE TABLE originals (id INTEGER PRIMARY KEY, fields TEXT NOT NULL);
CREATE TABLE reference_lists (
    id INTEGER PRIMARY KEY, record INTEGER NOT NULL, names TEXT NOT NULL, cites TEXT NOT NULL
);
CREATE TABLE pairs (
    review INTEGER NOT NULL, first INTEGER NOT NULL, second INTEGER NOT NULL,
    state TEXT NOT NULL,  -- "merged", "doubtful" or "apart"
    why TEXT NOT NULL, PRIMARY KEY (first, second)
);
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY, review INTEGER NOT NULL, uuid TEXT NOT NULL UNIQUE, at TEXT NOT NULL,
    record INTEGER NOT NULL, stage TEXT NOT NULL, verdict TEXT NOT NULL, reviewer TEXT NOT NULL,
    reason TEXT NOT NULL, note TEXT NOT NULL, model TEXT NOT NULL, source TEXT NOT NULL,
    covers TEXT NOT NULL,  -- the duplicates that were merged into the record at the time
    undoes TEXT NOT NULL
);
CREATE TRIGGER keep_decisions BEFORE DELETE ON decisions BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER fix_decisions BEFORE UPDATE ON decisions BEGIN SELECT RAISE(ABORT, 'append-only'); END;
"""
