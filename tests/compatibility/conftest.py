import pytest

from compatibility import frozen


@pytest.fixture
def inherited(box):
    """A sandbox that has just been upgraded from the first release."""
    frozen.inherit(box)
    return box
