"""A study as one person takes it: what they see, in what order, and their answers."""

import hashlib
import json
import random
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from contextmodel.reading.study import with_table
from contextmodel.studies.design import Matrix
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study

_LIMITS = {"exemplars": 40, "test items": 40, "dimensions": 8, "categories and conjunctions": 10}
_FEWEST_PRACTICE, _MOST_PRACTICE = 16, 60


class Answer(NamedTuple):
    """A rating of an item in a category; or, with no rating, the category chosen for it."""

    participant: str
    item: str
    category: str
    rating: float | None


@dataclass(frozen=True)
class Participation:
    """One participant's way through: a screen of cases, the practice trials, a pause, the test."""

    participant: str
    practice: list[int]
    test: list[int]
    step: int
    answers: tuple[Answer, ...]

    @property
    def first_test_step(self) -> int:
        return len(self.practice) + 2

    @property
    def finished(self) -> bool:
        return self.step >= self.first_test_step + len(self.test)


class Experiment:
    def __init__(self, study: Study) -> None:
        self.study, self._words = study, study.about.presentation
        self.noun: str = self._words.get("noun", "item")
        self.columns = study.columns if study.rated else study.categories

    @property
    def obstacle(self) -> str:
        """Why nobody could take this experiment, or ""."""
        study = self.study
        sizes = (
            len(study.design.exemplars),
            *map(len, (study.items, study.dimensions, self.columns)),
        )
        for (what, most), size in zip(_LIMITS.items(), sizes, strict=True):
            if size > most:
                return f"This study has {size:,} {what}, and a person can take on {most} here."
        return "" if len(study.categories) > 1 else "This study has only one category to learn."

    @cached_property
    def fingerprint(self) -> str:
        """The same for two studies exactly when answers to one are answers to the other."""
        study, learned = self.study, self.study.design
        # Class files keep this, so what goes into it must never change.
        stimuli = [
            [
                [d.spell(value) for d, value in zip(learned.dimensions, row, strict=True)]
                for row in rows
            ]
            for rows in (learned.exemplars.values, study.test_items.values)
        ]
        training = learned.spelled_labels, learned.frequency.tolist()
        design = [stimuli, training, study.items, self.columns, study.units, study.rated]
        return hashlib.sha256(json.dumps(design).encode()).hexdigest()[:20]

    def readable(self, label: str) -> str:
        names = self._words.get("categories", {})
        return " and ".join(names.get(part, part) for part in label.split("&"))

    @property
    def category_names(self) -> list[str]:
        return [self.readable(name) for name in self.study.categories]

    @property
    def glossary(self) -> list[tuple[str, str]]:
        """The words that a participant saw for categories and dimensions, with their own names."""
        words = [
            *self._words.get("categories", {}).items(),
            *self._words.get("dimensions", {}).items(),
        ]
        return [(word, name) for name, word in words]

    def features(self, values: Matrix) -> list[tuple[str, str]]:
        """An item as a participant sees it: each dimension's name and the word for its value."""
        names, words = self._words.get("dimensions", {}), self._words.get("values", {})
        spelled = (
            (d.name, d.spell(v)) for d, v in zip(self.study.design.dimensions, values, strict=True)
        )
        return [
            (names.get(name, name), words.get(name, {}).get(value, value or "unknown"))
            for name, value in spelled
        ]

    def participation(self, record: Mapping[str, Any]) -> Participation:
        """What a browser's record says. Only the screens that were completed give answers."""
        participant, step = record["id"], int(record["step"])
        if not re.fullmatch(r"[0-9a-f]{32}", participant):
            raise InputError("The record of this experiment is damaged: its id is not one of ours.")
        practice, test = self._order(participant)
        if kept := record.get("order"):
            if [sorted(order) for order in kept] != [sorted(practice), sorted(test)]:
                raise InputError("The record of this experiment is of other trials.")
            practice, test = kept
        participation = Participation(participant, practice, test, step, ())
        done = test[: max(step - participation.first_test_step, 0)]
        answers = [a for row in done for a in self._answers(participant, row, record["fields"])]
        return replace(participation, answers=tuple(answers))

    def _order(self, participant: str) -> tuple[list[int], list[int]]:
        shuffler, frequency = random.Random(participant), self.study.design.frequency
        repeats = frequency / frequency.min()
        repeats *= min(1.0, _MOST_PRACTICE / repeats.sum())
        block = [row for row, times in enumerate(repeats) for _ in range(max(1, round(times)))]
        rounds = 1 if len(block) >= _FEWEST_PRACTICE else 2
        practice = [row for _ in range(rounds) for row in shuffler.sample(block, len(block))]
        count = len(self.study.items)
        return practice, shuffler.sample(range(count), count)

    def _answers(self, participant: str, row: int, fields: Mapping[str, Any]) -> Iterable[Answer]:
        item, (low, high) = self.study.items[row], self.study.units
        for place, category in enumerate(self.columns):
            if not self.study.rated and fields.get(f"choice-{row}") == str(place):
                yield Answer(participant, item, category, None)
            elif self.study.rated and (rating := fields.get(f"rating-{row}-{place}")) is not None:
                if not low <= float(rating) <= high:
                    raise InputError(f"The rating {rating} is off the scale.")
                yield Answer(participant, item, category, float(rating))

    def table(self, answers: Iterable[Answer]) -> pd.DataFrame:
        """Answers in the layout of responses.csv."""
        table = pd.DataFrame(list(answers), columns=list(Answer._fields))
        if self.study.rated:
            return table
        return table.drop(columns="rating").rename(columns={"category": "response"})

    def answered(self, answers: Iterable[Answer], origin: str) -> Study:
        """The study with these answers in place of its own, never beside them."""
        table, study = self.table(answers), self.study
        study = with_table(study, table) if len(table) else study.changed(answers=None)
        return study.changed(about=replace(study.about, simulated=False, responses_source=origin))
