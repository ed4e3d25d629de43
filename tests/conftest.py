import os
from pathlib import Path

import pytest
from hypothesis import settings

import contextmodel as cm

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def diseases():
    return cm.load_model("diseases")


@pytest.fixture(scope="session")
def faces():
    return cm.load_model("five-four-faces")


@pytest.fixture(scope="session")
def outside():
    """Other researchers' files, which are not ours to distribute."""
    folder = os.environ.get("CONTEXTMODEL_OUTSIDE_DATA")
    if not folder:
        pytest.skip("CONTEXTMODEL_OUTSIDE_DATA does not name a folder of researchers' files")
    return Path(folder)


@pytest.fixture(scope="session")
def six_types():
    return cm.load_model("six-types")
