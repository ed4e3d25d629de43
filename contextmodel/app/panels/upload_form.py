"""Responses that cannot be read as they stand, and the form that asks how to read them."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from contextmodel.app.setting import Setting
from contextmodel.studies import cells
from contextmodel.studies.errors import StudyError, counted
from contextmodel.studies.layouts import KINDS, Layouts, Reading
from contextmodel.studies.sources import Sheet
from contextmodel.studies.study import Study
from contextmodel.studies.table import NEVER_POOLED

_PREVIEW_ROWS, _MOST_CHOICES = 5, 30
_SKIP = "(no response)"


def summary(study: Study) -> str:
    items = counted(len(study.items), "test item")
    if study.answers is None:
        return f"{items}, with no responses"
    given, people = ~np.isnan(study.observed.values), len(study.participants)
    answered = int(given.any(axis=1).sum())
    whose = f" from {counted(people, 'participant')}" if people else ""
    cover = f", in {given.sum():,} of {counted(given.size, 'cell')}"
    return f"{study.answers.kind}s for {answered:,} of {items}{whose}{cover}"


@dataclass(frozen=True)
class Pending:
    target: Setting  # the study that they are for
    sheets: list[Sheet]
    whole: bool = False  # they came with that study
    choices: dict[str, str] = field(default_factory=dict)  # by the form's field
    form: dict[str, Any] = field(default_factory=dict)
    problem: str = ""
    study: Study | None = None  # once they can be read

    def attempted(self) -> "Pending":
        """Read as the choices say, with the form for making more."""
        try:
            study, problem = self._read(), ""
        except StudyError as error:
            if not self.sheets:
                raise
            study, problem = None, str(error)
        if study and not self.choices:
            return replace(self, study=study)
        form = self._form() | {"summary": study and summary(study)}
        return replace(self, problem=problem, study=study, form=form)

    def _chosen(self, prefix: str) -> dict[str, str]:
        fields = self.choices.items()
        return {n.removeprefix(prefix): v for n, v in fields if v and n.startswith(prefix)}

    @property
    def _chosen_sheets(self) -> list[Sheet]:
        return [one for one in self.sheets if one.name == self.choices.get("sheet")] or self.sheets

    def _read(self) -> Study:
        study, choices = self.target.opening.study, self.choices
        column = choices.get("filter", self.form.get("filter", ""))
        keep = self._chosen("keep ").get(column)
        usual = zip(("low", "high"), study.scale or (None, None), strict=True)
        low, high = (cells.number(cells.text(choices.get(end, given))) for end, given in usual)
        return study.with_responses(
            self._chosen_sheets,
            columns=self._chosen("column "),
            categories={k: None if v == _SKIP else v for k, v in self._chosen("means ").items()},
            where={column: keep} if keep else None,
            values=choices.get("values") or None,
            scale=None if low is None or high is None else (low, high),
        )

    def _form(self) -> dict[str, Any]:
        study = self.target.opening.study
        layouts = Layouts(
            study.design.categories, study.items, Reading(self._chosen("column ")), True
        )
        table = layouts.table(self._chosen_sheets[0])

        def values_of(header: str) -> list[str]:
            used = table.text(header).used() if header in table.headers else []
            return list(filter(None, used))[:_MOST_CHOICES]

        roles = ("item", "response", "participant", "category", "rating")
        columns = {role: table.find(*layouts.reading.names(role)) or "" for role in roles}
        labelled = columns["response"] or columns["category"]
        spare = [header for header in table.headers if header not in columns.values()]
        # So many columns are an export's, and not categories under other names.
        names = values_of(labelled) if labelled else spare if len(spare) <= 12 else []
        filter_column = self.choices.get("filter") or table.find(*NEVER_POOLED) or ""
        head = replace(table, frame=table.frame.head(_PREVIEW_ROWS))
        return {
            "name": table.name,
            "sheets": [sheet.name for sheet in self.sheets],
            "headers": table.headers,
            "preview": list(zip(*(head.text(h).to_list() for h in table.headers), strict=True)),
            "columns": columns,
            "filter": filter_column,
            "filter_values": values_of(filter_column),
            "unknown": [name for name in names if not layouts.label(name)],
            "labelled": bool(labelled),
            "categories": [*study.columns, *([_SKIP] if labelled else [])],
            "kinds": KINDS,
            "scale": study.scale,
        }
