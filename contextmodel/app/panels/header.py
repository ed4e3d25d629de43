"""The header: the study and model pickers, the tabs, Reset, Undo and Fit."""

from typing import Any

from contextmodel.analysis.losses import LOSS_NAMES
from contextmodel.analysis.tasks import Report
from contextmodel.app.jobs import Task
from contextmodel.app.session import Notice, Panel
from contextmodel.app.state import Setting, usual_locks
from contextmodel.models.files import KINDS, named_rivals, rival_names, switched
from contextmodel.models.model import Model
from contextmodel.studies.errors import InputError, counted

_OWN_CLASS = "own"


def inputs_of_fit(setting: Setting) -> tuple[object, ...]:
    """All that a fit depends on: the study, the theory, the loss and the locked values."""
    model, free = setting.model, setting.free
    held = {name: value for name, value in model.values.to_dict().items() if name not in free}
    return model.study, model.declaration, setting.loss, free, held


class Header(Panel):
    def context(self) -> dict[str, Any]:
        setting = self.state.setting
        return {
            "studies": self.session.shelf.titles,
            "source": setting.source,
            "models": self._choices(),
            "choice": self._choice(),
            "undo": self.state.undo[-1][0] if self.state.undo else "",
        }

    def _choices(self) -> dict[str, str]:
        opening = self.state.setting.opening
        own = {} if opening.kind else {_OWN_CLASS: opening.title}
        rivals = {f"rival {name}": name for name in rival_names(opening, self.session.rivals)}
        return {kind: model.title for kind, model in KINDS.items()} | own | rivals

    def _choice(self) -> str:
        setting = self.state.setting
        return f"rival {setting.rival}" if setting.rival else setting.model.kind or _OWN_CLASS

    def _as_opened(self, choice: str) -> Model:
        """A model of the picker with the study's own values, against the responses being shown."""
        opening = self.state.setting.opening
        if opening.study is not self.state.study:
            opening = opening.with_study(self.state.study)
        if choice.startswith("rival "):
            return named_rivals(opening, self.session.rivals)[choice.removeprefix("rival ")]
        if choice == (opening.kind or _OWN_CLASS):
            return opening
        return switched(opening, KINDS[choice]).with_values_of(opening)

    def on_study(self, source: str) -> None:
        self.state.show(Setting.opened(source, self.session.shelf.get(source)), "change of study")

    def on_model(self, choice: str) -> None:
        model, rival = self._as_opened(choice), choice.partition("rival ")[2]
        if not rival:
            # The same attention and rule under another theory is the comparison that people want.
            current = self.state.model
            if model.kind and model.conjunction != current.conjunction:
                model = model.with_study(model.study, conjunction=current.conjunction)
            model = model.with_values_of(current)
        self.state.change("change of model", model=model, rival=rival, locked=usual_locks(model))

    def on_reset(self) -> None:
        model = self._as_opened(self._choice())
        self.state.change("reset", model=model, locked=usual_locks(model), loss=None)

    def on_undo(self) -> None:
        if self.state.undo:
            setting = self.state.undo.pop()[1]
            self.session.shelf.put(setting.opening, setting.source)
            self.state.show(setting)

    def on_tab(self, name: str) -> None:
        self.session.tab = name

    def on_start(self, name: str) -> None:
        self.session.start(name)

    def on_cancel(self, name: str) -> None:
        self.session.jobs.cancel(name)

    def on_dismiss(self) -> None:
        self.session.notice = None

    def on_settle(self) -> None:
        """The sliders have come to rest. Every action ends by settling, so that is all."""

    def task_fit(self) -> Task:
        setting = self.state.setting

        def work(report: Report) -> tuple[Model, list[str]]:
            # Imported here so that visitors who never fit do not pay for scipy.
            from contextmodel.analysis.fitting import fit

            if not setting.free:
                raise InputError("Every slider is locked, so there is nothing to fit. Unlock one.")
            result = fit(setting.model, loss=setting.loss, free=setting.free, progress=report)
            moved = counted(len(result.free), "slider")
            return result.model, [
                f"Fitted {moved} by the {LOSS_NAMES[result.loss]}.",
                *result.doubts,
            ]

        def show(outcome: tuple[Model, list[str]]) -> None:
            self.state.change("fit", model=outcome[0])
            self.session.notice = Notice(" ".join(outcome[1]))

        return Task(inputs_of_fit(setting), work, show)
