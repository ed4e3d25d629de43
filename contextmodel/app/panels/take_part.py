"""The Take part tab. The browser keeps the record, and resends it until it is acknowledged."""

from functools import lru_cache
from typing import Any

from contextmodel.app.panels.whose import WhoseResponses
from contextmodel.app.session import Panel, Session
from contextmodel.app.setting import Setting
from contextmodel.classroom.screens import screens
from contextmodel.plots.scatter import scatter
from contextmodel.plots.style import Figure

_screens = lru_cache(2)(screens)


class TakePart(Panel):
    title = "Take part"

    def __init__(self, session: Session, responses: WhoseResponses) -> None:
        super().__init__(session)
        self._responses = responses
        self._before: dict[str, Setting] = {}  # as it was when each participant came

    @property
    def finished(self) -> bool:
        participation = self._responses.participation
        return participation is not None and participation.finished

    @property
    def has_sliders(self) -> bool:
        return self.finished

    @property
    def taking(self) -> bool:
        return self.looking.tab == "take-part" and not self.finished and bool(self._responses.key)

    @property
    def absorbed(self) -> bool:
        """Whether to hide the rest of the app, which would give the answers away."""
        return self.taking and bool(self._responses.participation or self._responses.classroom)

    def screens(self) -> str:
        return _screens(self._responses.taken, "class" if self._responses.classroom else "browser")

    def scatter(self) -> Figure:
        return scatter(self.state.study, self.state.grid)

    def on_record(self, key: str, record: dict[str, Any], progress: str) -> None:
        responses, state = self._responses, self.state
        if key != responses.key:
            return
        classroom, undealt = responses.classroom, record["condition"] is None
        shown = record | {"condition": state.setting.condition}
        participation = responses.taken.participation(shown if undealt else record)
        condition = participation.condition
        if classroom and undealt:
            condition = classroom.deal(participation.participant)
        elif classroom:
            classroom.add([participation])
            responses.has_news()
        self._before.setdefault(key, state.setting)
        if participation.finished and not self.finished and self.looking.tab == "take-part":
            state.change("change of condition", state.setting.showing(condition))
        responses.participations[key] = participation
        receipt = {"key": key, "id": participation.participant, "condition": condition}
        self.session.reply({"kind": "receipt", "progress": progress, **receipt}, None)

    def on_forget(self) -> None:
        """Make way for the next person, who must not meet the last one's fit. A class keeps all."""
        responses, state = self._responses, self.state
        responses.on_whose("study")
        responses.participations.pop(responses.key, None)
        before = self._before.pop(responses.key, state.setting)
        if before.study is state.setting.study:
            state.change("change of participant", before)
