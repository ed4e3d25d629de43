"""What Explore adds for a learner: its curves, and its training moment by moment."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from contextmodel.analysis.difficulty import Difficulty, shared_blocks
from contextmodel.app.session import Panel
from contextmodel.classroom.experiment import Experiment
from contextmodel.classroom.pictures import looks_of
from contextmodel.models.learning.items import Items
from contextmodel.models.learning.training import END, Moment, train, trials_of
from contextmodel.plots.curves import curve_scatter, curves, peoples_curves, whose
from contextmodel.plots.style import Figure
from contextmodel.studies.design import Matrix
from contextmodel.studies.wording import counted

_MOST_STEPS, _MOST_PROBES = 64, 1500
_MOST_IN_ORDER, _MOST_BARS = 8, 12


@dataclass(frozen=True)
class Bar:
    name: str
    value: float
    share: int  # of all attention, in percent


class Learning(Panel):
    # The scrubber

    @property
    def stops(self) -> list[int]:
        """The numbers of trials at which it can stand: whole blocks, or equal parts of each."""
        study = self.state.study
        blocks, length = study.schedule.blocks, study.schedule.block_length(study.design)
        most = max(min(_MOST_STEPS, _MOST_PROBES // len(study.items)), 4)
        parts = max(n for n in range(1, max(most // blocks, 1) + 1) if length % n == 0)
        stride, end = length // parts * -(-blocks // most), trials_of(self.state.part)
        return [*range(0, end, stride), end]

    @property
    def place(self) -> int:
        return round(self.looking.training.get(self.state.source, 1) * (len(self.stops) - 1))

    @property
    def is_over(self) -> bool:
        return self.place == len(self.stops) - 1

    @property
    def when(self) -> str:
        study, done = self.state.study, self.stops[self.place]
        blocks, rest = divmod(done, study.schedule.block_length(study.design))
        if not done:
            return "before training"
        return f"{rest} trials into block {blocks + 1}" if rest else f"after block {blocks}"

    def on_scrub(self, place: int) -> None:
        if self.state.model.learns:
            self._stand_at(place / (len(self.stops) - 1))

    def on_block(self, condition: int, block: int) -> None:
        """A click on a curve, or on one of its points."""
        state, names = self.state, self.state.model.study.conditions
        if 0 <= condition < len(names):
            state.change("change of condition", state.setting.showing(names[condition]))
        self._stand_at(block / state.study.schedule.blocks)

    def _stand_at(self, share: float) -> None:
        self.looking.training[self.state.source] = min(max(share, 0), 1)

    def moment(self) -> Moment:
        """Every stop is worked out at once, so that Play need not wait; but not in a drag."""
        outcome, now = self.state.outcome, self.stops[self.place]
        if self.is_over:
            return self._end()
        stops = [now] if outcome.is_draft else self.stops
        return train([outcome.part], None, outcome.effort, stops)[0].moments[now]

    def _end(self) -> Moment:
        return train([self.state.part], effort=self.state.outcome.effort)[0].moments[END]

    def grid(self) -> Matrix:
        outcome = self.state.outcome
        if outcome.trouble:
            return outcome.grid
        return outcome.part._conjunctions.extend(self.moment().memberships)

    def attention(self) -> list[Bar]:
        values, study = self.moment().attention, self.state.study
        if values is None:
            return []
        word_for, total = Experiment(study).word_for, np.abs(values).sum() or 1
        bars = [
            Bar(word_for(name), value, round(100 * abs(value) / total))
            for name, value in zip(study.dimensions, values.tolist(), strict=True)
        ]
        return (
            bars if len(bars) <= _MOST_BARS else sorted(bars, key=lambda b: -b.value)[:_MOST_BARS]
        )

    def clusters(self) -> dict[str, Any]:
        """Their mean number, and the exemplars that each answers for in a typical learner."""
        moment, study, at_the_end = self.moment(), self.state.study, self._end().clusters
        if moment.clusters is None or moment.answering is None or at_the_end is None:
            return {}
        typical = np.argmax(at_the_end == np.bincount(at_the_end.astype(int)).argmax())
        groups: dict[float, list[Any]] = {}
        if moment.clusters[typical] and len(moment.answering):
            numbers, looks = Items(study).trained.tolist(), looks_of(study).exemplars
            shown = dict(
                zip(numbers, zip(study.design.exemplars.names, looks, strict=True), strict=True)
            )
            for number, cluster in enumerate(moment.answering[:, typical]):
                groups.setdefault(cluster, []).append(shown[number])
        return {"mean": moment.clusters.mean(), "groups": [groups[one] for one in sorted(groups)]}

    # The curves

    def _people(self) -> dict[str, dict[str, Matrix]]:
        """Those on show, and beside them the study's own."""
        state, own = self.state, self.state.setting.study
        title = whose(own)
        if state.whose != "study" and not own.simulated:
            title = "Published" if own.source in state.offered.credits else "The study’s"
        groups = {title: peoples_curves(own.parts)} if own.answered else {}
        if state.whose != "study":
            theirs = peoples_curves(state.model.study.parts)
            groups = {"Mine" if state.whose == "mine" else "The class": theirs, **groups}
        return groups if own.has_curves else {}

    def curves(self, only_shown: bool = False) -> Figure:
        model = self.state.outcome.curves
        condition = self.state.setting.condition
        study = self.state.study
        if only_shown:
            return curves({condition: model[condition]}, self._people())
        now = self.stops[self.place] / study.schedule.block_length(study.design)
        return curves(model, self._people(), condition, None if self.is_over else now + 0.5)

    def scatter(self) -> Figure:
        study = self.state.model.study
        people = peoples_curves(study.parts)
        return curve_scatter(self.state.outcome.curves, people, whose(study))

    def orders(self) -> dict[str, str]:
        """Of difficulty, and where the model's departs from people's."""
        study, model = self.state.model.study, self.state.outcome.curves
        studies = {name: one for name, one in study.by_condition.items() if one.answers}
        ordered = study.has_curves and 1 < len(studies) <= _MOST_IN_ORDER
        if not (ordered and (blocks := len(shared_blocks(studies)))):
            return {}
        people = Difficulty.of_people(studies)
        its = Difficulty.of_model(studies, [model[name] for name in studies])
        over = f", over the {counted(blocks, 'block')} that all have"
        return {
            "people": people.spelled(with_ties=True),
            "model": its.spelled(),
            "missed": people.missed_by(its),
            "over": over * (blocks < study.schedule.blocks),
        }
