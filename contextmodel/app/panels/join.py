"""The Join tab: what a class sees while it takes the experiment, with no answers in sight."""

from typing import Any

from contextmodel.app.panels.responses import Responses
from contextmodel.app.session import Panel, Session


class Join(Panel):
    title = "Join"

    def __init__(self, session: Session, responses: Responses) -> None:
        super().__init__(session)
        self._responses = responses

    @property
    def has_sliders(self) -> bool:
        return False

    def context(self) -> dict[str, Any]:
        return self._responses.context()
