import sys

import dask
import distributed  # noqa: F401  (it brings the settings that a test below changes)
import pytest

from ifixai import UsageError
from ifixai_dask import connect
from tests.support import free_port


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "ifixai_dask._cluster", raising=False)
    with pytest.raises(UsageError, match=r'pip install "\.\[dask\]"'):
        connect(f"tcp://127.0.0.1:{free_port()}", dict).__enter__()


@pytest.mark.parametrize("scheme", ["tcp", "typo"])
def test_an_address_with_no_scheduler_is_bad_usage(scheme):
    address = f"{scheme}://127.0.0.1:{free_port()}"
    quickly = dask.config.set({"distributed.comm.timeouts.connect": "100ms"})
    with quickly, pytest.raises(UsageError, match="No Dask scheduler answers"):
        connect(address, dict).__enter__()
