"""The tables of the present format. docs/gradebook.md describes them for users."""

APPLICATION = 0x54475244  # "TGRD"
FORMAT = 2

# A column named `moment` has no type, as it holds either an ISO date or a number of days.
_TABLES = """
CREATE TABLE setup (
    one INTEGER PRIMARY KEY CHECK (one = 1), set_name TEXT NOT NULL, set_nearby TEXT, stamp TEXT NOT NULL,
    outline TEXT NOT NULL, secret TEXT NOT NULL, confined INTEGER NOT NULL, platform TEXT NOT NULL,
    download TEXT NOT NULL, download_nearby TEXT, regrades INTEGER NOT NULL, unfinished INTEGER NOT NULL DEFAULT 0);
CREATE TABLE policy (
    one INTEGER PRIMARY KEY CHECK (one = 1), deadline TEXT, zone TEXT NOT NULL, percent REAL NOT NULL,
    percent_of TEXT NOT NULL, grace_minutes INTEGER NOT NULL, cutoff INTEGER);
CREATE TABLE disallowed_modules (name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE files (
    work TEXT NOT NULL, path TEXT NOT NULL, content TEXT NOT NULL, size INTEGER NOT NULL,
    PRIMARY KEY (work, path)) WITHOUT ROWID;
CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT, work TEXT NOT NULL, grading TEXT NOT NULL, status TEXT NOT NULL,
    result BLOB NOT NULL, UNIQUE (grading, work));
CREATE TABLE start_pages (
    problem TEXT NOT NULL, work TEXT NOT NULL, page TEXT NOT NULL, PRIMARY KEY (problem, work)) WITHOUT ROWID;

CREATE TABLE students (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, aliases TEXT NOT NULL, file TEXT NOT NULL,
    forgotten_up_to INTEGER NOT NULL DEFAULT 0, reported TEXT) WITHOUT ROWID;
CREATE TABLE roster (student TEXT NOT NULL, name TEXT NOT NULL, keys TEXT NOT NULL);
CREATE INDEX roster_by_student ON roster (student);
CREATE TABLE team_members (team TEXT NOT NULL, member TEXT NOT NULL);
CREATE TABLE placements (
    student TEXT PRIMARY KEY, team TEXT NOT NULL, attempt INTEGER, own_attempt INTEGER) WITHOUT ROWID;
CREATE INDEX placements_by_team ON placements (team);
CREATE TABLE rulings (student TEXT PRIMARY KEY, ruling TEXT NOT NULL, reason TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE downloads (id INTEGER PRIMARY KEY, digest TEXT NOT NULL, trust TEXT NOT NULL);
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY, student TEXT NOT NULL, download INTEGER NOT NULL, work TEXT NOT NULL,
    refusal TEXT NOT NULL, submitted TEXT, late INTEGER, position INTEGER, team TEXT NOT NULL, origin TEXT NOT NULL,
    outdated INTEGER NOT NULL, repair INTEGER NOT NULL, replaces INTEGER, taken TEXT);
CREATE INDEX attempts_by_student ON attempts (student);
CREATE TABLE choices (
    id INTEGER PRIMARY KEY, student TEXT NOT NULL, attempt INTEGER NOT NULL, instead_of TEXT NOT NULL);

CREATE TABLE extensions (
    student TEXT NOT NULL, source TEXT NOT NULL, moment NOT NULL, reason TEXT NOT NULL,
    PRIMARY KEY (student, source)) WITHOUT ROWID;
CREATE TABLE arrivals (
    id INTEGER PRIMARY KEY AUTOINCREMENT, student TEXT NOT NULL, attempt INTEGER, moment NOT NULL,
    source TEXT NOT NULL, draft INTEGER NOT NULL, inherited INTEGER NOT NULL);
CREATE TABLE term_folders (path TEXT NOT NULL, slip_days INTEGER NOT NULL);
CREATE TABLE slip_days (student TEXT PRIMARY KEY, in_hand INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE marks (
    id INTEGER PRIMARY KEY, problem TEXT NOT NULL, layer TEXT NOT NULL, marker TEXT NOT NULL, time TEXT NOT NULL,
    score REAL, comment TEXT NOT NULL, reason TEXT NOT NULL, alone INTEGER NOT NULL, team TEXT NOT NULL,
    work TEXT NOT NULL, automatic REAL, possible REAL, inherited INTEGER NOT NULL);
CREATE TABLE mark_students (mark INTEGER NOT NULL, student TEXT NOT NULL, UNIQUE (student, mark));
CREATE INDEX mark_students_by_mark ON mark_students (mark);
CREATE TABLE mark_items (mark INTEGER NOT NULL, item INTEGER NOT NULL);
CREATE INDEX mark_items_by_mark ON mark_items (mark);
CREATE TABLE pins (
    mark INTEGER NOT NULL, document TEXT NOT NULL, name TEXT NOT NULL, page INTEGER NOT NULL, x REAL NOT NULL,
    y REAL NOT NULL, text TEXT NOT NULL);
CREATE INDEX pins_by_mark ON pins (mark);
CREATE TABLE removals (id INTEGER PRIMARY KEY, mark INTEGER NOT NULL, only_for TEXT);
CREATE INDEX removals_by_mark ON removals (mark);
CREATE TABLE renames (old TEXT NOT NULL, new TEXT NOT NULL);
CREATE TABLE rubric (
    id INTEGER PRIMARY KEY AUTOINCREMENT, problem TEXT NOT NULL, text TEXT NOT NULL, points REAL NOT NULL);
CREATE TABLE rubric_seeds (problem TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (problem, text)) WITHOUT ROWID;

CREATE TABLE exports (
    id INTEGER PRIMARY KEY, platform TEXT NOT NULL, student TEXT NOT NULL, grade TEXT NOT NULL,
    comment TEXT NOT NULL, title TEXT NOT NULL, sheet TEXT NOT NULL, time TEXT);
CREATE TABLE written (path TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE unpublished (student TEXT PRIMARY KEY) WITHOUT ROWID
"""

# These are run one by one, because `executescript` would commit the transaction that they are part of.
STATEMENTS = (*_TABLES.split(";"), f"PRAGMA application_id = {APPLICATION}", f"PRAGMA user_version = {FORMAT}")
