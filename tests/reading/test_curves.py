import numpy as np
import pandas as pd
import pytest

import contextmodel as cm
from tests.reading.asking import answer_to


@pytest.fixture(scope="module")
def study():
    return cm.load_study("six-types")


def trials(study, who, condition, wrong, length):
    """Simulated: `length` trials through the items in turn, wrong at these places."""
    training = study.condition(condition).training
    rows = training.iloc[np.arange(length) % 8].reset_index(drop=True)
    chosen = rows["category"].mask(
        rows.index.isin(wrong), rows["category"].map({"A": "B", "B": "A"})
    )
    table = {"participant": who, "condition": condition, "block": rows.index // 16 + 1}
    return pd.DataFrame(table | {"item": rows["item"], "response": chosen})


def curve(study, condition=None):
    return (study.condition(condition) if condition else study).observed.values[:, 0].tolist()


@pytest.fixture(scope="module")
def two_people(study):
    """Ann reaches the criterion halfway through block 3, and Bo never does."""
    ann = trials(study, "ann", "II", [0, 1, 2, 7], 40)
    return pd.concat([ann, trials(study, "bo", "II", range(0, 64, 8), 64)], ignore_index=True)


EXPECTED = [(4 / 16 + 2 / 16) / 2, 1 / 16, 1 / 16, 1 / 16]


def test_the_bundled_curves_are_the_papers(study):
    means = study.responses.groupby("condition")["error"].mean()
    assert list(means) == pytest.approx([0.015, 0.051, 0.092, 0.102, 0.111, 0.195], abs=6e-4)
    assert study.has_curves and study.schedule.block_length(study.condition("I").design) == 16


def test_tables_of_blocks_as_people_lay_them_out(study, tmp_path):
    table = study.responses
    wide = table.pivot(index="block", columns="condition", values="error").reset_index()
    across = table.pivot(index="condition", columns="block", values="error").add_prefix("Block ")
    (tmp_path / "comma.csv").write_text(table.to_csv(sep=";", decimal=",", index=False))
    layouts = [
        (table.sample(frac=1, random_state=0), {}),
        (table.assign(Accuracy=1 - table["error"]).drop(columns="error"), {}),
        (table.assign(**{"% correct": 100 - 100 * table["error"]}).drop(columns="error"), {}),
        (table.assign(error=100 * table["error"]), {"use": ["percentages"]}),
        (table.assign(error=16 * table["error"]), {"use": ["counts"]}),
        (table.assign(block=table["block"] - 1), {}),
        (table.assign(block="Block " + table["block"].astype(str)), {}),
        (table.rename(columns={"condition": "Type"}), {"columns": {"condition": "Type"}}),
        (tmp_path / "comma.csv", {}),
        (wide, {"values": "error"}),
        (across.reset_index(), {"values": "error"}),
    ]
    for given, arguments in layouts:
        if arguments:
            with pytest.raises(cm.StudyError) as asked:
                study.with_responses(given)
            assert arguments in asked.value.answers.values()
        read = study.with_responses(given, **arguments)
        for name in study.conditions:
            assert curve(read, name) == pytest.approx(curve(study, name))


def test_trials_as_programs_write_them(study, two_people):
    right = two_people["item"].map(study.condition("II").training.set_index("item")["category"])
    correct = two_people["response"] == right
    keys = two_people.assign(response=two_people["response"].map({"A": "f", "B": "j"}))
    swapped = {"A": "B", "B": "A"}
    bare = two_people.drop(columns=["item", "response"])
    layouts = [
        (two_people, {}),
        (two_people.sort_values(["block", "participant"], kind="stable"), {}),
        (two_people.assign(condition="Type 2"), {}),
        (two_people.assign(feedback=right, correct=correct * 1), {}),
        (keys, {"categories": {"f": "A", "j": "B"}}),
        (keys.assign(**{"key_resp.corr": correct * 1}), {}),
        (bare.assign(correct=correct), {}),
        (bare.assign(feedback=correct.map({True: "Correct!", False: "Wrong"})), {}),
        (
            bare.assign(response=two_people["response"].map(swapped), feedback=right.map(swapped)),
            {},
        ),
    ]
    for given, arguments in layouts:
        read = study.with_responses(given, **arguments)
        assert curve(read, "II") == pytest.approx(EXPECTED)
        assert "after reaching the criterion: ann" in read.notes[-1]


def test_without_a_criterion_those_who_stop_early_are_asked_about(study, two_people):
    bare = cm.Study(study.training)
    assert not bare.with_responses(two_people).has_curves  # blocks of a test are pooled, as ever
    by_block = {"columns": {"block": "block"}}
    arguments = answer_to(
        lambda: bare.with_responses(two_people, **by_block),
        "stop early, after a block without an error: ann",
        "Yes: score them as making no more errors",
    )
    read = bare.with_responses(two_people, **by_block, **arguments)
    assert curve(read, "II") == pytest.approx(EXPECTED) and read.schedule.repeats == 2
    left = bare.with_responses(two_people, **by_block, stopped="missing")
    assert curve(left, "II")[3] == 2 / 16


def test_who_drops_out_is_not_scored_as_having_learned(study, two_people, tmp_path):
    gone = trials(study, "cy", "II", range(16), 16)
    read = study.with_responses(pd.concat([two_people, gone]))
    assert curve(read, "II")[1:] == pytest.approx(EXPECTED[1:]) and "empty: cy" in read.notes[-1]
    again = cm.load_study(cm.save(read, tmp_path / "a.zip"))
    assert again.responses.equals(read.responses) and again.schedule == read.schedule


def test_a_class_that_has_all_learned_is_scored_to_the_end(study, two_people):
    read = study.with_responses(two_people[two_people["participant"] == "ann"])
    assert curve(read, "II") == [0.25] + [0] * 15


def test_doubtful_curves_are_asked_about_or_refused(study, two_people):
    table = study.responses
    doubts = {
        "a block has 8 trials, and in the study it has 16": two_people.assign(
            block=two_people.groupby("participant").cumcount() // 8 + 1
        ),
        "has no column block": two_people.drop(columns="block"),
        "has a row already": pd.concat([table, table]),
        'the block is "1.5"': table.assign(block=table["block"] + 0.5),
        "code for a missing one": table.assign(error=table["error"].mask(table.index == 3, -99)),
        '"9" was not trained': two_people.assign(item=two_people["item"].replace("8", "9")),
        '"x" is not one of': two_people.assign(response=two_people["response"].replace("A", "x")),
        "do not sum to 1": table.assign(accuracy=1 - table["error"], error=0.02),
        "There is a block 0": table.assign(block=table["block"] - (table["condition"] == "VI")),
        "not everybody has": pd.concat([two_people[:4].assign(block=0), two_people]),
        "99 means missing": table.assign(error=table["error"].mask(table.index == 3, 99)),
        "for 3 is B, but in .* condition I it is A": two_people.assign(
            condition="I", feedback=np.resize(list("AABBBBAA"), 104)
        ),
        "session has several": pd.concat(two_people.assign(session=n) for n in (1, 2)),
        "trials.thisRepN is the block": two_people.rename(columns={"block": "trials.thisRepN"}),
        "stop early.*cy": pd.concat([two_people, trials(study, "cy", "II", [15], 33)]),
        "phase has several values": two_people.assign(phase=["train", "test"] * 52),
        "which of .* says how people did|Which of": table.rename(columns={"error": "score"}),
    }
    for words, given in doubts.items():
        with pytest.raises(cm.StudyError, match=words):
            study.with_responses(given)


def test_choices_after_training_can_take_the_place_of_curves(study, two_people):
    read = study.with_responses(two_people, columns={"block": None}, pool=["block"])
    assert not read.has_curves and read.condition("II").observed.counts.sum() == 104
    assert not read.without_responses().has_curves


def test_a_file_called_curves_is_the_responses_unless_there_are_others(study, tmp_path):
    study.training.to_csv(tmp_path / "training.csv", index=False)
    study.responses.to_csv(tmp_path / "curves.csv", index=False)
    assert cm.load_study(tmp_path).responses.equals(study.responses)
    assert "each exemplar once" in cm.load_study(tmp_path).notes[-1]
    (tmp_path / "responses.csv").write_text("condition,item,response\nI,1,A\n")
    assert "curves.csv: left out" in cm.load_study(tmp_path).notes[0]


def test_trials_without_a_response_are_left_out_of_their_blocks(study):
    table = trials(study, "ann", "VI", range(0, 64, 4), 64)
    read = study.with_responses(
        table.assign(response=table["response"].mask(table.index % 16 == 1))
    )
    assert curve(read, "VI") == pytest.approx([4 / 15] * 4) and read.schedule.repeats == 2


def test_trials_are_curves_if_their_file_or_an_argument_says_so(study, two_people, tmp_path):
    study.training.to_csv(tmp_path / "training.csv", index=False)
    plain, rows = cm.load_study(tmp_path), two_people.drop(columns="feedback", errors="ignore")
    expected = plain.with_responses(rows, columns={"block": "block"}, stopped="missing").responses
    assert plain.with_responses(rows, stopped="missing").responses.equals(expected)
    rows.to_csv(tmp_path / "curves.csv", index=False)
    with pytest.raises(cm.StudyError, match="stopped="):
        cm.load_study(tmp_path)
    assert not cm.load_study(tmp_path, pool=["block"]).has_curves
