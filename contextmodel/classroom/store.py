"""A class's answers, in one SQLite file that knows its study. Nothing here can delete one."""

import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from contextmodel.classroom.experiment import Answer, Experiment
from contextmodel.reading.sources import File
from contextmodel.studies.errors import StudyError
from contextmodel.studies.study import Study

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"CtxM")
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL);
CREATE TABLE answers (
    participant TEXT NOT NULL, item TEXT NOT NULL, category TEXT NOT NULL, rating REAL
);
-- One rating of an item in each category, or one choice for it: sending twice counts once.
CREATE UNIQUE INDEX once
    ON answers (participant, item, CASE WHEN rating IS NULL THEN '' ELSE category END);
"""


class ClassFile:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().resolve()
        if not self.path.is_file():
            raise StudyError(f"There is no class file {path}. Check the path.")
        with self._database() as database:
            owner, version = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version")
            )
        if owner != _APPLICATION_ID:
            raise StudyError(f"{self.path.name} is not a class file. Give a new name to start one.")
        if version > FORMAT:
            raise StudyError(
                f"{self.path.name} has format {version}, and this contextmodel reads up to format "
                f"{FORMAT}. Install a newer contextmodel."
            )

    @staticmethod
    def blank(experiment: Experiment, saved_study: bytes) -> bytes:
        """The content of a new class file. Its secrets let links and logins survive a restart."""
        settings = {
            "study": saved_study,
            "fingerprint": experiment.fingerprint,
            "id": secrets.token_hex(8),
            "token": secrets.token_hex(12),
            "cookie_secret": secrets.token_bytes(32),
        }
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(_SCHEMA)
            with database:
                database.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
            return database.serialize()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        # The default journal keeps every answer in the one file, so that a copy of it is whole.
        try:
            address = f"{self.path.as_uri()}?mode=rw"
            with closing(sqlite3.connect(address, uri=True, timeout=20)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise StudyError(
                f"{self.path.name} cannot be used as a class file: {error}."
            ) from error

    @cached_property
    def settings(self) -> dict[str, Any]:
        with self._database() as database:
            return dict(database.execute("SELECT name, value FROM settings"))

    def remember(self, name: str, value: object) -> None:
        with self._database() as database:
            database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))
        self.settings[name] = value

    @property
    def saved_study(self) -> File:
        return File("study.zip", self.settings["study"])

    def is_of(self, experiment: Experiment) -> bool:
        return not experiment.obstacle and experiment.fingerprint == self.settings["fingerprint"]

    def add(self, answers: Iterable[Answer]) -> None:
        """Returns once the answers are on disk."""
        with self._database() as database:
            database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?)", answers)

    def size(self) -> int:
        with self._database() as database:
            return database.execute("SELECT count(*) FROM answers").fetchone()[0]

    def answered(self, study: Study) -> Study:
        """The study with the class's answers. Ids let one answer, so they are left behind."""
        with self._database() as database:
            rows = database.execute("SELECT * FROM answers ORDER BY rowid").fetchall()
        numbers: dict[str, str] = {}
        answers = [
            Answer(numbers.setdefault(who, str(len(numbers) + 1)), *rest) for who, *rest in rows
        ]
        return Experiment(study).answered(answers, "a class that took the experiment")
