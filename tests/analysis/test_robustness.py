import subprocess
import sys
from contextlib import suppress
from unittest.mock import Mock

import joblib
import numpy as np
import pandas as pd
import psutil
import pytest

import contextmodel as cm
from contextmodel.analysis.bootstrap import Resampler
from contextmodel.analysis.tasks import reporting
from contextmodel.models.predicting import all_memberships, expected_responses
from support import shapes
from support.servers import wait_until
from tests.examples import Additive, Sharpened, table


def test_the_fourteen_tipping_points(diseases):
    points = cm.tipping_points(diseases)
    assert len(points) == 14
    known = points[points["parameter"].isin(["s[D3]", "w[C:D3=C]"])]
    assert list(known["value"]) == pytest.approx(
        [0.038462, 0.36, 0.374359, 0.664286, 0.666667], abs=5e-7
    )
    assert known["value"].iloc[1] == pytest.approx(0.36, abs=1e-12)
    assert list(known["item"] + known["below"] + known["above"]) == [
        "CYBBC",
        "XBCCB",
        "YACCA",
        "YACAC",
        "XBCBC",
    ]


def test_the_search_finds_what_the_exact_method_does(diseases):
    searched = cm.tipping_points(
        Sharpened(diseases.study).with_params({**diseases.params, "power": 1}), ["s", "w"]
    )
    pd.testing.assert_frame_equal(searched, cm.tipping_points(diseases), atol=1e-9, rtol=0)


@pytest.mark.parametrize("name", sorted({*cm.list_studies()} - {"six-types"}))
def test_each_tipping_point_has_its_designations_on_either_side(name):
    model = cm.load_model(name)
    points = cm.tipping_points(model)
    assert len(points)
    for point in points.itertuples():
        for step, side in ((-1e-6, point.below), (1e-6, point.above)):
            item = (point.condition, point.item) if model.study.conditions else point.item
            assert (
                model.with_params({point.parameter: point.value + step}).designations()[item]
                == side
            )


def test_ties_at_an_end_or_throughout_are_no_tipping_points():
    study = cm.Study(table("x,y,category p,p,A q,p,B"), table("x,y p,p r,q"))
    assert cm.tipping_points(cm.ContextModel(study)).empty


def test_a_landscape_holds_the_scores(diseases):
    result = cm.landscape(diseases, "s[D1]", "w[C:D3=C]", measure="sse", steps=5)
    assert (
        result.table.loc[0.25, 0.75]
        == diseases.with_params({"s[D1]": 0.75, "w[C:D3=C]": 0.25}).score().sse
    )
    with pytest.raises(ValueError, match="move separately"):
        cm.landscape(cm.load_model("rectangles"), "bias[X]", "bias[O]")


@pytest.mark.parametrize("loss", ["sse", "max_abs"])
def test_cross_validation_predicts_from_a_fit_to_the_other_items(diseases, loss):
    result = cm.cross_validate(diseases, loss=loss)
    others = diseases.study.with_responses(diseases.study.responses.query("item != 'YAC'"))
    fitted = cm.fit(diseases.with_study(others), loss=loss).model
    assert np.allclose(result.predictions.loc["YAC"], expected_responses(fitted)[2], atol=2e-3)
    assert np.allclose(result.baseline[0][2], np.nanmean(others.observed.values))
    assert result.in_sample.rmse < result.held_out.rmse < result.constant.rmse
    assert "not validated: w[A:D1=A]" in repr(result)


def test_nothing_of_a_held_out_item_reaches_its_fit(diseases):
    ratings = diseases.study.responses
    ratings.loc[ratings["item"] == "XBC", "rating"] = 10
    changed = diseases.with_study(diseases.study.with_responses(ratings))
    tuned = cm.fit(changed, free=["s", "w"], loss="sse").model
    rival = cm.fit(Sharpened(changed.study), free=["w"], loss="sse").model
    first = cm.compare(diseases, [Sharpened], starts=1)
    second = cm.compare(tuned, [rival], starts=1)
    for name, result in first.validations.items():
        assert np.allclose(
            result.predicted[0][3], second.validations[name].predicted[0][3], atol=1e-12
        )
        assert not np.allclose(result.predicted[0][0], second.validations[name].predicted[0][0])


def test_the_bootstrap_resamples_participants_else_counts_else_says_why(diseases, faces):
    assert cm.bootstrap(diseases, samples=10, loss="sse").over == "participants"
    result = cm.bootstrap(faces, samples=50)
    assert result.over == "counts"
    assert result.table["value"].between(result.table["low"], result.table["high"]).all()
    with pytest.raises(cm.StudyError, match="bare means"):
        cm.bootstrap(cm.load_model("rectangles"))


def test_each_resample_is_fitted_as_well_as_by_a_whole_fit(faces):
    for number, values in cm.bootstrap(faces, samples=15, seed=4).samples.iterrows():
        counts = pd.DataFrame(
            Resampler([faces.study]).draw(4, number)[0].counts, faces.study.items, ["A", "B"]
        )
        model = faces.with_study(faces.study.with_responses(counts, values="count"))
        assert model.with_params(values).score().nll == pytest.approx(
            cm.fit(model).score.nll, abs=1e-5
        )


def test_comparison_is_like_with_like(diseases):
    result = cm.compare(diseases, [Additive])
    assert set(result.table.index) == {
        "Context model",
        "Frequency-weighted",
        "Prototype model",
        "Additive",
        "Constant prediction",
    }
    assert result.table["held_out"].is_monotonic_increasing
    assert not any("bias" in name for name in result.validations["Prototype model"].fit.free)
    assert result.rules.index[0] == "product" and len(result.rules) == 6
    assert all("simulated by an additive prototype rule" in v for v in result.verdicts.values())


def test_responses_from_prototypes_favour_prototypes():
    study = cm.simulate(cm.PrototypeModel(shapes.design(30, 9, 2, 3)), trials=200)
    assert cm.compare(study).verdicts["Exemplars or prototypes?"].startswith("Prototypes")


def test_simulation_is_seeded_marked_and_true_to_the_model(faces):
    first, again, other = (cm.simulate(faces, trials=500, seed=seed) for seed in (1, 1, 2))
    assert first.responses.equals(again.responses) and not first.responses.equals(other.responses)
    assert first.simulated and first.responses["simulated"].all()
    assert np.allclose(first.observed.values, all_memberships(faces), atol=0.02)


def test_parameters_are_recovered_from_enough_data(faces):
    assert (cm.recover(faces, runs=12, trials=500).table["r"] > 0.95).all()


def many_fits(model, n_jobs):
    settings = {"n_jobs": n_jobs, "seed": 3}
    return [
        cm.bootstrap(model, samples=6, **settings).samples,
        cm.cross_validate(model, starts=2, **settings).predictions,
        cm.recover(model, runs=3, starts=2, **settings).fitted,
    ]


def test_results_do_not_depend_on_the_workers(diseases, faces):
    for model in (diseases, faces):
        assert all(map(pd.DataFrame.equals, many_fits(model, 1), many_fits(model, 2), strict=True))


def test_the_same_calls_run_on_a_dask_cluster(diseases, faces):
    from distributed import Client, get_task_stream

    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": None,
        "host": "127.0.0.1",
    }
    with Client(**options):
        for model in (diseases, faces):
            with get_task_stream() as stream, joblib.parallel_config(backend="dask"):
                clustered = many_fits(model, -1)
            assert len(stream.data) >= 3
            assert all(map(pd.DataFrame.equals, clustered, many_fits(model, 1), strict=True))


def test_progress_is_reported_and_can_cancel(diseases):
    seen = []

    def progress(done, total):
        seen.append((done, total))
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cm.bootstrap(diseases, loss="mean_abs", progress=progress)
    assert seen == [(0, 200), (1, 200), (2, 200)]


def test_no_winner_is_named_where_a_constant_does_better(diseases):
    backwards = diseases.study.with_responses(5 - 15 * diseases.predict())
    verdicts = cm.compare(backwards, starts=1).verdicts
    assert all("neither beats a constant" in verdict for verdict in verdicts.values())


def test_a_progress_bar_ends_full(monkeypatch):
    closed, clock = [], iter(range(0, 100, 2))
    monkeypatch.setattr("contextmodel.analysis.tasks.time", Mock(monotonic=lambda: next(clock)))
    monkeypatch.setattr("tqdm.auto.tqdm.close", lambda bar: closed.append(bar.n))
    with reporting(True, "Fitting") as report:
        report(7, 8)
    assert closed[0] == 8


@pytest.mark.parametrize("kind", [cm.ContextModel, cm.FrequencyModel])
def test_a_model_of_names_can_be_compared_on_measurements(kind):
    result = cm.compare(kind(cm.load_study("rectangles")), starts=1)
    assert kind.title in result.table.index
    assert list(result.verdicts) == ["Exemplars or prototypes?"]


def test_a_held_share_stays_put_in_tipping_points_and_the_landscape(diseases):
    model = cm.GCM(diseases.study)
    points = cm.tipping_points(model, "attention[D2]", held="attention[D1]")
    assert len(points)
    for point in points.itertuples():
        for side, shift in ((point.below, -1e-6), (point.above, 1e-6)):
            shares = {"attention[D1]": 1 / 3, "attention[D2]": point.value + shift}
            assert model.with_params(shares).designations()[point.item] == side
    heights = cm.landscape(model, "c", "attention[D2]", steps=3, held="attention[D1]").table
    there = {"c": heights.columns[1], "attention[D1]": 1 / 3, "attention[D2]": 0.5}
    assert heights.iloc[1, 1] == model.with_params(there).score().r
    assert heights.iloc[2].isna().all()


def test_workers_end_with_their_parent_even_if_it_is_killed():
    script = (
        "import contextmodel as cm, os, time\n"
        "cm.recover(cm.load_model('five-four-faces'), runs=2, n_jobs=3)\n"
        "print(flush=True); time.sleep(60)"
    )
    with psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        workers = parent.children()
        parent.kill()

    def is_gone(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    assert len(workers) >= 3
    wait_until(lambda: all(map(is_gone, workers)), 15)


def test_an_analysis_of_a_fit_reports_that_fit(faces):
    fit = cm.fit(faces)
    assert cm.bootstrap(fit, samples=4).fit is fit and cm.cross_validate(fit).fit is fit
    assert cm.bootstrap(fit, samples=4, loss="sse").fit.loss == "sse"
    assert len(cm.bootstrap(fit, samples=4, free=faces.params.index[1:]).table) == 3
