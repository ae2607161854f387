"""Find the questions that look broken, from the answers of several models.

It exits 1 when something is not comparable, 3 when a result cannot be read, and otherwise 0.

Examples:
  ifixai questions logs/
  ifixai questions results.csv --report html=questions.html
  ifixai questions logs/ --json > suspects.json
"""

import shlex
from argparse import ArgumentParser, Namespace

from ifixai.commands import say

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

    code = carry_out(args, "Questions", QUESTIONS, questions_of, tell_questions, answers=True)
    if not (args.json or args.report):
        flags = [("--columns", args.columns), ("--score", args.score), ("--labels", args.labels)]
        flags += [("--rerun", target) for target in args.rerun or ()]
        given = (word for flag in flags if flag[1] for word in flag)
        words = ["ifixai", "review", *args.targets, "--questions", *given]
        say(f"To read them, the most suspect first: {shlex.join(words)}")
    return code
