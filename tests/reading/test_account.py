"""Every file, row and column is used or listed, and what could change the answer is asked about."""

import io
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import contextmodel as cm
from contextmodel.cli import main
from contextmodel.reading.account import Account, Entry
from contextmodel.reading.sources import File
from contextmodel.reading.write import to_xlsx
from tests.examples import table
from tests.reading.asking import answer_to

TRAINING = table("item,x,category a,1,A b,2,A c,7,B d,8,B")
STUDY = cm.Study(TRAINING)


def file(name, text):
    return File(name, text.replace(" ", "\n").encode())


def trials(choices, **columns):
    items = list("abcd") * (len(choices) // 4)
    return pd.DataFrame({"item": items, "response": list(choices), **columns})


def csv(name, frame):
    return File(name, frame.to_csv(index=False).encode())


def counts(study):
    return study.observed.counts[:, 0].tolist()


@pytest.mark.parametrize(
    "names",
    [
        ("responses.csv", "responses (1).csv", "responses (2).csv"),
        ("ann.xlsx", "bo.csv", "responses.xlsx"),
        ("data.csv", "data.csv", "data.out"),
    ],
)
def test_each_file_that_a_class_hands_in_is_a_person(names, tmp_path):
    frames = [trials(choices) for choices in ("AABB", "ABBB", "AAAB")]
    files = [
        File(name, to_xlsx({"responses": frame})) if "xlsx" in name else csv(name, frame)
        for name, frame in zip(names, frames, strict=True)
    ]
    studies = [STUDY.with_responses(files)]
    if names[0] == "responses.csv":
        studies.append(cm.load_study([csv("training.csv", TRAINING), *files]))
    for study in studies:
        assert counts(study) == [3, 2, 1, 0] and len(set(study.participants)) == 3


def test_a_copy_is_never_counted_unasked():
    files = [csv(name, trials("AABB")) for name in ("ann.csv", "final.csv")]
    for answer, total in (("A copy", 4), ("Two people", 8)):
        options = answer_to(lambda: STUDY.with_responses(files), "is a copy of ann.csv", answer)
        assert STUDY.with_responses(files, **options).observed.counts.sum() == total
    named = [csv(one.name, trials("AABB", subject=1)) for one in files]
    assert STUDY.with_responses(named).notes == (
        "final.csv: left out, as it is a copy of ann.csv.",
    )


def test_one_name_in_two_files_is_asked_about():
    files = [csv(f"{run}.csv", trials(run, participant="001")) for run in ("AABB", "ABBB")]
    options = answer_to(
        lambda: STUDY.with_responses(files), "both hold", "Each file is another person's"
    )
    assert STUDY.with_responses(files, **options).participants == ("AABB", "ABBB")


def test_a_file_without_the_column_to_choose_by_is_left_out():
    files = [
        csv("ann.csv", trials("BBBBAABB", phase=np.repeat(["train", "test"], 4))),
        csv("quit.csv", trials("AAAA")),
    ]
    study = STUDY.with_responses(files, where={"phase": "test"})
    assert (
        counts(study) == [1, 1, 0, 0]
        and "quit.csv: left out, as it has no column phase" in study.notes[0]
    )


@pytest.mark.parametrize(
    ("other", "doubt"),
    [
        (csv("bo.csv", trials("ABBB").rename(columns={"response": "key"})), "none of its columns"),
        (file("bo.csv", "1,a,A,0.3 2,b,B,0.5"), "no header"),
        (File("bo.mat", b"MATLAB\0\0"), "not a text file"),
        (csv("ann_means.csv", trials("ABBB")), "not simply different people's"),
    ],
)
def test_a_file_that_may_hold_responses_is_asked_about(other, doubt):
    files = [csv("ann.csv", trials("AABB")), other]
    with pytest.raises(cm.StudyError, match=doubt):
        STUDY.with_responses(files)
    assert counts(STUDY.with_responses(files, ignore=[other.name])) == [1, 1, 0, 0]


def test_files_that_hold_none_are_listed():
    others = [
        file("empty.csv", ""),
        file("ages.csv", "participant,age 1,20"),
        file("run.log", "a b"),
    ]
    others += [file("notes.txt", "Ran,late. Then,all,was,well"), csv("training.csv", TRAINING)]
    study = STUDY.with_responses([csv("ann.csv", trials("AABB")), *others])
    assert counts(study) == [1, 1, 0, 0] and study.provenance == "The responses are from ann.csv."
    assert all(one.name in " ".join(study.notes) for one in others)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        *((name, [1, 2]) for name in ("expPhase", "TASK", "sess_no", "Grp", "cond", "Bedingung")),
        ("isPractice", [True, False]),
        ("feedbackText", ["Right", ""]),
        ("trial_type", ["categorize", "keyboard"]),
        ("zz", ["Learning", "Transfer"]),
        ("block", ["training", "test"]),
    ],
)
def test_a_mark_is_asked_about_however_it_is_spelled(header, values):
    given = csv("a.csv", trials("BBBBAABB", subject=1, **{header: np.repeat(values, 4)}))
    last = f"Keep only {values[1] if values[1] != '' else 'the empty ones'}"
    options = answer_to(lambda: STUDY.with_responses(given), f"{header} has several values", last)
    assert counts(STUDY.with_responses(given, **options)) == [1, 1, 0, 0]


def test_blocks_are_pooled_only_over_the_same_items():
    assert STUDY.with_responses(trials("AABBAABB", Block=np.repeat([1, 2], 4))).notes == (
        "Pooled over Block.",
    )
    with pytest.raises(cm.StudyError, match="not all of the same items"):
        STUDY.with_responses(trials("AABBAABB", Block=np.repeat([1, 2], [2, 6])))


def test_an_ordinary_export_loads_at_once():
    random = np.random.default_rng(0)
    timings = {
        f"{part}.{what}": random.random(8)
        for part in ("feedback", "task_text")
        for what in ("started", "rt")
    }
    extras = {"SessionTime": "9:00", "trials.thisRepN": np.repeat([0, 1], 4), "correct": [0, 1] * 4}
    frames = [trials("AABBAABB", SESSION_ID=f"5f{n}", **timings, **extras) for n in range(3)]
    for number, frame in enumerate(frames):
        frame.insert(2, "rt", number)
        frame.insert(2, "rt", "x" * 200_000, allow_duplicates=True)
    study = STUDY.with_responses([csv(f"{n}.csv", frame) for n, frame in enumerate(frames)])
    assert counts(study) == [6, 6, 0, 0] and "task_text.rt" in study.notes[0]


def test_a_column_that_may_name_people_is_asked_about():
    given = trials("AABBABBB", who=np.repeat(["ann", "bo"], 4))
    options = answer_to(
        lambda: STUDY.with_responses(given), "Does who name the participants", "Yes"
    )
    assert STUDY.with_responses(given, **options).participants == ("ann", "bo")


@pytest.mark.parametrize(
    "cell", ["images/b.png", r"C:\stim\B.JPG", "<img src='img/b.png' width=9>"]
)
def test_a_picture_names_its_item(cell):
    assert counts(STUDY.with_responses(pd.DataFrame({"image": [cell], "response": "A"}))) == [
        0,
        1,
        0,
        0,
    ]


def test_pictures_of_one_name_in_two_folders_are_asked_about():
    with pytest.raises(cm.StudyError, match="would be the item b"):
        STUDY.with_responses(table("image,response old/b.png,A new/b.png,B"))


def test_swapped_keys_are_turned_back_by_the_right_answers():
    keys = [
        trials("ffjj", corrAns=list("ffjj"), subject=1),
        trials("jfff", corrAns=list("jjff"), subject=2),
    ]
    study = STUDY.with_responses(pd.concat(keys), categories={"f": "A", "j": "B"})
    assert counts(study) == [2, 1, 0, 0] and "turned back for 2" in study.notes[-1]
    with pytest.raises(cm.StudyError, match="other categories than you have said"):
        STUDY.with_responses(keys[0], categories={"f": "B", "j": "A"})


def test_qualtrics_and_rated_surveys():
    heading = 'ResponseId,Q1,Q2\nResponse ID,Which? - a,Which? - c\n"{""ImportId"":""r""}",x,y\n'
    qualtrics = heading + "R_1,A,B\nR_2,A,A"
    study = STUDY.with_responses(File("q.csv", qualtrics.encode()))
    assert counts(study) == [2, 0, 1, 0] and study.participants == ("R_1", "R_2")
    rated = pd.DataFrame({"Timestamp": ["9:00", "9:05"], "a [A]": [7, 5], "a [B]": [1, 2]})
    assert STUDY.with_responses(rated, scale=(1, 7)).observed.values[0].tolist() == [6, 1.5]


def test_a_misspelled_category_is_asked_about(diseases):
    given = table("item,A,B,C,AB ABY,1,2,3,4")
    options = answer_to(
        lambda: diseases.study.with_responses(given), "numbers under AB", "It is A&B"
    )
    assert diseases.study.with_responses(given, **options).observed.values[0, 3] == 4


@pytest.mark.parametrize("text", ["item,A,B ABY,0.2,0.8 CYB,0.5,0.4", "item,A,n ABY,3,9 CYB,5,9"])
def test_choices_are_not_taken_for_ratings(diseases, text):
    with pytest.raises(cm.StudyError, match="could be counts or ratings"):
        diseases.study.with_responses(table(text))


@pytest.mark.parametrize("name", ["test (1).csv", "responses_old.csv"])
def test_a_near_miss_in_a_study_is_asked_about(name):
    files = [csv("training.csv", TRAINING), csv(name, trials("AABB", x=1))]
    options = answer_to(lambda: cm.load_study(files), "Is it part of the study", "Leave it out")
    assert name in cm.load_study(files, **options).notes[0]


def test_a_real_99_survives_saving_and_a_scripts_zero_is_not_believed(tmp_path):
    study = cm.Study(TRAINING.assign(x=[1, 2, 3, 99]), missing=[])
    assert cm.load_study(cm.save(study, tmp_path / "a.zip")).training.equals(study.training)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for row, line in enumerate([["x", "category"], ["=5/2", "A"], [3, "B"]]):
            sheet.write_row(row, 0, line)
    with pytest.raises(cm.StudyError, match="cell A2"):
        cm.load_study(tmp_path / "a.xlsx")


@pytest.mark.parametrize("columns", [["item"], 3, {"item": 3}, {"participant": ["a", "b"]}])
def test_a_wrong_argument_is_named(columns):
    with pytest.raises(cm.StudyError, match="column"):
        STUDY.with_responses(trials("AABB"), columns=columns)


def test_too_many_rows_and_a_stray_cell_are_refused():
    archive, book = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("a.csv", b"item,response\n" + b"a,A\n" * 10_000_001)
    with xlsxwriter.Workbook(book) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["item", "A"])
        sheet.write("T1000000", 1)
    for source, message in (
        (File("a.zip", archive.getvalue()), "10,000,000 rows"),
        (File("a.xlsx", book.getvalue()), "T1000000"),
    ):
        with pytest.raises(cm.StudyError, match=message):
            STUDY.with_responses(source)


def test_the_command_line_answers_in_its_own_flags(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r.csv").write_text("item,response,Session,order\n4,f,1,1\n4,f,2,2\n7,j,2,2\n")
    command = "fit five-four-faces --responses r.csv --category order=1:f=A --category order=2:f=B"
    command += " --category j=A --save a.zip "
    assert main(command.split()) == 1
    flags = capsys.readouterr().err.partition("Pool them: ")[2]
    assert main(shlex.split(command + flags)) == 0
    assert cm.load_study("a.zip").observed.counts[:2].tolist() == [[1, 1], [1, 0]]


ROW = st.tuples(
    st.sampled_from("abcd"),
    st.sampled_from(["A", "B", "", "NA"]),
    st.sampled_from(["test", "learn"]),
)


@given(st.lists(st.lists(ROW | st.just(("", "", "")), max_size=9), min_size=1, max_size=4))
def test_the_totals_add_up(people):
    frames = [
        pd.DataFrame([*rows, ("a", "A", "test")], columns=["item", "response", "phase"])
        for rows in people
    ]
    files = [csv(f"{number}.csv", frame) for number, frame in enumerate(frames)]
    study = STUDY.with_responses(files, where={"phase": "test"}, use="*")
    kept = [len(frame.query("phase == 'test' and response in ('A', 'B')")) for frame in frames]
    assert [(one.rows, one.used) for one in study.account.entries] == list(
        zip(map(len, frames), kept, strict=True)
    )
    assert study.observed.counts.sum() == sum(kept)


def test_totals_that_do_not_add_up_are_caught():
    with pytest.raises(RuntimeError, match="do not add up"):
        Account((Entry("a.csv", "responses", rows=3, used=1, skipped={"": 1}),))


def test_one_answer_about_dimensions_hides_no_other_question():
    training = TRAINING.assign(nick=list("pqrs"), notes="seen", frequency=[0.5, 1, 1.5, 2])
    options = answer_to(lambda: cm.Study(training), "nick differs", "Leave out nick and notes")
    options |= answer_to(lambda: cm.Study(training, **options), "is frequency a", "How often")
    assert cm.Study(training, **options).dimensions == ("x",)


def test_many_files_share_one_note():
    rows = pd.DataFrame({"item": STUDY.items[:2], "response": ["A", ""]})
    files = [csv(f"p{n}.csv", rows.assign(rt=n)) for n in range(6)]
    skipped = [note for note in STUDY.with_responses(files).notes if "skipped" in note]
    assert skipped == ["In 6 tables: skipped 6 rows with no response."]
