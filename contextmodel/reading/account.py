"""The account of a reading: what became of every file, row and column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from contextmodel.reading.names import Names
from contextmodel.reading.options import Arguments, Options
from contextmodel.reading.sources import Sheet
from contextmodel.reading.table import Table
from contextmodel.studies.wording import counted, listing

UNUSED, POOLED = "left out", "pooled"
_MOST_NAMED = 4  # tables that share a note; the entries still have each one's rows


@dataclass(frozen=True)
class Entry:
    """One file, or one sheet of a workbook."""

    name: str
    part: str = (
        ""  # "training", "test", "responses", "settings", "images"; or "" if it was left out
    )
    why: str = ""  # it was left out
    opened: bool = True
    rows: int = 0
    used: int = 0
    skipped: Mapping[str, int] = field(default_factory=dict)  # rows, by a phrase with {} for them
    columns: Mapping[str, str] = field(default_factory=dict)  # each one's role


@dataclass(frozen=True, repr=False)
class Account:
    entries: tuple[Entry, ...]
    people: int = 0
    remarks: tuple[str, ...] = ()
    recalled: tuple[str, ...] = ()  # the summary of a reading whose entries were not kept

    def __post_init__(self) -> None:
        for entry in self.entries:
            if entry.rows != entry.used + sum(entry.skipped.values()):
                raise RuntimeError(f"The rows of {entry.name} do not add up: {entry}")

    @property
    def summary(self) -> list[str]:
        """What was used: a sentence for each part of the study."""
        lines = [*self.recalled]
        for part in ("training", "test", "responses"):
            if not (used := [entry for entry in self.entries if entry.part == part]):
                continue
            roles: dict[str, list[str]] = {}
            for header, role in {k: v for one in used for k, v in one.columns.items()}.items():
                if role not in (UNUSED, POOLED):
                    roles.setdefault(role, []).append(header)
            said = [
                role if headers == [role] else f"{role}: {listing(headers)}"
                for role, headers in roles.items()
            ]
            rows = sum(entry.rows - entry.skipped.get("", 0) for entry in used)
            source = used[0].name if len(used) == 1 else counted(len(used), "table")
            people = self.people and part == "responses"
            whose = f", from {counted(self.people, 'participant')}" if people else ""
            lines.append(
                f"{part.capitalize()}: {sum(entry.used for entry in used):,} of "
                f"{counted(rows, 'row')} of {source}{whose} ({'; '.join(said)})."
            )
        images = sum(entry.part == "images" for entry in self.entries)
        return lines + [f"Images read: {images:,}."] * bool(images)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out, pooled or changed."""
        left = [entry for entry in self.entries if not entry.part]
        notes = [f"{entry.name}: left out, as {entry.why}." for entry in left if entry.opened]
        for phrase in dict.fromkeys(why for one in self.entries for why in one.skipped if why):
            each = [
                (one.name, one.skipped[phrase]) for one in self.entries if phrase in one.skipped
            ]
            if len(each) > _MOST_NAMED:
                each = [(f"In {len(each):,} tables", sum(rows for _, rows in each))]
            notes += [f"{name}: {phrase.replace('{}', counted(n, 'row'), 1)}." for name, n in each]
        for role, words in ((POOLED, "Pooled over"), (UNUSED, "Columns left out:")):
            headers = [h for one in self.entries for h, its in one.columns.items() if its == role]
            if headers:
                notes.append(f"{words} {listing(dict.fromkeys(headers), most=len(headers))}.")
        unopened = [entry for entry in left if not entry.opened]
        for why in dict.fromkeys(entry.why for entry in unopened):
            names = [entry.name for entry in unopened if entry.why == why]
            notes.append(f"Left out, as {why}: {listing(names, most=200)}.")
        return (*notes, *self.remarks)

    def __repr__(self) -> str:
        return "\n".join([*self.summary, *self.notes])


class Reading:
    """One reading under way. If it stops at a question, the app's form shows how far it got."""

    def __init__(self, arguments: Arguments) -> None:
        self.take(arguments)
        self.sheets: list[Sheet] = []
        self.seen: list[tuple[str, Table, Mapping[str, str]]] = []  # part, table, columns' roles
        self.remarks: list[str] = []
        self.names: Names | None = None  # once the design has been read
        self._entries: dict[tuple[Sheet, str], Entry] = {}

    def take(self, arguments: Arguments) -> None:
        self.arguments, self.options = arguments, Options.of(arguments)

    def given(self, sheets: Sequence[Sheet]) -> None:
        self.sheets = list(dict.fromkeys([*self.sheets, *sheets]))

    def leave_out(self, sheet: Sheet, why: str) -> None:
        self._entries[sheet, ""] = Entry(sheet.name, why=why, opened=sheet.content is not None)

    def use_whole(self, sheet: Sheet, part: str) -> None:
        self._entries[sheet, part] = Entry(sheet.name, part)

    def use(
        self, sheet: Sheet, part: str, table: Table, roles: Mapping[str, str], rows: int
    ) -> None:
        """`rows` is counted from what reached the study, so that the totals check each other."""
        columns = {header: roles.get(header, UNUSED) for header in table.headers}
        entry = Entry(sheet.name, part, "", True, table.given, rows, table.skipped, columns)
        self._entries[sheet, part] = entry

    def why_left_out(self, sheet: Sheet) -> str:
        return self._entries.get((sheet, ""), Entry("")).why

    def account(self, people: int) -> Account:
        if lost := set(self.sheets) - {sheet for sheet, _ in self._entries}:
            raise RuntimeError(f"Nothing is known of {listing(sheet.name for sheet in lost)}.")
        # One workbook may be given for several parts, each of which passes over the others' sheets.
        used = {entry.name for entry in self._entries.values() if entry.part}
        entries = [one for one in self._entries.values() if one.part or one.name not in used]
        return Account(tuple(entries), people, tuple(self.remarks))
