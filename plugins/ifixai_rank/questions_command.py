"""Find the questions that look broken, from the answers of several models.

It exits 1 when something is not comparable, 3 when a result cannot be read, and otherwise 0.

Examples:
  ifixai questions logs/
  ifixai questions results.csv --report html=questions.html
  ifixai questions logs/ --json > suspects.json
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
    from ._signed import QUESTIONS
    from ._suspects import questions_of
    from ._telling import tell_questions

    return carry_out(
        args, "Questions", QUESTIONS, questions_of, tell_questions, _next_step, answers=True
    )


def _next_step(args: Namespace, _: dict[str, Any]) -> str:
    from ._commands import on_same_results

    score = ["--score", args.score] if args.score else []
    command = on_same_results(args, "review", "--questions", *score)
    return f"To read them, the most suspect first: {command}"
