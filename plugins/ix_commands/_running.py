"""What the commands that run a contract share."""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ix.entry import Entry
from ix.errors import ContractError, visible
from ix.inputs import parse_inputs
from ix.json_text import json_chunks
from ix.parser import parse_file
from ix.policy.referee import Referee
from ix.policy.rules import Policy
from ix.result import RunResult
from ix.runtime import execute, prepare
from ix.syntax import Program, handlers

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Job(NamedTuple):
    """A run that is ready to start."""

    program: Program
    entry: Entry
    policy: Policy


def add_entry_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the contract")
    parser.add_argument("--agent", help="run this agent's handler, not the top level")
    parser.add_argument("--event", help="the handler's event (default: start)")
    parser.add_argument(
        "--input",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a starting variable; may be repeated",
    )


def add_run_options(parser: ArgumentParser) -> None:
    add_entry_options(parser)
    parser.add_argument(
        "--state", type=Path, metavar="DIR", help="keep history, approvals and receipts here"
    )
    parser.add_argument(
        "--key", type=Path, metavar="KEYFILE", help="sign with this key, not your default one"
    )


def load_job(args: Namespace) -> Job:
    program = parse_file(args.file)
    entry = Entry(args.agent, args.event, parse_inputs(args.input))
    return Job(program, entry, prepare(program, entry))


def run_job(job: Job, args: Namespace) -> tuple[RunResult, Any]:
    """The result, and what the state directory contributed to it, which a replay needs."""
    if args.state is None:
        return execute(*job, Referee(job.policy)), None
    from ix.gate.runs import open_referee

    with open_referee(job.policy, args.state, args.key) as referee:
        return execute(*job, referee), referee.script


def completed_run(args: Namespace) -> RunResult:
    """Run for a command that shows nothing of a failed run."""
    job = load_job(args)
    result, _ = run_job(job, args)
    require_completed(job.program, result)
    if all(event["kind"].startswith(("run.", "contract.")) for event in result.trace):
        print(visible(f"{job.program.filename}: warning: {_idle_cause(job)}"), file=sys.stderr)
    return result


def _idle_cause(job: Job) -> str:
    first = next(iter(handlers(job.program)), None)
    if job.entry.handler or first is None:
        return "nothing ran: there are no statements to run"
    return f"nothing ran: choose a handler, such as --agent {first[0]} --event {first[1]}"


def require_completed(program: Program, result: RunResult) -> None:
    if result.failure:
        sys.stdout.flush()
        raise ContractError(program.filename, program.source, [result.failure])


def print_json(value: object) -> None:
    sys.stdout.writelines(json_chunks(value))


def print_texts(texts: Iterable[str]) -> None:
    """A pipe gets a run's text as it is. A terminal gets it with control characters escaped."""
    is_terminal = sys.stdout.isatty()
    for text in texts:
        print(_CONTROL.sub(lambda found: visible(found[0]), text) if is_terminal else text)
