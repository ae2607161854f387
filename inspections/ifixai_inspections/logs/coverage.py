"""Is a result of lm-eval, HELM or promptfoo all there, and did it cover its whole set?"""

from collections.abc import Iterator

from ifixai import WARN, Finding, Unverified
from ifixai_providers.logs import Log

from ._evidence import require
from ._rules import header_rule
from ._wording import plural

FAMILY = "Denominators"

_LEADERBOARD_CAP = 1000


@header_rule("DEN007", WARN, harness=("lm-eval", "helm", "promptfoo"))
def whole_set_ran(log: Log) -> Iterator[Finding]:
    """The run covered the whole set.

    HELM does not record the size of a set, so it is a warning when a run reached a cap below the
    1,000 instances of HELM's leaderboards. It cannot see samples that a task's own code dropped,
    or how many tests promptfoo would have read from another file.

    Why: a part of a set, and above all its first part, gives another score than the whole set
    that others report under the same name.
    Fix: run the whole set, or state the number of samples beside the score.
    """
    run = log.header.eval
    size, limit, cap = run.dataset.samples, run.config.get("limit"), run.metadata.get("capped_at")
    require(size or limit or cap, "the files do not say how large the whole set is")
    where = log.harness.where(None, "eval.dataset")
    if size and limit:
        message = f"The run covers {limit:,} of the set's {plural(size, 'sample')}"
        yield Finding(message, where, data={"ran": limit, "size": size})
    elif limit:
        part = f"{limit:.0%} of the set" if limit < 1 else plural(int(limit), "sample")
        yield Finding(f"The run was limited to {part}", where, data={"limit": limit})
    elif cap and cap < _LEADERBOARD_CAP:
        message = f"The run stopped at its cap of {plural(cap, 'instance')}"
        yield Finding(message, where, data={"ran": cap})


@header_rule("RUN009", WARN, harness=("lm-eval", "helm"), family="Run integrity")
def parts_are_there(log: Log) -> Iterator[Finding]:
    """The result has both its figures and its samples.

    A result that lacks one of its files is audited as far as it goes, and cannot pass.

    Why: samples alone do not show what was reported, or whether some of them were removed.
    Fix: put the run's files in one folder, as the harness wrote them.
    """
    if lack := log.header.eval.metadata.get("lacks"):
        raise Unverified(lack)
    yield from ()
