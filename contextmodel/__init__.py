"""A live laboratory for exemplar models of categorization."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from contextmodel.analysis.bootstrap import bootstrap
    from contextmodel.analysis.comparison import compare
    from contextmodel.analysis.fitting import fit
    from contextmodel.analysis.landscape import landscape
    from contextmodel.analysis.model_recovery import recover_models
    from contextmodel.analysis.simulation import recover, simulate
    from contextmodel.analysis.tipping import tipping_points
    from contextmodel.analysis.validation import cross_validate
    from contextmodel.app.opening import explore
    from contextmodel.models.context import ContextModel
    from contextmodel.models.frequency import FrequencyModel
    from contextmodel.models.gcm import GCM
    from contextmodel.models.learning.alcove import ALCOVE
    from contextmodel.models.learning.cues import ConfiguralCue
    from contextmodel.models.learning.learner import Learner
    from contextmodel.models.learning.rational import RationalModel
    from contextmodel.models.learning.sustain import SUSTAIN
    from contextmodel.models.model import Model
    from contextmodel.models.parameters import Parameter
    from contextmodel.models.prototype import PrototypeModel
    from contextmodel.models.saving import load_model, save
    from contextmodel.plots.figures import plot
    from contextmodel.reading.load import list_studies, load_study
    from contextmodel.reading.study import Study
    from contextmodel.reporting.report import report
    from contextmodel.studies.errors import StudyError

# Each name loads on first use, so `contextmodel --help` and a plain script pay for no more.
_HOMES = {
    "ALCOVE": "models.learning.alcove",
    "ConfiguralCue": "models.learning.cues",
    "ContextModel": "models.context",
    "FrequencyModel": "models.frequency",
    "GCM": "models.gcm",
    "Learner": "models.learning.learner",
    "Model": "models.model",
    "Parameter": "models.parameters",
    "PrototypeModel": "models.prototype",
    "RationalModel": "models.learning.rational",
    "SUSTAIN": "models.learning.sustain",
    "Study": "reading.study",
    "StudyError": "studies.errors",
    "bootstrap": "analysis.bootstrap",
    "compare": "analysis.comparison",
    "cross_validate": "analysis.validation",
    "explore": "app.opening",
    "fit": "analysis.fitting",
    "landscape": "analysis.landscape",
    "list_studies": "reading.load",
    "load_model": "models.saving",
    "load_study": "reading.load",
    "plot": "plots.figures",
    "recover": "analysis.simulation",
    "recover_models": "analysis.model_recovery",
    "report": "reporting.report",
    "save": "models.saving",
    "simulate": "analysis.simulation",
    "tipping_points": "analysis.tipping",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"contextmodel has no {name!r}")
    return getattr(import_module(f"contextmodel.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
