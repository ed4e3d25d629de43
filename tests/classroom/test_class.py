import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import contextmodel as cm
from contextmodel.classroom.experiment import Experiment
from contextmodel.classroom.screens import screens
from contextmodel.classroom.store import ClassFile
from contextmodel.cli import main
from contextmodel.server.results import result
from contextmodel.server.serve import open_class
from support import shapes
from support.participations import finished_record
from tests.app.driver import Driver

FIXTURES = Path(__file__).parents[1] / "fixtures"


def hand_in(classroom, *numbers, condition=None):
    experiment = classroom.experiment
    classroom.add(
        experiment.participation(finished_record(experiment, n, condition)) for n in numbers
    )


@pytest.mark.parametrize(
    "damage",
    [
        {"test": [[0, [11] * 6]]},
        {"test": [[0, [1]]]},
        {"test": [[-1, [1] * 6]]},
        {"test": [[0, ["x"] * 6]]},
        {"practice": [[0, 0]] * 99},
        {"condition": "Q"},
        {"id": "me"},
    ],
)
def test_an_impossible_record_is_refused(diseases, damage):
    experiment = Experiment(diseases.study)
    with pytest.raises(ValueError, match="damaged"):
        experiment.participation(finished_record(experiment, 1) | damage)


def test_cases_are_readable_and_what_cannot_be_taken_says_why(diseases):
    experiment = Experiment(diseases.study)
    look = experiment.tasks[""].looks.items[0]
    assert look.words == [("Eyes", "puffy"), ("Skin", "blotchy"), ("Muscles", "aching")]
    assert "Morvia and Teldrosis" in screens(experiment, "class")
    assert "360 test items" in Experiment(shapes.design(360, 9, 3, 3)).obstacle


def test_a_scale_names_its_own_ends():
    shown = screens(Experiment(cm.load_study("rectangles")), "file")
    assert "1: surely X" in shown and shown.count('type="range"') == 8


@pytest.mark.parametrize(
    ("name", "each", "trials"), [("diseases", 30, 16), ("five-four-shapes", 16, 9)]
)
def test_a_class_counts_each_answer_once_and_exports_as_a_study(name, each, trials, tmp_path):
    model, path = cm.load_model(name), tmp_path / "class.db"
    classroom = open_class(path, model)
    hand_in(classroom, 1, 2, 1)
    before, experiment = classroom.answered(model.study).responses, classroom.experiment
    classroom.add([experiment.participation(finished_record(experiment, 3) | {"id": f"{1:032x}"})])
    assert classroom.size() == 2 * each and classroom.head_count()["finished"] == 2
    assert main(["export", str(path)]) == 0
    exported = cm.load_model(tmp_path / "class.zip")
    assert exported.study.participants == ("1", "2") and not exported.study.simulated
    assert exported.params.equals(model.params) and exported.study.responses.equals(before)
    practice = pd.read_csv(tmp_path / "class-practice.csv")
    assert list(practice["trial"]) == [*range(1, trials + 1)] * 2


def test_a_class_is_dealt_evenly_among_the_conditions(tmp_path):
    classroom = open_class(tmp_path / "class.db", cm.load_model("colours"))
    dealt = [classroom.deal(f"{number:032x}") for number in (0, 1, 0, 2, 3, 4, 5)]
    assert dealt == ["B", "E2", "B", "E7", "B", "E2", "E7"]
    hand_in(classroom, 1, 4, condition="E2")
    study = classroom.answered(classroom.experiment.study)
    assert [len(study.condition(name).participants) for name in study.conditions] == [0, 2, 0]
    assert classroom.experiment.tasks["E2"].block.count(1) == 5


def test_a_class_file_knows_its_study_and_its_format(diseases, faces, tmp_path):
    path = tmp_path / "class.db"
    open_class(path, cm.load_model("five-four-shapes"))
    for other in (diseases, faces):
        with pytest.raises(cm.StudyError, match="another study"):
            open_class(path, other)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(cm.StudyError, match="has format 3"):
        ClassFile(path)
    (tmp_path / "essay.txt").write_text("An essay. " * 50)
    with pytest.raises(cm.StudyError, match="class file"):
        open_class(tmp_path / "essay.txt", diseases)
    assert (tmp_path / "essay.txt").read_text() == "An essay. " * 50


def test_a_damaged_class_file_is_refused_and_can_be_exported(diseases, tmp_path, capsys):
    path = tmp_path / "class.db"
    hand_in(open_class(path, diseases), *range(40))
    content = path.read_bytes()
    pages = [
        at
        for at in range(0, len(content), 4096)
        if content[at] == 13 and f"{20:032x}XBCA&B".encode() in content[at : at + 4096]
    ]
    page = pages[0]
    path.write_bytes(content[:page] + b"\xff" * 4096 + content[page + 4096 :])
    with pytest.raises(cm.StudyError, match="contextmodel export"):
        open_class(path, None)
    assert main(["export", str(path)]) == 0 and "some answers are lost" in capsys.readouterr().err
    assert 1100 < len(cm.load_study(tmp_path / "class.zip").responses) < 1200


@pytest.mark.parametrize(
    ("name", "study", "rows"),
    [("1", "diseases", 60), ("1-faces", "five-four-faces", 32), ("2", "colours", 24)],
)
def test_a_class_file_of_every_format_opens_whole_and_goes_on(name, study, rows, tmp_path):
    path = Path(shutil.copy(FIXTURES / f"simulated-class-format-{name}.db", tmp_path))
    model, content = cm.load_model(study), path.read_bytes()
    before = ClassFile(path).answered(model.study).responses
    assert len(before) == rows and path.read_bytes() == content
    classroom = open_class(path, model)
    assert classroom.answered(model.study).responses.equals(before)
    hand_in(classroom, 7)
    assert open_class(path, None).head_count()["finished"] == 3
    with pytest.raises(cm.StudyError, match="another study"):
        open_class(path, cm.load_model("five-four-shapes"))


@pytest.fixture
def classroom(diseases, tmp_path, monkeypatch):
    classroom = open_class(tmp_path / "class.db", diseases)
    monkeypatch.setenv("CONTEXTMODEL_CLASS", str(classroom.path))
    monkeypatch.setenv("CONTEXTMODEL_JOIN", "http://localhost/join")
    return classroom


def beat(app):
    app.app._receive(None, {"action": "beat"}, [])
    return app.wait()


def test_mine_the_class_and_the_study_are_never_pooled(classroom):
    hand_in(classroom, 2)
    app = Driver()("tab", "take-part")
    app("record", classroom.key, finished_record(classroom.experiment, 1), "")
    assert "You against the model" in app.text
    for whose, people, simulated in (("mine", 1, False), ("class", 2, False), ("study", 20, True)):
        study = app("tab", "explore")("whose", whose).model.study
        assert (len(study.participants), study.simulated) == (people, simulated)


def test_an_edited_study_says_that_it_no_longer_follows_the_class(classroom):
    hand_in(classroom, 1)
    app = Driver()("tab", "explore")
    assert "no new answers arrive" not in app.text
    assert "no new answers arrive" in app("edit", "add_rows", "training").text


def test_a_students_result_says_that_the_class_is_their_condition(tmp_path):
    classroom = open_class(tmp_path / "a.db", model := cm.load_model("colours"))
    hand_in(classroom, 1, 2, condition="B")
    hand_in(classroom, 3, condition="E2")
    served, record = (
        str(cm.save(model, tmp_path / "a.zip")),
        finished_record(classroom.experiment, 1),
    )
    shown = result(served, classroom.path, record, False, {"model": True, "class": True}, "")
    assert "2 participants so far in your condition" in shown


def test_undo_does_not_take_back_arrivals(classroom):
    hand_in(classroom, 1)
    app = Driver()("start", "fit")
    hand_in(classroom, 2, 3)
    assert len(beat(app)("undo").model.study.participants) == 3


def test_the_next_person_meets_neither_the_last_ones_fit_nor_their_answers(diseases):
    experiment, app = Experiment(diseases.study), Driver(diseases)("tab", "take-part")
    app("record", experiment.fingerprint, finished_record(experiment, 1), "")("start", "fit")(
        "forget"
    )
    second = finished_record(experiment, 2)
    app("record", experiment.fingerprint, second, "")
    assert app.model.params.equals(diseases.params)
    theirs = [rating for _, ratings in second["test"] for rating in ratings]
    assert list(app("undo").model.study.responses["rating"]) == theirs


def test_the_lecturer_says_what_students_may_see(classroom, monkeypatch):
    hand_in(classroom, 1)
    lecturer = Driver()
    monkeypatch.setenv("QUERY_STRING", "role=student")
    student = Driver()
    assert (
        student("whose", "class").model.study.simulated
        and "allow" not in student.app._laboratory.actions
    )
    lecturer("allow", "class", True)
    assert beat(student).model.study.participants == ("1",)
    lecturer("allow", "model", False)
    assert beat(student).text == "" and "closed the app" in student.app.page


def test_a_moved_file_shows_on_the_projector(classroom):
    app = Driver()
    classroom.path.rename(classroom.path.with_name("moved.db"))
    assert "move it back" in beat(app).app.page and not classroom.path.exists()
