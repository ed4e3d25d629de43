"""Workbooks and folders as students keep them."""

import numpy as np
import pytest
import xlsxwriter

import contextmodel as cm

MEANS = [["Patient", "A", "B", "A.B"], ["ABY", 4.5, -1, -5], ["CYB", -7, -2, -8]]


@pytest.fixture
def book(tmp_path):
    def book(**sheets):
        with xlsxwriter.Workbook(tmp_path / "marks.xlsx") as workbook:
            for title, rows in sheets.items():
                sheet = workbook.add_worksheet(title)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
                    if "#DIV/0!" in row:
                        sheet.write_formula(number, row.index("#DIV/0!"), "=1/0", None, "#DIV/0!")
                    if "merged" in row:
                        sheet.merge_range(number, 1, number + 1, 1, "A")
                if title == "hidden":
                    sheet.hide()
        return tmp_path / "marks.xlsx"

    return book


def test_what_lies_around_the_ratings_is_left_out_and_noted(diseases, book):
    path = book(Means=[*MEANS, ["Mean", 1, 1, 1]], Notes=[["due on Friday"]], hidden=MEANS)
    study = diseases.study.with_responses(path)
    assert study.observed.values[0, [0, 1, 3]].tolist() == [4.5, -1, -5]
    assert np.isfinite(study.observed.values).sum() == 6 and not study.participants
    assert "sheet Notes: left out" in study.notes[0] and "rows of Mean" in study.notes[1]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"Means": MEANS, "SD": MEANS}, "several sheets that could be the responses: Means and SD"),
        ({"Means": [*MEANS, [], MEANS[1]]}, "row 5: ABY has a row already"),
        ({"Means": [*MEANS, ["YAC", "#DIV/0!", 1, 1]]}, 'row 4: A is "#DIV/0!"'),
        ({"Means": [["", "ABY", "CYB", "YAC"], ["A", 1, 2, 3], ["B", 1, 2, 3]]}, "Transpose it"),
    ],
)
def test_a_doubtful_workbook_is_named(diseases, book, sheets, message):
    with pytest.raises(cm.StudyError, match=message):
        diseases.study.with_responses(book(**sheets))


def test_merged_cells_and_unused_sheets(book):
    stimuli = [["x", "category"], ["p", "merged"], ["q"], ["r", "B"]]
    study = cm.load_study(book(stimuli=stimuli, Scratch=MEANS, study=[["Scale", 1, 7]]))
    assert list(study.training["category"]) == ["A", "A", "B"] and study.scale == (1, 7)
    assert "sheet Scratch" in study.notes[0]


def test_each_file_below_a_folder_is_one_participant_and_counts_once(faces, tmp_path):
    for name in ("s1/data.csv", "s2/data.csv", "p3.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("item,response\n4,A\n")
    (tmp_path / "crashed.csv").touch()
    study = faces.study.with_responses(tmp_path)
    assert study.participants == ("p3", "s1/data.csv", "s2/data.csv")
    assert "crashed.csv: left out" in study.notes[0]
    (tmp_path / "p3 (1).csv").write_text("item,response\n4,A\n")
    with pytest.raises(cm.StudyError, match="is a copy of p3"):
        faces.study.with_responses(tmp_path)
