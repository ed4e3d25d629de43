"""A live laboratory for exemplar models of categorization."""

# Each name loads on first use, so `contextmodel --help` and a plain script pay for no more.
lazy from contextmodel.analysis.bootstrap import bootstrap
lazy from contextmodel.analysis.comparison import compare
lazy from contextmodel.analysis.fitting import fit
lazy from contextmodel.analysis.landscape import landscape
lazy from contextmodel.analysis.model_recovery import recover_models
lazy from contextmodel.analysis.simulation import recover, simulate
lazy from contextmodel.analysis.tipping import tipping_points
lazy from contextmodel.analysis.validation import cross_validate
lazy from contextmodel.app.opening import explore
lazy from contextmodel.models.context import ContextModel
lazy from contextmodel.models.frequency import FrequencyModel
lazy from contextmodel.models.gcm import GCM
lazy from contextmodel.models.learning.alcove import ALCOVE
lazy from contextmodel.models.learning.cues import ConfiguralCue
lazy from contextmodel.models.learning.learner import Learner
lazy from contextmodel.models.learning.rational import RationalModel
lazy from contextmodel.models.learning.sustain import SUSTAIN
lazy from contextmodel.models.model import Model
lazy from contextmodel.models.parameters import Parameter
lazy from contextmodel.models.prototype import PrototypeModel
lazy from contextmodel.models.saving import load_model, save
lazy from contextmodel.plots.figures import plot
lazy from contextmodel.reading.load import list_studies, load_study
lazy from contextmodel.reading.study import Study
lazy from contextmodel.reporting.report import report
lazy from contextmodel.studies.errors import StudyError

__all__ = [
    "ALCOVE",
    "GCM",
    "SUSTAIN",
    "ConfiguralCue",
    "ContextModel",
    "FrequencyModel",
    "Learner",
    "Model",
    "Parameter",
    "PrototypeModel",
    "RationalModel",
    "Study",
    "StudyError",
    "bootstrap",
    "compare",
    "cross_validate",
    "explore",
    "fit",
    "landscape",
    "list_studies",
    "load_model",
    "load_study",
    "plot",
    "recover",
    "recover_models",
    "report",
    "save",
    "simulate",
    "tipping_points",
]
