import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import contextmodel as cm
from benchmarks import shapes
from contextmodel.classroom.experiment import Experiment
from contextmodel.classroom.store import ClassFile
from contextmodel.cli import main
from contextmodel.server.serve import open_class
from tests.app.driver import Driver
from tests.classroom.participations import finished_record


def test_each_participant_has_their_own_order_and_keeps_it(diseases):
    experiment = Experiment(diseases.study)
    first, again, other = (
        experiment.participation(finished_record(experiment, n)) for n in (1, 1, 2)
    )
    assert first == again and first.practice != other.practice
    assert sorted(first.practice) == list(range(16)) and sorted(first.test) == list(range(5))
    kept = finished_record(experiment, 1) | {"order": [other.practice, other.test]}
    assert experiment.participation(kept).practice == other.practice


def test_only_completed_screens_and_touched_ratings_are_answers(diseases):
    experiment = Experiment(diseases.study)
    record = finished_record(experiment, 1) | {"step": 20}
    assert len(experiment.participation(record).answers) == 12
    del record["fields"][f"rating-{experiment.participation(record).test[0]}-0"]
    assert len(experiment.participation(record).answers) == 11


@pytest.mark.parametrize("rating", ["11", "nan", "x"])
def test_an_impossible_rating_is_refused(diseases, rating):
    experiment = Experiment(diseases.study)
    record = finished_record(experiment, 1)
    record["fields"]["rating-0-0"] = rating
    with pytest.raises(ValueError, match=rating):
        experiment.participation(record)


def test_stimuli_are_readable_and_give_nothing_away(diseases):
    experiment = Experiment(diseases.study)
    assert experiment.features(diseases.study.test_items.values[0]) == [
        ("Eyes", "puffy"),
        ("Skin", "blotchy"),
        ("Muscles", "aching"),
    ]
    app = Driver(diseases)("tab", "take-part")
    app("record", experiment.fingerprint, finished_record(experiment, 1) | {"step": 0})
    assert "Morvia and Teldrosis" in app.text
    assert "ABY" not in app.app.panel and "data-figure" not in app.app.panel
    assert "360 test items" in Experiment(shapes.design(360, 9, 3, 3)).obstacle


@pytest.mark.parametrize(("name", "each"), [("diseases", 30), ("five-four-shapes", 16)])
def test_a_class_counts_each_answer_once_and_exports_as_a_study(name, each, tmp_path):
    model, path = cm.load_model(name), tmp_path / "class.db"
    classroom, experiment = open_class(path, model), Experiment(model.study)
    for number in (1, 2, 1):
        classroom.add(experiment.participation(finished_record(experiment, number)).answers)
    changed_mind = finished_record(experiment, 3) | {"id": f"{1:032x}"}
    classroom.add(experiment.participation(changed_mind).answers)
    assert classroom.size() == 2 * each
    assert main(["export", str(path)]) == 0
    exported = cm.load_model(tmp_path / "class.zip")
    assert exported.study.participants == ("1", "2") and not exported.study.simulated
    assert exported.params.equals(model.params) and len(exported.study.responses) == 2 * each


def test_a_class_file_knows_its_study_and_its_format(diseases, faces, tmp_path):
    path = tmp_path / "class.db"
    open_class(path, diseases)
    with pytest.raises(cm.StudyError, match="another study"):
        open_class(path, faces)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(cm.StudyError, match="has format 2"):
        ClassFile(path)
    (tmp_path / "essay.txt").write_text("An essay. " * 50)
    with pytest.raises(cm.StudyError, match="class file"):
        open_class(tmp_path / "essay.txt", diseases)
    assert (tmp_path / "essay.txt").read_text() == "An essay. " * 50


def test_a_format_1_class_file_opens_whole(diseases, tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures/simulated-class-format-1.db", tmp_path)
    classroom = ClassFile(path)
    assert classroom.is_of(Experiment(diseases.study))
    study = classroom.answered(cm.load_study(classroom.saved_study))
    assert len(study.participants) == 2 and len(study.responses) == 60


def test_mine_the_class_and_the_study_are_never_pooled(diseases, tmp_path, monkeypatch):
    classroom, experiment = open_class(tmp_path / "class.db", diseases), Experiment(diseases.study)
    classroom.add(experiment.participation(finished_record(experiment, 2)).answers)
    monkeypatch.setenv("CONTEXTMODEL_CLASS", str(classroom.path))
    app = Driver()("tab", "take-part")
    app(
        "record",
        f"{experiment.fingerprint}-{classroom.settings['id']}",
        finished_record(experiment, 1),
    )
    assert "You against the model" in app.text
    mine = app("my_responses").download
    for whose, people, simulated in (("mine", 1, False), ("class", 2, False), ("study", 20, True)):
        study = app("tab", "explore")("whose", whose).model.study
        assert (len(study.participants), study.simulated) == (people, simulated)
    r = app("whose", "mine").model.score().r
    assert Driver(diseases).upload("responses", responses_csv=mine).model.score().r == r
