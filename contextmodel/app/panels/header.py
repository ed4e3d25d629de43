"""The header: the study and model pickers, the tabs, Undo, Redo and Reset."""

from contextmodel.app.session import Panel


class Header(Panel):
    def on_study(self, source: str) -> None:
        self.state.change("change of study", self.state.setting_of(source), source)

    def on_model(self, choice: str) -> None:
        self.state.change("change of model", self.state.setting.with_choice(choice))

    def on_condition(self, name: str) -> None:
        self.state.change("change of condition", self.state.setting.showing(name))

    def on_reset(self) -> None:
        self.state.change("reset", self.state.setting.reset())

    def on_undo(self) -> None:
        self.state.undo()

    def on_redo(self) -> None:
        self.state.redo()

    def on_tab(self, name: str) -> None:
        self.looking.tab = name

    def on_start(self, name: str) -> None:
        self.session.start(name)

    def on_cancel(self, name: str) -> None:
        self.session.jobs.cancel(name)

    def on_dismiss(self) -> None:
        self.session.notice = None

    def on_settle(self, still_held: bool = False) -> None:
        """The sliders have come to rest. Unless one is still held, that ends a step of Undo."""
        if not still_held:
            self.state.gesture = None
