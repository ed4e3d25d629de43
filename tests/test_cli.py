import io
import socket
from pathlib import Path

import pandas as pd
import pytest

import contextmodel as cm
from contextmodel.cli import main
from contextmodel.server.lab import copy_notebooks


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command):
        return main(command.split()), *capsys.readouterr()

    return run


def test_predict_prints_the_memberships(run, diseases):
    printed = pd.read_csv(
        io.StringIO(run("predict diseases --set w[A:D1=A]=0.1")[1]), index_col="item"
    )
    pd.testing.assert_frame_equal(printed, diseases.with_params({"w[A:D1=A]": 0.1}).predict())


def test_fit_prints_and_saves(run):
    assert "sse = 0.0319" in run("fit five-four-faces --loss sse --save fit.zip")[1]
    assert cm.load_model("fit.zip").score().sse == pytest.approx(0.031857, abs=1e-6)


def test_fit_reads_an_export_by_participant(run, tmp_path):
    (tmp_path / "r.csv").write_text(
        "who,face,key,phase\na,4,f,test\na,7,j,test\nb,4,f,test\nb,4,,test\nb,7,f,x\n"
    )
    options = "--column item=face --column response=key --column participant=who"
    options += " --category f=A --category j=B"
    status, out, err = run(
        f"fit five-four-faces --responses r.csv {options} --where phase=test --by participant"
    )
    assert status == 0 and list(pd.read_csv(io.StringIO(out))["participant"]) == ["a", "b"]
    assert "skipped 1 row with no response" in err


def test_a_report_never_replaces_a_file_that_it_was_not_told_to(run, tmp_path):
    assert [run("report rectangles")[1] for _ in range(2)] == [
        "rectangles-report.html\n",
        "rectangles-report-2.html\n",
    ]
    page = (tmp_path / "rectangles-report.html").read_text()
    assert "Kruschke" in page and "sse = 0.0109" in page and "bare means" in page


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict nowhere", "correlated-symptoms, diseases"),
        ("predict diseases --set s[D1]=2", "0 to 1"),
        ("fit diseases --loss nll", "needs counts"),
        ("report rectangles -o missing/a.html", "cannot be written"),
        ("export nothing.db", "no class file"),
    ],
)
def test_an_error_is_one_message(run, command, message):
    status, out, err = run(command)
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = run(f"serve --host 127.0.0.1 --port {taken.getsockname()[1]}")
    assert status == 1 and "is in use" in err


def test_lab_overwrites_nothing(tmp_path):
    (tmp_path / "app.ipynb").write_text("mine")
    copy_notebooks(tmp_path)
    assert (tmp_path / "app.ipynb").read_text() == "mine"
    assert len(list(tmp_path.glob("lessons/*.ipynb"))) == 6


def test_a_study_alone_is_served(run, monkeypatch):
    served = []
    monkeypatch.setattr("contextmodel.cli.open_dashboard", lambda model, **_: served.append(model))
    assert run("rectangles --no-browser")[0] == 0
    assert served[0].study.title == cm.load_study("rectangles").title


def test_a_class_file_in_place_of_a_study_gets_just_the_way_to_open_it(capsys, caplog):
    path = Path(__file__).parent / "fixtures/simulated-class-format-2.db"
    assert main(["report", str(path)]) == 1
    assert "Run `contextmodel export` on it" in capsys.readouterr().err and not caplog.records
