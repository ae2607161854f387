"""Check eval results, contracts or endpoints, and sign what is found.

A target is an Inspect log, the results of another harness, a table, an IX contract, a
gate's state, or a folder or a URL such as s3://bucket/logs that holds them. It can also
be transcript:FILE, openai:MODEL, anthropic:MODEL or python:module:callable. Kinds can
be mixed. FILE#NAME is one subject of a file that holds several.

Examples:
  ifixai run --demo
  ifixai run logs/ --ignore REG --report console --report html=audit.html
  ifixai run logs/ --fail-on score --baseline last-release
  ifixai run logs/agent.eval --contract agent.ix
  ifixai run openai:llama3 --base-url http://localhost:11434/v1 --quick
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from ifixai import UsageError, printable
from ifixai.commands import (
    Exit,
    Preview,
    Request,
    add_provider_flags,
    demo_targets,
    preview,
    say,
    start,
)
from ifixai_commands._baseline import load_baseline
from ifixai_commands._conclude import (
    add_out_flag,
    add_shared_flags,
    add_worker_flags,
    conclude,
    nothing_in,
    out_folder,
)
from ifixai_commands._reading_cost import with_reading
from ifixai_commands._reports import load_mappings, parse_reports
from ifixai_commands._settings import settings_from

GROUP = "audit results"

configure_lazily = add_provider_flags

_LARGEST_SEED = 2**53


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="*", metavar="TARGET", help="default: the targets in ifixai.yaml")
    add("--demo", action="store_true", help="audit packaged examples, with no key or network")
    add(
        "--select",
        action="append",
        metavar="IDS",
        help="run only these ids or prefixes: DEN,SCO002",
    )
    add("--ignore", action="append", metavar="IDS", help="leave out these ids or prefixes")
    add("--baseline", type=Path, metavar="RUN", help="count only what is new or worse than in RUN")
    add("--baseline-key", type=Path, metavar="K.pub", help="require that this key signed it")
    add("--config", type=Path, metavar="FILE", help="settings (default: ./ifixai.yaml)")
    add("--seed", type=_seed, metavar="N", help="fixes each draw (default: fresh, and recorded)")
    add(
        "--dry-run", action="store_true", help="show the plan and the requests to expect; send none"
    )
    add_out_flag(parser)
    add_worker_flags(parser)
    add_shared_flags(parser)


def main(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    arguments.fail_on, targets = settings.fail_on, settings.targets
    if not (targets or arguments.demo):
        raise UsageError("Name something to inspect, or try `ifixai run --demo`.")
    if arguments.demo and targets:
        raise UsageError("--demo audits the packaged examples only. Leave out the targets.")
    earlier = settings.baseline
    if arguments.baseline_key and not earlier:
        raise UsageError("--baseline-key needs --baseline.")
    reports = parse_reports(settings.reports, [*targets, str(arguments.key), str(arguments.config)])
    switches: dict[str, Any] = {"demo": arguments.demo, "dry_run": arguments.dry_run}
    options = settings.options | {name: True for name, on in switches.items() if on}
    reporting = {"report": settings.reports, "fail_on": settings.fail_on}
    request = Request(
        targets=_demo_targets() if arguments.demo else targets,
        options=options if arguments.seed is None else options | {"seed": arguments.seed},
        select=settings.select,
        ignore=settings.ignore,
        waivers=settings.waivers,
        mappings=load_mappings(settings.mappings),
        baseline=load_baseline(earlier, arguments.baseline_key, targets) if earlier else None,
        reporting=reporting | {"exit_zero": arguments.exit_zero},
    )
    if arguments.dry_run:
        return _show(preview(request), request)
    folder = out_folder(arguments)
    work = partial(start, request, folder)
    return conclude(work, folder, reports, arguments)


def _demo_targets() -> list[str]:
    """The table is no provider's demo, since packs' tests count on those staying as they are."""
    from importlib.resources import files

    return [*demo_targets(), str(files("ifixai_providers") / "logs" / "demo" / "quiz.csv")]


def _show(plan: Preview, request: Request) -> int:
    if not plan.targets:
        say(nothing_in(request.targets))
    for kind, names in plan.targets.items():
        count = plan.inspections[kind]
        named = names[0] if len(names) == 1 else f"{len(names):,} targets"
        print(printable(f"{named}: {count} {kind} check{'s' * (count != 1)}"))
    calls, remarks = with_reading(plan, request)
    for entry, (expected, most) in calls.items():
        print(f"  {entry.id:8} {expected:6,} requests, at most {most:6,}  {printable(entry.title)}")
    for remark in remarks:
        print(printable(remark))
    expected, most = (sum(pair[side] for pair in calls.values()) for side in (0, 1))
    print(f"Expect {expected:,} requests, and at most {most:,} before retries. Nothing was sent.")
    for problem in plan.problems:
        say(f"ERROR: {problem}")
    return Exit.NO_VERDICT if plan.problems or not plan.targets else Exit.OK


def _seed(text: str) -> int:
    if not (text.isdecimal() and int(text) <= _LARGEST_SEED):
        raise argparse.ArgumentTypeError("give a whole number from 0 to 2^53")
    return int(text)
