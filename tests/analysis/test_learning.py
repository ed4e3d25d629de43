import numpy as np
import pandas as pd
import pytest

import contextmodel as cm
from contextmodel.analysis.difficulty import Difficulty
from contextmodel.analysis.learners import BEST, ORDER


@pytest.fixture(scope="module")
def short(six_types):
    """Three of the types, for six blocks."""
    training, curves = (
        t[t["condition"].isin(["I", "II", "IV"])]
        for t in (six_types.study.training, six_types.study.responses)
    )
    return cm.Study(training, responses=curves[curves["block"] <= 6], schedule={"repeats": 2})


@pytest.mark.parametrize(
    ("kind", "options", "sse"),
    [
        (cm.ALCOVE, {"variant": "1994"}, 0.059),
        (cm.ALCOVE, {}, 0.144),
        (cm.SUSTAIN, {}, 0.052),
        (cm.ConfiguralCue, {}, 0.231),
        (cm.RationalModel, {}, 0.226),
    ],
)
def test_each_learner_reaches_its_known_fit_from_its_defaults(six_types, kind, options, sse):
    result = cm.fit(kind(six_types.study, **options))
    assert result.score.sse <= sse + 0.01
    gaps = (
        result.model.curves()
        - six_types.study.responses.pivot(index="block", columns="condition")["error"]
    )
    assert (gaps**2).sum().sum() == pytest.approx(result.score.sse)


def test_a_fit_finds_the_values_that_made_the_curves(short):
    truth = cm.ALCOVE(short).with_params(
        {"c": 2.5, "attention_rate": 0.05, "weight_rate": 0.3, "phi": 1.2}
    )
    exact = truth.curves().melt(ignore_index=False, value_name="error").reset_index()
    model = cm.ALCOVE(short.with_responses(exact.assign(simulated=True)))
    # A lower c with quicker attention mimics these curves all but exactly, so c is given.
    assert cm.fit(model).score.sse < 1e-4
    result = cm.fit(model.with_params({"c": 2.5}), free=["attention_rate", "weight_rate", "phi"])
    assert result.params.to_numpy() == pytest.approx(truth.params.to_numpy(), rel=0.01)
    assert result.converged and result.score.simulated


@pytest.mark.parametrize("loss", ["nll", "max_abs"])
def test_alcove_meets_the_transfer_data_as_well_as_a_long_search(loss):
    from scipy.optimize import minimize

    model = cm.ALCOVE(cm.load_study("five-four-shapes"), learners=10)
    result = cm.fit(model, loss=loss, free=["c", "phi"])

    def misfit(x):
        return getattr(model.with_params({"c": x[0], "phi": x[1]}).score(), loss)

    searched = minimize(misfit, [2, 1], method="Nelder-Mead", bounds=[(0, 20)] * 2)
    assert getattr(result.score, loss) <= searched.fun * 1.002
    assert result.params["weight_rate"] == 0.1


def test_each_condition_is_predicted_from_a_fit_to_the_others(short):
    model = cm.ConfiguralCue(short)
    result = cm.cross_validate(model)
    curves = short.responses
    others = cm.fit(model.with_study(short.with_responses(curves[curves["condition"] != "II"])))
    held_out = result.predictions.loc["II", "error"].to_numpy()
    assert held_out == pytest.approx(others.model.curves()["II"].to_numpy(), abs=0.003)
    assert result.held_out.sse > result.in_sample.sse and "conditions left out" in result.summary[0]
    mean = curves[curves["condition"] != "II"].groupby("block")["error"].mean()
    assert result.baseline[1][:, 0] == pytest.approx(mean.to_numpy())


def test_compare_ranks_the_four_and_says_which_have_peoples_order(short):
    result = cm.compare(cm.ALCOVE(short, variant="1994", learners=20), starts=2)
    table = result.table
    assert set(table.index) == {"ALCOVE", "SUSTAIN", "Configural cues", "Rational model"}
    assert table["held_out"].is_monotonic_increasing and table.index[0] in result.verdicts[BEST]
    assert table.loc["Configural cues", "order"] == "I < IV < II"
    assert "For Configural cues, II is no easier than IV" in result.verdicts[ORDER]
    assert "ALCOVE" in result.verdicts[ORDER].partition(".")[0]
    assert len(cm.plot(result).data) == 3 * 5


def test_an_order_counts_only_where_people_clearly_differ(six_types):
    studies = six_types.study.by_condition
    people = Difficulty.of_people(studies)
    assert people.spelled(with_ties=True) == "I < II < III ≈ IV ≈ V < VI"

    def missed(model):
        return people.missed_by(Difficulty.of_model(studies, model.curves().to_numpy().T))

    assert not missed(six_types)
    assert missed(six_types.with_params({"attention_rate": 0})) == "II is no easier than III or IV"


def test_simulated_people_are_marked_and_their_bootstrap_refits_each_resample(short):
    from contextmodel.analysis.bootstrap import Resampler
    from contextmodel.analysis.objective import Objective
    from contextmodel.analysis.search import search

    model = cm.ConfiguralCue(short, learners=20)
    study = cm.simulate(model, participants=400)
    means = study.responses.pivot_table("error", "block", "condition")
    assert study.simulated and np.abs(means - model.curves()).max().max() < 0.02
    result = cm.bootstrap(model.with_study(cm.simulate(model, participants=12)), samples=40)
    table, problem = result.table, result.fit.problem
    assert ((table["low"] < table["value"]) & (table["value"] < table["high"])).all()
    for number in range(3):
        resample = Objective(problem.space, Resampler(problem.studies).draw(0, number), "sse")
        alone = problem.space.decode(search(resample, [problem.space.defaults()] * 8).x)[:2]
        assert (np.abs(alone - result.samples.iloc[number]) < 0.25 * result.samples.std()).all()


def test_the_landscape_is_the_score_at_each_point(short):
    model = cm.ConfiguralCue(short).with_params({"rate": 0.15})
    table = cm.landscape(model, "rate", "phi", measure="sse", steps=4).table
    at = model.with_params({"rate": table.columns[1], "phi": table.index[1]})
    assert table.iloc[1, 1] == pytest.approx(at.score().sse)


def test_a_parameter_called_r_is_not_the_correlation(short):
    model = cm.SUSTAIN(short.condition("II"), learners=4)
    people = model.with_study(cm.simulate(model, participants=2))
    table = cm.fit(people, by="participant", free="r", starts=1)
    own = people.study.responses.query("participant == 'simulated-1'")
    best = model.with_study(model.study.with_responses(own)).with_params({"r": table.iloc[0, 0]})
    assert table.columns[0] == "r (parameter)" and table["r"].iloc[0] == pytest.approx(
        best.score().r
    )


def test_the_report_has_the_curves_and_says_what_it_lacks(short, tmp_path):
    page = cm.report(cm.ConfiguralCue(short), tmp_path / "a.html").read_text()
    for words in ("Share of errors", "no tipping points", "bare means", "conditions left out"):
        assert words in page
    assert isinstance(cm.recover(cm.ConfiguralCue(short), runs=2, starts=1).table, pd.DataFrame)


def test_conditions_are_ordered_over_the_blocks_that_all_have(six_types):
    rows = [("I", 1, 0.19), ("I", 2, 0), ("II", 1, 0.5), ("II", 2, 0.25)]
    rows += [("II", block, 0) for block in range(3, 17)]
    table = pd.DataFrame(rows, columns=["condition", "block", "error"]).assign(simulated=True)
    study = six_types.study.with_responses(table, stopped="missing")
    studies = {name: study.condition(name) for name in ("I", "II")}
    assert Difficulty.of_people(studies).means == pytest.approx({"I": 0.095, "II": 0.375})
    assert Difficulty.of_model(studies, six_types.curves()[["I", "II"]].T.to_numpy()).order == [
        "I",
        "II",
    ]


def test_one_person_in_each_condition_gives_no_order(six_types):
    rows = {"participant": ["a", "b"], "condition": ["I", "II"], "block": 1, "error": [0.48, 0.44]}
    study = six_types.study.with_responses(
        pd.DataFrame(rows).assign(simulated=True), stopped="missing"
    )
    studies = {name: study.condition(name) for name in ("I", "II")}
    people = Difficulty.of_people(studies)
    assert not people.has_an_order and "few people" in people.spelled(with_ties=True)
    assert not people.missed_by(Difficulty.of_model(studies, six_types.curves().T.to_numpy()[:2]))
