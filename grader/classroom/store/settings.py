"""The tables that concern the class as a whole: how it is graded, and its late policy."""

import os
import sqlite3
from pathlib import Path

from msgspec import json

from grader.base.outline import Outline
from grader.classroom.records import GradingSetup, Policy
from grader.classroom.store.columns import time_text, to_json, to_time

_SETUP = "set_name, set_nearby, stamp, outline, secret, confined, platform, download, download_nearby, regrades"


class StoredSettings:
    """A path is stored twice: as it is, and relative to the folder, which holds when both are moved together."""

    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db, self._folder = db, folder.resolve()

    def setup(self) -> GradingSetup | None:
        row = self._db.execute(f"SELECT {_SETUP} FROM setup").fetchone()
        if not row:
            return None
        set_name, set_nearby, stamp, outline, secret, confined, platform, download, download_nearby, regrades = row
        return GradingSetup(
            set=self._find(set_name, set_nearby),
            stamp=stamp,
            outline=json.decode(outline, type=Outline),
            secret=secret,
            confined=bool(confined),
            platform=platform,
            download=self._find(download, download_nearby),
            regrades=regrades,
        )

    def put_setup(self, setup: GradingSetup) -> None:
        grading = (setup.stamp, to_json(setup.outline), setup.secret, setup.confined)
        download = (setup.platform, setup.download, self._relative(setup.download))
        self._db.execute(
            f"INSERT OR REPLACE INTO setup (one, {_SETUP}, unfinished) VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (setup.set, self._relative(setup.set), *grading, *download, setup.regrades, self.unfinished()),
        )

    def unfinished(self) -> bool:
        """Tell whether a run has begun to grade what the class's marks do not show yet."""
        return bool(self._db.execute("SELECT 1 FROM setup WHERE unfinished").fetchone())

    def put_unfinished(self, unfinished: bool) -> None:
        self._db.execute("UPDATE setup SET unfinished = ?", (unfinished,))

    def policy(self) -> Policy:
        row = self._db.execute("SELECT * FROM policy").fetchone()
        return Policy(to_time(row[1]), *row[2:]) if row else Policy()

    def put_policy(self, policy: Policy) -> None:
        row = (time_text(policy.deadline), policy.zone, policy.percent, policy.of, policy.grace_minutes, policy.cutoff)
        self._db.execute("INSERT OR REPLACE INTO policy VALUES (1, ?, ?, ?, ?, ?, ?)", row)

    def disallowed_modules(self) -> tuple[str, ...]:
        return tuple(name for (name,) in self._db.execute("SELECT name FROM disallowed_modules ORDER BY name"))

    def put_disallowed_modules(self, names: tuple[str, ...]) -> None:
        self._db.execute("DELETE FROM disallowed_modules")
        self._db.executemany("INSERT OR IGNORE INTO disallowed_modules VALUES (?)", [(name,) for name in names])

    def _relative(self, path: str) -> str | None:
        if Path(path).anchor != self._folder.anchor:  # It is a registered name, or lies on another drive.
            return None
        return os.path.relpath(path, self._folder)

    def _find(self, path: str, relative: str | None) -> str:
        if relative and (self._folder / relative).exists():
            return os.path.normpath(self._folder / relative)
        return path
