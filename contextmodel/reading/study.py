"""`cm.Study`: a study that reads its own tables."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from contextmodel.reading.account import Reading
from contextmodel.reading.choosing import readable
from contextmodel.reading.images import Images, missing_images
from contextmodel.reading.responses import read_responses
from contextmodel.reading.sources import File, Sheet, Source, read_sheets
from contextmodel.reading.stimuli import read_stimuli
from contextmodel.studies import cells
from contextmodel.studies import study as core
from contextmodel.studies.errors import StudyError
from contextmodel.studies.labels import conjunctions_in
from contextmodel.studies.losses import LOSSES
from contextmodel.studies.schedule import Schedule
from contextmodel.studies.wording import listing

# For tables that we made, about which there is nothing to ask.
SETTLED: dict[str, Any] = {
    "missing": (),
    "use": "*",
    "stopped": "missing",
    "columns": {"condition": "condition"},
}


class Study(core.Study):
    """An experiment. It never changes: its tables come out as copies.

    training: the exemplars, with a `category` column. Each table is a DataFrame or a path.
    test: the test items. Without it, the exemplars are tested.
    responses: what people answered, if anything.
    images: a folder of pictures, named after the items or in a column `image` of the tables.
    conjunctions: those to predict besides any that were trained or rated, as ["A&B"].
    dimensions: the columns that are dimensions, or a dict of their kinds, "numeric" or "nominal".
    scale, columns, categories, items, where, pool, use, ignore, missing, values, repeats, stopped:
        how to read the tables. `with_responses` describes each.
    about: `title`, `description`, `source`, `simulated` and `loss` say what the study is.
        `schedule` says how training goes, as {"blocks": 16, "repeats": 2, "criterion": 4}.
    """

    def __init__(
        self,
        training: Source,
        test: Source | None = None,
        responses: Source | None = None,
        *,
        scale: Sequence[float] | None = None,
        images: Source | None = None,
        conjunctions: Sequence[str] = (),
        dimensions: Mapping[str, str] | Sequence[str] | None = None,
        columns: Mapping[str, Any] | None = None,
        categories: Mapping[Any, Any] | None = None,
        items: Mapping[Any, str | None] | None = None,
        where: Mapping[str, Any] | None = None,
        pool: Sequence[str] = (),
        use: Sequence[str] = (),
        ignore: Sequence[str] = (),
        missing: Sequence[float | str] | None = None,
        values: str | None = None,
        repeats: str | None = None,
        stopped: str | None = None,
        **about: Any,
    ) -> None:
        reading = Reading(
            {"scale": scale, "conjunctions": conjunctions, "dimensions": dimensions}
            | {"columns": columns, "categories": categories, "items": items, "where": where}
            | {"pool": pool, "use": use, "ignore": ignore, "missing": missing}
            | {"values": values, "repeats": repeats, "stopped": stopped}
        )
        pictures = [] if images is None else read_sheets(images, "images")
        reading.given(pictures)
        for sheet in pictures:
            reading.leave_out(sheet, "no item has it as its image")
        learned = _one_sheet(training, "training", reading)
        tested = None if test is None else _one_sheet(test, "test", reading)
        sheets = None if responses is None else read_sheets(responses, "responses")
        self.__dict__.update(vars(read_study(learned, tested, sheets, reading, about)))

    def with_responses(
        self,
        responses: Source,
        *,
        columns: Mapping[str, Any] | None = None,
        categories: Mapping[Any, Any] | None = None,
        items: Mapping[Any, str | None] | None = None,
        where: Mapping[str, Any] | None = None,
        pool: Sequence[str] = (),
        use: Sequence[str] = (),
        ignore: Sequence[str] = (),
        missing: Sequence[float | str] | None = None,
        values: str | None = None,
        repeats: str | None = None,
        stopped: str | None = None,
        scale: Sequence[float] | None = None,
    ) -> Study:
        """This study with other `responses`: a DataFrame, a file, a folder or a list of files.

        What the data do not settle raises a StudyError that gives the argument to answer with.

        columns: each role's column, as {"item": "image", "response": "key"}; None for no column.
        categories: what keys or headers stand for, as {"f": "A"}; None for no response. Where
            they differ by a column: {"order": {1: {"f": "A"}, 2: {"f": "B"}}}.
        items: the test item that a name stands for; None to leave it out.
        where: the rows to keep, as {"phase": "test"}.
        pool: columns, such as "session", whose several values are to be pooled.
        use, ignore: files, sheets or participants to use as they are, or to leave out; for files,
            "pilot/*" will do.
        missing: codes for a missing value, as [-99]; [] if every number is real.
        values: whether bare numbers are each a "rating", a "count" or a "proportion"; in
            learning curves, an "error" or an "accuracy".
        repeats: of a survey handed in twice, or a trial recorded twice, keep the "first", the
            "last" or "all".
        stopped: whether those whose training ends early, on a perfect block, had "learned" and
            make no more errors, or have their later blocks "missing".
        scale: the lowest and the highest rating.
        """
        reading = Reading(
            {"columns": columns, "categories": categories, "items": items, "where": where}
            | {"pool": pool, "use": use, "ignore": ignore, "missing": missing}
            | {"values": values, "repeats": repeats, "stopped": stopped, "scale": scale}
        )
        return answered(self, read_sheets(responses, "responses"), reading)


def read_study(
    training: Sheet,
    test: Sheet | None,
    responses: Sequence[Sheet] | None,
    reading: Reading,
    about: Mapping[str, Any],
) -> Study:
    about = {**about, "schedule": about.get("schedule") or {}}
    Schedule.of(about["schedule"])
    images = Images(reading)
    found = read_stimuli(training, test, reading, images)
    design = found[""][0]
    conjunctions = reading.arguments.get("conjunctions") or ()
    named = [design.categories.find(cells.text(label)) for label in conjunctions]
    if None in named:
        raise StudyError(
            f'The conjunction "{conjunctions[named.index(None)]}" names an unknown category. '
            f"Join {listing(design.categories.names, 'or')} with &."
        )
    studies = {
        name: object.__new__(Study).changed(
            design=own,
            test_items=items,
            conjunction_labels=conjunctions_in(
                [
                    *own.exemplar_labels,
                    *filter(None, map(own.categories.find, map(cells.text, conjunctions))),
                ]
            ),
            scale=checked_scale(reading.arguments.get("scale")),
            answers=None,
            images=images.content,
            about=core.About(**about),
        )
        for name, (own, items) in found.items()
    }
    study = studies.pop("").changed(by_condition=studies)
    if study.about.loss not in (None, *LOSSES):
        raise StudyError(f'The loss is "{study.about.loss}". Use {listing(LOSSES, "or")}.')
    return _accounted(study, responses, reading)


def answered[AnyStudy: core.Study](
    study: AnyStudy, sheets: Sequence[Sheet], reading: Reading
) -> AnyStudy:
    """A study with other responses. It credits the files that were used, and no others."""
    about = replace(study.about, simulated=False)
    scale = checked_scale(reading.arguments.get("scale")) or study.scale
    study = _accounted(study.changed(about=about, scale=scale), sheets, reading)
    if study.simulated:
        return study
    used = {entry.name for entry in study.account.entries if entry.part}
    files = [sheet.book or sheet.name for sheet in sheets if sheet.folder and sheet.name in used]
    origin = listing(dict.fromkeys(files), most=3) if files else "the user's own table"
    return study.changed(about=replace(study.about, responses_source=origin))


def with_table[AnyStudy: core.Study](study: AnyStudy, responses: pd.DataFrame) -> AnyStudy:
    """A study with responses from a table that we made, so that there is nothing to ask."""
    return answered(study, read_sheets(responses, "responses"), Reading(SETTLED))


def image_files(*studies: core.Study) -> list[File]:
    images = {name: content for study in studies for name, content in study.images.items()}
    return [File(name, content) for name, content in images.items()]


def as_conditions(studies: Mapping[str, core.Study]) -> Study:
    """Several studies as the conditions of one. They must have the same dimensions."""
    first = next(iter(studies.values()))
    kinds = [{d.name: d.kind for d in one.design.dimensions} for one in studies.values()]
    others = {(one.scale, one.schedule) for one in studies.values()}
    if any(one != kinds[0] for one in kinds) or len(others) > 1:
        raise StudyError(
            "These studies differ in their dimensions, scale or schedule. Save each on its own."
        )

    def joined(part: str) -> pd.DataFrame | None:
        tables = {name: getattr(one, part) for name, one in studies.items()}
        given = [one.assign(condition=name) for name, one in tables.items() if one is not None]
        return pd.concat(given, ignore_index=True) if given else None

    def said(part: str) -> str:
        return "; ".join(
            dict.fromkeys(filter(None, (getattr(one.about, part) for one in studies.values())))
        )

    about = replace(
        first.about,
        title=said("title"),
        source=said("source"),
        responses_source=said("responses_source"),
    )
    responses = joined("responses")
    if responses is not None and "simulated" in responses:
        responses = responses.fillna({"simulated": False})
    return Study(
        joined("training"),
        joined("test"),
        responses,
        scale=first.scale,
        images=image_files(*studies.values()),
        conjunctions=[name for one in studies.values() for name in one.conjunctions],
        dimensions=kinds[0],
        **SETTLED,
        **asdict(about),
    )


def _accounted[AnyStudy: core.Study](
    study: AnyStudy, responses: Sequence[Sheet] | None, reading: Reading
) -> AnyStudy:
    if responses is not None:
        reading.given(responses)
    try:
        if responses is not None:
            study = read_responses(study, responses, reading)  # type: ignore[assignment]
    finally:
        _check_columns_exist(reading)  # a misspelled name is the likelier cause of any other error
    account = reading.account(len(study.participants))
    return study.changed(account=account, notes=(*missing_images(study), *account.notes))


def _check_columns_exist(reading: Reading) -> None:
    options, tables = reading.options, [table for _, table, _ in reading.seen]
    for name in filter(None, (*options.where, options.keys_by)):
        if tables and not any(table.find(name) for table in tables):
            raise StudyError(
                f'No table has a column "{name}". '
                f"{tables[-1].name} has {listing(tables[-1].headers, most=40)}."
            ) from None


def _one_sheet(source: Source, part: str, reading: Reading) -> Sheet:
    given = read_sheets(source, part)
    reading.given(given)
    sheets = readable(given, reading)
    found = sheets if len(sheets) == 1 else [sheet for sheet in sheets if sheet.part == part]
    if len(found) != 1:
        names = listing(sheet.name for sheet in given)
        raise StudyError(
            f"Give one {part} table: one file, or one sheet called {part}, not {names}."
        )
    for sheet in sheets:
        if sheet is not found[0]:
            reading.leave_out(sheet, f"it is not the {part} table")
    return found[0]


def checked_scale(scale: Sequence[float] | None) -> tuple[float, float] | None:
    if scale is None:
        return None
    try:
        low, high = map(float, scale)
    except TypeError, ValueError:
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise StudyError(f"The scale is {scale!r}. Give its lowest and highest rating, as [1, 7].")
    return low, high
