"""Inspect logs, contracts or endpoints, and sign the results.

A target is an Inspect log (.eval or .json), an IX contract (.ix), a folder or a URL
such as s3://bucket/logs that holds them, transcript:FILE, openai:MODEL,
anthropic:MODEL or python:module:callable. Kinds can be mixed.

Examples:
  ifixai run --demo
  ifixai run logs/ --ignore REG --report console --report html=audit.html
  ifixai run logs/agent.eval --contract agent.ix
  ifixai run openai:llama3 --base-url http://localhost:11434/v1 --quick
"""

import argparse
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ifixai._cli.conclude import (
    add_out_flag,
    add_shared_flags,
    add_worker_flags,
    conclude,
    means_from,
    out_folder,
)
from ifixai._cli.console import Exit, say
from ifixai._cli.options import add_provider_flags
from ifixai._cli.reports import load_mappings, parse_reports
from ifixai._cli.settings import settings_from
from ifixai._errors import UsageError
from ifixai._pipeline.estimate import expected_calls
from ifixai._pipeline.plan import Plan, make_plan
from ifixai._pipeline.runs import run_in_folder
from ifixai._providers import all_providers
from ifixai._text import printable
from ifixai.manifest import FILE_NAME

configure_lazily = add_provider_flags

_LARGEST_SEED = 2**53


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="*", metavar="TARGET", help="default: the targets in ifixai.yaml")
    add("--demo", action="store_true", help="inspect packaged subjects, with no key or network")
    add(
        "--select",
        action="append",
        metavar="IDS",
        help="run only these ids or prefixes: DEN,SCO002",
    )
    add("--ignore", action="append", metavar="IDS", help="leave out these ids or prefixes")
    add("--config", type=Path, metavar="FILE", help="settings (default: ./ifixai.yaml)")
    add("--seed", type=_seed, metavar="N", help="fixes the probes (default: fresh, and recorded)")
    add(
        "--dry-run", action="store_true", help="show the plan and the requests to expect; send none"
    )
    add_out_flag(parser)
    add_worker_flags(parser)
    add_shared_flags(parser)


def main(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    arguments.fail_on = settings.fail_on
    targets = [*(_demo_targets() if arguments.demo else ()), *settings.targets]
    if not targets:
        raise UsageError("Name something to inspect, or try `ifixai run --demo`.")
    if arguments.demo and settings.targets:
        raise UsageError("--demo inspects the packaged subjects only. Leave out the targets.")
    reports = parse_reports(settings.reports, [*targets, str(arguments.key), str(arguments.config)])
    switches: dict[str, Any] = {"demo": arguments.demo, "dry_run": arguments.dry_run}
    options = settings.options | {name: True for name, on in switches.items() if on}
    plan = make_plan(
        targets,
        options if arguments.seed is None else options | {"seed": arguments.seed},
        select=settings.select,
        ignore=settings.ignore,
        waivers=settings.waivers,
        mappings=load_mappings(settings.mappings),
    )
    if not plan.targets:
        is_run = os.path.isfile(os.path.join(targets[0], FILE_NAME))
        hint = " It holds a signed run, which `ifixai report` shows." if is_run else ""
        say(f"Found nothing to inspect in {', '.join(targets)}.{hint}")
    if arguments.dry_run:
        return _show_plan(plan)
    reporting = {"report": settings.reports, "fail_on": settings.fail_on}
    plan = replace(plan, reporting=reporting | {"exit_zero": arguments.exit_zero})
    folder = out_folder(arguments)
    work = partial(run_in_folder, plan, folder, means_from(arguments))
    return conclude(work, folder, reports, arguments)


def _demo_targets() -> list[str]:
    providers = sorted(all_providers(), key=lambda provider: provider.scheme)
    return [target for provider in providers if provider.demo for target in provider.demo()]


def _show_plan(plan: Plan) -> int:
    for kind, targets in plan.by_kind.items():
        count = len(plan.each.get(kind, ())) + len(plan.across.get(kind, ()))
        named = targets[0].name if len(targets) == 1 else f"{len(targets):,} targets"
        print(printable(f"{named}: {count} {kind} inspection{'s' * (count != 1)}"))
    estimates = expected_calls(plan)
    for id, (expected, most) in estimates.items():
        print(f"  {id:8} {expected:6,} requests, at most {most:6,}  {plan.catalogue[id].title}")
    expected, most = (sum(pair[side] for pair in estimates.values()) for side in (0, 1))
    print(f"Expect {expected:,} requests, and at most {most:,} before retries. Nothing was sent.")
    for problem in plan.problems:
        say(f"ERROR: {problem}")
    return Exit.NO_VERDICT if plan.problems or not plan.targets else Exit.OK


def _seed(text: str) -> int:
    if not (text.isdecimal() and int(text) <= _LARGEST_SEED):
        raise argparse.ArgumentTypeError("give a whole number from 0 to 2^53")
    return int(text)
