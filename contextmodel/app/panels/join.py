"""The Join tab: what a class sees while it takes the experiment, with no answers in sight."""

from contextmodel.app.session import Panel


class Join(Panel):
    title = "Join"

    @property
    def has_sliders(self) -> bool:
        return False
