import sys

import pytest

import run


@pytest.mark.parametrize("is_older", [True, False])
def test_only_an_environment_of_an_older_python_is_made_anew(tmp_path, monkeypatch, is_older):
    python = tmp_path / run.PYTHON.relative_to(run.ENVIRONMENT)
    run.venv.create(tmp_path)
    (own := tmp_path / "own-package").touch()
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(run, "PYTHON", python)
    monkeypatch.setattr(run, "OLDEST_PYTHON", (3, sys.version_info.minor + is_older))
    call = run.subprocess.call
    monkeypatch.setattr(
        run.subprocess, "call", lambda command, **_: 0 if "pip" in command else call(command)
    )
    run.install("")
    assert python.exists() and own.exists() is not is_older
