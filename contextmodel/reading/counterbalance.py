"""Turn back the choices of people who learned the categories under swapped labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from contextmodel.reading.amounts import Part
from contextmodel.reading.names import Names
from contextmodel.reading.options import Question
from contextmodel.studies.responses import Positions


def turned_back(
    parts: list[Part], correct: list[Positions], names: Names, header: str
) -> tuple[list[Part], list[int]]:
    """`correct` is each trial's right answer as that person was taught it, or -1.

    Returns the choices in the study's own labels, and who was turned.
    """
    who, item = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("who", "item")
    )
    told, width = np.concatenate(correct), len(names.study.categories)
    known = (told >= 0) & (names.taught[item] >= 0)
    # For each person: which of the study's categories each of their labels went with.
    seen = np.zeros((who.max() + 1, width, width), bool)
    seen[who[known], told[known], names.taught[item[known]]] = True
    one_to_one = np.maximum(seen.sum(axis=1), seen.sum(axis=2)).max(axis=1) <= 1
    differs = (seen & ~np.eye(width, dtype=bool)).any(axis=(1, 2))
    swapped = np.flatnonzero(differs & one_to_one & (seen.sum(axis=(1, 2)) == width))
    meaning = np.tile(np.arange(width), (len(seen), 1))
    meaning[swapped] = seen[swapped].argmax(axis=2)

    given = told >= 0
    right = np.array([item[given], who[given], meaning[who[given], told[given]]])
    _ask_if_people_differ(right, names, header)
    if not len(swapped):
        return parts, []
    labels = [(place,) for place in range(width)]
    chosen = (np.array([label[0] for label in part.labels])[part.label] for part in parts)
    turned = [
        replace(part, labels=list(labels), label=meaning[part.who, choice])
        for part, choice in zip(parts, chosen, strict=True)
    ]
    return turned, swapped.tolist()


def _ask_if_people_differ(right: Positions, names: Names, header: str) -> None:
    """Where an item's right answer varies within a person it is chance, and no counterbalancing."""
    sizes = right.max(axis=1, initial=0) + 1
    item, who, label = np.unravel_index(pd.unique(np.ravel_multi_index(right, sizes)), sizes)
    steady = len(np.unique(item * sizes[1] + who)) == len(item)
    answers = np.bincount(np.unique(item * sizes[2] + label) // sizes[2])
    if steady and (answers > 1).any():
        raise Question(
            f"By {header}, the right answer for {names.study.items[int(answers.argmax())]} differs "
            "between people, in a way that the training items do not explain. If their labels "
            "differ, say how, as in categories={'participant': {1: {'A': 'B', 'B': 'A'}}}.",
            {"Read the choices as they are": {"columns": {"correct": None}}},
        )
