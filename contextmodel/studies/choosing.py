"""Which of the sheets given hold responses, and whose each is."""

import re
from collections import Counter
from collections.abc import Sequence

from contextmodel.studies.errors import StudyError, listing
from contextmodel.studies.layouts import Layouts
from contextmodel.studies.sources import Sheet

_COPY = re.compile(r"(.+?)(?: \(\d+\)|(?: -)? copy(?: \d+)?)", re.IGNORECASE)


def choose_sheets(sheets: Sequence[Sheet], layouts: Layouts) -> tuple[dict[Sheet, str], list[str]]:
    """Each sheet to read, with its participant if it names none; and notes on those left out."""
    sheets = [sheet for sheet in sheets if sheet.part == "responses"] or [
        sheet for sheet in sheets if not sheet.name.lower().endswith(".toml")
    ]
    _refuse_copies(sheets)
    left_out = [
        one for one in sheets if isinstance(one.content, str) and (one.content or " ").isspace()
    ]
    for book, count in Counter(sheet.book for sheet in sheets if sheet.book).items():
        if count > 1:
            left_out += _beside_the_responses([s for s in sheets if s.book == book], layouts)
    kept = [sheet for sheet in sheets if sheet not in left_out] or list(sheets)
    notes = [
        f"{one.name}: left out, as it holds no responses." for one in sheets if one not in kept
    ]
    titles = Counter(sheet.title for sheet in kept)
    people = {sheet: sheet.title if titles[sheet.title] == 1 else sheet.name for sheet in kept}
    return people if len(kept) > 1 else dict.fromkeys(kept, ""), notes


def _refuse_copies(sheets: Sequence[Sheet]) -> None:
    texts = {(s.folder, s.title): s for s in sheets if isinstance(s.content, str)}
    for sheet in texts.values():
        copy = _COPY.fullmatch(sheet.title)
        original = copy and texts.get((sheet.folder, copy[1]))
        if original and original.content == sheet.content:
            raise StudyError(f"{sheet.name} is a copy of {original.name}. Remove one of them.")


def _beside_the_responses(book: list[Sheet], layouts: Layouts) -> list[Sheet]:
    """A workbook's other sheets. Two that look alike may be means and SDs, so are never pooled."""
    tables = {}
    for sheet in book:
        try:
            table = layouts.table(sheet)
        except StudyError:
            continue
        if layouts.item_header(table):
            tables[sheet] = table
    if len(tables) > 1 and not all(
        layouts.reading.header(t, "participant") for t in tables.values()
    ):
        raise StudyError(
            f"{book[0].book} has several sheets that could be the responses: "
            f"{listing(sheet.title for sheet in tables)}. Call the right one `responses`, or, "
            "if each is one person's, give them a participant column."
        )
    return [sheet for sheet in book if sheet not in tables]
