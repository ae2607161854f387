"""Say whether B is really better than A, given two logs or two run folders.

Samples are paired by id. It exits 2 when B is significantly worse, 1 when the two are not
comparable, and otherwise 0.

Examples:
  ifixai compare logs/old.eval logs/new.eval
  ifixai compare ifixai-runs/monday ifixai-runs/friday --json
"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ifixai import NOT_CHECKED, Inspected, Run, UsageError, printable, read_run

from ._comparison import Report
from ._live import compare_live
from ._render import to_json, to_lines

__all__ = ["configure", "main"]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="the baseline: a log or a run folder")
    parser.add_argument("b", metavar="B", help="the candidate: a log or a run folder")
    parser.add_argument("--json", action="store_true", help="print JSON, with every flipped id")


def main(args: Namespace) -> int:
    report = _compare(_open(args.a), _open(args.b))
    if args.json:
        print(json.dumps(to_json(report), indent=2))
    else:
        print("\n".join(map(printable, to_lines(report, args.a, args.b))))
    if any(verdict == "worse" for _, _, verdict in report.verdicts()):
        return 2
    return 1 if report.reasons else 0


def _open(target: str) -> Run:
    """A run folder, verified. A single log stands in as a run that names it."""
    if not Path(target).is_dir():
        return Run(status=NOT_CHECKED, subjects=[Inspected(target, "log")], results=[])
    from ifixai.manifest import BrokenRule

    try:
        return read_run(target)
    except BrokenRule as error:
        raise UsageError(f"{target} is not a valid run: {error}") from None


def _compare(a: Run, b: Run) -> Report:
    report = Report()
    for side, run in (("A", a), ("B", b)):
        if not run.sealed:
            report.reasons.append(f"Run {side} is unfinished: complete it with `ifixai resume`")
    logs = _subjects(a, "log"), _subjects(b, "log")
    live = _subjects(a, "endpoint"), _subjects(b, "endpoint")
    if all(logs):
        from ._logs import compare_logs

        compare_logs(report, *logs)
    if all(live):
        compare_live(report, a, live[0], b, live[1])
    for kind, (in_a, in_b) in (("logs", logs), ("a live endpoint", live)):
        if bool(in_a) != bool(in_b):
            report.reasons.append(f"Only {'A' if in_a else 'B'} covers {kind}")
    if not report.comparisons and not report.reasons:
        report.reasons.append("The two have no measured sample or case in common")
    return report


def _subjects(run: Run, kind: str) -> list[Inspected]:
    return [each for each in run.subjects if each.kind == kind and not each.superseded_by]
