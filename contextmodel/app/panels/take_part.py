"""The Take part tab. The browser keeps the record, and resends it until it is acknowledged."""

from typing import Any

from contextmodel.app.panels.whose import WhoseResponses
from contextmodel.app.session import Panel, Session
from contextmodel.plots.scatter import scatter
from contextmodel.plots.style import Figure
from contextmodel.reading.write import to_csv


class TakePart(Panel):
    title = "Take part"

    def __init__(self, session: Session, responses: WhoseResponses) -> None:
        super().__init__(session)
        self._responses = responses

    @property
    def finished(self) -> bool:
        participation = self._responses.participation
        return participation is not None and participation.finished

    @property
    def has_sliders(self) -> bool:
        return self.finished

    @property
    def key(self) -> str:
        """Where the browser keeps its record: apart for each experiment, and for each class."""
        experiment, classroom = self._responses.experiment, self._responses.classroom
        if experiment.obstacle or self.session.parts is not None:
            return ""
        return experiment.fingerprint + (f"-{classroom.settings['id']}" if classroom else "")

    @property
    def taking(self) -> bool:
        return self.looking.tab == "take-part" and not self.finished and bool(self.key)

    @property
    def absorbed(self) -> bool:
        """Whether to hide the rest of the app, which would give the answers away."""
        return self.taking and bool(self._responses.participation or self._responses.classroom)

    def scatter(self) -> Figure:
        return scatter(self.state.study, self.state.grid)

    def on_record(self, key: str, record: dict[str, Any]) -> None:
        if key != self.key:
            return
        responses, experiment = self._responses, self._responses.experiment
        participation = experiment.participation(record)
        if responses.classroom and participation.answers:
            responses.classroom.add(participation.answers)
        responses.participations[experiment.fingerprint] = participation
        order = [participation.practice, participation.test]
        receipt = {
            "key": key,
            "id": participation.participant,
            "step": participation.step,
            "order": order,
        }
        self.session.reply({"kind": "receipt", **receipt}, None)

    def on_forget(self) -> None:
        """Make way for the next person at this computer. A class keeps what it was sent."""
        self._responses.on_whose("study")
        self._responses.participations.pop(self._responses.experiment.fingerprint, None)

    def on_my_responses(self) -> None:
        if participation := self._responses.participation:
            table = self._responses.experiment.table(participation.answers)
            # Part of the id tells classmates' files apart, and is of no use for answering.
            table["participant"] = f"p-{participation.participant[:8]}"
            self.session.download("responses.csv", to_csv(table).encode("utf-8-sig"))
