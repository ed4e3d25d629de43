"""Fits side by side, and the test of each one that is a special case of another."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
lazy from scipy.special import chdtrc, fdtrc

from contextmodel.analysis.fitting import Fit
from contextmodel.models.catalogue import all_options
from contextmodel.studies.wording import listing


def fits_table(fits: Mapping[str, Fit]) -> pd.DataFrame:
    values = pd.DataFrame({name: fit.values for name, fit in fits.items()}).T
    labels = dict.fromkeys(label for fit in fits.values() for label in fit.values.index)
    rows = {name: _scores(fit) | _test(fit, fits) for name, fit in fits.items()}
    scores = pd.DataFrame.from_dict(rows, "index").dropna(axis=1, how="all")
    table = pd.concat([values[list(labels)], scores], axis=1)
    return next(iter(fits.values())).problem.marked(table.rename_axis(index="model", columns=None))


def _scores(fit: Fit) -> dict[str, object]:
    held = fit.values.index.drop(list(fit.problem.free_places))
    measures = dict.fromkeys(["sse", "nll", fit.loss])
    return {
        "held": listing(held, most=len(held)) if len(held) else "",
        "free": fit.n_free,
        **{name: getattr(fit.score, name) for name in measures},
        "aic": fit.aic,
        "bic": fit.bic,
    }


def _test(fit: Fit, fits: Mapping[str, Fit]) -> dict[str, object]:
    """Against the fit that holds this one and has the fewest values more."""
    wider = [name for name, other in fits.items() if is_nested(fit, other)]
    if not wider or fit.loss not in ("nll", "sse"):
        return {}
    name = min(wider, key=lambda one: fits[one].n_free)
    full = fits[name]
    df = full.n_free - fit.n_free
    if fit.loss == "nll":
        chi2 = max(2 * (fit.score.nll - full.score.nll), 0.0)
        return {"nested_in": name, "chi2": chi2, "df": df, "p": chdtrc(df, chi2)}
    spare = sum(s.kind.freedom(s.observed) for s in full.problem.studies) - full.n_free
    if spare < 1 or not full.score.sse:
        return {}
    ratio = max(fit.score.sse - full.score.sse, 0.0) / df / (full.score.sse / spare)
    return {"nested_in": name, "F": ratio, "df": df, "p": fdtrc(df, spare, ratio)}


def is_nested(narrow: Fit, wide: Fit) -> bool:
    """Whether they are one theory, and the wide fit could reach whatever the narrow one could."""
    models = [fit.problem.first for fit in (narrow, wide)]
    first, second = ((type(one), all_options(one)) for one in models)
    if first != second or narrow.loss != wide.loss or narrow.n_free >= wide.n_free:
        return False
    inner, outer, random = narrow.problem.space, wide.problem.space, np.random.default_rng(0)
    vectors = [inner.decode(inner.draw(random)) for _ in range(3)]
    return all(np.allclose(outer.decode(outer.encode(one)), one, atol=1e-5) for one in vectors)
