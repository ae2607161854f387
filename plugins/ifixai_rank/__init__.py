"""`ifixai rank` and `ifixai questions`: what several models' results say of them and of the test.

ranking = ifixai_rank.rank("logs/")
pandas.DataFrame(ranking["tasks"][0]["models"])
"""

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

from ifixai import Options

__all__ = ["questions", "rank"]

_Targets: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def rank(
    targets: _Targets, *, score: str | None = None, options: Options | None = None
) -> dict[str, Any]:
    """What `ifixai rank --json` prints.

    `score` names the score to rank by, in place of each task's main one. `options` are the log
    provider's, as for `audit`. Raises `UsageError` when no task has two models.
    """
    from ._boards import read_boards
    from ._ranking import ranking_of

    return ranking_of(read_boards(targets, options or {}, score=score))


def questions(
    targets: _Targets, *, score: str | None = None, options: Options | None = None
) -> dict[str, Any]:
    """What `ifixai questions --json` prints. The arguments are those of `rank`."""
    from ._boards import read_boards
    from ._suspects import questions_of

    return questions_of(read_boards(targets, options or {}, score=score, answers=True))
