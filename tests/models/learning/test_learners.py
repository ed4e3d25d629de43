import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import contextmodel as cm
from contextmodel.models.learning import training
from contextmodel.models.parameters import Values

CASES = json.loads((Path(__file__).parent / "cases.json").read_text())
LEARNERS = [cm.ALCOVE, cm.SUSTAIN, cm.ConfiguralCue, cm.RationalModel]


class Delta(cm.Learner):
    def parameters(self):
        return [cm.Parameter("rate", 0.1), cm.Parameter("phi", 2, 0, 30)]

    def start(self, params):
        items = self.items
        return {"weights": np.zeros((items.categories, items.dimensions, items.levels.max()))}

    def trial(self, mind, item, feedback, params):
        output = (mind.weights * item.features).sum(axis=(1, 2))
        if feedback is not None:
            error = np.where(feedback, 1, -1) - output
            mind.weights += params["rate"] * error[:, None, None] * item.features
        strength = np.exp(params["phi"] * output)
        return strength / strength.sum(axis=0)


def mixed_study(**settings):
    """Three categories, names and numbers, unknown values, and conditions of two sizes."""
    random = np.random.default_rng(3)
    table = pd.DataFrame(
        {
            "condition": ["x"] * 5 + ["y"] * 5 + ["z"] * 7,
            "item": [f"i{n}" for n in range(17)],
            "colour": random.choice(["red", "green", "blue", None], 17),
            "size": random.integers(0, 5, 17) / 4,
            "shape": random.choice(["round", "flat"], 17),
            "category": np.resize(list("ABC"), 17),
        }
    )
    return cm.Study(table, schedule={"blocks": 3, "repeats": 2}, **settings)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['model']}, {case['note']}")
def test_one_learner_gives_what_the_authors_programs_do(case):
    rows = [[name, *values] for name, values in case["items"].items()]
    items = pd.DataFrame(rows, columns=["item", *case["dimensions"]])
    trials = pd.DataFrame(case["trials"], columns=["item", "feedback"])
    taught = trials.dropna().drop_duplicates().rename(columns={"feedback": "category"})
    study = cm.Study(taught.merge(items), items, dimensions=case["dimensions"])
    model = getattr(cm, case["model"])(study, **case["options"]).with_params(case["params"])
    learned = model.learn(trials)[case["categories"]]
    assert np.abs(learned.to_numpy() - case["probabilities"]).max() < 1e-11


@pytest.mark.parametrize(
    ("kind", "options", "values", "sse"),
    [
        (cm.ALCOVE, {"variant": "1994"}, [6.33, 0.409, 0.179, 0.011], 0.059),
        (cm.ALCOVE, {}, [5.8219, 0.9856, 0.0754, 1.9539], 0.144),
        (cm.SUSTAIN, {}, [9.01245, 1.252233, 16.924073, 0.092327], 0.060),
        (cm.ConfiguralCue, {}, [0.0459, 1.8], 0.231),
        (cm.RationalModel, {}, [0.314, 0.884, 0.0317, 1.42], 0.226),
    ],
)
def test_known_values_give_the_known_misfit(six_types, kind, options, values, sse):
    model = kind(six_types.study, learners=500, **options)
    model = model.with_params(dict(zip(model.params.index, values, strict=True)))
    assert model.score().sse == pytest.approx(sse, abs=0.01)


def test_without_attention_learning_type_two_falls_behind(six_types):
    with_it, without = (
        m.curves().mean() for m in (six_types, six_types.with_params({"attention_rate": 0}))
    )
    assert list(with_it) == pytest.approx([0.024, 0.040, 0.099, 0.106, 0.128, 0.183], abs=0.002)
    assert list(without) == pytest.approx([0.059, 0.114, 0.087, 0.093, 0.119, 0.184], abs=0.002)


@pytest.mark.parametrize("kind", [*LEARNERS, Delta])
@pytest.mark.parametrize("options", [{}, {"guessing": True, "scaling": True}])
def test_learners_side_by_side_are_learners_one_at_a_time(kind, options, monkeypatch):
    monkeypatch.setattr(training, "_COHORT_NUMBERS", 1)  # so that a condition spans two cohorts
    study = mixed_study()
    model = kind(study, learners=70, **options)
    curves, predicted = model.curves(), model.predict()
    for name in "yz":
        part = study.condition(name)
        rows, labels = training.orders(part.design, part.schedule, 70, 0)
        errors, tests = [], []
        for row, label in zip(rows.T, labels.T, strict=True):
            names, right = (
                np.take(part.design.exemplars.names, row),
                np.take(part.categories, label),
            )
            test = [(item, None) for item in part.items]
            met = model.learn([*zip(names, right, strict=True), *test], name).to_numpy()
            errors.append(1 - met[np.arange(len(row)), label].reshape(3, -1).mean(axis=1))
            tests.append(met[len(row) :])
        assert curves[name].to_numpy() == pytest.approx(np.mean(errors, axis=0), abs=1e-12)
        in_order = predicted.loc[name][list(part.categories)].to_numpy()
        assert in_order == pytest.approx(np.mean(tests, axis=0), abs=1e-12)


@pytest.mark.parametrize("kind", LEARNERS)
def test_many_settings_at_once_are_each_alone(kind):
    model = kind(mixed_study().condition("z"), learners=5)
    vectors = model.values.vector * np.array([[1], [0.5], [1.3]])
    (together,) = training.train([model], [Values(model.declaration, vectors)])
    for row, vector in enumerate(vectors):
        alone = model.with_values(Values(model.declaration, vector))
        assert together.errors[row] == pytest.approx(alone.curves()["error"].to_numpy(), abs=1e-12)
        assert together.memberships[row] == pytest.approx(alone.predict().to_numpy(), abs=1e-12)


def test_a_condition_alone_and_a_users_own_delta_rule_agree_with_the_whole(six_types):
    study = six_types.study
    alone = six_types.with_study(study.condition("IV")).curves()["error"]
    assert alone.to_numpy() == pytest.approx(six_types.curves()["IV"].to_numpy(), abs=1e-12)
    plain = cm.ConfiguralCue(study, max_order=1).with_params({"rate": 0.1}).curves()
    assert Delta(study).curves().to_numpy() == pytest.approx(plain.to_numpy(), abs=1e-12)
    assert plain.loc[16, ["II", "VI"]].min() > 0.5 and plain.loc[16, "I"] < 0.03


def test_each_block_holds_each_exemplar_as_often_as_its_frequency():
    study = cm.load_study("colours").condition("E2")
    rows, _ = training.orders(study.design, study.schedule, 3, 0)
    for block in rows.T.reshape(-1, 16):
        assert np.bincount(block).tolist() == study.design.frequency.tolist()
    assert (training.orders(study.design, study.schedule, 9, 0)[0][:, :3] == rows).all()
    assert (training.orders(study.design, study.schedule, 3, 1)[0] != rows).any()


def test_an_exemplar_of_a_conjunction_is_called_each_of_its_categories(diseases):
    study = diseases.study
    rows, labels = training.orders(study.design, study.schedule, 100, 0)
    for row, label in enumerate(study.design.exemplar_labels):
        shares = np.bincount(labels[rows == row], minlength=3) / (rows == row).sum()
        assert shares == pytest.approx(study.design.labels[row] / len(label), abs=0.05)


@pytest.mark.parametrize("kind", LEARNERS)
@pytest.mark.parametrize("name", cm.list_studies())
def test_every_learner_runs_on_every_study_and_is_saved(kind, name, tmp_path):
    model = kind(cm.load_study(name), learners=8, seed=2)
    categories = model.predict()[list(model.study.categories)]
    assert categories.sum(axis=1).to_numpy() == pytest.approx(1) and model.score().sse > 0
    again = cm.load_model(cm.save(model, tmp_path / "a.zip"))
    assert again.curves().equals(model.curves()) and again.score().sse == model.score().sse


@pytest.mark.parametrize("kind", LEARNERS)
def test_the_ends_of_every_range_give_probabilities_or_a_message(kind, six_types):
    model = kind(six_types.study.condition("III"), learners=3)
    for parameter in model.declaration:
        for end in (parameter.low, parameter.high):
            try:
                curves = model.with_params({parameter.name: end}).curves()
            except ValueError as error:
                assert "diverges" in str(error) and "rate" in parameter.name
            else:
                assert ((curves >= 0) & (curves <= 1)).all().all()


def test_a_rate_that_diverges_gives_a_message_everywhere(six_types):
    model = cm.ConfiguralCue(six_types.study).with_params({"rate": 0.9})
    trials = pd.DataFrame({"item": [1] * 40, "feedback": "A"})
    for ask in (model.curves, model.predict, model.score, lambda: model.learn(trials)):
        with pytest.raises(ValueError, match=r"diverges at these values.* Lower rate"):
            ask()
    assert cm.fit(model).score.sse == pytest.approx(0.231, abs=0.01)


def test_what_a_learner_cannot_do_is_said(six_types):
    study = six_types.study
    refusals = {
        "no one sum": lambda: six_types.explain("1", "I"),
        "no tipping points": lambda: cm.tipping_points(six_types),
        "does not learn": cm.GCM(study).score,
        "One person's curve": lambda: cm.compare(six_types, by="participant"),
        "not. Give compare": lambda: cm.recover_models(six_types),
        "bare means": lambda: cm.bootstrap(six_types),
        "two conditions": lambda: cm.cross_validate(cm.ALCOVE(study.condition("I"))),
        'Trial 1: "9" is not an item': lambda: six_types.learn([(1, "A"), (9, "B")]),
        'the feedback is "C"': lambda: six_types.learn([(1, "C")]),
        "different items": lambda: cm.ALCOVE(mixed_study()).learn([("i0", "A")]),
        "no variant": lambda: cm.ALCOVE(study, variant="1993"),
        "learners is 0": lambda: six_types.curves(learners=0),
        "blocks is 0": lambda: cm.Study(study.training, schedule={"blocks": 0}),
        "limit is 50,000": cm.ALCOVE(
            cm.Study(study.training, schedule={"blocks": 1000, "repeats": 10})
        ).curves,
    }
    for words, ask in refusals.items():
        with pytest.raises(ValueError, match=words):
            ask()


def test_a_learner_of_ones_own_cannot_give_a_wrong_number(six_types):
    class Unscaled(Delta):
        def trial(self, mind, item, feedback, params):
            return 2 * super().trial(mind, item, feedback, params)

    class Misspelled(Delta):
        def trial(self, mind, item, feedback, params):
            mind.weight = mind.weights

    with pytest.raises(ValueError, match=r"no weight\. start gave it weights"):
        Misspelled(six_types.study).curves()
    with pytest.raises(ValueError, match="sum to 1"):
        Unscaled(six_types.study).curves()
    with pytest.raises(TypeError, match="no analysis would follow"):
        type("Shortcut", (Delta,), {"memberships": lambda self, params: None})
