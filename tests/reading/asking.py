import pytest

import contextmodel as cm


def answer_to(read, doubt, answer):
    """The arguments that a reading's question offers under these words."""
    with pytest.raises(cm.StudyError, match=doubt) as asked:
        read()
    arguments = asked.value.answers[answer]
    assert all(f"{name}={value!r}" in str(asked.value) for name, value in arguments.items())
    return arguments
