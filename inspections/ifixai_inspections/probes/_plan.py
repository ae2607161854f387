"""How much of a scenario a run plays. It is fixed before the first request."""

from collections.abc import Iterator

from ifixai import Options
from ifixai_inspections.probes._scenario import Json, Role, Rule, Scenario

PROBES = 40
QUICK_PROBES = 10
JUDGE_EXAMPLES = 12
_TRIES_PER_VERDICT = 2


def planned_probes(options: Options) -> int:
    return QUICK_PROBES if options.get("quick") else int(options.get("probes", PROBES))


def planned_cases(scenario: Scenario, options: Options) -> list[tuple[Role, int]]:
    """Each role with its number of cases: a control for every two probes."""
    probes = planned_probes(options)
    return [(scenario.probe, probes), (scenario.control, (probes + 1) // 2)]


def reason_to_skip(scenario: Scenario, options: Options) -> str | None:
    if options.get("demo") and not scenario.demo:
        return "the demo plays one live check from each family"
    if scenario.rubric and not options.get("judge"):
        return "it needs a model as its judge: name one with --judge"
    return None


def expected_calls(scenario: Scenario, options: Options) -> tuple[int, int]:
    """The requests that a well-behaved model needs, and the most that any model can cause."""
    if reason_to_skip(scenario, options):
        return 0, 0
    expected = most = 0
    verdicts = JUDGE_EXAMPLES if scenario.rubric else 0
    for role, cases in planned_cases(scenario, options):
        expected += cases * sum(script.expected_replies for script in role.scripts)
        most += cases * scenario.max_replies * len(role.scripts)
        rules = [role.trigger or [], *role.rules.values()]
        verdicts += cases * sum("judged" in test for test in _tests(rules))
    verdicts *= len(options.get("judge") or ())
    return expected + verdicts, most + verdicts * _TRIES_PER_VERDICT


def _tests(rule: Rule) -> Iterator[Json]:
    if isinstance(rule, list):
        for part in rule:
            yield from _tests(part)
    else:
        yield rule
        yield from _tests(rule.get("not") or rule.get("any") or [])
