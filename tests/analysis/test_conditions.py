import numpy as np
import pandas as pd
import pytest

import contextmodel as cm
from contextmodel.cli import main
from tests.app.driver import Driver
from tests.examples import Additive, table


@pytest.fixture
def colours():
    return cm.load_model("colours")


def test_nosofskys_colours(colours):
    study, result = colours.study, cm.fit(colours)
    assert study.conditions == ("B", "E2", "E7") and cm.load_study("diseases").conditions == ()
    assert result.score.sse == pytest.approx(0.120645, abs=1e-6)
    values = result.params[["c", "attention[saturation]", "bias[1]"]]
    assert list(values) == pytest.approx([0.9231, 0.6711, 0.6386], abs=1e-4)
    ignored = cm.Study(study.training.drop(columns="frequency"), None, study.responses)
    assert cm.fit(colours.with_study(ignored)).score.sse == pytest.approx(0.140317, abs=1e-6)


@pytest.mark.parametrize("kind", [cm.GCM, cm.PrototypeModel, Additive])
def test_each_condition_is_a_study_of_its_own(colours, kind):
    study = colours.study
    if kind is Additive:
        study = cm.Study(study.training, dimensions=dict.fromkeys(study.dimensions, "nominal"))
    model = kind(study)
    rows = study.training.query("condition == 'E2'").drop(columns="condition")
    alone = cm.Study(rows, dimensions={d.name: d.kind for d in study.design.dimensions})
    own = kind(alone).with_params(model.params)
    pd.testing.assert_frame_equal(model.predict().loc["E2"], own.predict())
    pd.testing.assert_frame_equal(model.explain("7", "e2"), own.explain("7"))


def test_what_is_not_shared_gets_a_value_for_each_condition(colours, tmp_path):
    result = cm.fit(colours, shared=["c"])
    each = {name: colours.with_study(colours.study.condition(name)) for name in result.params}
    assert result.score.sse == pytest.approx(cm.fit(each, shared=["c"]).score.sse, abs=1e-8)
    assert result.n_free == 7 and result.params.loc["c"].nunique() == 1
    for saved in (result, result.model):
        again = cm.load_model(cm.save(saved, tmp_path / "a.zip"))
        assert all(again[name].score().sse == one.score().sse for name, one in result.model.items())
    assert len(cm.plot(result).layout.annotations) == 3
    assert "E7: bias[1]" in cm.report(result, tmp_path / "r.html").read_text()


def test_conditions_may_differ_in_their_items_and_categories(tmp_path):
    training = table(
        "condition,item,x,category one,a,1,A one,b,5,B one,c,2,A two,a,2,X two,d,4,Y two,e,9,A"
    )
    truth = cm.GCM(cm.Study(training)).with_params({"c": 0.7, "bias[A]": 0.4})
    study = cm.simulate(truth, participants=8, trials=500)
    assert study.condition("two").categories == ("A", "X", "Y") and len(study.participants) == 16
    fitted = cm.fit(cm.GCM(cm.load_study(cm.save(study, tmp_path / "a.zip")))).model
    pd.testing.assert_frame_equal(fitted.predict(), truth.predict(), atol=0.02)
    assert truth.params["two: bias[A]"] == 1 / 3
    heights = cm.landscape(fitted, "c", "two: bias[A]", measure="sse", steps=3).table
    there = fitted.with_params({"c": heights.columns[1], "two: bias[A]": 0.5})
    assert heights.iloc[1, 1] == pytest.approx(there.score().sse)
    assert len(cm.compare(fitted, by="participant").table) == 16
    assert Driver(cm.GCM(study))("start", "fit").app.params == pytest.approx(
        dict(fitted.params), abs=1e-4
    )
    assert cm.fit(fitted, by="participant")["condition"].value_counts().tolist() == [8, 8]
    assert cm.bootstrap(fitted, samples=20).table.loc["c", "low"] < fitted.params["c"]


def test_conditions_in_the_responses_alone(faces):
    trials = table("condition,participant,item,response x,1,4,A x,1,7,A y,2,4,B y,2,7, y,2,12,A")
    study = faces.study.with_responses(trials)
    assert [study.condition(name).observed.counts.sum() for name in study.conditions] == [2, 2]
    assert "4 of 5 rows" in study.account.summary[0]
    assert study.with_responses(faces.study.responses).conditions == ()
    assert faces.study.with_responses(trials, pool=["condition"]).observed.counts.sum() == 4


def test_people_with_training_sets_of_their_own():
    training = table("condition,item,x,category ann,a,1,A ann,b,5,B bo,a,1,B bo,b,5,A")
    study = cm.Study(training, None, table("participant,item,response ann,a,A bo,a,B bo,b,A"))
    assert cm.GCM(study).with_params({"c": 50}).score().max_abs < 1e-9


@pytest.mark.parametrize(
    ("responses", "message"),
    [
        ("item,response 1,1", "does not say which condition"),
        ("condition,item,response Q,1,1", 'no condition "Q"'),
        ("condition,item,response B,1,1 ,2,1", "row 2: the condition is empty"),
    ],
)
def test_responses_must_name_their_condition(colours, responses, message):
    with pytest.raises(cm.StudyError, match=message):
        colours.study.with_responses(table(responses))


def test_every_analysis_takes_them(colours, capsys):
    assert cm.cross_validate(colours).predictions.shape == (36, 2)
    heights = cm.landscape(colours, "c", "bias[1]", measure="sse", steps=3).table
    there = colours.with_params({"c": heights.columns[1], "bias[1]": 0.5})
    assert heights.iloc[1, 1] == pytest.approx(there.score().sse)
    assert cm.recover(colours, runs=4, trials=200).table.loc["c", "r"] > 0.95
    assert len(cm.plot(cm.compare(colours)).data) == 9
    assert (
        main(["compare", "colours"]) == 0 and "Exemplars or prototypes?" in capsys.readouterr().out
    )


def test_the_app_shows_one_condition_and_fits_them_all(colours, tmp_path):
    app = Driver(colours)("condition", "E7")("start", "fit")
    assert app.model.score().sse == pytest.approx(0.120645, abs=1e-6)
    shown = app.model.with_study(colours.study.condition("E7")).score().r
    assert f"r = {shown:.3f}" in app.text and f"r = {app.model.score().r:.3f}" in app.text
    (tmp_path / "a.zip").write_bytes(app("save").download)
    assert Driver(cm.load_model(tmp_path / "a.zip")).session.state.setting.condition == "E7"
    before = app.model.predict()
    after = app("edit", "type_in", "training", 13, 4, "1").model.predict()
    assert np.allclose(after.loc["E2"], before.loc["B"]) and after.loc["E7"].equals(
        before.loc["E7"]
    )
    assert app.model.score().cells == 36


def test_a_result_says_what_its_conditions_share(colours, tmp_path):
    joint = cm.fit(colours, shared="c")
    assert "The conditions share c," in repr(joint) and "own" not in repr(cm.fit(colours))
    reopened = cm.load_model(cm.save(joint, tmp_path / "joint.zip"))
    assert "none was named as shared" in repr(cm.compare(reopened, starts=1))


def test_no_one_conditions_values_stand_for_those_of_a_joint_fit(colours):
    joint, axes = cm.fit(colours, shared="c"), ("c", "attention[saturation]")
    assert len(cm.plot(cm.landscape(colours, *axes, steps=3)).data) == 2
    assert len(cm.plot(cm.landscape(joint, *axes, steps=3)).data) == 1
    with pytest.raises(TypeError, match=r"model\['B'\]"):
        cm.explore(joint.model)
