"""Gather errors into learning curves, and make the study's schedule agree with them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from contextmodel.reading.account import Reading
from contextmodel.reading.amounts import Part
from contextmodel.reading.choosing import Chosen
from contextmodel.reading.curve_layouts import block_numbers
from contextmodel.reading.options import Question
from contextmodel.reading.roles import DIMENSION, having, the
from contextmodel.studies.curves import as_curves
from contextmodel.studies.schedule import run_length
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing


def with_schedule(study: Study, **changes: object) -> Study:
    schedule = {name: one for name, one in {**study.about.schedule, **changes}.items() if one}
    return study.changed(about=replace(study.about, schedule=schedule))


class CurveReader:
    """All the tables settle the schedule. Then each condition's are gathered."""

    def __init__(self, study: Study, chosen: Sequence[Chosen], reading: Reading) -> None:
        self._reading = reading
        self._numbers = {one: _from_one(one) for one in chosen}
        self._blocks = max(int(numbers.max()) for numbers in self._numbers.values())
        self._check_block_0(study, chosen)
        blocks = max(self._blocks, study.about.schedule.get("blocks", 0))
        repeats = self._repeats(study, chosen)
        self.study = with_schedule(study, blocks=blocks, repeats=repeats, curves=True)

    def _check_block_0(self, study: Study, chosen: Sequence[Chosen]) -> None:
        """It is the first, if everybody has one like the rest. Otherwise it may be for practice."""
        sizes = pd.concat(map(_sizes, chosen), keys=range(len(chosen))).unstack("block")
        if 0 not in sizes:
            return
        alike = (
            sizes[0].notna().all() and sizes[0].median() > 0.75 * sizes.get(1, sizes[0]).median()
        )
        too_many = self._blocks == study.about.schedule.get("blocks", 0) + 1 > 1
        if (too_many or not alike) and "block 0" not in self._reading.options.use:
            header = having(chosen[0].roles, "block")[0]
            texts = (
                one.table.text(having(one.roles, "block")[0])[one.answers.row] for one in chosen
            )
            later = {
                w
                for text, one in zip(texts, chosen, strict=True)
                for w in text[block_numbers(one.answers) > 0].used()
            }
            raise Question(
                "There is a block 0, which is unlike the others, or which not everybody has.",
                {
                    "It is the first block of those who have it": {"use": ["block 0"]},
                    "Leave it out": {"where": {header: sorted(later, key=lambda w: (len(w), w))}},
                },
            )
        self._reading.remarks.append("Blocks that were numbered from 0 are now from 1.")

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
        if any("no response" in why for one in chosen for why in one.table.skipped):
            usual = float(np.ceil(usual))  # those trials were met all the same
        repeats = max(round(usual), 1)
        if usual != (stated or repeats) and "blocks" not in self._reading.options.use:
            one, _, run = next(found for found in runs if len(found[1]))
            whose = "" if one.person_column else " If they are several people's, name each."
            raise Question(
                f"{one.table.name}: a block has {round(usual * run)} trials, and in the study it "
                f"has {(stated or repeats) * run}.{whose}",
                {f"Give the model blocks of {repeats * run}": {"use": ["blocks"]}},
            )
        return repeats

    def part(self, one: Chosen, who: np.ndarray) -> Part:
        answers = one.answers
        block = self._numbers[one] - 1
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
            if of_trials:
                met = schedule.is_met(error[rows].tolist(), study.design)
            else:
                met = 0 < schedule.criterion <= perfect * schedule.repeats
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


def _who(one: Chosen) -> np.ndarray:
    row = one.answers.row
    return one.table.text(one.person_column).codes[row] if one.person_column else np.zeros_like(row)


def _from_one(one: Chosen) -> np.ndarray:
    """Each row's block. Those of a person who has a block 0 move up by one."""
    who, numbers = _who(one), block_numbers(one.answers)
    return numbers + np.isin(who, who[numbers == 0])


def _sizes(one: Chosen) -> pd.Series[int]:
    """How many rows each person has in each block."""
    return pd.DataFrame({"who": _who(one), "block": block_numbers(one.answers)}).value_counts()


def _is_of_trials(one: Chosen) -> bool:
    return bool(np.isin(one.answers.value, (0, 1)).all() and _sizes(one).max() > 1)


def _trials_in_blocks(one: Chosen) -> np.ndarray:
    return _sizes(one).to_numpy() if _is_of_trials(one) else np.zeros(0)
