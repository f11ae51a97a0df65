"""Moves a gradebook of format 1 into the present tables, so that everyone keeps their grade."""

import re
import sqlite3
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import json
from msgspec.structs import replace

from grader.base.results import Result
from grader.classroom.records import Arrival, Attempt, ExportedGrade, Extension, GradingSetup, Placement, Policy
from grader.classroom.store import schema
from grader.classroom.store.attempts import Attempts
from grader.classroom.store.migration_of_marks import CountedWork, migrate_marks
from grader.classroom.store.outputs import Outputs
from grader.classroom.store.settings import StoredSettings
from grader.classroom.store.students import Students
from grader.classroom.store.times import Times
from grader.classroom.store.work import StoredWork

OLD_TABLES = "settings students handins files results marks rubric extensions arrivals written".split()  # noqa: SIM905


class OldTime(msgspec.Struct):
    when: datetime | float
    reason: str = ""
    digest: str = ""


def migrate(db: sqlite3.Connection, folder: Path) -> None:
    """Bring a format-1 gradebook up to date. The caller holds one transaction around all of this."""
    for table in OLD_TABLES:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for statement in schema.STATEMENTS:
        db.execute(statement)
    settings = {name: json.decode(value) for name, value in db.execute("SELECT * FROM old_settings")}
    if "setup" in settings:  # Without it, the first run was refused before it stored anything.
        setup = _settings(StoredSettings(db, folder), settings)
        _work(db, setup)
        placements = _students(db, settings)
        _times(db, placements)
        migrate_marks(db, setup.outline, _counted_work(db, placements))
        _outputs(db, settings)
    for table in OLD_TABLES:
        db.execute(f"DROP TABLE old_{table}")


def _settings(table: StoredSettings, settings: dict[str, Any]) -> GradingSetup:
    for heading in settings["setup"]["outline"]["problems"].values():
        heading["by_hand"] = heading["kind"] == "written"
    setup = msgspec.convert(settings["setup"], GradingSetup)
    table.put_setup(setup)
    table.put_policy(msgspec.convert(settings.get("policy", {}), Policy))
    return setup


def _work(db: sqlite3.Connection, setup: GradingSetup) -> None:
    for (digest,) in db.execute("SELECT digest FROM old_files").fetchall():
        [(packed,)] = db.execute("SELECT content FROM old_files WHERE digest = ?", (digest,))
        db.execute("DELETE FROM old_files WHERE digest = ?", (digest,))  # The new rows can then reuse the space.
        StoredWork(db).put(digest, msgspec.msgpack.decode(packed))
    db.execute(
        "INSERT INTO results SELECT NULL, digest, ?, status, result FROM old_results WHERE current", [setup.grading]
    )


def _students(db: sqlite3.Connection, settings: dict[str, Any]) -> dict[str, Placement]:
    db.execute("INSERT INTO students SELECT id, name, aliases, file, 0, reported FROM old_students")
    attempts, turns = Attempts(db), settings.get("turns", {})
    downloads = {turn: attempts.add_download("", "trusted") for turn in sorted({0, *turns.values()})}
    own = {}
    for row in db.execute("SELECT * FROM old_handins").fetchall():
        own[row[0]] = _attempts(db, row, downloads[turns.get(row[0], 0)], settings["setup"]["platform"])

    placements = {}
    for id, team, source in db.execute("SELECT id, team, source FROM old_students"):
        counted, latest = own.get(source or id), own.get(id)
        team = team or (counted.team if counted else "")
        placements[id] = Placement(team, counted.id if counted else None, latest.id if latest else None)
    Students(db).put_placements(placements)
    Students(db).put_listed_teams(settings.get("groups", {}))

    for id, digest in settings.get("repairs", {}).items():
        if id in own and own[id].digest != digest:  # Given again, this repair must not replace the later work.
            attempts.add(replace(own[id], digest=digest, refusal="", repair=True, replaces=None, outdated=True))
    for id, digest in settings.get("repairs", {}).items():
        db.execute("UPDATE attempts SET repair = 1 WHERE student = ? AND work = ?", (id, digest))
    return placements


def _attempts(db: sqlite3.Connection, row: tuple[Any, ...], download: int, platform: str) -> Attempt:
    """Store a student's one submission, after the attempt that it replaced if it was a repair."""
    student, digest, refusal, submitted, late, origin, team, replaced = row
    origin = json.decode(origin)
    attachment = re.search(r"_(\d+)_$", origin.get("prefix", "")) if platform == "canvas" else None
    attempt = Attempt(
        student=student,
        download=download,
        digest=digest,
        refusal=refusal,
        submitted=datetime.fromisoformat(submitted) if submitted else None,
        late=None if late is None else bool(late),
        order=int(attachment[1]) if attachment else None,
        team=team,
        origin=origin,
    )
    if replaced:  # This holds the digest of the original or, if that could not be read, the refusal.
        readable = re.fullmatch("[0-9a-f]{32}", replaced)
        original = replace(attempt, digest=replaced if readable else "", refusal="" if readable else replaced)
        attempt = replace(attempt, repair=True, replaces=Attempts(db).add(original))
    return replace(attempt, id=Attempts(db).add(attempt))


def _times(db: sqlite3.Connection, placements: dict[str, Placement]) -> None:
    times = Times(db)
    for student, value in db.execute("SELECT * FROM old_extensions"):
        old = json.decode(value, type=OldTime)
        times.put_extension(student, Extension(old.when, old.reason))
    for student, value in db.execute("SELECT * FROM old_arrivals ORDER BY student"):
        old, attempt = json.decode(value, type=OldTime), placements.get(student, Placement()).attempt
        for_other_work = bool(attempt and old.digest not in ("", Attempts(db).get(attempt).digest))
        times.give(student, attempt, Arrival(old.when, inherited=for_other_work))


def _counted_work(db: sqlite3.Connection, placements: dict[str, Placement]) -> dict[str, CountedWork]:
    counted = {}
    for id, placement in placements.items():
        digest = Attempts(db).get(placement.attempt).digest if placement.attempt else ""
        row = db.execute("SELECT result FROM old_results WHERE digest = ?", (digest,)).fetchone()
        result = msgspec.msgpack.decode(row[0], type=Result) if row else None
        counted[id] = CountedWork.of(placement.team, digest, result)
    return counted


def _outputs(db: sqlite3.Connection, settings: dict[str, Any]) -> None:
    db.execute("INSERT INTO written SELECT * FROM old_written")
    Outputs(db).add_unpublished(settings.get("unpublished", []))
    for key, values in settings.get("exported", {}).items():
        platform, _, student = key.partition("/")
        for value in values:  # Grades and the digests of comments, which have 12 digits, were in one list.
            exported = ExportedGrade("", value) if re.fullmatch("[0-9a-f]{12}", value) else ExportedGrade(value)
            Outputs(db).add_exports(platform, {student: exported})
