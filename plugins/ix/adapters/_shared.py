"""What the adapters have in common."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from ix.errors import IXError, quoted
from ix.gate import Permit


def names(unguarded: Collection[str]) -> frozenset[str]:
    return frozenset([unguarded] if isinstance(unguarded, str) else unguarded)


def require_named(out_of_reach: Iterable[str], unguarded: Collection[str]) -> None:
    """A tool that we cannot stop must not pass for one that the contract governs."""
    for name in out_of_reach:
        if name not in unguarded:
            raise IXError(
                f"the tool {quoted(name)} runs where no guard can stop it; "
                f"remove it, or accept that with unguarded=[{name!r}]"
            )


@contextmanager
def signing_failure(permit: Permit) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        permit.finish(repr(error), is_error=True)
        raise
