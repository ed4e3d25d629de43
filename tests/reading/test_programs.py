"""Files as PsychoPy, jsPsych and LibreOffice write them, against a plain count with pandas."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.reading.asking import answer_to

PROGRAMS = Path(__file__).parent / "programs"
KEYS = {"f": "A", "j": "B"}


def assert_counted(study, pictures, keys):
    counts = pd.crosstab(pictures.str.extract(r"(\d+)")[0], keys.map(KEYS))
    expected = counts.reindex(study.items, fill_value=0)
    assert study.observed.counts.tolist() == expected.to_numpy().tolist()


def test_psychopys_folder_with_aborted_runs_and_loop_summaries(faces):
    folder = PROGRAMS / "psychopy"
    study = faces.study.with_responses(
        folder, columns={"response": "test_resp.keys"}, categories=KEYS
    )
    rows = pd.concat(map(pd.read_csv, folder.glob("00[123]_faces.csv")), ignore_index=True)
    assert_counted(study, rows["image"], rows["test_resp.keys"])
    assert study.participants == ("001", "002", "003")
    left_out = {entry.name for entry in study.account.entries if not entry.part}
    assert len(left_out) == 8 and {"004_faces.csv", "005_faces.csv"} <= left_out
    assert "004" not in study.provenance and all(name in " ".join(study.notes) for name in left_out)


def test_jspsychs_csv_and_json(faces):
    folder = PROGRAMS / "jspsych"

    def read(**options):
        return faces.study.with_responses(folder, categories=KEYS, **options)

    study = read(**answer_to(read, "task has several values", "Keep only transfer"))
    tables = [*map(pd.read_csv, folder.glob("*.csv")), pd.read_json(folder / "subject-3.json")]
    rows = pd.concat(tables, ignore_index=True).query("task == 'transfer'")
    assert_counted(study, rows["stimulus"], rows["response"])
    assert study.participants == ("subject-1", "subject-2", "subject-3")


@pytest.mark.parametrize("name", ["class.xlsx", "class.xls"])
def test_libreoffices_workbook_with_a_tab_for_each_person(diseases, name):
    study = diseases.study.with_responses(PROGRAMS / "libreoffice" / name)
    tabs = pd.read_excel(PROGRAMS / "libreoffice" / name, [0, 1, 2], engine="calamine").values()
    np.testing.assert_allclose(study.observed.values, sum(t.iloc[:5, 2:] for t in tabs) / 3)
    assert study.participants == ("responses", "Bo", "responses (2)")
    assert study.observed.values[0, 0] == 3.5
