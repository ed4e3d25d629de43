"""Runs every example in the README and the manual, and every lesson."""

import re
import shlex
import shutil

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import contextmodel as cm
from contextmodel.classroom.experiment import Experiment
from contextmodel.classroom.store import ClassFile
from contextmodel.cli import main
from contextmodel.reading.write import to_xlsx
from contextmodel.resources import LESSONS
from support.participations import finished_record
from support.servers import ROOT, Server

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture
def readers_folder(tmp_path, monkeypatch, diseases):
    """The files that the examples suppose a reader has."""
    monkeypatch.chdir(tmp_path)
    marks = (20 * diseases.predict() - 10).round(1).reset_index()
    (tmp_path / "marks.xlsx").write_bytes(to_xlsx({"Sheet1": marks}))
    (tmp_path / "exports").mkdir()
    trials = {"image": ["4", "7", "12", ""], "key_resp.keys": ["f", "f", "j", ""], "phase": "test"}
    for name in ("p1", "p2"):
        pd.DataFrame(trials).to_csv(tmp_path / f"exports/{name}.csv", index=False)
    return tmp_path


def run_command(line, folder):
    arguments = shlex.split(line.replace("0.0.0.0", "127.0.0.1"))
    if "serve" not in arguments:
        assert main(arguments[1:]) == 0
        return
    with Server(*arguments, cwd=folder) as server:
        assert "/join?token=" in server.printed(r"join at (\S+)")
    experiment = Experiment(cm.load_study("diseases"))
    student = experiment.participation(finished_record(experiment, 1))
    ClassFile(next(folder.glob("*.db"))).add([student])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, readers_folder):
    text, names = page.read_text(), {"__name__": "example"}
    for language, code in re.findall(r"```(python|sh|toml)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            for line in code.splitlines():
                run_command(line, readers_folder)
        else:
            (readers_folder / "study.toml").write_text(code)
            names["training"].to_csv(readers_folder / "training.csv", index=False)
            assert cm.load_model(readers_folder).params["c"] == 0.5
    for target in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("lesson", sorted(LESSONS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_lesson_runs_and_shows_its_widgets(lesson, tmp_path):
    shutil.copytree(LESSONS, tmp_path, dirs_exist_ok=True)
    book = nbformat.read(lesson, as_version=4)
    NotebookClient(book, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    exploring = [cell for cell in book.cells if "cm.explore(" in cell.source]
    assert len(exploring) >= 2
    for cell in exploring:
        assert "application/vnd.jupyter.widget-view+json" in cell.outputs[-1].data
