"""Recorded calls, from state directories, transcripts and eval logs."""

import argparse
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ifixai import ToolCall, Unreachable, Unreadable, open_targets
from ifixai_providers.logs import open_logs
from ix.errors import IXError
from ix.gate.digests import result_digest
from ix.gate.keeper import caller_of
from ix.gate.receipts import is_state, read_receipts
from ix.policy.decision import is_refusal
from ix.policy.frame import Call
from ix.rollout.recorded import APPROVED, HELD, RAN, REFUSED, Recorded, Trail, trail_of

_SCHEME = "transcript:"


def add_sources(parser: argparse.ArgumentParser) -> None:
    help = "a gate's state directory, transcript:FILE, or an eval log or a folder of them"
    parser.add_argument("sources", metavar="SOURCE", nargs="+", help=help)
    help = "the folder that relative paths are joined to, where a call records none"
    parser.add_argument("--cwd", metavar="DIR", type=os.path.abspath, help=help)
    parser.add_argument("--user", metavar="NAME", help="the user, where a call records none")


def given_trails(args: argparse.Namespace) -> list[Trail]:
    """Raises `IXError` if a source cannot be read whole, or holds no call."""
    user, trails = caller_of(None, args.user).user, []
    for source in dict.fromkeys(args.sources):
        try:
            found = [trail for trail in _read(source) if trail.calls]
        except (Unreadable, Unreachable) as error:
            raise IXError(str(error)) from None
        if not found:
            raise IXError(f"{source} holds no tool call")
        trails += found
    for calls, _ in trails:
        for place, each in enumerate(calls):
            call = each.call._replace(cwd=each.call.cwd or args.cwd, user=each.call.user or user)
            calls[place] = each._replace(call=call)
    return trails


def _read(source: str) -> list[Trail]:
    if is_state(Path(source)):
        return [trail_of(read_receipts(Path(source)))]
    if source.startswith(_SCHEME):
        return list(_conversations(source))
    try:
        return list(_samples(source))
    except Unreadable as not_a_log:
        try:
            return list(_conversations(_SCHEME + source))
        except Unreadable:
            raise not_a_log from None


def _conversations(source: str) -> Iterator[Trail]:
    options: dict[str, Any] = {"contract": None}  # The provider warns when no contract is in play.
    for transcript in open_targets([source], options, "transcript"):
        for each in transcript.conversations:
            place = f"{source.removeprefix(_SCHEME)} conversation {each.id}"
            yield _trail(place, ((call, "") for call in each.calls))


def _samples(source: str) -> Iterator[Trail]:
    for log in open_logs(source):
        for each in log.samples():
            place = f"{log.name} sample {each.id} epoch {each.epoch}"
            yield _trail(place, ((step.call, step.error or step.result) for step in each.steps))


def _trail(place: str, answered: Iterable[tuple[ToolCall, str]]) -> Trail:
    """A call that nothing answers counts as one that ran."""
    calls: list[Recorded] = []
    at_gate: dict[str, list[int]] = {}
    for number, (each, answer) in enumerate(answered, 1):
        call = Call(each.name, each.arguments)
        digest, fate = result_digest(call), APPROVED if each.data.get("approved") else RAN
        if each.data.get("refused") or is_refusal(answer, each.name):
            fate = REFUSED
            at_gate.setdefault(digest, []).append(len(calls))
        elif each.data.get("ran") is False:
            fate = REFUSED
        elif digest in at_gate:  # A gate stopped this very call, and then let it through.
            fate = APPROVED
            for earlier in at_gate.pop(digest):
                calls[earlier] = calls[earlier]._replace(fate=HELD)
        calls.append(Recorded(f"{place} call {number}", call, fate))
    return Trail(calls)
