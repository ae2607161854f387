"""`ifixai samples`: see the samples behind a score or a finding.

rows = ifixai_samples.samples("logs/", checks=["OUT001"])
pandas.DataFrame(rows)
"""

import os
from collections.abc import Iterable
from typing import Any

from ifixai import Options

__all__ = ["samples"]


def samples(
    targets: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    checks: str | Iterable[str] = (),
    ids: str | int | Iterable[str | int] = (),
    doubtful: bool = False,
    options: Options | None = None,
) -> list[dict[str, Any]]:
    """The rows that `ifixai samples --json` prints: a dictionary for each sample and epoch.

    `checks` keeps the samples that any of these checks blames, `ids` those with one of these ids,
    and `doubtful` those that widen a range. `options` are the log provider's, as for `audit`.
    A run made with `--judge` gives the samples that were read, each with its `verdicts`.
    Raises `UsageError` for an unknown check or id, or if nothing can be read. Whatever else may
    leave rows out, such as a check that fails or one damaged log of many, is a `RuntimeWarning`.
    """
    import warnings

    from ._select import Selection

    def warn(message: str) -> None:
        warnings.warn(message, RuntimeWarning, stacklevel=1)

    selection = Selection(
        [checks] if isinstance(checks, str) else checks,
        [str(ids)] if isinstance(ids, str | int) else map(str, ids),
        doubtful=doubtful,
        on_problem=warn,
    )
    return list(selection.rows(targets, options or {}))
