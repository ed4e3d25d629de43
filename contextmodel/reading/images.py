"""A study's own images: files that are named after its items, or in a column of its tables."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from contextmodel.reading import headers
from contextmodel.reading.account import Reading
from contextmodel.reading.sources import Sheet
from contextmodel.reading.table import Table
from contextmodel.studies.errors import StudyError
from contextmodel.studies.study import Study
from contextmodel.studies.wording import listing

MAX_IMAGE_BYTES, MAX_IMAGES_BYTES = 2**20, 20 * 2**20


class Images:
    def __init__(self, reading: Reading) -> None:
        self._reading, self.content = reading, dict[str, bytes]()
        self._by_name: dict[str, list[Sheet]] = {}
        for sheet in (one for one in reading.sheets if one.image):
            path = PurePosixPath(sheet.name.casefold())
            for name in {path.name, path.stem}:
                self._by_name.setdefault(name, []).append(sheet)
        self._names: dict[Sheet, str] = {}

    def column(self, table: Table) -> str | None:
        return next(filter(headers.is_image, table.headers), None) if self._by_name else None

    def of(self, table: Table, items: Sequence[str]) -> tuple[str, ...]:
        """Each row's image: the one it names, or else its item's. A missing one keeps its name."""
        if not self._by_name:
            return ()
        named = (
            table.text(header).to_list() if (header := self.column(table)) else [""] * len(items)
        )
        found = [self._find(name or item) for name, item in zip(named, items, strict=True)]
        if not any(found):
            return ()
        return tuple(one or name for one, name in zip(found, named, strict=True))

    def _find(self, name: str) -> str:
        path = PurePosixPath(name.casefold().replace("\\", "/"))
        alike = self._by_name.get(path.name, [])
        if len(alike) > 1:
            alike = [
                one for one in alike if f"/{one.name.casefold()}".endswith(f"/{path}")
            ] or alike
        if len(alike) > 1:
            raise StudyError(
                f"{name} could be {listing((one.name for one in alike), 'or')}. Keep one."
            )
        return self._kept(alike[0]) if alike else ""

    def _kept(self, sheet: Sheet) -> str:
        if sheet not in self._names:
            assert sheet.image
            content, name = sheet.image(), PurePosixPath(sheet.name).name
            total = len(content) + sum(map(len, self.content.values()))
            if len(content) > MAX_IMAGE_BYTES or total > MAX_IMAGES_BYTES:
                raise StudyError(
                    f"{sheet.name} is too large: an image can have 1 MB, and all together "
                    "20 MB. Save it smaller; 400 pixels across is plenty."
                )
            name = f"{len(self.content)}-{name}" if name in self.content else name
            self._names[sheet], self.content[name] = name, content
            self._reading.use_whole(sheet, "images")
        return self._names[sheet]


def missing_images(study: Study) -> tuple[str, ...]:
    """A note that names them, if there are any."""
    missing = {
        image or name: None
        for stimuli in (study.design.exemplars, study.test_items)
        for name, image in zip(stimuli.names, stimuli.images, strict=False)
        if image not in study.images
    }
    return (f"There is no image for {listing(missing, most=40)}.",) if missing else ()
