from functools import partial

import pytest

from tests.support.ix_language import command


@pytest.fixture
def ix_(tmp_path):
    """`ix_(*args, source=...)` runs the command in `tmp_path`."""
    return partial(command, tmp_path)
