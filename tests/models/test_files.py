import os
import shutil
import zipfile
from pathlib import Path

import pytest

import contextmodel as cm
from contextmodel.resources import DATA
from tests.examples import HOSTILE, Sharpened, hostile_study

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1.zip"


def assert_same(first, second):
    assert type(first) is type(second) and first.options == second.options
    assert first.params.equals(second.params) and first.predict().equals(second.predict())
    assert first.study.about == second.study.about
    for name in ("training", "test", "responses"):
        assert getattr(first.study, name).equals(getattr(second.study, name))


@pytest.mark.parametrize("name", cm.list_studies())
def test_a_saved_fit_comes_back_exactly(name, tmp_path):
    model = cm.fit(cm.load_model(name), loss="sse").model
    assert_same(cm.load_model(cm.save(model, tmp_path / "a.zip")), model)


def test_users_text_survives_and_is_no_formula(tmp_path):
    model = cm.FrequencyModel(hostile_study(), conjunction="product", min_exemplars=1)
    path = cm.save(model, tmp_path / "a.zip")
    assert_same(cm.load_model(path), model)
    assert list(cm.load_study(path).categories) == HOSTILE
    assert b",'=1+1" in zipfile.ZipFile(path).read("training.csv")


def test_a_format_1_file_opens_whole():
    model = cm.load_model(FORMAT_1)
    assert model.options == {"conjunction": "product", "weigh_conjunctions": True}
    assert model.params["s[D3]"] == 0.37 and model.params["w[C:D3=C]"] == 0.5
    assert model.study.simulated and len(model.study.responses) == 600
    assert model.study.about.presentation["categories"]["A"] == "Morvia"


def test_a_newer_format_is_refused_by_name(tmp_path):
    shutil.copytree(DATA / "rectangles", tmp_path / "s")
    (tmp_path / "s/study.toml").write_text('format = 3\nnovel = "setting"')
    with pytest.raises(cm.StudyError, match=r"study\.toml has format 3"):
        cm.load_model(tmp_path / "s")


def test_an_own_model_is_saved_as_data_and_says_so(diseases, tmp_path):
    model = Sharpened(diseases.study).with_params({"power": 2})
    with pytest.warns(UserWarning, match="not the code of Sharpened"):
        path = cm.save(model, tmp_path / "a.zip")
    with pytest.raises(cm.StudyError, match="model=Sharpened"):
        cm.load_model(path)
    assert_same(cm.load_model(path, model=Sharpened), model)


def test_a_failed_save_leaves_the_earlier_file_whole(diseases, faces, tmp_path, monkeypatch):
    path = cm.save(diseases, tmp_path / "a.zip")

    def disk_full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        cm.save(faces, path)
    assert_same(cm.load_model(path), diseases)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "kind"), [("rectangles", cm.GCM), ("five-four-faces", cm.ContextModel)]
)
def test_without_settings_the_dimensions_choose_the_model(name, kind, tmp_path):
    shutil.copy(DATA / name / "training.csv", tmp_path)
    assert type(cm.load_model(tmp_path)) is kind


def test_a_format_1_file_is_not_asked_about_what_it_holds():
    study = cm.load_study(FORMAT_1.with_name("format-1-odd-names.zip"))
    assert study.dimensions == ("id", "group", "size") and study.training["size"].max() == 999
    assert study.observed.counts.tolist() == [[99, 1], [2, 3], [1, 4], [0, 2], [3, 3]]
