import time

import pytest


@pytest.fixture
def clock(monkeypatch):
    """`clock(seconds)` moves the time of decisions and of records on, or back."""
    shift, real = [0], time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: real() + int(shift[0] * 1e9))
    monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9)

    def move(seconds):
        shift[0] += seconds

    return move
