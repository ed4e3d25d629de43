"""Tables of learning curves: a row for each block or for each trial, or blocks in a grid."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from contextmodel.reading import headers
from contextmodel.reading.answers import Answers
from contextmodel.reading.names import Names, picture
from contextmodel.reading.options import OF_CURVES, Arguments, Question
from contextmodel.reading.roles import Roles, having, the
from contextmodel.reading.table import Table, Text
from contextmodel.studies import cells
from contextmodel.studies.design import Matrix
from contextmodel.studies.schedule import MOST_BLOCKS

_BLOCK = re.compile(r"(?:b|blk|block)?[ _-]?(\d{1,9})(?:[.,]0+)?", re.IGNORECASE)
_LIKE_A_BLOCK = r"\b(blocks?|rep|repeat|repetition|cycle|loop|epoch|round|run|bin)\b"
_ROUNDING = 0.011
_OF_A_TEST = "They are from a test, not from training"


def as_long(table: Table, names: Names) -> Table:
    """A grid, with conditions or blocks across, as a row for each of its cells."""
    spelled = {
        role for role in (*OF_CURVES, "item", "response") if headers.spelling(role, table.headers)
    }
    conditions = cells.Lookup(names.study.conditions)
    if spelled or names.options.columns.keys() & {*OF_CURVES, "item", "response"}:
        return table
    if headers.spelling("block", table.headers):
        across, name = [h for h in table.headers if conditions.find(h) is not None], "condition"
    else:
        across = [h for h in table.headers if _BLOCK.fullmatch(h) and not h[0].isdigit()]
        name = "block"
        across = across if len(across) > 1 and not any(map(names.question, across)) else []
    if not across or table.find(name):
        return table
    if names.options.values not in OF_CURVES:
        raise Question(
            f"{table.name} holds learning curves. Are its numbers errors, or accuracy?",
            {"Errors": {"values": "error"}, "Accuracy": {"values": "accuracy"}},
        )
    table.check_used(across)
    rest, times = table.frame.drop(columns=across), len(across)
    parts = (rest.assign(**{name: h, names.options.values: table.frame[h]}) for h in across)
    skipped = {why: rows * times for why, rows in table.skipped.items()}
    frame = pd.concat(parts).sort_index(kind="stable")
    return replace(table, frame=frame, given=table.given * times, skipped=skipped, _texts={})


def check_has_blocks(table: Table, roles: Roles, names: Names) -> None:
    """Trials of training without their blocks would pass for choices made after it."""
    settled = the(roles, "block") or "block" in names.options.columns
    if names.study.has_curves and not (settled or names.options.settles("block")):
        likely = [h for h in table.headers if re.search(_LIKE_A_BLOCK, headers.words(h))]
        ways: dict[str, Arguments] = {
            f"{h} is the block": {"columns": {"block": h}} for h in likely[:4]
        }
        raise Question(
            f"This study's responses are learning curves, and {table.name} has no column block.",
            ways | {_OF_A_TEST: {"columns": {"block": None}}},
        )


def as_answers(table: Table, roles: Roles, errors: Matrix) -> Answers:
    """In place of an item, each has its block. NaN is no response."""
    text, row = table.text(having(roles, "block")[0]), np.arange(len(table))
    found = [_BLOCK.fullmatch(words) for words in text.distinct]
    blocks = Text(text.codes, [f"block {int(one[1])}" if one else "" for one in found])
    wrong = blocks.map(lambda words: not words or int(words[6:]) > MOST_BLOCKS, bool)
    if (wrong := wrong & ~np.isnan(errors)).any():
        numbered = {having(roles, "block")[0]: text[blocks.map(bool, bool) & ~wrong].used()}
        table.ask(
            wrong,
            f'the block is "{text.at(int(wrong.argmax()))}". Give a number up to {MOST_BLOCKS:,}.',
            {} if wrong.all() else {"Leave such rows out": {"where": numbered}},
        )
    answers = Answers(table, "error", row, blocks, Text(np.zeros_like(row), [""]), errors)
    return answers.only(~np.isnan(errors), "skipped {} with no response")


def block_numbers(answers: Answers) -> Matrix:
    return answers.item.map(lambda words: int(words[6:] or 0), np.intp)


def scored(table: Table, roles: Roles, names: Names) -> Matrix:
    """Each row's error, from a column that says how many were wrong, or right."""
    columns = [(header, role) for role in OF_CURVES for header in having(roles, role)[:1]]
    first, *others = (_errors(table, header, role, names) for header, role in columns)
    if others and (differ := np.abs(first - others[0]) > _ROUNDING).any():
        (error, _), (accuracy, _) = columns
        table.ask(
            differ,
            f"{error} and {accuracy} do not sum to 1. Which says how people did?",
            {error: {"columns": {"accuracy": None}}, accuracy: {"columns": {"error": None}}},
        )
    return first


def _errors(table: Table, header: str, role: str, names: Names) -> Matrix:
    options = names.options
    text = table.text(header)
    if headers.are_outcomes(text.used()):
        outcome = {"true": role == "error", "false": role != "error"}
        outcome |= {"yes": outcome["true"], "no": outcome["false"], **headers.IS_ERROR}
        return text.map(lambda words: outcome.get(words.casefold().strip("!."), np.nan), float)
    values = table.numbers(header, options.missing)
    if (values < 0).any():
        code = values[values < 0][0]
        doubt = f"{header} is {code:g}. Is that a code for a missing one?"
        table.ask(values < 0, doubt, {f"{code:g} means missing": {"missing": [f"{code:g}"]}})
    in_percent = bool(re.search(r"%|\bpct|\bperc", header.casefold().replace("_", " ")))
    in_percent = in_percent and bool((values > 1).any())
    length = names.study.schedule.block_length(names.study.design)
    if "percentages" in options.use or "counts" in options.use or in_percent:
        values = values / (length if "counts" in options.use else 100)
        table.refuse(values > 1, lambda at: f"{header} is {text.at(at)}, which is more than all.")
    elif (values > 1).any():
        ways: dict[str, Arguments] = {
            "They are percentages": {"use": ["percentages"]},
            f"They are out of {length}": {"use": ["counts"]},
        }
        if len(codes := np.unique(values[values > 1])) == 1:
            ways = {f"{codes[0]:g} means missing": {"missing": [f"{codes[0]:g}"]}, **ways}
        table.ask(values > 1, f"{header} is above 1, so it is no share of the trials.", ways)
    return values if role == "error" else 1 - values


def marked(table: Table, chosen: Text, right: Text, names: Names) -> Matrix:
    """Each trial's error, from the category chosen and the right one."""
    answered, spelled = chosen.map(bool, bool), []
    for text in (chosen, right):
        spelled.append(_as_categories(text, names))
        if (unknown := answered & (spelled[-1] == "")).any():
            key = text.at(int(unknown.argmax()))
            doubt = f'"{key[:80]}" is not one of the study\'s categories ({names.categories}).'
            table.ask(unknown, doubt, names.meanings_of(key))
    return np.where(answered, spelled[0] != spelled[1], np.nan)


def _as_categories(text: Text, names: Names) -> Matrix:
    categories = names.study.design.categories
    return text.map(lambda words: categories.spell(categories.find(words) or ()), object)


def check_feedback(table: Table, roles: Roles, items: Text, told: Text, names: Names) -> None:
    """A person may have learned the labels swapped, but not another structure than the study's."""
    person = the(roles, "participant")
    given = {
        "told": _as_categories(told, names),
        "own": _as_categories(_taught(items, names), names),
    }
    rows = pd.DataFrame(given).assign(who=table.text(person).codes if person else 0)
    known = rows[(rows["told"] != "") & (rows["own"] != "")]
    split = known.groupby(["who", "own"])["told"].transform("nunique") > 1
    odd = (
        (split & (known["told"] != known["own"]))
        .reindex(rows.index, fill_value=False)
        .to_numpy(bool)
    )
    if odd.any() and "feedback" not in names.options.use:
        at = int(odd.argmax())
        table.ask(
            odd,
            f"the right answer for {items.at(at)} is {told.at(at)}, but in {names.study.title} it "
            f"is {rows['own'][at]}. Check the condition, and the items' names.",
            {"Go by the table's right answers": {"use": ["feedback"]}},
        )


def _taught(items: Text, names: Names) -> Text:
    """Each item's one category in the training table, or ""."""
    study, labels = names.study, dict[str, set[str]]()
    for name, label in zip(study.design.exemplars.names, study.design.spelled_labels, strict=True):
        labels.setdefault(name, set()).add(label)
    known, exemplars = list(labels.values()), cells.Lookup(picture(name)[1] for name in labels)

    def right(words: str) -> str:
        words = names.options.items.get(cells.key(words), words)
        if (row := exemplars.find(picture(words)[1])) is not None:
            return next(iter(known[row])) if len(known[row]) == 1 else ""
        row = names.item(words)
        return "" if row is None or names.taught[row] < 0 else study.categories[names.taught[row]]

    return Text(items.codes, list(map(right, items.distinct)))


def taught(table: Table, items: Text, answered: Matrix, names: Names) -> Text:
    """Each row's right answer, by the training table."""
    answers = _taught(items, names)
    if (lacking := answered & ~answers.map(bool, bool)).any():
        table.ask(
            lacking,
            f'"{items.at(int(lacking.argmax()))[:80]}" was not trained in one category, so its '
            "right answer is not known. Choose the rows of training, or add a column feedback.",
            {_OF_A_TEST: {"columns": {"block": None}}},
        )
    return answers
