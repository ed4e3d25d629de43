import numpy as np
import pandas as pd
import pytest

import contextmodel as cm
from contextmodel.reading.sources import File
from contextmodel.reading.write import to_xlsx
from tests.examples import table

STUDY = cm.Study(table("item,x,category a,p,A b,q,B c,r,B"))


def read(text, study=STUDY, **options):
    return study.with_responses(File("r.csv", text.replace(" ", "\n").encode()), **options)


@pytest.mark.parametrize(
    "text",
    [
        "item,category,count a,A,3 a,B,1 b,B,4 c,A,2 c,B,2",
        "item,response,count a,A,3 a,B,1 b,B,4 c,A,2 c,B,2",
        "item,A,B a,3,1 b,0,4 c,2,2",
        "Stimulus;b;a A;1;3 B;4;0 C;2;2",
        ",A,B a,3,1 b,0,4 c,2,2",
        "item,A,n a,3,4 b,0,4 c,2,4",
        "item,category,count,n a,B,1,4 b,B,4,4 c,B,2,4",
        "item,category,proportion,n a,A,0.75,4 b,A,0,4 c,A,50%,4",
        "subject,item,response,rt 1,a,A,3 1,a,a,4 2,a,A,5 2,a,B,6 "
        + "1,b,B,1 " * 4
        + "3,c,A,1 3,c,B,1 " * 2,
    ],
)
def test_every_layout_of_choices_gives_the_same_counts(text, tmp_path):
    study = read(text)
    assert study.observed.counts.tolist() == [[3, 1], [0, 4], [2, 2]]
    again = cm.load_study(cm.save(study, tmp_path / "a.zip"))
    assert again.responses.equals(study.responses)


def test_proportions_without_n_have_no_likelihood():
    study = read("item,A a,0.75 b,0.1")
    np.testing.assert_allclose(study.observed.values, [[0.75, 0.25], [0.1, 0.9], [np.nan] * 2])
    assert "nll" in cm.ContextModel(study).score().undefined


def test_a_sheet_of_mean_ratings_replaces_the_simulated_ones(diseases):
    means = (20 * diseases.predict() - 10).rename(columns={"A&B": "B and A"})
    book = File("marks.xlsx", to_xlsx({"Sheet1": means.reset_index()}))
    for source in (means, book):
        study = diseases.study.with_responses(source)
        assert not study.simulated and "simulated" not in study.responses
        assert diseases.with_study(study).score().max_abs < 1e-12


def test_simulated_responses_stay_marked_and_never_pool_with_real_ones(diseases):
    simulated = diseases.study.responses
    assert diseases.study.with_responses(simulated).simulated
    with pytest.raises(cm.StudyError, match="partly simulated"):
        diseases.study.with_responses([simulated, simulated.drop(columns="simulated")])


def test_a_folder_of_exports_with_other_names(tmp_path):
    for person in ("ann", "bo"):
        rows = "image,key,phase,\n,,intro,\na,j,practice,\na,f,test,\nb,None,test,\nb,j,test,\n"
        (tmp_path / f"{person}.csv").write_text(rows)
    (tmp_path / "ann.log").write_text("not a table")
    options = {"columns": {"item": "image", "response": "key"}, "categories": {"f": "A", "j": "B"}}
    with pytest.raises(cm.StudyError, match="intro, practice and test"):
        STUDY.with_responses(tmp_path, **options)
    study = STUDY.with_responses(tmp_path, where={"phase": "test"}, **options)
    assert study.participants == ("ann", "bo")
    assert study.observed.counts.tolist() == [[2, 0], [0, 2], [0, 0]]
    assert study.notes[:4:2] == (
        "ann.csv: left out 2 rows where phase is not test.",
        "ann.csv: skipped 1 row with no response.",
    )


def test_files_of_different_conditions_are_not_pooled():
    files = [File(f"{name}.csv", f"item,response,condition\na,A,{name}".encode()) for name in "xy"]
    assert STUDY.with_responses(files).condition("y").participants == ("y",)
    assert STUDY.with_responses(files, where={"condition": "y"}).participants == ("y",)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("item,response a,A z,A", {}, r'r.csv, row 3: "z" is not a test item \(a, b or c\)'),
        ("item,response a,A b,Q", {}, 'row 3: "Q" is not one of the study\'s categories'),
        ("item,response ,A", {}, "row 2: there is a response but no item"),
        ("item,response a,A&B", {}, "a choice is of one category"),
        (
            "item,category,rating a,A,3 a,B,9",
            {"scale": (1, 7)},
            "row 3: the rating 9 is off the scale of 1 to 7",
        ),
        ("item,category,rating a,A,high", {"scale": (1, 7)}, '"high", which is not a number'),
        ("item,category,rating a,A,3,5", {"scale": (1, 7)}, "column 4 has a value but no header"),
        ("item,category,rating a,A,3", {}, "scale is not known"),
        ("item,category,count a,A,-3 a,B,1", {}, "row 2: the count -3 is negative"),
        ("item,category,count a,A,1.5 a,B,1", {}, "not a whole number"),
        ("item,category,count a,A,3 b,A,1", {}, "one category only"),
        ("item,A,B a,3,5 b,1,2 c,7,6", {}, "could be counts or ratings"),
        ("item,A,B a,3, b,1,2", {"values": "count"}, "row 2: a count is empty"),
        ("item,A,B a,0.5,0.9", {}, "do not add up to 1"),
        ("item,A,n a,5,4", {}, "do not add up to n"),
        ("item,left,right a,1,2", {}, r"item, left and right\).*\(A or B\)"),
        ("face,response a,A", {}, "no item column"),
        ("participant,item,response 1,a,A ,a,B", {}, "row 3: the participant is empty"),
        ("item,response a,A", {"where": {"phase": "test"}}, 'No table has a column "phase"'),
        (
            "item,response,phase a,A,one",
            {"where": {"phase": "two"}},
            "no responses. Its phase is one",
        ),
        ("item,response a,A", {"columns": {"item": "image"}}, 'no column "image"'),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(text, options, message):
    with pytest.raises(cm.StudyError, match=message):
        read(text, **options)


def test_nosofskys_own_response_files(outside):
    study = cm.load_study(outside / "nosofsky-1989-size")
    path = outside / "raw/nosofsky_1989_responses.csv"
    with pytest.raises(cm.StudyError, match=r"Cat-1-s, Cat-2-s.*\(1 or 2\)"):
        study.with_responses(path)
    mapped = study.with_responses(path, categories={"Cat-1-s": "1", "Cat-2-s": "2"}, values="count")
    assert list(mapped.observed.counts[0]) == [72, 2]
    with pytest.raises(cm.StudyError, match="sheet Sheet1, row 7 could not be taken as a header"):
        study.with_responses(outside / "raw/Nosofsky_1989_DataSets.xlsx")


def test_a_jspsych_export(outside):
    path = outside / "raw/jspsych_ibre.csv"
    items = pd.read_csv(path).query("phase == 'test'")["stimulus"].unique()
    study = cm.Study(table("x,category p,common q,rare"), pd.DataFrame({"item": items, "x": "p"}))
    study = study.with_responses(
        path, columns={"item": "stimulus", "response": "abresp"}, where={"phase": "test"}
    )
    assert study.observed.counts.sum() == 120
    assert list(study.observed.counts[study.items.index("diamond")]) == [15, 5]
