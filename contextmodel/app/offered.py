"""The studies that an app starts with: the bundled ones, and one that it was given."""

from contextmodel.app.setting import Setting
from contextmodel.models.catalogue import Rival, Rivals, rival_names
from contextmodel.models.model import Model
from contextmodel.models.saving import load_model
from contextmodel.reading.load import bundled_settings
from contextmodel.resources import DEFAULT_STUDY
from contextmodel.studies.errors import InputError
from contextmodel.studies.study import Study

_GIVEN = "served"


class OfferedStudies:
    def __init__(self, given: Model | None, rivals: Rivals) -> None:
        bundled, self.rivals = bundled_settings(), rivals
        self.titles = {name: settings["title"] for name, settings in bundled.items()}
        self.credits = {settings["source"] for settings in bundled.values()}
        self._settings: dict[str, Setting] = {}
        self.first = DEFAULT_STUDY
        if given is not None:
            self.first = self.find(given.study) or _GIVEN
            self.titles[self.first] = given.study.title
            self._settings[self.first] = Setting.opened(given, rivals)

    def get(self, source: str) -> Setting:
        """A study as it opens. It must be listed, so no message or link can name a file."""
        if source not in self.titles:
            raise InputError("There is no such study here.")
        if source not in self._settings:
            self._settings[source] = Setting.opened(load_model(source), self.rivals)
        return self._settings[source]

    @property
    def known_models(self) -> list[Rival]:
        """A saved model of a user's own class can be reopened if one of these is of that class."""
        first = self.get(self.first).opening
        return [first, *rival_names(first, self.rivals).values()]

    def find(self, study: Study) -> str | None:
        """The entry that has this study's data, if any."""
        alike = (source for source, title in self.titles.items() if title == study.title)
        return next((one for one in alike if _same_data(self.get(one).study, study)), None)


def _same_data(first: Study, second: Study) -> bool:
    if (first.about, first.columns, first.scale) != (second.about, second.columns, second.scale):
        return False
    tables = ((getattr(first, t), getattr(second, t)) for t in ("training", "test", "responses"))
    return all(one is not None and one.equals(other) for one, other in tables)
