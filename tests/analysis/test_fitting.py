from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import differential_evolution

import contextmodel as cm
from contextmodel.analysis.bootstrap import Resampler
from contextmodel.analysis.objective import Objective
from contextmodel.analysis.search import search, search_each
from contextmodel.analysis.space import Space
from contextmodel.analysis.tasks import silent
from support import shapes
from tests.examples import Additive, Sharpened

LOSSES = ["sse", "mean_abs", "max_abs", "nll"]
OPTIMA = {
    "five-four-faces": [0.031857, 0.034346, 0.071875, 42.972595],
    "correlated-symptoms": [0.014194, 0.024274, 0.046875, 36.949142],
    "five-four-shapes": [0.058144, 0.044561, 0.114274, 34.823444],
}


@pytest.mark.parametrize("name", OPTIMA)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", [0, 1])
def test_the_known_optima_are_reached(name, loss, seed):
    model = cm.ContextModel(cm.load_study(name)) if seed else cm.load_model(name)
    result = cm.fit(model, loss=loss, seed=seed)
    assert getattr(result.score, loss) == pytest.approx(OPTIMA[name][LOSSES.index(loss)], abs=1e-5)
    assert result.converged and result.n_free == 4


@pytest.mark.parametrize("loss", LOSSES)
def test_a_fit_is_as_good_as_a_global_search_on_a_new_study(loss):
    model = shapes.answered(shapes.design(12, 9, 3, 3, "nominal", seed=5), trials=30)

    def score(values):
        return getattr(
            model.with_params(dict(zip(model.params.index, values, strict=True))).score(), loss
        )

    best = differential_evolution(score, [(1e-9, 1)] * 3, seed=0, tol=1e-7, polish=False).fun
    assert getattr(cm.fit(model, loss=loss).score, loss) <= best + 1e-5


@pytest.mark.parametrize("units", [(1, 1), (300, 300), (1e-9, 1e-9), (1000, 0.001)])
def test_rectangles_fit_in_any_units(units):
    study = cm.load_study("rectangles")
    training, test = study.training, study.test
    for frame in (training, test):
        frame[["position", "height"]] *= np.array(units)
    result = cm.fit(cm.GCM(cm.Study(training, test, study.responses, scale=(1, 2))))
    assert result.score.sse == pytest.approx(0.010881, abs=1e-6)
    assert (result.at_bound, result.unidentified, result.n_free) == ([], [], 3)
    if units == (1, 1):
        values = result.params[["c", "attention[position]", "bias[X]"]]
        assert list(values) == pytest.approx([1.834, 0.631, 0.393], abs=1e-3)


def gradient_cases():
    diseases, counts = (
        cm.load_model("diseases"),
        shapes.answered(shapes.design(9, 8, 3, 3, "mixed")),
    )
    chosen = diseases.study.with_responses(pd.DataFrame({"item": "XBC", "response": list("ABBC")}))
    for rule in (
        "balanced",
        "product",
        "minimum",
        "probabilistic_sum",
        lambda m, rest: m[0] * rest,
    ):
        yield cm.FrequencyModel(diseases.study, conjunction=rule), ["s", "w"]
    yield cm.FrequencyModel(chosen), ["s", "w"]
    yield cm.PrototypeModel(diseases.study), None
    for study in (diseases.study, chosen, counts.study):
        for kind in (cm.GCM, cm.PrototypeModel if study.continuous else cm.FrequencyModel):
            yield kind(study, guessing=True, scaling=True), None
    for distance in ("cityblock", "euclidean"):
        for decay in ("exponential", "gaussian"):
            yield (
                cm.GCM(counts.study, distance=distance, decay=decay),
                ["c", "attention", "bias", "gamma"],
            )
    yield counts, ["c", "attention[d0]", "bias[k0]", "bias[k1]"]
    yield counts.with_params({"c": 3000, "gamma": 0.001}), ["attention", "bias"]


@pytest.mark.parametrize(("model", "free"), list(gradient_cases()))
def test_gradients_match_finite_differences(model, free):
    space = Space([model], [free], [None])
    x = space.draw(np.random.default_rng(3))
    for loss in LOSSES[: 3 if model.study.rated else 4]:
        objective = Objective(space, [model.study.observed], loss)
        assert objective.analytic
        steps = 1e-6 * np.eye(len(x))
        numeric = [(objective(x + h, 0.05)[0] - objective(x - h, 0.05)[0]) / 2e-6 for h in steps]
        np.testing.assert_allclose(
            objective._analytic(x, 0.05 * objective.width)[1] / objective.unit,
            numeric,
            rtol=1e-4,
            atol=1e-7,
        )


def test_held_and_inert_parameters_keep_their_values(diseases):
    result = cm.fit(diseases)
    assert (result.loss, result.free) == ("max_abs", ["s[D1]", "s[D2]", "s[D3]"])
    assert result.params.iloc[3:].equals(diseases.params.iloc[3:])
    assert result.score.max_abs < diseases.score().max_abs
    wider = cm.fit(diseases, free=["s", "w"])
    assert wider.n_free == 7 and "w[B:D3=B]" not in wider.free
    assert "w[B:D2=B]" in wider.at_bound and "simulated" in repr(wider)


def test_held_shares_keep_their_values(faces):
    model = cm.GCM(faces.study).with_params({"attention[eye_height]": 0.4})
    fitted = cm.fit(model, free=["c", *model.params.index[2:5]]).params
    assert fitted["attention[eye_height]"] == 0.4
    assert fitted.filter(like="attention").sum() == pytest.approx(1)


def test_parameters_that_trade_off_are_not_pinned_down(faces):
    def doubled(frame):
        return frame.assign(twin=frame["mouth_height"])

    study = cm.Study(
        doubled(faces.study.training), doubled(faces.study.test), faces.study.responses
    )
    assert cm.fit(cm.ContextModel(study)).unidentified == ["s[mouth_height]", "s[twin]"]
    assert cm.fit(faces).unidentified == []


def test_aic_and_bic_count_free_parameters_and_responses(faces):
    result = cm.fit(cm.GCM(faces.study))
    assert result.n_free == 5
    assert result.aic == pytest.approx(2 * result.score.nll + 10)
    assert result.bic == pytest.approx(2 * result.score.nll + 5 * np.log(16 * 64))
    assert "independent" in repr(result)


@pytest.mark.parametrize("kind", [Additive, Sharpened])
def test_an_own_model_is_fitted_by_its_own_theory(diseases, kind):
    model = kind(diseases.study)
    truth = model.with_params({model.params.index[0]: 0.1})
    study = cm.simulate(truth, noise=0, participants=1)
    assert cm.fit(model.with_study(study), loss="sse").score.sse < 1e-6


def test_each_participant_is_fitted_to_their_own_responses(diseases):
    table = cm.fit(diseases, by="participant", loss="sse")
    own = diseases.study.responses.query("participant == 'simulated-07'")
    alone = cm.fit(diseases.with_study(diseases.study.with_responses(own)), loss="sse")
    assert len(table) == 20 and table["simulated"].all()
    assert table.loc["simulated-07", "sse"] == pytest.approx(alone.score.sse)


def test_shared_parameters_are_equal_across_conditions(faces):
    models = {"a": faces.with_study(cm.simulate(faces, seed=1)), "b": faces}
    result = cm.fit(models, shared=["s[nose_length]"])
    assert list(result.params["a"] == result.params["b"]) == [False, False, True, False]
    assert result.n_free == 7


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"loss": "nll"}, "needs counts"),
        ({"loss": "r"}, "max_abs"),
        ({"free": ["q"]}, r"s\[D1\]"),
        ({"starts": 0}, "1 or more"),
    ],
)
def test_bad_settings_are_named(diseases, settings, message):
    with pytest.raises(ValueError, match=message):
        cm.fit(diseases, **settings)


@pytest.mark.parametrize(
    ("name", "values", "nll"),
    [("size", [1.60, 0.10, 0.50], 40.8), ("angle", [3.20, 0.98, 0.43], 44.3)],
)
def test_nosofskys_fits(outside, name, values, nll):
    folder = outside / f"nosofsky-1989-{name}"
    model, names = cm.load_model(folder), ["c", "attention[angle]", "bias[1]"]
    result = cm.fit(model)
    assert list(result.params[names]) == pytest.approx(values, abs=0.01)
    assert result.score.nll == pytest.approx(nll, abs=0.06)
    published = pd.read_csv(folder / "published.csv", index_col="model")["nll"]
    assert cm.fit(model, free=["c", "bias"]).score.nll == pytest.approx(
        published["equal_attention"], abs=0.06
    )
    unbiased = cm.fit(model, free=["c", "attention"])
    assert unbiased.score.nll == pytest.approx(
        published.drop(["unconstrained", "equal_attention"]).item(), abs=0.06
    )


@pytest.mark.parametrize(("shared", "nll"), [([], 85.03), (["c"], 123.04), (["attention"], 222.82)])
def test_nosofskys_conditions_jointly(outside, shared, nll):
    models = {name: cm.load_model(outside / f"nosofsky-1989-{name}") for name in ("size", "angle")}
    assert cm.fit(models, shared=shared).score.nll == pytest.approx(nll, abs=0.005)


def test_kruschkes_participants_pooled(outside):
    result = cm.fit(cm.load_model(outside / "kruschke-1993"), free=["c", "attention"])
    found = result.params["c"], result.params["attention[d1]"], result.score.nll
    assert found == pytest.approx((0.9804, 0.5843, 36.2295), abs=1e-4)


def test_what_cannot_matter_is_not_counted():
    study = cm.load_study("rectangles")
    tables = study.training.assign(z=1.5), study.test.assign(z=1.5), study.responses
    result = cm.fit(cm.GCM(cm.Study(*tables, scale=(1, 2))))
    assert result.n_free == 3 and result.score.sse == pytest.approx(0.010881, abs=1e-6)


def test_a_share_freed_alone_frees_its_set():
    result = cm.fit(cm.load_model("rectangles"), free=["bias[X]"])
    assert (result.free, result.n_free) == (["bias[X]", "bias[O]"], 1)


def test_sharing_is_never_ignored(diseases):
    with pytest.raises(ValueError, match="while it is held"):
        cm.fit({"a": diseases, "b": diseases}, shared=["s", "w"])
    with pytest.raises(ValueError, match="nothing shared"):
        cm.fit(diseases, by="participant", shared=["s"])


def test_a_fit_stands_for_its_model(faces, tmp_path):
    result = cm.fit(faces)
    assert cm.load_model(cm.save(result, tmp_path / "a.zip")).params.equals(result.params)
    assert len(cm.bootstrap(result, samples=3, starts=[{"s[eye_height]": 0.5}]).samples) == 3
    with pytest.raises(TypeError, match="Give one model"):
        cm.tipping_points([faces])


def test_simulation_asks_only_what_the_study_did():
    model = cm.load_model("rectangles")
    assert model.with_study(cm.simulate(model)).score().cells == 8


def test_a_fit_that_is_passed_on_keeps_its_settings(faces):
    result = cm.fit(cm.GCM(faces.study), free=["c", "bias"], loss="sse", starts=2, seed=5)
    for again in (
        cm.bootstrap(result, samples=20).fit,
        cm.cross_validate(result).fit,
        cm.fit(result),
    ):
        assert (again.free, again.loss, again.problem.seed) == (result.free, "sse", 5)
        assert list(again.params) == pytest.approx(list(result.params), abs=1e-4)
    assert list(cm.recover(result, runs=2).true) == result.free
    assert cm.fit(result, free=["c"]).free == ["c"]


def test_every_analysis_takes_several_conditions(faces):
    models = {"a": faces.with_study(cm.simulate(faces, seed=1)), "b": faces}
    joint = cm.fit(models, shared=["s"])
    held_out = cm.cross_validate(joint).predictions
    others = {
        name: one.with_study(one.study.with_responses(one.study.responses.query("item != '7'")))
        for name, one in models.items()
    }
    without = cm.fit(others, shared=["s"]).model["b"].predict()
    assert list(held_out.loc[("b", "7")]) == pytest.approx(list(without.loc["7"]), abs=1e-4)
    samples = cm.bootstrap(joint, samples=5).samples
    assert list(samples) == list(faces.params.index)
    assert set(cm.tipping_points(joint)["condition"]) == {"a", "b"} == set(cm.simulate(joint))
    heights = cm.landscape(models, "s[eye_height]", "s[nose_length]", measure="nll", steps=3).table
    middle = {"s[eye_height]": 0.5, "s[nose_length]": 0.5}
    expected = sum(one.with_params(middle).score().nll for one in models.values())
    assert heights.loc[0.5, 0.5] == pytest.approx(expected)


@pytest.mark.parametrize("free", [["s"], ["s", "w"]])
def test_resamples_fitted_together_by_the_largest_gap_are_as_good_as_each_alone(diseases, free):
    problem = cm.fit(diseases, free=free).problem
    space, draw = problem.space, partial(Resampler(problem.studies).draw, 0)
    start = [space.encode(space.held)]
    together = search_each(problem.objective, draw, range(12), start, None, silent)
    for number, point in enumerate(together):
        alone = Objective(space, draw(number), "max_abs")
        assert alone.exact(point) <= search(alone, start).loss + 1e-6


def test_many_folds_reach_the_fits_that_each_would_from_all_its_starts(monkeypatch):
    model = shapes.answered(shapes.design(30, 12, 3, 3), trials=20)
    shared = cm.cross_validate(model).predictions
    monkeypatch.setattr("contextmodel.analysis.folds._MANY_FOLDS", 99)
    assert shared.to_numpy() == pytest.approx(cm.cross_validate(model).predictions, abs=1e-4)
