"""A class's answers, in one SQLite file that knows its study. Nothing here can delete one."""

import os
import secrets
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from contextmodel.classroom.experiment import STAGES, Answer, Experiment, Participation, Trial
from contextmodel.reading.load import load_study
from contextmodel.reading.sources import File
from contextmodel.studies.errors import StudyError
from contextmodel.studies.study import Study

FORMAT = 2
# What students may see once they have finished, until the lecturer says otherwise.
ALLOWED = {"model": True, "class": False}
_APPLICATION_ID = int.from_bytes(b"CtxM")
_FORMAT_1 = f"""
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL);
CREATE TABLE answers (
    participant TEXT NOT NULL, item TEXT NOT NULL, category TEXT NOT NULL, rating REAL
);
-- One rating of an item in each category, or one choice for it: sending twice counts once.
CREATE UNIQUE INDEX once
    ON answers (participant, item, CASE WHEN rating IS NULL THEN '' ELSE category END);
"""
_TO_FORMAT_2 = """
BEGIN;
CREATE TABLE participants (
    participant TEXT PRIMARY KEY, condition TEXT NOT NULL, stage INTEGER NOT NULL
);
CREATE TABLE practice (
    participant TEXT NOT NULL, trial INTEGER NOT NULL, block INTEGER NOT NULL,
    item TEXT NOT NULL, response TEXT NOT NULL, feedback TEXT NOT NULL,
    PRIMARY KEY (participant, trial)
);
INSERT INTO participants
    SELECT participant, '', 2 + (count(DISTINCT item) >= {items}) FROM answers
    GROUP BY participant ORDER BY min(rowid);
INSERT INTO settings VALUES ('lecturer', '{lecturer}'), ('first format', {first});
PRAGMA user_version = 2;
COMMIT;
"""


class ClassFile:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().resolve()
        self.unread = ""  # why some answers could not be read, if so
        with self._database() as database:
            owner, self._format = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version")
            )
        if owner != _APPLICATION_ID:
            raise StudyError(f"{self.path.name} is not a class file. Give a new name to start one.")
        if self._format > FORMAT:
            raise StudyError(
                f"{self.path.name} has format {self._format}, and this contextmodel reads up to "
                f"format {FORMAT}. Install a newer contextmodel."
            )

    @staticmethod
    def blank(saved_study: bytes) -> bytes:
        """The content of a new class file. Its secrets let links and logins survive a restart."""
        settings = {
            "study": saved_study,
            "id": secrets.token_hex(8),
            "token": secrets.token_hex(12),
            "cookie_secret": secrets.token_bytes(32),
        }
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(_FORMAT_1)
            database.executescript(
                _TO_FORMAT_2.format(items=0, lecturer=secrets.token_hex(12), first=FORMAT)
            )
            with database:
                database.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
            return database.serialize()

    def make_ready(self) -> None:
        """Before a class adds to it: refuse a damaged file, and bring an older one up to date."""
        with self._database() as database:
            if (finding := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(" ".join(finding.split()))
            if self._format == 1:
                items, key = len(self.experiment.study.items), secrets.token_hex(12)
                database.executescript(_TO_FORMAT_2.format(items=items, lecturer=key, first=1))
        self._format = FORMAT
        vars(self).pop("settings", None)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        if not self.path.is_file():
            raise StudyError(f"There is no class file {self.path}. If it was moved, move it back.")
        try:
            # The default journal keeps every answer in the one file, so that a copy of it is whole.
            with closing(sqlite3.connect(self.path, timeout=20)) as database, database:
                database.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")
                yield database
        except sqlite3.OperationalError as error:
            raise StudyError(
                f"{self.path.name} cannot be used as a class file: {error}."
            ) from error
        except sqlite3.Error as error:
            raise StudyError(
                f"{self.path.name} is damaged, or is not a class file ({error}). "
                f"`contextmodel export {self.path.name}` saves what can be read of one."
            ) from error

    # Its settings

    @cached_property
    def settings(self) -> dict[str, Any]:
        with self._database() as database:
            return dict(database.execute("SELECT name, value FROM settings"))

    def remember(self, name: str, value: object) -> None:
        with self._database() as database:
            database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))
        self.settings[name] = value

    def allowed(self) -> dict[str, bool]:
        with self._database() as database:
            said = dict(
                database.execute("SELECT name, value FROM settings WHERE name LIKE 'show %'")
            )
        return {what: bool(said.get(f"show {what}", usual)) for what, usual in ALLOWED.items()}

    @property
    def saved_study(self) -> File:
        return File("study.zip", self.settings["study"])

    @cached_property
    def experiment(self) -> Experiment:
        return Experiment(load_study(self.saved_study))

    @property
    def key(self) -> str:
        """Under which a browser keeps its record."""
        return f"class-{self.settings['id']}"

    def is_of(self, experiment: Experiment) -> bool:
        """A class that began in format 1 goes on without the drawings that its study now has."""
        alike = "structure" if self.settings.get("first format", 1) == 1 else "fingerprint"
        return not experiment.obstacle and getattr(experiment, alike) == getattr(
            self.experiment, alike
        )

    # Its answers

    def deal(self, participant: str) -> str:
        """A newcomer's condition: one with the fewest people. Asking again gives the same."""
        with self._database() as database:
            database.execute("BEGIN IMMEDIATE")
            dealt = dict(database.execute("SELECT participant, condition FROM participants"))
            if participant not in dealt:
                dealt[participant] = min(
                    self.experiment.tasks, key=Counter(dealt.values()).__getitem__
                )
                database.execute(
                    "INSERT INTO participants VALUES (?, ?, 0)", (participant, dealt[participant])
                )
        return dealt[participant]

    def add(self, participations: Iterable[Participation]) -> None:
        """Returns once they are on disk. What a participant has sent before stays as it is."""
        with self._database() as database:
            for one in participations:
                (condition,) = database.execute(
                    "INSERT INTO participants VALUES (?, ?, ?) ON CONFLICT DO UPDATE "
                    "SET stage = max(stage, excluded.stage) RETURNING condition",
                    (one.participant, one.condition, STAGES.index(one.stage)),
                ).fetchone()
                if condition == one.condition:
                    database.executemany(
                        "INSERT OR IGNORE INTO practice VALUES (?, ?, ?, ?, ?, ?)", one.practice
                    )
                    database.executemany(
                        "INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?)", one.answers
                    )

    def size(self) -> int:
        """How many responses there are: trials of practice, where they make the curves."""
        table = "practice" if self.experiment.study.has_curves else "answers"
        with self._database() as database:
            return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    def head_count(self) -> dict[str, int]:
        """How many people are at each stage."""
        with self._database() as database:
            counts = dict(
                database.execute("SELECT stage, count(*) FROM participants GROUP BY stage")
            )
        return {stage: counts.get(place, 0) for place, stage in enumerate(STAGES)}

    def _rows(self, table: str) -> list[Any]:
        """As many as can be read, from both ends if the file is damaged in between."""
        rows: dict[int, Any] = {}
        if self._format == 1 and table != "answers":
            return []
        with self._database() as database:
            for order in ("ASC", "DESC"):
                try:
                    for number, *row in database.execute(
                        f"SELECT rowid, * FROM {table} ORDER BY rowid {order}"
                    ):
                        rows[number] = row
                    break
                except sqlite3.OperationalError:
                    raise
                except sqlite3.DatabaseError as error:
                    self.unread = (
                        f"{self.path.name} is damaged ({error}), so some answers are lost."
                    )
        return [rows[number] for number in sorted(rows)]

    def _numbered(self, table: str) -> tuple[list[Any], dict[str, str]]:
        """Its rows, and each person's condition. Ids let one answer, so they are left behind."""
        rows = self._rows(table)
        people = {who: where for who, where, _ in self._rows("participants")}
        ids = dict.fromkeys([*people, *(row[0] for row in rows)])
        numbers = {who: str(number) for number, who in enumerate(ids, start=1)}
        return [[numbers[who], *rest] for who, *rest in rows], {
            numbers[who]: one for who, one in people.items()
        }

    def answered(self, study: Study) -> Study:
        """The study with the class's answers."""
        origin = "a class that took the experiment"
        if study.has_curves:
            rows, conditions = self._numbered("practice")
            return Experiment(study).answered((), conditions, origin, map(Trial._make, rows))
        rows, conditions = self._numbered("answers")
        return Experiment(study).answered([Answer(*row) for row in rows], conditions, origin)

    def practice(self) -> pd.DataFrame:
        """Everybody's trials of practice, each person's in order."""
        rows, conditions = self._numbered("practice")
        table = pd.DataFrame(rows, columns=list(Trial._fields))
        if any(conditions.values()):
            table.insert(0, "condition", table["participant"].map(conditions))
        return table.sort_values(
            ["participant", "trial"], key=lambda one: one.astype(int), ignore_index=True
        )
