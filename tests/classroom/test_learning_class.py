import pytest

import contextmodel as cm
from contextmodel.classroom.store import ClassFile
from contextmodel.cli import main
from contextmodel.server.results import result
from support.participations import learning_record


@pytest.fixture
def classroom(six_types, tmp_path):
    saved = cm.save(six_types, tmp_path / "served.zip")
    (tmp_path / "class.db").write_bytes(ClassFile.blank(saved.read_bytes()))
    return ClassFile(tmp_path / "class.db")


def curve(study, condition):
    return study.condition(condition).observed.values[:, 0].tolist()


def test_a_class_is_dealt_the_types_and_scored_as_in_the_paper(classroom, six_types, tmp_path):
    experiment = classroom.experiment
    dealt = [classroom.deal(f"{number:032x}") for number in range(12)]
    assert dealt == list(six_types.study.conditions) * 2
    quick, slow = learning_record(experiment, 1, "II", 4), learning_record(experiment, 7, "II", 256)
    under_way = slow | {"practice": slow["practice"][:17], "testing": False}
    classroom.add(map(experiment.participation, [quick, under_way]))
    assert (len(quick["practice"]), classroom.size()) == (40, 57)
    assert classroom.head_count() == {"joined": 10, "practising": 1, "tested": 0, "finished": 1}
    # The one trial of a block under way does not count yet.
    assert curve(classroom.answered(six_types.study), "II") == [(0.25 + 1) / 2] + [0] * 15

    classroom.add([experiment.participation(slow)])
    whole = classroom.answered(six_types.study)
    assert curve(whole, "II") == [(0.25 + 1) / 2] + [0.5] * 15
    assert main(["export", str(classroom.path)]) == 0
    from_trials = six_types.study.with_responses(tmp_path / "class-practice.csv")
    assert curve(cm.load_study(tmp_path / "class.zip"), "II") == curve(from_trials, "II")
    assert curve(from_trials, "II") == curve(whole, "II")


@pytest.mark.parametrize(
    "allowed", [{"model": True, "class": True}, {"model": False, "class": True}]
)
def test_a_students_result_is_their_curve_when_the_lecturer_allows(classroom, allowed, tmp_path):
    record = learning_record(classroom.experiment, 1, "I", 3)
    classroom.add([classroom.experiment.participation(record)])
    page = result(str(tmp_path / "served.zip"), classroom.path, record, False, allowed, "/")
    for words in ("3 errors in 40 trials", "Your class", "ALCOVE"):
        assert (words in page) == allowed["model"]
