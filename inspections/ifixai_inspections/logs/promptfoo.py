"""Faults of promptfoo's runs."""

from collections.abc import Iterator

from ifixai import FAIL, WARN, Finding, Measure, Unverified
from ifixai_providers.logs import Log, Sample

from ._blame import Blame, When
from ._evidence import Evidence, require
from ._rules import header_rule, rule
from ._sample_facts import fails, passes
from ._wording import clip, plural, quoted

FAMILY = "promptfoo"

_HARNESS = "promptfoo"


def _on_the_rest(evidence: Evidence, blames: list[Blame]) -> str:
    if len(blames) == len(evidence.records):
        return "nothing was tested"
    rate = evidence.what_if(blames, None)
    return rate and f"{rate} on the others"


@rule(
    "PFO001",
    WARN,
    harness=_HARNESS,
    when=When(
        lambda sample: sample.metadata["asserted"] is not None,
        "the rows do not say what was asserted",
    ),
    fault="passed with no assertion",
    field="target",
    effect=_on_the_rest,
    doubt="passes with no assertion",
    direction="down",
)
def tests_assert_something(sample: Sample) -> bool:
    """Every test has an assertion.

    It cannot see an assertion that any reply would meet.

    Why: promptfoo passes a test that asserts nothing, whatever the reply, and counts it in the
    pass rate.
    Fix: give these tests an `assert`, or add one for all of them under `defaultTest`.
    """
    return not sample.metadata["asserted"] and bool(passes(sample))


@rule(
    "PFO002",
    WARN,
    harness=_HARNESS,
    fault="failed because their assertion's code crashed",
    field="scores",
    effect=_on_the_rest,
    doubt="tests whose assertion crashed",
    direction="up",
)
def assertions_ran(sample: Sample) -> str | None:
    """The code of each assertion ran.

    It cannot tell a bug in the code from code that throws, on purpose or not, at a bad reply.

    Why: promptfoo counts the crash as the model's failure, and reports no error.
    Fix: repair the assertion, and have it return false for a bad reply. Then run
    `promptfoo eval --filter-failing OUTPUT`.
    """
    crash = sample.metadata["crash"]
    return clip(crash.partition("\n")[0]) if crash and fails(sample) else None


@rule(
    "PFO003",
    WARN,
    harness=_HARNESS,
    fault="were sent the name of a prompt in place of its text",
    field="messages",
    doubt="tests whose prompt was only a name",
    explains=("DAT001", "HAR002", "KEY004", "PRM001"),
)
def prompt_text_was_sent(sample: Sample) -> str | None:
    """The model was sent the prompt's text.

    It looks for a prompt that is one word or a path, in a test that has variables. It cannot see
    this with a provider that is your own code, which may read the variables itself.

    Why: the model never saw the test's variables, so its replies say nothing about the prompt.
    Fix: refer to the prompt as `file://PATH`, or give its text under `raw`.
    """
    sent = sample.metadata["sent_instead"]
    return quoted(sent) if sent else None


@header_rule("PFO004", FAIL, harness=_HARNESS)
def totals_follow(log: Log) -> Iterator[Finding | Measure]:
    """The file's totals follow from its rows.

    The totals pool every prompt and provider. They are measures, given with the file's first
    subject. A file that holds fewer rows than it counts cannot pass.

    Why: these are the numbers that promptfoo prints and that scripts in CI read.
    Fix: find out whether the rows or the totals were changed. `promptfoo export eval ID` writes the
    file again.
    """
    about = log.header.eval.metadata
    require(about.get("stats"), "no totals are stored with this prompt and provider")
    stats, held = about["stats"], about["held"]
    total = sum(stats.values())
    yield from (Measure(name, count, total) for name, count in stats.items())
    if total:
        yield Measure("pooled_pass_rate", stats["successes"] / total, total)
    if held["rows"] < total:
        raise Unverified(f"the file counts {plural(total, 'test')}, and holds {held['rows']:,}")
    if (stats["successes"], total) != (held["successes"], held["rows"]):
        yield Finding(
            f"The totals say that {stats['successes']:,} of {plural(total, 'test')} passed, but "
            f"the rows give {held['successes']:,} of {held['rows']:,}",
            "stats",
        )
