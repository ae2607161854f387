"""Runs an audit's jobs on a Dask cluster: `ifixai run --scheduler ADDRESS`.

Workers read the logs themselves and send back results, which the client signs.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from ifixai import Executor, UsageError

__all__ = ["connect"]


@contextmanager
def connect(address: str, census: Callable[[], Mapping[str, str]]) -> Iterator[Executor]:
    """Dask distributed."""
    try:
        from ifixai_dask._cluster import Cluster, open_client
    except ImportError as error:
        raise UsageError(
            '--scheduler needs the dask extra: in your clone of ifixai, run pip install ".[dask]"'
        ) from error
    with open_client(address) as client:
        cluster = Cluster(client, census)
        cluster.require_same_plugins()
        yield cluster
