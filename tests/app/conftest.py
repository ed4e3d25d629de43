import pytest


@pytest.fixture(autouse=True)
def nothing_fails_unforeseen(caplog):
    """The app turns a fault into a message, which a test could otherwise overlook."""
    yield
    assert not caplog.get_records("call")
