"""Rows that are nobody's own answers: summaries, try-outs, and those that were recorded twice."""

import numpy as np
import pandas as pd

from contextmodel.reading import headers
from contextmodel.reading.names import Names
from contextmodel.reading.options import Options, Question
from contextmodel.reading.roles import OF_CATEGORY, OF_ITEM, Roles, the
from contextmodel.reading.table import Rows, Table
from contextmodel.studies import cells
from contextmodel.studies.wording import listing

_LONGEST_INITIALS = 3
_RUN = 3  # one trial can equal an earlier one by chance, but hardly so many in a row


def without_stray_rows(table: Table, roles: Roles, names: Names) -> Table:
    if the(roles, OF_ITEM) or the(roles, OF_CATEGORY) or the(roles, "block"):
        table = _without_summaries(table, roles, names)
    if header := the(roles, "participant"):
        table = _without_try_outs(table, header, names.options)
    if the(roles, OF_ITEM):
        return _without_resubmissions(table, header, names.options) if header else table
    of_trials = the(roles, "response") or the(roles, "block")
    return _without_doubled_trials(table, roles, names.options) if of_trials else table


def _without_summaries(table: Table, roles: Roles, names: Names) -> Table:
    first = [header for header in table.headers[:1] if header not in roles]
    named = (the(roles, role) for role in ("item", "block", "participant"))
    for header in filter(None, (*named, *first)):
        text = table.text(header)
        given = [words for words in text.used() if names.item(words) is None or first == [header]]
        found = _summaries(given, are_people=roles.get(header) not in ("item", "block"))
        table = table.without(
            text.map(found.__contains__, bool), f"left out the rows of {listing(found)} ({{}})"
        )
    return table


def _summaries(labels: list[str], are_people: bool) -> list[str]:
    """Max and SD can be people, though not below a mean, nor SD where nobody goes by initials."""
    initials = sum(len(words) <= _LONGEST_INITIALS and words.isupper() for words in labels) > 1
    found: list[str] = []
    for words in labels:
        spelled = headers.words(words)
        if (spelled in ("sd", "se", "n", "count") and not initials) or headers.is_summary(
            words, or_name=bool(found) or not are_people
        ):
            found.append(words)
    return found


def _without_try_outs(table: Table, header: str, options: Options) -> Table:
    text = table.text(header)
    unwanted = [words for words in text.used() if words in options.ignore]
    table = table.without(
        text.map(unwanted.__contains__, bool), f"left out {{}} of {listing(unwanted)}, as you said"
    )
    text = table.text(header)
    for words in text.used():
        if headers.is_try_out(words) and words not in options.use and "*" not in options.use:
            table.ask(
                text.map(words.__eq__, bool),
                f'the participant "{words}" may only be an example, or a try-out.',
                {"Leave it out": {"ignore": [words]}, "It is a participant": {"use": [words]}},
            )
    return table


def _without_resubmissions(table: Table, header: str, options: Options) -> Table:
    """A survey has one row for each person, or one for each of their sessions."""
    apart = [one for one in table.headers if one == header or options.settles(one)]
    people = pd.DataFrame({one: table.text(one).map(cells.key, object) for one in apart})
    named = table.text(header).map(bool, bool)
    if options.repeats in ("first", "last"):
        again = people.duplicated(keep=options.repeats).to_numpy() & named
        return table.without(again, f"left out {{}} besides each person's {options.repeats}")
    if not options.repeats and (again := people.duplicated().to_numpy() & named).any():
        marks = (h for h in table.headers if headers.is_mark(h) and len(table.text(h).used()) > 1)
        if not any(mark not in apart for mark in marks):  # those are asked about first
            table.ask(
                again,
                f"{table.text(header).at(int(again.argmax()))} has answered already.",
                {
                    "Keep each person's first": {"repeats": "first"},
                    "Keep each person's last": {"repeats": "last"},
                    "Keep them all": {"repeats": "all"},
                    "Each row is another person's": {"columns": {"participant": None}},
                },
            )
    return table


def _without_doubled_trials(table: Table, roles: Roles, options: Options) -> Table:
    """Two trials may well agree, but not in their times too."""
    if options.repeats == "all" or not (again := _doubled(table, roles)).any():
        return table
    if options.repeats:
        return table.without(again, "left out {} recorded twice")
    raise Question(
        f"{table.place(again)}: this trial equals an earlier one in every cell, times included.",
        {"Count each once": {"repeats": "first"}, "They are all real": {"repeats": "all"}},
    )


def _doubled(table: Table, roles: Roles) -> Rows:
    frame, none = table.frame, np.zeros(len(table), bool)
    times = [h for h in table.headers if headers.is_timing(h) and _is_fine(frame[h][:200])]
    counters = [h for h in table.headers if headers.is_counter(h) and h not in times]
    if not times:
        return none
    # Sorting one number for each row rules out nearly every table, at little cost.
    mixed = np.zeros(len(table))
    for header in [*roles, *times[:2], *counters[:2]]:
        is_number = frame[header].dtype.kind in "iuf"
        column = frame[header].to_numpy(float) if is_number else table.text(header).codes
        mixed = mixed * np.pi + np.nan_to_num(column)
    if not (np.diff(np.sort(mixed)) == 0).any():
        return none
    suspects = pd.Index(mixed).duplicated(keep=False) & frame[times].notna().any(axis=1).to_numpy()
    again = none.copy()
    again[suspects] = frame[suspects].duplicated()
    in_runs = (np.convolve(again, np.ones(_RUN)) == _RUN).any()
    # Trials are numbered afresh in each block, so a lone row tells only beside its twin.
    twins = (again[1:] & (np.diff(mixed) == 0)).any() and len(counters + times) > 1
    return again if in_runs or twins else none


def _is_fine(times: pd.Series[float]) -> bool:
    """Whether it tells trials apart, as a response time does and a date does not."""
    return times.nunique() >= max(3, times.count() / 2)
