"""Users' own models and options, in the shapes that people write them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import contextmodel as cm


class Powered(cm.ContextModel):
    def __init__(self, study, power=1, scales=(1, 1, 1)):
        super().__init__(study)
        self.power, self.scales = power, scales

    def similarity(self, params):
        return super().similarity(params) ** (self.power * self.scales[0])


def test_options_of_every_kind_come_back_or_are_asked_for(diseases, tmp_path):
    def geometric(members, rest):
        return members.prod(axis=0) ** 0.5

    path, study = tmp_path / "a.zip", diseases.study
    for model, supply in (
        (Powered(study, 2, scales=[3, 1, 1]), {"model": Powered}),
        (
            cm.ContextModel(study, conjunction=geometric),
            {"model_options": {"conjunction": geometric}},
        ),
    ):
        with pytest.warns(UserWarning, match=next(iter(supply))):
            cm.save(model, path)
        assert cm.load_model(path, **supply).predict().equals(model.predict())
    with pytest.raises(cm.StudyError, match="without its conjunction"):
        cm.load_model(path, model=cm.ContextModel)
    model = cm.FrequencyModel(study, min_exemplars=np.int64(5))
    assert cm.load_model(cm.save(model, path)).params.equals(model.params)


def test_a_model_with_its_own_arguments_is_compared_and_gets_a_verdict(diseases):
    result = cm.compare(Powered(diseases.study, 2), starts=1)
    assert "Does Powered beat the best built-in model?" in result.verdicts


def test_compare_keeps_the_model_passed_and_frees_what_it_is_told_to():
    result = cm.compare(
        cm.ContextModel(cm.load_study("rectangles")),
        free=["gamma"],
        starts=1,
        guessing=False,
        scaling=False,
    )
    assert result.table["free"].to_dict() == {
        "Generalized context model": 4,
        "Prototype model": 3,
        "Context model": 2,
        "Constant prediction": 1,
    }


def test_a_narrower_range_is_kept_to():
    class Capped(cm.GCM):
        def parameters(self):
            c, *others = super().parameters()
            return [replace(c, value=0.3, high=0.5, usual=None), *others]

    result = cm.fit(Capped(cm.load_study("rectangles")))
    assert result.params["c"] == 0.5 and "c" in result.at_bound


def test_a_changed_theory_borrows_no_shortcut(faces):
    class Noisy(cm.ContextModel):
        """With background noise, even a dimension on which all exemplars agree matters."""

        def memberships(self, params):
            summed = self.similarity(params) @ self.study.design.labels + 0.1
            return summed / summed.sum(axis=1, keepdims=True)

    study = cm.Study(faces.study.training.assign(hat="no"), faces.study.test.assign(hat="yes"))
    truth = Noisy(study).with_params({"s[hat]": 0.6})
    fitted = cm.fit(Noisy(cm.simulate(truth, trials=5000))).params
    assert fitted["s[hat]"] == pytest.approx(0.6, abs=0.02)
    assert cm.ContextModel(study).declaration["s[hat]"].inert


@pytest.mark.parametrize("name", ["predict", "score", "designations", "log_similarity"])
def test_a_method_that_no_analysis_would_follow_cannot_be_overridden(name):
    mixin = type("Mixin", (), {name: lambda self: None})
    with pytest.raises(TypeError, match=f"defines {name}"):
        type("Mine", (mixin, cm.GCM), {})


@pytest.mark.parametrize("module", ["context", "gcm"])
def test_the_formula_that_opens_a_file_is_the_one_that_runs(faces, monkeypatch, module):
    model = {"context": cm.ContextModel, "gcm": cm.GCM}[module](faces.study)
    monkeypatch.setattr(f"contextmodel.models.{module}.similarity", lambda *_: np.ones((16, 9)))
    assert model.predict()["A"].to_numpy() == pytest.approx(5 / 9)


def test_what_a_model_returns_is_checked(faces):
    class Fixed(cm.Model):
        def __init__(self, study, share):
            super().__init__(study)
            self.share = share

        def memberships(self, params):
            return pd.DataFrame({"B": 1 - self.share, "A": self.share}, self.study.items)

    class Careless(cm.Model):
        def similarity(self, params):
            gaps = self.differences
            gaps *= 2

    assert (Fixed(faces.study, 0.9).predict()["A"] == 0.9).all()
    with pytest.raises(ValueError, match="outside 0 to 1"):
        Fixed(faces.study, 2).predict()
    with pytest.raises(ValueError, match="read-only"):
        Careless(faces.study).predict()


def test_a_subclass_that_changes_only_the_factors_gets_its_own_fit_and_tipping_points(faces):
    class Squared(cm.ContextModel):
        def factors(self, params):
            return params["s"] ** 2

    plain = cm.ContextModel(faces.study)
    squared = Squared(faces.study).with_params(np.sqrt(plain.params))
    fits = [cm.fit(model, loss="max_abs").score.max_abs for model in (squared, plain)]
    assert fits[0] == pytest.approx(fits[1], abs=1e-4)
    ours, theirs = (cm.tipping_points(model)["value"] for model in (squared, plain))
    np.testing.assert_allclose(ours**2, theirs, atol=1e-7)
    pd.testing.assert_frame_equal(squared.explain("4"), plain.explain("4"))


def test_a_model_cannot_be_changed(diseases):
    for model in (cm.GCM(diseases.study), Powered(diseases.study, 2).with_params({"s[D1]": 0.5})):
        for name in ("distance", "power", "study"):
            with pytest.raises(AttributeError, match="never changes"):
                setattr(model, name, "euclidean")


def test_a_threshold_is_found_by_a_global_search():
    class Threshold(cm.Model):
        def parameters(self):
            return [
                cm.Parameter("cut", 0.5, 0, 10, smooth=False),
                cm.Parameter("slip", 0.2, 0.01, 0.5),
            ]

        def memberships(self, params):
            low = np.where(
                self.study.test_items.values[:, 0] < params["cut"],
                1 - params["slip"],
                params["slip"],
            )
            return np.column_stack([low, 1 - low])

    model = Threshold(cm.Study(pd.DataFrame({"x": range(1, 10), "category": list("AAAAABBBB")})))
    truth = model.with_params({"cut": 6.5, "slip": 0.1})
    study = cm.simulate(truth, trials=10)
    result = cm.fit(model.with_study(study))
    assert result.converged and 6 < result.params["cut"] <= 7 and not result.unidentified
    assert result.score.nll <= truth.with_study(study).score().nll


@pytest.mark.parametrize("kind", [cm.ContextModel, cm.FrequencyModel, cm.GCM, cm.PrototypeModel])
def test_the_order_in_which_parameters_are_declared_changes_nothing(diseases, kind):
    class Backwards(kind):
        def parameters(self):
            return super().parameters()[::-1]

    fitted = cm.fit(kind(diseases.study), loss="sse").model
    backwards = Backwards(diseases.study).with_params(fitted.params)
    pd.testing.assert_frame_equal(backwards.predict(), fitted.predict())
    pd.testing.assert_frame_equal(backwards.explain("XBC"), fitted.explain("XBC"))


def test_parameters_can_be_narrowed_tied_dropped_and_added(faces):
    def having(kind, change):
        own = {"parameters": lambda self: change(kind.parameters(self))}
        return type("Mine", (kind,), own)(faces.study)

    narrowed = having(cm.ContextModel, lambda own: [replace(p, low=0.1) for p in own])
    assert cm.fit(narrowed).params.min() == 0.1
    tied = having(cm.ContextModel, lambda _: [cm.Parameter("s", 0.2)])
    pd.testing.assert_frame_equal(tied.predict(), cm.ContextModel(faces.study).predict())
    bare = having(cm.GCM, lambda own: [p for p in own if p.group in ("c", "attention")])
    pd.testing.assert_frame_equal(bare.predict(), cm.GCM(faces.study).predict())
    scaled = having(cm.PrototypeModel, lambda own: [*own, cm.Parameter("gamma", 2, 0, 5)])
    doubled = cm.PrototypeModel(faces.study).with_params({"c": 2 * scaled.params["c"]})
    pd.testing.assert_frame_equal(scaled.predict(), doubled.predict())


@pytest.mark.parametrize("kind", [cm.GCM, cm.ContextModel, Powered])
def test_any_model_can_guess(faces, kind, tmp_path):
    model = kind(faces.study, guessing=True).with_params({"guess": 0.2})
    pd.testing.assert_frame_equal(model.predict(), 0.1 + 0.8 * kind(faces.study).predict())
    if kind is not Powered:
        assert cm.load_model(cm.save(model, tmp_path / "a.zip")).predict().equals(model.predict())
    truth = model.with_study(cm.simulate(model, trials=2000))
    assert cm.fit(truth, free=["guess"]).params["guess"] == pytest.approx(0.2, abs=0.01)


def test_scaling_the_context_model_gives_the_gcm(faces):
    context = cm.ContextModel(faces.study, scaling=True).with_params({"gamma": 2.5})
    gcm = cm.GCM(faces.study).with_params({"c": -4 * np.log(0.2), "gamma": 2.5})
    pd.testing.assert_frame_equal(context.predict(), gcm.predict())
