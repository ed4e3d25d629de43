"""Files like real researchers', each of which once gave a plausible wrong number or a refusal."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import contextmodel as cm
from tests.reading.asking import answer_to

FILES = Path(__file__).parent / "files"
KEYS = {"f": "A", "j": "B"}


def read(name, **options):
    folder = FILES / name
    test = folder / "test.csv"
    responses = [path for path in folder.iterdir() if path.stem not in ("training", "test")]
    return cm.Study(folder / "training.csv", test if test.exists() else None, *responses, **options)


def assert_memberships(study, expected):
    found = cm.GCM(study).with_params({"c": 1}).predict()["A"]
    np.testing.assert_allclose(found, list(map(float, expected.split())), atol=5e-5)


def counts(study):
    return " ".join(f"{count:g}" for count in study.observed.counts[:, 0])


@pytest.mark.parametrize(
    ("name", "options", "expected", "people"),
    [
        ("row-numbers-as-items", {}, "5 5 3 4 0 0", 5),
        ("participant-column-missed", {}, "15 14 10 8 0 2", 5),
        ("counterbalanced-labels", {}, "11 12 12 1 0 1", 4),
        (
            "counterbalanced-keys",
            {"categories": {"counterbalance": {1: KEYS, 2: {"f": "B", "j": "A"}}}},
            "7 6 5 3 1 1",
            4,
        ),
        ("dat-files-passed-over", {}, "8 6 8 5 0 0", 4),
        ("space-separated", {}, "8 8 6 1 0 0", 4),
        (
            "eprime-rows-above-header",
            {"columns": {"item": "Picture", "response": "Slide.RESP"}, "categories": KEYS},
            "7 8 1 4 1 0",
            4,
        ),
        (
            "response-in-several-columns",
            {"columns": {"response": ["early_resp.keys", "late_resp.keys"]}, "categories": KEYS},
            "7 8 8 4 2 0",
            4,
        ),
        ("item-given-by-dimensions", {}, "8 7 5 2 0 0", 4),
        ("survey-one-row-per-person", {}, "6 7 5 4 3 2", 8),
        ("note-says-total-ignored", {}, "9 10 9 2 1 1", 0),
    ],
)
def test_responses_that_are_read_at_once(name, options, expected, people):
    study = read(name, **options)
    assert (counts(study), len(study.participants)) == (expected, people)


def test_no_note_says_that_a_column_which_was_used_was_not():
    assert read("note-says-total-ignored").notes == ()


@pytest.mark.parametrize(
    ("name", "doubt", "answer", "expected"),
    [
        ("feedback-trials-pooled", "Feedback has several", "Keep only 0", "8 8 7 1 1 1"),
        ("session-or-block-pooled", "Session has several", "Keep only 2", "9 9 9 0 0 0"),
        ("group-pooled", "group has several", "Keep only sleep", "9 8 6 4 0 0"),
    ],
)
def test_kinds_of_trial_and_groups_are_asked_about(name, doubt, answer, expected):
    assert counts(read(name, **answer_to(lambda: read(name), doubt, answer))) == expected
    pooled = read(name, **answer_to(lambda: read(name), doubt, "Pool them"))
    assert pooled.observed.counts.sum() == len(pd.read_csv(FILES / name / "trials.csv"))
    assert pooled.notes == (f"Pooled over {doubt.split()[0]}.",)


def test_keys_that_may_be_counterbalanced_are_asked_about():
    with pytest.raises(cm.StudyError, match="keys may differ by it"):
        read("counterbalanced-keys", categories=KEYS)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("id-column-is-a-dimension", ".9534 .9597 .8652 .4491 .1179 .0594"),
        ("name-column-is-a-dimension", ".9851 .9736 .9268 .0369 .0787 .0079"),
    ],
)
def test_a_name_is_no_dimension(name, expected):
    assert_memberships(read(name), expected)


@pytest.mark.parametrize(
    ("name", "doubt", "answer", "expected"),
    [
        (
            "frequency-is-a-dimension",
            "is frequency a dimension",
            "A dimension",
            ".98 .7933 .4749 .1606 .0267 .0181",
        ),
        (
            "missing-code-in-dimension",
            "row 3: size is -99",
            "-99 means missing",
            ".921 .9365 .7566 .3364 .1125 .0447",
        ),
    ],
)
def test_doubtful_stimuli_are_asked_about_and_then_save_whole(
    name, doubt, answer, expected, tmp_path
):
    study = read(name, **answer_to(lambda: read(name), doubt, answer))
    assert_memberships(study, expected)
    assert_memberships(cm.load_study(cm.save(study, tmp_path / "a.zip")), expected)


def test_an_exemplar_that_was_never_shown_is_not_learned():
    table = pd.read_csv(FILES / "frequency-zero/training.csv")
    study = read("frequency-zero")
    assert cm.GCM(study).predict().equals(cm.GCM(cm.Study(table[1:])).predict())
    assert "the frequency is 0: 1 exemplar" in study.notes[0]


def test_a_filtered_frame_from_r():
    folder = FILES / "filtered-frame-from-r"
    frame = pd.read_csv(folder / "all.csv").query("set == 'main'").drop(columns="set")
    assert_memberships(cm.Study(frame, folder / "test.csv"), ".9546 .872 .8051 .114 .0632 .0368")
    with pytest.raises(cm.StudyError, match="set has several values"):
        cm.Study(folder / "all.csv", folder / "test.csv")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("missing-code-makes-counts", {}, r"row 6: .* 999, far from"),
        ("missing-code-makes-counts", {"missing": [999]}, "could be counts or ratings"),
        ("test-values-never-trained", {}, r"no test value of head \(S and L\) occurs in training"),
        ("short-row-dimension", {}, "training.csv, row 3: there are fewer cells"),
        ("short-row-ratings", {"scale": (1, 7)}, "ratings.csv, row 2: there are fewer cells"),
        ("headerless-log", {}, "log.csv has no header"),
    ],
)
def test_what_cannot_be_read_is_named(name, options, message):
    with pytest.raises(cm.StudyError, match=message):
        read(name, **options)


def test_a_formula_without_a_result_is_named():
    with pytest.raises(cm.StudyError, match="cell C3: its formula has no stored result"):
        cm.load_study(FILES / "formula-without-value/study.xlsx")
