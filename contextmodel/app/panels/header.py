"""The header: the study and model pickers, the tabs, Undo, Redo, Reset and Fit."""

from contextmodel.analysis.losses import LOSS_NAMES
from contextmodel.analysis.tasks import Report
from contextmodel.app.jobs import Task
from contextmodel.app.session import Notice, Panel
from contextmodel.app.state import State
from contextmodel.models.model import Model
from contextmodel.studies.errors import InputError, counted


def inputs_of_fit(state: State) -> tuple[object, ...]:
    """All that a fit depends on: the study, the theory, the loss and the locked values."""
    model, free = state.model, state.setting.free
    held = {name: value for name, value in model.values.to_dict().items() if name not in free}
    return model.study, model.declaration, state.loss, free, held


class Header(Panel):
    def on_study(self, source: str) -> None:
        self.state.change("change of study", self.state.setting_of(source), source)

    def on_model(self, choice: str) -> None:
        self.state.change("change of model", self.state.setting.with_choice(choice))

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

    def task_fit(self) -> Task:
        state = self.state
        model, loss, free = state.model, state.loss, state.setting.free

        def work(report: Report) -> tuple[Model, list[str]]:
            # Imported here so that visitors who never fit do not pay for scipy.
            from contextmodel.analysis.fitting import fit

            if not free:
                raise InputError("Every slider is locked, so there is nothing to fit. Unlock one.")
            result = fit(model, loss=loss, free=free, progress=report)
            moved = counted(len(result.free), "slider")
            return result.model, [
                f"Fitted {moved} by the {LOSS_NAMES[result.loss]}.",
                *result.doubts,
            ]

        def show(outcome: tuple[Model, list[str]]) -> None:
            state.change("fit", state.setting.with_model(outcome[0]))
            self.session.notice = Notice(" ".join(outcome[1]))

        return Task(inputs_of_fit(state), work, show)
