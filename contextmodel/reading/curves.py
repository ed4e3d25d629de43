"""Gather errors into learning curves, and make the study's schedule agree with them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from contextmodel.reading import headers
from contextmodel.reading.account import Reading
from contextmodel.reading.amounts import Part
from contextmodel.reading.choosing import Chosen
from contextmodel.reading.curve_layouts import block_numbers
from contextmodel.reading.options import Arguments, Question
from contextmodel.reading.roles import DIMENSION, the
from contextmodel.studies.curves import as_curves
from contextmodel.studies.schedule import run_length
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing


def with_schedule(study: Study, **changes: object) -> Study:
    schedule = {name: one for name, one in {**study.about.schedule, **changes}.items() if one}
    return study.changed(about=replace(study.about, schedule=schedule))


def check_is_of_a_test(chosen: Sequence[Chosen], reading: Reading) -> None:
    """Trials of training without their blocks would pass for choices made after it."""
    if "block" not in reading.options.columns and not reading.options.settles("block"):
        table = chosen[0].table
        counters = [h for h in table.headers if headers.is_counter(h) and "trial" not in h.lower()]
        ways: dict[str, Arguments] = {
            f"{header} is the block": {"columns": {"block": header}} for header in counters[:4]
        }
        raise Question(
            f"This study's responses are learning curves, and {table.name} has no column block.",
            ways | {"They are from a test, not from training": {"columns": {"block": None}}},
        )


class CurveReader:
    """All the tables settle the schedule. Then each condition's are gathered."""

    def __init__(self, study: Study, chosen: Sequence[Chosen], reading: Reading) -> None:
        self._reading = reading
        numbers = np.concatenate([block_numbers(one.answers) for one in chosen])
        self._first = min(int(numbers.min()), 1)
        self._blocks = int(numbers.max()) - self._first + 1
        if not self._first:
            reading.remarks.append("The blocks were numbered from 0, and are now from 1.")
        blocks = max(self._blocks, study.about.schedule.get("blocks", 0))
        repeats = self._repeats(study, chosen)
        self.study = with_schedule(study, blocks=blocks, repeats=repeats, curves=True)

    def _repeats(self, study: Study, chosen: Sequence[Chosen]) -> int:
        """The model's blocks must be as long as people's."""
        stated = study.about.schedule.get("repeats")
        runs = [(one, _trials_in_blocks(one), run_length(one.names.study.design)) for one in chosen]
        shares = np.concatenate([trials / run for _, trials, run in runs])
        if not len(shares):
            if not stated:
                self._reading.remarks.append(
                    "Each block is taken to hold each exemplar once. If it held more, set the "
                    "schedule's repeats."
                )
            return stated or 1
        usual = float(pd.Series(shares).mode().max())
        repeats = max(round(usual), 1)
        if usual != (stated or repeats) and "blocks" not in self._reading.options.use:
            one, _, run = next(found for found in runs if usual in found[1] / found[2])
            whose = "" if one.person_column else " If they are several people's, name each."
            raise Question(
                f"{one.table.name}: a block has {round(usual * run)} trials, and in the study it "
                f"has {(stated or repeats) * run}.{whose}",
                {f"Give the model blocks of {repeats * run}": {"use": ["blocks"]}},
            )
        return repeats

    def part(self, one: Chosen, who: np.ndarray) -> Part:
        answers = one.answers
        block = block_numbers(answers) - self._first
        if not (_is_of_trials(one) or the(one.roles, "item") or the(one.roles, DIMENSION)):
            answers.refuse(
                pd.Index(who * self._blocks + block).duplicated(),
                "this block has a row already. Keep one, or add a participant or condition column.",
            )
        return Part(
            "trial" if _is_of_trials(one) else "error", who, block, [], block, answers.value
        )

    def gathered(self, study: Study, parts: Sequence[Part], people: Sequence[str]) -> Study:
        who, block, error = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("who", "item", "value")
        )
        order = np.lexsort((block, who))
        who, block, error = who[order], block[order], error[order]
        of_trials = all(part.kind == "trial" for part in parts)
        learned = self._learned(study, people, who, block, error, of_trials)
        # Nobody is scored beyond where the slowest were followed, or late blocks would flatter.
        blocks = study.schedule.blocks if len(learned) == len(people) else self._blocks
        length = study.schedule.block_length(study.design) if of_trials else 1
        names = tuple(filter(None, people))
        return study.changed(answers=as_curves(names, who, block, error, blocks, learned, length))

    def _learned(
        self,
        study: Study,
        people: Sequence[str],
        who: np.ndarray,
        block: np.ndarray,
        error: np.ndarray,
        of_trials: bool,
    ) -> list[int]:
        """Who stopped because they had learned. The rows are in order, person by person."""
        schedule, stopped = study.schedule, self._reading.options.stopped
        learned, doubtful, early = [], [], []
        for person, rows in enumerate(
            np.split(np.arange(len(who)), np.flatnonzero(np.diff(who)) + 1)
        ):
            last, name = block[rows[-1]], people[person] or "the table"
            perfect = last - block[rows][error[rows] > 0].max(initial=-1)  # blocks, at the end
            met = schedule.criterion and perfect >= max(schedule.criterion // schedule.repeats, 1)
            met = met or (of_trials and schedule.is_met(error[rows].tolist(), study.design))
            if stopped != "missing" and (met or (perfect and stopped == "learned")):
                learned.append(person)
            elif last + 1 < self._blocks:
                early.append(name)
                doubtful += [name] * bool(perfect and not stopped)
        if doubtful:
            raise Question(
                f"Some stop early, after a block without an error: {listing(doubtful, most=4)}. "
                "Had they reached a criterion?",
                {
                    "Yes: score them as making no more errors": {"stopped": "learned"},
                    "No: leave their later blocks empty": {"stopped": "missing"},
                },
            )
        filled = [
            people[n] or "the table" for n in learned if block[who == n][-1] + 1 < self._blocks
        ]
        for names, words in ((filled, _FILLED), (early * (stopped != "missing"), _UNFILLED)):
            if names:
                self._reading.remarks.append(words.format(listing(names)))
        return learned


_FILLED = "Scored as making no more errors after reaching the criterion: {}."
_UNFILLED = "Stopped early without reaching a criterion, so their later blocks are empty: {}."


def _sizes(one: Chosen) -> np.ndarray:
    """How many rows each person has in each block."""
    answers = one.answers
    who = one.table.text(one.person_column).codes[answers.row] if one.person_column else 0
    return pd.DataFrame({"who": who, "block": block_numbers(answers)}).value_counts().to_numpy()


def _is_of_trials(one: Chosen) -> bool:
    return bool(np.isin(one.answers.value, (0, 1)).all() and _sizes(one).max() > 1)


def _trials_in_blocks(one: Chosen) -> np.ndarray:
    return _sizes(one) if _is_of_trials(one) else np.zeros(0)
