"""Check the chosen tables' answers against a study, and gather them into its responses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from contextmodel.reading.account import Reading
from contextmodel.reading.amounts import Part, checked
from contextmodel.reading.answers import Answers
from contextmodel.reading.choosing import Chosen, choose
from contextmodel.reading.conditions import without_responses
from contextmodel.reading.counterbalance import turned_back
from contextmodel.reading.curves import CurveReader, with_schedule
from contextmodel.reading.layouts import TRIALS, meanings
from contextmodel.reading.leftovers import check_leftovers
from contextmodel.reading.names import Names, picture
from contextmodel.reading.options import Arguments, Question
from contextmodel.reading.people import (
    People,
    check_for_people,
    check_reruns,
    check_sheets_are_people,
    check_spellings,
    check_versions,
    without_copies,
)
from contextmodel.reading.pooling import check_marks
from contextmodel.reading.roles import having, the
from contextmodel.reading.sources import Sheet
from contextmodel.reading.table import Text
from contextmodel.studies import cells
from contextmodel.studies.choices import Counts, Proportions
from contextmodel.studies.errors import StudyError
from contextmodel.studies.labels import Label, conjunctions_in
from contextmodel.studies.ratings import Ratings
from contextmodel.studies.responses import Positions, Responses
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing


def read_responses(study: Study, sheets: Sequence[Sheet], reading: Reading) -> Study:
    """The study with these responses."""
    study = without_responses(study)
    names = reading.names = Names(study, reading.options)
    names.check()
    chosen = choose(sheets, names, reading)
    study, curves = _marked_if_simulated(study, chosen), None
    groups: dict[str, list[Chosen]] = {}
    for one in chosen:
        groups.setdefault(one.condition, []).append(one)
    for group in groups.values():
        check_marks(group, group[0].names)
    if any(one.answers.kind == "error" for one in chosen):
        _check_one_kind({one.answers.kind for one in chosen})
        curves = CurveReader(study, chosen, reading)
        study = curves.study
    elif study.has_curves:
        study = with_schedule(study, curves=False)
    parts, used = dict(study.by_condition), dict[Sheet, list[Chosen]]()
    for name, group in groups.items():
        parts[name], kept = _read_condition(parts.get(name, study), group, reading, curves)
        for one in kept:
            used.setdefault(one.sheet, []).append(one)
    for sheet, (first, *others) in used.items():
        rows = sum(int(np.count_nonzero(np.bincount(one.answers.row))) for one in (first, *others))
        roles = {header: role for one in (*others, first) for header, role in one.roles.items()}
        reading.use(
            sheet, "responses", replace(first.table, skipped=dict(first.skipped)), roles, rows
        )
    _check_one_kind({parts[name].kind.column for name in groups})
    return parts.get("") or study.changed(by_condition=parts)


def _read_condition(
    study: Study, chosen: list[Chosen], reading: Reading, curves: CurveReader | None
) -> tuple[Study, list[Chosen]]:
    """One condition with its responses, and the tables that those came from."""
    names = chosen[0].names
    check_sheets_are_people(chosen, reading)
    chosen = without_copies(chosen, reading)
    check_versions(chosen, reading)
    _check_keys(chosen, names)
    _check_pictures(chosen, names)
    people, parts = People(chosen), []
    for one in chosen:
        check_leftovers(one, names)
        check_for_people(one, reading.options)
        if curves:
            parts.append(curves.part(one, people.of(one)))
            continue
        answers = one.answers
        item, (labels, label) = _items(answers, names), _labels(answers, names)
        part = Part(answers.kind, people.of(one), item, labels, label, answers.value)
        if answers.kind in ("rating", "trial"):
            one.roles = {header: role for header, role in one.roles.items() if role != "n"}
        parts.append(checked(answers, part, the(one.roles, "n"), names))
    check_spellings(people.names, reading.options)
    check_reruns(chosen, parts, people.names, reading)
    if curves:
        return curves.gathered(study, parts, people.names), chosen
    _check_one_kind({part.kind for part in parts})
    parts = _in_the_studys_labels(chosen, parts, people.names, names, reading)
    study = _gathered(study, parts, tuple(filter(None, people.names)))
    if study.observed.counts is not None and not study.observed.counts.any():
        raise StudyError(f"{chosen[0].sheet.name}: every count is 0. Give some responses.")
    return study, chosen


def _check_one_kind(kinds: set[str]) -> None:
    if len(kinds) > 1:
        raise StudyError(f"The files mix {listing(sorted(kinds))} data. Load one kind at a time.")


def _gathered(study: Study, parts: Sequence[Part], participants: tuple[str, ...]) -> Study:
    labels = (label for part in parts for label in part.labels)
    conjunctions = conjunctions_in([*study.conjunction_labels, *labels])
    kinds = [Ratings(study.scale or (0, 1)), Counts(), Proportions()]
    kind = next(one for one in kinds if one.column == parts[0].kind)
    columns: list[Label] = [(place,) for place in range(len(study.categories))]
    columns += conjunctions if kind.of_conjunctions else []
    places = {label: place for place, label in enumerate(columns)}
    cell = np.concatenate(
        [
            part.item * len(columns)
            + np.array([places[label] for label in part.labels])[part.label]
            for part in parts
        ]
    )
    who = np.concatenate([part.who for part in parts])
    value = np.concatenate([part.value for part in parts])
    shape = len(study.items), len(columns)
    if kind.summed:
        size = shape[0] * shape[1]
        place, pairs = pd.factorize(who * size + cell)
        who, cell, value = pairs // size, pairs % size, np.bincount(place, value).astype(float)
    answers = Responses(kind, shape, participants, who, cell, value)
    return study.changed(answers=answers, conjunction_labels=conjunctions)


def _items(answers: Answers, names: Names) -> Positions:
    text, items = answers.item, names.study.items
    places = text.map(lambda words: -1 if (found := names.item(words)) is None else found, np.intp)
    if (wrong := places < 0).any():
        words, rows = text.at(int(wrong.argmax())), answers.rows_of(wrong)
        if not words:
            doubt = "there is a response but no item. Name the item, or choose the rows to keep."
            answers.table.ask(rows, doubt, {"Leave such rows out": {"items": {"": None}}})
        ways: dict[str, Arguments] = {
            f"It is {item}": {"items": {words: item}}
            for item in items
            if item.lstrip("0") == words.lstrip("0")
        }
        unknown = text[wrong].used()
        ways[f"Leave out {listing(unknown, most=4)}"] = {"items": dict.fromkeys(unknown[:200])}
        doubt = (
            f'"{words[:80]}" is not a test item ({listing(items, "or")}). '
            "Mend it, add it to the test items, or choose the rows to keep."
        )
        answers.table.ask(rows, doubt, ways)
    return places


def _labels(answers: Answers, names: Names) -> tuple[list[Label], Positions]:
    text, categories = answers.category, names.study.design.categories
    labels = list(dict.fromkeys(filter(None, map(categories.find, text.used()))))
    known = {label: place for place, label in enumerate(labels)}
    places = text.map(lambda words: known.get(categories.find(words) or (), -1), np.intp)
    if (wrong := places < 0).any():
        words = text.at(int(wrong.argmax()))
        doubt = f'"{words[:80]}" is not one of the study\'s categories ({names.categories}).'
        ways, table = names.meanings_of(words), answers.table
        if by := names.options.keys_by and table.find(names.options.keys_by):
            group = table.text(by).at(answers.row[int(wrong.argmax())])
            doubt = f'where {by} is {group}, what does "{words[:80]}" mean?'
            ways = {
                way: {"categories": {names.options.keys_by: {group: one["categories"]}}}
                for way, one in ways.items()
            }
        table.ask(answers.rows_of(wrong), doubt, ways)
    return labels, places


def _check_keys(chosen: Sequence[Chosen], names: Names) -> None:
    """Where l means A, the key a is unlikely to mean A too, though it spells it."""
    renames = names.options.categories
    trials = [one for one in chosen if one.layout is TRIALS and renames]
    keys = {
        w: None
        for one in trials
        for h in having(one.roles, "response")
        for w in one.table.text(h).used()
    }
    taken = {names.label(words) for words in keys if renames.get(cells.key(words))}
    for words in keys:
        if cells.key(words) not in renames and names.label(words) in taken:
            raise Question(
                f'The response "{words}" spells a category that another key stands for. '
                "What does it mean?",
                names.meanings_of(words),
            )


def _check_pictures(chosen: Sequence[Chosen], names: Names) -> None:
    """Pictures of one name in two folders may be two items."""
    first: dict[int | None, str] = {}
    for words in (words for one in chosen for words in one.answers.item.used()):
        folder = picture(words)[0].replace("\\", "/").casefold()
        if folder and cells.key(words) not in names.options.items:
            other = first.setdefault(item := names.item(words), words)
            if item is not None and picture(other)[0].replace("\\", "/").casefold() != folder:
                name = names.study.items[item]
                raise Question(
                    f"Both {other} and {words} would be the item {name}.",
                    {
                        f"Leave out {other}": {"items": {other: None}},
                        f"Leave out {words}": {"items": {words: None}},
                        "They are one item": {"items": {words: name}},
                    },
                )


def _in_the_studys_labels(
    chosen: Sequence[Chosen],
    parts: list[Part],
    people: Sequence[str],
    names: Names,
    reading: Reading,
) -> list[Part]:
    columns = [the(one.roles, "correct") for one in chosen]
    if not any(columns) or any(one.layout is not TRIALS for one in chosen):
        return parts

    def place(words: str) -> int:
        label = names.study.design.categories.find(words)
        return label[0] if label and len(label) == 1 else -1

    correct = []
    for one, header in zip(chosen, columns, strict=True):
        row = one.answers.row
        told = one.table.text(header)[row] if header else Text(np.zeros_like(row), [""])
        correct.append(meanings(one.table, one.roles, names, told, row).map(place, np.intp))
    header = next(filter(None, columns))
    parts, turned = turned_back(parts, correct, names, header)
    options = reading.options
    if len(turned) == len(people) and options.categories and "correct" not in options.columns:
        raise Question(
            f"By {header}, everybody's keys mean other categories than you have said.",
            {
                f"Go by {header}": {"columns": {"correct": header}},
                "Go by what I said": {"columns": {"correct": None}},
            },
        )
    if turned:
        who = listing(people[number] or "the participant" for number in turned)
        reading.remarks.append(
            f"Choices were turned back for {who}, who by {header} learned the labels swapped."
        )
    return parts


def _marked_if_simulated(study: Study, chosen: Sequence[Chosen]) -> Study:
    """A `simulated` column says true, or names the rule that made each row."""
    meaning = dict.fromkeys(("true", "yes", "1"), "an unnamed rule")
    meaning |= dict.fromkeys(("false", "no", "0"), "")
    rules = set()
    for one in chosen:
        header = the(one.roles, "simulated")
        marks = one.table.text(header).used() if header else [""]
        rules |= {meaning.get(words.casefold(), words) for words in marks}
    if "" in rules and len(rules) > 1:
        raise StudyError("These responses are partly simulated. Load real ones on their own.")
    if "" in rules or study.simulated:
        return study
    about = replace(study.about, simulated=True, responses_source=" and ".join(sorted(rules)))
    return study.changed(about=about)
