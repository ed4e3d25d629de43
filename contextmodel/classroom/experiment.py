"""A study as one person takes it: what they are shown, and what their record says they answered."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from contextmodel.classroom.curves import with_curves
from contextmodel.classroom.pictures import Looks, looks_of
from contextmodel.reading.study import with_table
from contextmodel.studies.errors import InputError
from contextmodel.studies.schedule import run_length
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

_LIMITS = {"exemplars": 40, "test items": 40, "dimensions": 8, "categories and conjunctions": 10}
_MOST_CONDITIONS, _SHORTEST_BLOCK, _LONGEST_BLOCK, _MOST_BLOCKS = 12, 16, 60, 50
_MOST_TRIALS = 3000
STAGES = ("joined", "practising", "tested", "finished")


class Answer(NamedTuple):
    """A rating of an item in a category; or, with no rating, the category chosen for it."""

    participant: str
    item: str
    category: str
    rating: float | None


class Trial(NamedTuple):
    """A choice in practice, and the right one."""

    participant: str
    trial: int
    block: int
    item: str
    response: str
    feedback: str


@dataclass(frozen=True)
class Participation:
    participant: str
    condition: str
    stage: str
    practice: tuple[Trial, ...]
    answers: tuple[Answer, ...]

    @property
    def finished(self) -> bool:
        return self.stage == STAGES[-1]


class Task:
    """What one condition asks of a person."""

    def __init__(self, study: Study) -> None:
        self.study, self._said = study, study.about.presentation
        self.looks: Looks = looks_of(study)
        self.labels = list(dict.fromkeys(study.design.spelled_labels))
        possible = study.columns if study.rated else study.categories
        asked = self._said.get("asked", ()) if study.rated else ()
        self.columns = [name for name in possible if name in asked] or list(possible)

    @property
    def obstacle(self) -> str:
        study, looks = self.study, self.looks
        sizes = (
            len(study.design.exemplars),
            *map(len, (study.items, study.dimensions, self.columns)),
        )
        for (what, most), size in zip(_LIMITS.items(), sizes, strict=True):
            if size > most and not (what == "dimensions" and study.images):
                return f"This study has {size:,} {what}, and a person can take on {most} here."
        if (trials := self.blocks * len(self.block)) > _MOST_TRIALS and study.has_curves:
            return f"This study has {trials:,} trials, and a person can take {_MOST_TRIALS:,} here."
        names = (*study.design.exemplars.names, *study.items)
        every = zip(names, (*looks.exemplars, *looks.items), strict=True)
        if looks.any and (bare := [name for name, look in every if not look.picture]):
            return f"There is no picture of {listing(dict.fromkeys(bare))}."
        return looks.trouble or "This study has only one category to learn." * (
            len(self.labels) < 2
        )

    @cached_property
    def block(self) -> list[int]:
        """The exemplars of one block, each as often as its frequency has it."""
        if self.study.has_curves:
            return self.study.schedule.block(self.study.design)
        frequency = self.study.design.frequency
        repeats = frequency / frequency.min()
        repeats *= min(1.0, _LONGEST_BLOCK / repeats.sum())
        return [row for row, times in enumerate(repeats) for _ in range(max(1, round(times)))]

    @property
    def run(self) -> int:
        """How many trials go by between two looks at the criterion."""
        return run_length(self.study.design) if self.study.has_curves else len(self.block)

    @property
    def criterion(self) -> int:
        """How many runs in a row without an error end the practice; 0 if none do."""
        if self.study.has_curves:
            return self.study.schedule.criterion
        return max(self._said.get("criterion", int(self.looks.any)), 0)

    @property
    def blocks(self) -> int:
        """At most. Cases that are read as words are studied first, so they need little practice."""
        if self.study.has_curves:
            return self.study.schedule.blocks
        usual = 12 if self.looks.any else 1 if len(self.block) >= _SHORTEST_BLOCK else 2
        return min(max(self._said.get("blocks", usual), 1), _MOST_BLOCKS)

    def trials(self, participant: str, practice: Iterable[Any]) -> Iterable[Trial]:
        design = self.study.design
        for number, (row, label) in enumerate(practice):
            item, right = _at(design.exemplars.names, row), design.spelled_labels[row]
            block = 1 + number // len(self.block)
            yield Trial(participant, number + 1, block, item, _at(self.labels, label), right)

    def answers(self, participant: str, test: Iterable[Any]) -> Iterable[Answer]:
        low, high = self.study.units
        for row, given in test:
            item = _at(self.study.items, row)
            if not self.study.rated:
                (choice,) = given
                yield Answer(participant, item, _at(self.columns, choice), None)
                continue
            for category, rating in zip(self.columns, given, strict=True):
                if not low <= rating <= high:
                    raise ValueError(f"the rating {rating} is off the scale")
                yield Answer(participant, item, category, float(rating))


def _at(names: Any, place: Any) -> str:
    if type(place) is not int or place < 0:
        raise ValueError(f"{place!r} is no position")
    return names[place]


class Experiment:
    def __init__(self, study: Study) -> None:
        self.study, self._said = study, study.about.presentation
        self.noun: str = self._said.get("noun", "item")

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """By condition; the one key is "" where there are none."""
        return {name: Task(one) for name, one in self.study.parts.items()}

    @cached_property
    def obstacle(self) -> str:
        """Why nobody could take this experiment, or ""."""
        if (count := len(self.study.conditions)) > _MOST_CONDITIONS:
            return (
                f"This study has {count} conditions, and a class can be dealt {_MOST_CONDITIONS}."
            )
        return next(filter(None, (task.obstacle for task in self.tasks.values())), "")

    @cached_property
    def structure(self) -> str:
        """The same for two studies with the same items, categories and dimensions."""
        studies = {name: task.study for name, task in self.tasks.items()}
        return _digest(
            [
                [
                    name,
                    one.dimensions,
                    one.columns,
                    one.units,
                    one.rated,
                    one.items,
                    one.design.spelled_labels,
                ]
                + [
                    one.design.table(items)[list(one.dimensions)].to_csv()
                    for items in (one.design.exemplars, one.test_items)
                ]
                + [one.design.frequency.tolist()]
                for name, one in studies.items()
            ]
        )

    @cached_property
    def fingerprint(self) -> str:
        """The same for two studies exactly when a person would meet the same in both."""
        met = [
            [
                task.columns,
                task.block,
                task.blocks,
                task.criterion,
                list(map(self.readable, task.labels)),
            ]
            + [[look.picture, look.unseen] for look in (*task.looks.exemplars, *task.looks.items)]
            for task in self.tasks.values()
        ]
        return _digest([self.structure, met, self.ends, *["curves"] * self.study.has_curves])

    def readable(self, label: str) -> str:
        names = self._said.get("categories", {})
        return " and ".join(names.get(part, part) for part in label.split("&"))

    def word_for(self, name: str) -> str:
        """What a participant saw for a dimension or a category."""
        return self._said.get("dimensions", {}).get(name) or self.readable(name)

    @property
    def ends(self) -> list[str]:
        """The words for the lowest and the highest rating."""
        said = self._said.get("ends", ())
        return list(said) if len(said) == 2 else ["surely not", "surely"]

    @property
    def glossary(self) -> list[tuple[str, str]]:
        """The words that a participant saw for categories and dimensions, with their own names."""
        said = {**self._said.get("categories", {}), **self._said.get("dimensions", {})}
        return [(word, name) for name, word in said.items() if word.casefold() != name.casefold()]

    def participation(self, record: Mapping[str, Any]) -> Participation:
        """What a browser's record says. It holds only the screens that were completed."""
        try:
            who, task = record["id"], self.tasks[record["condition"]]
            if not re.fullmatch(r"[0-9a-f]{32}", who):
                raise ValueError("its id is not one of ours")
            tested = {row for row, _ in record["test"]}
            if len(record["practice"]) > task.blocks * len(task.block) or len(tested) < len(
                record["test"]
            ):
                raise ValueError("it has too many trials")
            practice = task.trials(who, record["practice"])
            answers = task.answers(who, record["test"])
            done = (
                record["testing"] if task.study.has_curves else len(tested) == len(task.study.items)
            )
            reached = [True, record["practice"], record["testing"], done]
            stage = [name for name, has in zip(STAGES, reached, strict=True) if has][-1]
            return Participation(who, record["condition"], stage, tuple(practice), tuple(answers))
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"The record of this experiment is damaged: {error}.") from error

    def answered(
        self,
        answers: Iterable[Answer],
        conditions: Mapping[str, str],
        origin: str,
        practice: Iterable[Trial] = (),
    ) -> Study:
        """The study with these answers in place of its own, given each participant's condition."""
        bare = self.study.without_responses()
        parts = dict(bare.parts)
        if self.study.has_curves:
            parts = with_curves(parts, practice, conditions)
        else:
            parts = self._with_answers(parts, answers, conditions)
        study = parts.get("") or bare.changed(by_condition=parts)
        about = replace(self.study.about, simulated=False, responses_source=origin)
        return study.changed(about=about)

    def _with_answers(
        self, parts: Mapping[str, Study], answers: Iterable[Answer], conditions: Mapping[str, str]
    ) -> dict[str, Study]:
        table, study = pd.DataFrame(list(answers), columns=list(Answer._fields)), self.study
        if not study.rated:
            table = table.drop(columns="rating").rename(columns={"category": "response"})
        dealt = table["participant"].map(lambda who: conditions.get(who, ""))
        own = {name: table[dealt == name] for name in parts}
        return {n: with_table(one, own[n]) if len(own[n]) else one for n, one in parts.items()}


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:20]
