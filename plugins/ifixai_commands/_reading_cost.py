"""What a judge would be sent of the logs in a dry run. Only their samples can tell."""

from ifixai import Entry, open_targets
from ifixai.commands import Preview, Request


def with_reading(plan: Preview, request: Request) -> tuple[dict[Entry, tuple[int, int]], list[str]]:
    """The plan's requests, with those for logs counted in place of guessed, and lines to print."""
    calls = dict(plan.calls)
    if not (calls and "log" in plan.targets and request.options.get("judge")):
        return calls, []
    from ifixai_inspections.reading import estimate

    others = {name for kind, names in plan.targets.items() if kind != "log" for name in names}
    targets = [name for name in request.targets if name not in others] or plan.targets["log"]
    kinds = {"kinds": sorted(plan.targets)} if others else {}
    options, unread = {**request.options, **kinds}, []
    logs = open_targets(targets, options, "log", on_error=lambda name, _: unread.append(name))
    counted, remarks = estimate(logs, {entry.id for entry in calls}, options)
    remarks += [f"{name} cannot be read, and is not counted." for name in unread]
    return {entry: counted.get(entry.id, guess) for entry, guess in calls.items()}, remarks
