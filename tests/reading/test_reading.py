import io
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import contextmodel as cm
from contextmodel.reading.sources import File
from contextmodel.reading.write import to_xlsx
from contextmodel.resources import DATA
from tests.examples import table

TRAINING = "item,größe,sign,category\n0111,-1.5,None,A\n111,2.25,red,B\nc,1,red,A&B\n"


def numbered(text, first):
    header, *rows = text.splitlines()
    return "\n".join([f",{header}", *(f"{n},{row}" for n, row in enumerate(rows, first))])


ORDINARY = {
    "semicolons": TRAINING.replace(",", ";").replace(".", ",").encode(),
    "tabs": TRAINING.replace(",", "\t").encode(),
    "bom": TRAINING.encode("utf-8-sig"),
    "windows": TRAINING.encode("cp1252"),
    "utf-16": TRAINING.replace(",", "\t").encode("utf-16"),
    "crlf": TRAINING.replace("\n", "\r\n").encode(),
    "cr": TRAINING.replace("\n", "\r").encode(),
    "title": f"My study, part 2\n\n{TRAINING}".encode(),
    "sep": f"sep=,\n{TRAINING}".encode(),
    "line of spaces": TRAINING.replace("\n", "\n  \n").encode(),
    "empty rows": TRAINING.replace("\n", "\n,,,\n\n").encode(),
    "empty columns": TRAINING.replace(",", ",,").replace("\n", ",\n").encode(),
    "spaces": TRAINING.replace(",", " ,\u00a0 ").encode(),
    "minus": TRAINING.replace("-", "−").encode(),
    "case": TRAINING.replace("item", "Item")
    .replace("category", "CATEGORY")
    .replace("A&B", "a&b")
    .encode(),
    "word case": TRAINING.replace("red,A", "RED,A").encode(),
    "stimulus": TRAINING.replace("item", "Stimulus").encode(),
    "pandas index": numbered(TRAINING, 0).encode(),
    "r index": numbered(TRAINING, 1).encode(),
    "r table": numbered(TRAINING, 1)[1:].replace(",", "\t").encode(),
    "spaced conjunction": TRAINING.replace("A&B", "B & A").encode(),
    "and": TRAINING.replace("A&B", "A and B").encode(),
    "1.0": TRAINING.replace("c,1,", "c,1.0,").encode(),
}


@pytest.mark.parametrize("form", ORDINARY)
def test_an_ordinary_file_reads_as_a_clean_one(form):
    assert cm.Study(File("training.csv", ORDINARY[form])).training.to_dict("list") == {
        "item": ["0111", "111", "c"],
        "größe": [-1.5, 2.25, 1],
        "sign": ["None", "red", "red"],
        "category": ["A", "B", "A&B"],
    }


def test_names_that_look_like_numbers_stay_apart():
    items = cm.load_study("correlated-symptoms").items
    assert {"0010", "0001", "0000"} <= set(items)
    study = cm.Study(File("t.csv", b"item,x,category\n0111,01,1\n111,1,2\n"))
    answered = study.with_responses(File("r.csv", b"item,response\n0111,1.0\n111.0,2\n"))
    assert answered.observed.counts.tolist() == [[1, 0], [0, 1]]


def test_the_test_table_may_order_and_spell_its_columns_otherwise():
    study = cm.Study(table("x,y,category 1,p,A 2,q,B"), table("Y,item,X q,t,1.0"))
    assert study.test.to_dict("records") == [{"item": "t", "x": 1, "y": "q"}]


def test_a_name_with_and_in_it_is_one_category():
    training = pd.DataFrame({"x": ["p", "q"], "category": ["Salt and pepper", "Sugar"]})
    assert cm.Study(training).columns == ("Salt and pepper", "Sugar")


def test_a_recurring_exemplar_is_tested_once():
    assert cm.Study(table("item,x,category a,p,A a,p,B b,q,B")).items == ("a", "b")


def test_every_container_reads_the_same(diseases, tmp_path):
    study, folder = diseases.study, DATA / "diseases"
    settings = pd.DataFrame(
        [["scale", -10, 10], ["title", "T", None]], columns=["name", "value", ""]
    )
    sheets = {"Training": study.training, "test": study.test, "responses": study.responses}
    (tmp_path / "a.xlsx").write_bytes(to_xlsx(sheets | {"study": settings, "notes": table("a 1")}))
    shutil.make_archive(tmp_path / "a", "zip", DATA, "diseases")
    shutil.copytree(folder, tmp_path / "joint", ignore=shutil.ignore_patterns("t*.csv"))
    pd.concat([study.training, study.test]).to_csv(tmp_path / "joint/stimuli.csv", index=False)
    for name in ("a.xlsx", "a.zip", "joint"):
        model = diseases.with_study(cm.load_study(tmp_path / name))
        assert model.score().sse == pytest.approx(diseases.score().sse)
        assert model.study.simulated


@pytest.mark.parametrize(
    ("training", "test", "message"),
    [
        (
            "x,category p,A q,",
            None,
            r"training.csv, row 3: the category is empty. Give it one \(A\)",
        ),
        ("x,y,category p,q,A ,,B", None, "row 3: the item has no values"),
        ("x,category p,A", "item,x t,p t,q", 'test.csv, row 3: two test items are called "t"'),
        ("item,x,category t,p,A t,q,B", None, "two test items"),
        ("x,category A,K a,L", None, 'row 3: x has both "A" and "a"'),
        ("x,category A,K", "x a", 'test.csv, row 2: x has both "A" and "a"'),
        ("x,category 1.2,A 3,A big,B 4,B", None, 'row 4: x is "big" among numbers'),
        ("x,category #DIV/0!,A 3,A 3,B 5,B", None, "row 2: .* among numbers"),
        ("item,x,category a,1,A b,2,B Total,3,A", None, "row 4: .* summary row"),
        ("x,category 1cm,A 2.5cm,A 4cm,B", None, "a measurement or a name"),
        ("x;category 950;A 1.200;B", None, "fraction or thousands"),
        ("x,category p,A x,category q,B", None, "row 3: the header is repeated"),
        ("x,Notes,category p,check,A", None, "Notes would be taken for a dimension"),
        ("x,y,category p,p,A NA,q,B", None, 'row 3: x is "NA"'),
        ('x,category "1,234",A 2,B', None, "fraction or thousands"),
        ("x,category,frequency p,A,-1", None, "row 2: the frequency is -1"),
        ("x,category p,A&", None, "incomplete"),
        ("x,kind p,A", None, "no category column"),
        ("x,x,category p,q,A", None, "row 1 could not be taken as a header"),
        ("x,y,category p,q,A", "x p", "test.csv has no column y"),
        ("x,category p,A", "x,z p,q", "z, which the training table lacks"),
        ("x,category p,A q,B,C", None, "row 3: column 3 has a value but no header"),
        ('x,category "p,A q,B', None, "never closed"),
        ("1,2 3,4", None, "holds numbers, not column names"),
        ("x,category", None, "has 0 items"),
        ("", None, "is empty"),
        ("x,category,group p,A,one q,B,two", None, r"several values \(one and two\)"),
    ],
)
def test_what_is_wrong_is_named(training, test, message):
    def file(name, text):
        return None if text is None else File(name, text.replace(" ", "\n").encode())

    with pytest.raises(cm.StudyError, match=message):
        cm.Study(file("training.csv", training), file("test.csv", test))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("scale = [7, 1]", "lowest and highest"),
        ("titel = 'a'", "titel is not a setting"),
        ("title = a", "line 1"),
        ("simulated = 'no'", "true or false"),
        ("conjunctions = ['X&Q']", "unknown category"),
        ("[model]\nkind = 'net'", "Use context, frequency, gcm, prototype, alcove"),
        ("[model]\nkind = 'gcm'\nmetric = 'a'", "no option metric"),
        ("[model.params]\nc = -1", "c cannot be -1"),
        ("[dimensions]\nwidth = 'numeric'", "no dimension width"),
    ],
)
def test_wrong_settings_are_named(tmp_path, settings, message):
    shutil.copy(DATA / "rectangles/training.csv", tmp_path)
    (tmp_path / "study.toml").write_text(settings)
    with pytest.raises(cm.StudyError, match=message):
        cm.load_model(tmp_path)


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx", "a.csv", "a.pdf"])
def test_a_damaged_file_is_named(name):
    with pytest.raises(cm.StudyError, match=re.escape(name)):
        cm.load_study(File(name, b"PK\x03\x04\x00\x00" + np.random.default_rng(0).bytes(500)))


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory as Linux does")
def test_files_past_the_limits_are_refused_under_a_cap_on_time_and_memory(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(5 * 2**30)
    with (
        zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb,
        bomb.open("training.csv", "w") as member,
    ):
        for _ in range(450):
            member.write(b"0" * 2**20)
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet("training")
        sheet.write("A1", "category")
        sheet.write("XFD1048576", 1)
    for name, message in {
        "huge.csv": "limit is 100 MB",
        "bomb.zip": "unpacks to 450 MB",
        "far.xlsx": "stray cells",
    }.items():
        capped = 'ulimit -v 1500000 -t 10; OPENBLAS_NUM_THREADS=1 exec "$@"'
        command = [sys.executable, "-m", "contextmodel", "predict", tmp_path / name]
        done = subprocess.run(["bash", "-c", capped, "-", *command], capture_output=True, text=True)
        assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr


def test_exported_workbooks_hold_text_not_formulas():
    book = to_xlsx({"a": pd.DataFrame({"=A1": ["=1+1", "{=1+1}", "http://x"]})})
    archive = zipfile.ZipFile(io.BytesIO(book))
    assert b"<f" not in archive.read("xl/worksheets/sheet1.xml")
    assert b"{=1+1}" in archive.read("xl/sharedStrings.xml")


def test_researchers_stimulus_files(outside):
    training = table("xi1,xi2,category 0,0,1 1,1,2")
    study = cm.Study(training, outside / "raw/nosofsky_1989_similarities.csv")
    assert len(study.items) == 16 and list(study.test.iloc[0]) == ["1", 0.312, -0.241]
    with pytest.raises(cm.StudyError, match="first row holds numbers, not column names"):
        cm.load_study(outside / "raw/faceStim.csv")
