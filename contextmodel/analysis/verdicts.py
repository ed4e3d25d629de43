"""The questions that a comparison answers, and the sentences that answer them."""

from collections.abc import Mapping
from dataclasses import dataclass

from contextmodel.analysis.evidence import Evidence
from contextmodel.analysis.fitting import Fit
from contextmodel.models.context import ContextModel
from contextmodel.models.frequency import FrequencyModel
from contextmodel.models.gcm import GCM
from contextmodel.models.model import Model
from contextmodel.models.prototype import PrototypeModel

THEORIES = "Exemplars or prototypes?"
WEIGHTS = "Do the frequency weights earn their place?"


@dataclass(frozen=True)
class Side:
    entry: str  # its name in the comparison
    answer: str
    subject: str  # of "fits better"


@dataclass(frozen=True)
class Duel:
    question: str
    sides: tuple[Side, Side]
    caution: float = 1.0

    def evidence(self, fits: Mapping[str, Fit]) -> Evidence:
        return Evidence({side.entry: fits[side.entry] for side in self.sides}, self.caution)

    def winner(self, fits: Mapping[str, Fit]) -> Side | None:
        winner = self.evidence(fits).winner
        return next((side for side in self.sides if side.entry == winner), None)

    def sentence(self, fits: Mapping[str, Fit]) -> str:
        evidence, winner = self.evidence(fits), self.winner(fits)
        ahead, behind = sorted(self.sides, key=lambda side: evidence.scores[side.entry])
        lead = evidence.lead(ahead.entry, behind.entry)
        study = fits[ahead.entry].problem.studies[0]
        origin = f"responses simulated by {study.about.responses_source or 'a model'}"
        undecided = f"These items cannot tell{f' which best mimics {origin}' * study.simulated}:"
        figures = f"{lead:.1f} in quasi-AIC, where {evidence.margin:.2g} would be clear"
        if not evidence.beats_a_constant:
            return f"{undecided} neither beats a constant prediction."
        if evidence.margin == float("inf"):
            return f"{undecided} the models have as many free values as there are responses."
        if winner is None and lead > evidence.margin:
            return f"{undecided} neither clearly beats a constant prediction."
        if winner is None:
            return f"{undecided} {ahead.subject} is ahead by only {figures}."
        if study.simulated:
            return (
                f"{winner.answer}: {winner.subject} is the better mimic of {origin}, by "
                f"{figures}. That says nothing about people."
            )
        return f"{winner.answer}: {winner.subject} fits better, by {figures}."


def duels(built_in: Mapping[type[Model], str]) -> list[Duel]:
    """The questions that these theories, with their names in the comparison, can be asked."""
    found = []
    if FrequencyModel in built_in:
        weighted = Side(built_in[FrequencyModel], "Yes", "the model with them")
        plain = Side(built_in[ContextModel], "No", "the model without them")
        # These two mimic each other closely where people differ, so they need a margin of 10.
        found += [Duel(WEIGHTS, (weighted, plain), caution=2.5)]
    exemplars = Side(built_in.get(GCM) or built_in[ContextModel], "Exemplars", "the exemplar model")
    prototypes = Side(built_in[PrototypeModel], "Prototypes", "the prototype model")
    return [*found, Duel(THEORIES, (exemplars, prototypes))]


def against_the_best(rival: str, best: str) -> Duel:
    sides = Side(rival, "Yes", rival), Side(best, "No", best)
    return Duel(f"Does {rival} beat the best built-in model?", sides)
