"""The Join tab: what a class sees while it takes the experiment, with no answers in sight."""

from contextmodel.app.panels.whose import WhoseResponses
from contextmodel.app.session import Panel, Session
from contextmodel.classroom.store import ALLOWED


class Join(Panel):
    title = "Join"

    def __init__(self, session: Session, responses: WhoseResponses) -> None:
        super().__init__(session)
        self._responses = responses

    @property
    def has_sliders(self) -> bool:
        return False

    def on_allow(self, what: str, allowed: bool) -> None:
        if (classroom := self.session.hosting.classroom) and what in ALLOWED:
            classroom.remember(f"show {what}", bool(allowed))
            self._responses.has_news()
