"""List the recorded calls that a new contract decides otherwise than an old one.

Each call is decided on the calls that really ran before it. Nothing is written.
"""

import argparse
import json
import sys
from collections import Counter

from ix.errors import visible
from ix.policy.decision import Decision
from ix.policy.rules import Policy
from ix.rollout.recorded import Recorded, Trail, decisions
from ix_commands._flags import checked_contract
from ix_commands._sources import add_sources, given_trails

_LONGEST_ARGUMENTS = 200
_DIFFERS = 3


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="the contract as it is")
    parser.add_argument("new", metavar="NEW", help="the contract as it would be")
    add_sources(parser)
    help = "use this agent's rules, where a call records no agent"
    parser.add_argument("--agent", metavar="NAME", help=help)
    parser.add_argument("--json", action="store_true", help="print one JSON object for each call")
    help = f"exit with status {_DIFFERS} if any call is decided otherwise"
    parser.add_argument("--check", action="store_true", help=help)


def main(args: argparse.Namespace) -> int:
    old, new = (checked_contract(path, args.agent).policy for path in (args.old, args.new))
    trails = [_for_agent(trail, args.agent) for trail in given_trails(args)]
    changes = list(_changes(old, new, trails))
    for change in changes:
        print(_as_json(*change) if args.json else _as_text(*change))
    calls = [each for trail in trails for each in trail.calls]
    kinds = Counter(f"{before.verdict} -> {after.verdict}" for _, before, after in changes)
    summary = f"{len(changes)} of {len(calls)} recorded call(s) would be decided otherwise"
    summary += "".join(f"; {count} {kind}" for kind, count in sorted(kinds.items()))
    if observed := sum(each.observed for each in calls):
        summary += f"\n{observed} of the recorded calls were only observed, not enforced"
    print(summary, file=sys.stderr if args.json else sys.stdout)
    return _DIFFERS if args.check and changes else 0


def _for_agent(trail: Trail, agent: str | None) -> Trail:
    return Trail([each._replace(agent=each.agent or agent) for each in trail.calls])


def _changes(
    old: Policy, new: Policy, trails: list[Trail]
) -> list[tuple[Recorded, Decision, Decision]]:
    both = zip(decisions(old, trails), decisions(new, trails), strict=True)
    return [(each, was, now) for (each, was), (_, now) in both if was.verdict != now.verdict]


def _as_text(each: Recorded, before: Decision, after: Decision) -> str:
    call = each.call
    arguments = json.dumps(call.args, ensure_ascii=False)
    if len(arguments) > _LONGEST_ARGUMENTS:
        arguments = f"{arguments[:_LONGEST_ARGUMENTS]}... (--json shows all)"
    caller = {"session": call.session, "user": call.user}
    place = each.place + "".join(f", {what} {name}" for what, name in caller.items() if name)
    lines = (
        f"{before.verdict} -> {after.verdict}: {call.tool} {arguments}",
        f"    at:  {place}",
        f"    old: {before.grounds()}",
        f"    new: {after.grounds()}",
    )
    return "\n".join(map(visible, lines))


def _as_json(each: Recorded, before: Decision, after: Decision) -> str:
    call = each.call
    row = {"place": each.place, "tool": call.tool, "args": call.args}
    caller = {"session": call.session, "user": call.user}
    fate = {"ran": each.has_run, "observed": each.observed}
    return json.dumps(row | caller | fate | {"old": before.to_json(), "new": after.to_json()})
