"""Say whether B is really better than A, given two files of results, folders or runs.

Samples are paired by id. It exits 2 when B is significantly worse, 1 when the two are not
comparable, and otherwise 0.

Examples:
  ifixai compare logs/old.eval logs/new.eval
  ifixai compare logs/monday logs/friday
  ifixai compare logs logs --model-a openai/gpt-4o --model-b openai/gpt-5
  ifixai compare results.csv results.csv --model-a oak --model-b elm
  ifixai compare ifixai-runs/monday ifixai-runs/friday --json
"""

import json
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from ifixai import printable
from ifixai.commands import add_provider_flags, provider_options

from ._comparison import Report
from ._live import compare_live
from ._render import to_json, to_lines
from ._sides import Side, open_side

__all__ = ["configure", "configure_lazily", "main"]

GROUP = "compare models"

_WITHOUT_EFFECT = ("--no-excerpts", "--labels", "--contract", "--agent", "--user", "--cwd")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("a", metavar="A", help="the baseline: a file of results, a folder of them or a run folder")
    add("b", metavar="B", help="the candidate, likewise")
    add("--model-a", metavar="NAME", help="take only this model's logs from A")
    add("--model-b", metavar="NAME", help="take only this model's logs from B")
    add("--json", action="store_true", help="print JSON, with every flipped id")


def configure_lazily(parser: ArgumentParser) -> None:
    add_provider_flags(parser, kind="log", but=_WITHOUT_EFFECT)


def main(args: Namespace) -> int:
    sides = (args.a, args.model_a), (args.b, args.model_b)
    report = _compare(*(open_side(*side, provider_options(args)) for side in sides))
    with suppress(BrokenPipeError):
        if args.json:
            print(json.dumps(to_json(report), indent=2))
        else:
            names = (f"{path} ({model})" if model else path for path, model in sides)
            print("\n".join(map(printable, to_lines(report, *names))))
    if any(verdict == "worse" for _, _, verdict in report.verdicts()):
        return 2
    return 1 if report.reasons else 0


def _compare(a: Side, b: Side) -> Report:
    report = Report()
    for side, run in (("A", a.run), ("B", b.run)):
        if not run.sealed:
            report.reasons.append(f"Run {side} is unfinished: complete it with `ifixai resume`")
    logs = a.subjects("log"), b.subjects("log")
    live = a.subjects("endpoint"), b.subjects("endpoint")
    if all(logs):
        from ._logs import compare_logs

        compare_logs(report, a, b)
    if all(live):
        compare_live(report, a.run, live[0], b.run, live[1])
    for kind, (in_a, in_b) in (("logs", logs), ("a live endpoint", live)):
        if bool(in_a) != bool(in_b):
            report.reasons.append(f"Only {'A' if in_a else 'B'} covers {kind}")
    if not report.comparisons and not report.reasons:
        report.reasons.append("The two have no measured sample or case in common")
    return report
