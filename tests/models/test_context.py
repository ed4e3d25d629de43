import numpy as np
import pandas as pd
import pytest

import contextmodel as cm
from contextmodel.resources import DATA
from tests.examples import table

DISEASES = [
    [0.747082, 0.336753, 0.116732, 0.282251, 0.105890, 0.044730],
    [0.117912, 0.246625, 0.684068, 0.050172, 0.131062, 0.230916],
    [0.413474, 0.212682, 0.438573, 0.140477, 0.326998, 0.147846],
    [0.222796, 0.444797, 0.457506, 0.140882, 0.144527, 0.346181],
    [0.316993, 0.647059, 0.269063, 0.236039, 0.098465, 0.194599],
]


@pytest.mark.parametrize(
    ("last", "similarity", "membership"), [("B,C,C", 0.03, 0.2197), ("B,C,B", 0.10, 0.2086)]
)
def test_the_worked_example_and_its_slip(last, similarity, membership):
    training = table(f"a,b,c,category A,A,B,A A,B,A,A B,A,A,A C,A,B,B {last},B")
    model = cm.ContextModel(cm.Study(training, table("item,a,b,c CAB,C,A,B")))
    model = model.with_params({"s[a]": 0.2, "s[b]": 0.5, "s[c]": 0.3})
    assert list(model.explain("CAB")["similarity"]) == pytest.approx(
        [0.2, 0.03, 0.06, 1, similarity]
    )
    assert model.predict().loc["CAB", "A"] == pytest.approx(membership, abs=5e-5)


def test_diseases_has_five_weights_derived_from_its_table(diseases):
    weights = {
        "A:D1=A": 3.5 / 4,
        "B:D2=B": 2.5 / 3,
        "B:D3=B": 4.5 / 6,
        "C:D1=C": 1,
        "C:D3=C": 4 / 5,
    }
    expected = [("s[D1]", 0.2), ("s[D2]", 0.4), ("s[D3]", 0.35)]
    assert list(diseases.params.items()) == expected + [(f"w[{k}]", w) for k, w in weights.items()]


def test_diseases_memberships(diseases):
    predicted = diseases.predict()
    assert list(predicted.index) == ["ABY", "CYB", "YAC", "XBC", "XXB"]
    assert list(predicted.columns) == ["A", "B", "C", "A&B", "A&C", "B&C"]
    np.testing.assert_allclose(predicted, DISEASES, atol=5e-7)


@pytest.mark.parametrize(
    ("change", "designations"),
    [
        ({}, "A,C,C,C,B"),
        ({"s[D3]": 0.36}, "A,C,C,B = C,B"),
        ({"s[D3]": 0.37}, "A,C,C,B,B"),
        ({"w[A:D1=A]": 0.1}, "A,C,C,C,B"),
        ({"w[C:D3=C]": 0.5}, "A,C,A,B,B"),
    ],
)
def test_moloneys_observations(diseases, change, designations):
    assert ",".join(diseases.with_params(change).designations()) == designations


@pytest.mark.parametrize(
    ("frequency", "weighed", "tie"),
    [(1, True, 0.299221), (0.5, False, 0.42), (0.5, True, 0.37), (0, False, 0.50)],
)
def test_other_treatments_of_conjunction_exemplars_move_the_tie(diseases, frequency, weighed, tie):
    training = diseases.study.training
    training["frequency"] = np.where(training["category"] == "A&B", frequency or 1e-12, 1)
    study = cm.Study(training, diseases.study.test)
    model = cm.FrequencyModel(study, weigh_conjunctions=weighed).with_params(diseases.params)
    points = cm.tipping_points(model, "s[D3]").query("item == 'XBC'")
    assert list(points["value"]) == pytest.approx([tie], abs=5e-7 if frequency == 1 else 5e-3)


def test_a_weight_with_no_effect_says_why_until_conjunctions_are_weighed(diseases):
    inert = {p.name: p.inert for p in diseases.declaration if p.inert}
    assert inert == {"w[B:D3=B]": "Every exemplar of B alone has this feature."}
    assert diseases.with_params({"w[B:D3=B]": 0}).predict().equals(diseases.predict())
    woken = diseases.with_study(diseases.study, weigh_conjunctions=True)
    assert not any(p.inert for p in woken.declaration)
    assert not np.allclose(woken.with_params({"w[B:D3=B]": 0}).predict(), woken.predict())


def test_the_thresholds_for_a_weight_are_options(diseases):
    def weights(**options):
        return list(cm.FrequencyModel(diseases.study, **options).params.index[3:])

    assert weights(min_share=0.9) == ["w[C:D1=C]"]
    assert set(weights(min_exemplars=2)) - set(weights()) == {"w[B:D1=Z]", "w[A:D3=X]"}


@pytest.mark.parametrize(
    ("rule", "formula"),
    [
        (
            "balanced",
            lambda a, b, c, d: (a + b + c) / 3 * (1 - max(a, b, c) + min(a, b, c)) * (1 - d),
        ),
        ("product", lambda a, b, c, d: a * b * c),
        ("minimum", lambda a, b, c, d: min(a, b, c)),
        ("mean", lambda a, b, c, d: (a + b + c) / 3),
        ("probabilistic_sum", lambda a, b, c, d: 1 - (1 - a) * (1 - b) * (1 - c)),
        (lambda members, rest: members[0] - rest, lambda a, b, c, d: a - d),
    ],
)
def test_conjunction_rules_extend_to_three_categories(rule, formula):
    training = table("x,y,category p,p,A p,q,B q,q,C q,r,D p,r,A&B")
    study = cm.Study(training, conjunctions=["C and A and B"])
    for _, row in cm.ContextModel(study, conjunction=rule).predict().iterrows():
        assert row["A&B&C"] == pytest.approx(formula(*row[list("ABCD")]))


def test_the_rest_is_zero_where_there_is_no_other_category():
    study = cm.Study(table("x,category p,A q,B"), conjunctions=["A&B"])
    a, b, both = cm.ContextModel(study).predict().iloc[0]
    assert both == pytest.approx(0.5 * (1 - abs(a - b)))


@pytest.mark.parametrize(
    ("name", "within", "misprints", "r"),
    [
        ("five-four-faces", 0.005, [], 0.9904),
        ("correlated-symptoms", 0.005, [], 0.9927),
        ("five-four-shapes", 0.013, ["11", "3", "9"], 0.9837),
    ],
)
def test_printed_predictions(name, within, misprints, r):
    model = cm.load_model(name)
    printed = pd.read_csv(DATA / name / "published.csv", dtype={"item": str}).set_index("item")
    gaps = (model.predict().iloc[:, 0] - printed.iloc[:, 0]).abs()
    assert gaps.notna().sum() == 16
    assert sorted(gaps.index[gaps > within]) == misprints
    assert model.score().r == pytest.approx(r, abs=5e-5)


def test_an_unknown_value_is_a_factor_of_one_and_shown_as_unknown():
    model = cm.ContextModel(cm.Study(table("x,y,category p,,A q,q,B"), table("item,x,y t,p,p")))
    assert list(model.explain("t")["similarity"]) == pytest.approx([1, 0.04])
    assert list(model.explain("t")["y"].isna()) == [True, False]


def test_many_dimensions_do_not_underflow():
    training = pd.DataFrame([["p"] * 400, ["p"] * 399 + ["q"]]).add_prefix("d")
    test = pd.DataFrame([["q"] * 400]).add_prefix("d")
    model = cm.ContextModel(cm.Study(training.assign(category=["A", "B"]), test))
    model = model.with_params(dict.fromkeys(model.params.index, 0.01))
    assert list(model.predict().iloc[0]) == pytest.approx([1 / 101, 100 / 101])


def test_models_and_studies_never_change(diseases):
    before = diseases.predict()
    diseases.with_params({"s[D1]": 0.9})
    params, training = diseases.params, diseases.study.training
    params.iloc[0], training.iloc[0, 1] = 0.7, "Z"
    with pytest.raises(AttributeError):
        diseases.study.scale = (0, 1)
    assert diseases.predict().equals(before)
    assert diseases.study.training.iloc[0, 1] == "A"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"s[D4]": 0.1}, r"Use s\[D1\], s\[D2\]"),
        ({"s[D1]": 1.2}, "0 to 1"),
        ({"s[D1]": np.nan}, "0 to 1"),
        ({"s[D1]": "a"}, "0 to 1"),
        ({"s[D1]": "0.5"}, "must be a number .* not the str '0.5'"),
    ],
)
def test_a_bad_parameter_gets_the_valid_names_or_range(diseases, change, message):
    with pytest.raises(ValueError, match=message):
        diseases.with_params(change)
