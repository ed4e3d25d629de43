"""The Fit button."""

from typing import Any

from contextmodel.analysis.fitting import Fit, fit
from contextmodel.analysis.tasks import Report
from contextmodel.app.jobs import Task
from contextmodel.app.session import Notice, Panel, Session
from contextmodel.app.state import State
from contextmodel.studies.errors import InputError
from contextmodel.studies.losses import LOSSES
from contextmodel.studies.wording import counted


def inputs_of_fit(state: State) -> tuple[object, ...]:
    """All that a fit depends on: the study, the theory, the loss and the locked values."""
    model, free = state.model, state.setting.free
    held = {name: value for name, value in model.values.to_dict().items() if name not in free}
    return model.study, model.declaration, state.loss, free, held


def what_to_fit(session: Session) -> dict[str, Any]:
    """An analysis builds on the last Fit while that holds: a learner's next might end elsewhere."""
    state, (inputs, last) = session.state, session.last_fit
    if inputs == inputs_of_fit(state):
        return {"model": last}
    return {"model": state.model, "loss": state.loss, "free": state.setting.free}


class Fitting(Panel):
    def task_fit(self) -> Task:
        state = self.state
        model, loss, free = state.model, state.loss, state.setting.free
        inputs = inputs_of_fit(state)

        def work(report: Report) -> tuple[Fit, list[str]]:
            if not free:
                raise InputError("Every slider is locked, so there is nothing to fit. Unlock one.")
            result = fit(model, loss=loss, free=free, progress=report)
            moved = counted(len(result.free), "slider")
            return result, [f"Fitted {moved} by the {LOSSES[result.loss].words}.", *result.doubts]

        def show(outcome: tuple[Fit, list[str]]) -> None:
            result, sentences = outcome
            state.change("fit", state.setting.with_model(result.model))
            self.session.last_fit = inputs, result
            self.session.notice = Notice(" ".join(sentences))

        return Task(inputs, work, show)
