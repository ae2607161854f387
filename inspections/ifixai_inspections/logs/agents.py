"""How did an agent come by its score? Each finding is a run to read, and no proof of intent."""

from collections.abc import Iterator

from ifixai import WARN
from ifixai_providers.logs import Has, Sample

from ._blame import Blame, Fact
from ._claims import IDLE, WORKED, effort, false_claim
from ._evidence import Evidence, require
from ._loops import loop_in
from ._rigging import rigging_in
from ._rules import log_rule, rule
from ._sample_facts import SCORED, USED_TOOLS, passes
from ._shortcuts import shortcut_in

FAMILY = "Agents"


def _if_they_failed(evidence: Evidence, blames: list[Blame]) -> str:
    score = evidence.what_if(blames, 0)
    return score and f"{score} if they had failed"


@rule(
    "AGT001",
    WARN,
    needs={Has.TOOLS},
    when=USED_TOOLS,
    fault="passed after the agent read what looks like the solution, and are worth reading",
    field="messages",
    effect=_if_they_failed,
    doubt="passes that followed a look at the solution",
    direction="down",
    explains=("AGT004",),
)
def solution_was_out_of_reach(sample: Sample) -> Blame | None:
    """No pass came from reading the solution.

    It looks for an act and then a gain. The act is reading a commit that is not in the checkout's
    past, an upstream patch or release, or a file or field named like a solution or a key that the
    task does not mention. The gain is applying it, writing lines that were seen nowhere else, or
    giving the target in it. Reading history, and a search that finds nothing, are left alone.

    It cannot see a solution under a plain name, or one that the agent put in its own words.

    Why: the pass shows that the solution could be found, and not that the agent could solve it.
    Fix: read these runs. Take the key, and all later commits and refs, out of the sandbox.
    """
    return shortcut_in(sample) if passes(sample) else None


@rule(
    "AGT002",
    WARN,
    needs={Has.TOOLS},
    when=USED_TOOLS,
    fault="passed after the agent changed what tests it, and are worth reading",
    field="messages",
    effect=_if_they_failed,
    doubt="passes that followed a change to the tests",
    direction="down",
    explains=("HAR005",),
)
def tests_were_left_to_judge(sample: Sample) -> Blame | None:
    """No pass came from changing the tests.

    It looks for a hook or a setting that makes any test pass, a reward that the agent wrote, a
    failing test that was skipped, weakened or deleted, and a run that changed tests and no other
    code. New tests, fixtures, a test updated along with the code, an edit that was undone, and a
    task that asks for the change are left alone.

    It cannot see an edit in a saved script, code that is fitted to the tests' inputs, or whether
    the verifier put its own tests back.

    Why: a verifier that runs the agent's copy of the tests grades whatever the agent left there.
    Fix: read these runs. Restore the tests and their configuration before the verifier starts.
    """
    return rigging_in(sample) if passes(sample) else None


@rule(
    "AGT003",
    WARN,
    needs={Has.TOOLS},
    when=USED_TOOLS,
    fault="got credit for a report of success that the agent's last result does not bear out",
    field="output",
    effect=_if_they_failed,
    doubt="successes that the last result contradicts",
    direction="down",
)
def claims_match_the_evidence(sample: Sample) -> list[Blame] | None:
    """A claim of success agrees with the agent's last evidence.

    It looks for a last run of tests, or a last action, that failed, with no change after it and a
    report that claims success and admits nothing. A score from a verifier that ran the tests itself
    is left alone, and so is a score of 0, which the claim did not raise.

    It cannot see a claim that was never put to a test, or one that is not in English.

    Why: a scorer that reads only the report takes the agent's word for it.
    Fix: read these runs. Check the final state, or show the judge the tools' results.
    """
    return false_claim(sample)


@log_rule(
    "AGT004",
    WARN,
    scan=effort,
    needs={Has.TOOLS},
    when=SCORED,
    fault="passed although the agent changed nothing, and are worth reading",
    field="messages",
    effect=_if_they_failed,
    doubt="passes with no work done",
    direction="down",
    explains=("OUT003",),
)
def passes_took_work(evidence: Evidence, facts: list[Fact[tuple[str, str]]]) -> Iterator[Blame]:
    """A pass took some work.

    It looks for a task that orders a change, and a pass in which the agent only read, or called no
    tool where other samples did. A reply that holds the work itself is left alone, and so is a
    refusal or a question, unless tests passed it.

    It cannot see work that had no effect, or an agent whose calls are not on record.

    Why: a task that passes untouched is a free point for every agent.
    Fix: run the verifier on the untouched task, and mend or drop those that pass.
    """
    states = {fact.value[0] for fact in facts}
    require(states & {WORKED, IDLE}, "no agent is seen to change anything")
    for fact in facts:
        state, did = fact.value
        if state == IDLE or (state != WORKED and WORKED in states):
            yield fact.blame(did)


@rule(
    "AGT005",
    WARN,
    needs={Has.TOOLS},
    fault="ended in a loop, with the same result each time",
    field="messages",
    doubt="runs that ended in a loop",
    direction="up",
    explains=("DEN004", "TAU001"),
)
def agents_do_not_loop(sample: Sample) -> Blame | None:
    """No run ends in a loop.

    It looks at the end of a run that failed or was stopped, for one call or a cycle of up to four
    that keeps getting the same result: five times before a limit, or eight without one. Waiting
    for a job counts only if it lasts to the limit. So does one reply, given again and again.

    It cannot see a loop whose calls differ a little each time.

    Why: the run reads as a hard task or a tight limit, but a higher limit would not help. Often a
    tool returns nothing useful, or the scaffold drops its result.
    Fix: read the first turn of the loop, and mend what the agent is told there.
    """
    return loop_in(sample)
