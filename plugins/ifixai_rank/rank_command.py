"""Rank models on each task, with the ranks that each could really hold.

It exits 1 when something is not comparable, 3 when a result cannot be read, and otherwise 0.

Examples:
  ifixai rank logs/
  ifixai rank results.csv --report html=ranking.html
  ifixai rank logs/ --report markdown --out runs/ranking
"""

from argparse import ArgumentParser, Namespace
from typing import Any

__all__ = ["configure", "main"]

GROUP = "compare models"


def configure(parser: ArgumentParser) -> None:
    from ._commands import add_flags

    add_flags(parser)


def main(args: Namespace) -> int:
    from ._commands import carry_out
    from ._ranking import ranking_of
    from ._signed import RANKING
    from ._telling import tell_ranking

    return carry_out(args, "Ranking", RANKING, ranking_of, tell_ranking, _next_step)


def _next_step(args: Namespace, ranking: dict[str, Any]) -> str:
    from ._commands import on_same_results

    if not any(task["doubts"] for task in ranking["tasks"]):
        return ""
    return f"To see the doubtful samples: {on_same_results(args, 'samples', '--doubtful')}"
