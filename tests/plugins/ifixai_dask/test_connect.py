import sys

import dask
import distributed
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


@pytest.mark.parametrize(
    ("handler", "said"), [("identity", "Install that version"), ("run_function", "needs ifixai")]
)
def test_a_scheduler_of_another_make_is_bad_usage(handler, said):
    """Before 2025 `identity` took no argument. Without ifixai, no function of ours can run."""
    alone = {"n_workers": 0, "processes": False, "host": "127.0.0.1", "protocol": "tcp"}
    with distributed.LocalCluster(**alone, dashboard_address="127.0.0.1:0") as cluster:
        cluster.scheduler.handlers[handler] = lambda: None
        with pytest.raises(UsageError, match=said):
            connect(cluster.scheduler_address, dict).__enter__()
