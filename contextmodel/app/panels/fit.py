"""The Fit button."""

from contextmodel.analysis.fitting import fit
from contextmodel.analysis.tasks import Report
from contextmodel.app.jobs import Task
from contextmodel.app.session import Notice, Panel
from contextmodel.app.state import State
from contextmodel.models.model import Model
from contextmodel.studies.errors import InputError
from contextmodel.studies.losses import LOSSES
from contextmodel.studies.wording import counted


def inputs_of_fit(state: State) -> tuple[object, ...]:
    """All that a fit depends on: the study, the theory, the loss and the locked values."""
    model, free = state.model, state.setting.free
    held = {name: value for name, value in model.values.to_dict().items() if name not in free}
    return model.study, model.declaration, state.loss, free, held


class Fitting(Panel):
    def task_fit(self) -> Task:
        state = self.state
        model, loss, free = state.model, state.loss, state.setting.free

        def work(report: Report) -> tuple[Model, list[str]]:
            if not free:
                raise InputError("Every slider is locked, so there is nothing to fit. Unlock one.")
            result = fit(model, loss=loss, free=free, progress=report)
            moved = counted(len(result.free), "slider")
            return result.model, [
                f"Fitted {moved} by the {LOSSES[result.loss].words}.",
                *result.doubts,
            ]

        def show(outcome: tuple[Model, list[str]]) -> None:
            state.change("fit", state.setting.with_model(outcome[0]))
            self.session.notice = Notice(" ".join(outcome[1]))

        return Task(inputs_of_fit(state), work, show)
