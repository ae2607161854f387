"""When a model did the grading: which one, and is its verdict the one on record?"""

from functools import lru_cache

from ifixai import FAIL, WARN, Finding
from ifixai_providers.logs import Has, Header, Sample

from ._arithmetic import is_unscored
from ._blame import Fact
from ._evidence import Evidence, Findings, require
from ._layout import TEXT_MATCHERS, layout_of
from ._misread import Verdicts, misread, unfounded
from ._rules import log_rule
from ._scan import was_judged
from ._signs import only_in_samples
from ._verdicts import Stated, stated_in
from ._wording import clip

FAMILY = "Judges"

_RULE_BASED = (*TEXT_MATCHERS, "choice")


def _require_graded(evidence: Evidence) -> None:
    require(evidence.judges, "no scorer is model-graded")


@log_rule("JUD001", WARN, needs={Has.MODEL_CALLS}, affects_score=False, needs_samples=False)
def judge_is_known(evidence: Evidence) -> Findings:
    """The log says which model judged.

    Why: the judge decides the score as much as the model under test does. Without its name the
    result can be neither repeated nor compared.
    Fix: pass `model=` to the scorer, or bind the `grader` role with `--model-role`.
    """
    _require_graded(evidence)
    for scorer, models in evidence.judges.items():
        if not models:
            message = f"{clip(scorer)}: no event, option or role names the judge"
            yield Finding(message, "eval.scorers", data={"scorer": scorer})


@log_rule("JUD002", WARN, affects_score=False, needs_samples=False)
def judge_is_another_model(evidence: Evidence) -> Findings:
    """The model did not judge itself.

    It compares names, so it cannot see the same model under another one.

    Why: models tend to favour their own answers. Inspect's graders fall back on the model under
    test when no other is named, so each model in a comparison gets a different judge.
    Fix: name one fixed judge, with `model=` or `--model-role grader=...`.
    """
    _require_graded(evidence)
    require(any(evidence.judges.values()), "the log does not say which model judged (JUD001)")
    for scorer, models in evidence.judges.items():
        if evidence.header.eval.model in models:
            role = "the judge" if len(models) == 1 else f"one of {len(models)} judges"
            yield Finding(
                f"{clip(scorer)}: the model under test, {clip(evidence.header.eval.model)}, "
                f"is {role}",
                "eval.model",
                data={"scorer": scorer, "judges": models},
            )


@lru_cache(maxsize=8)
def _maybe_graded(header: Header, *scorers: str) -> tuple[str, ...]:
    """Which of these are model-graded takes the whole log to tell."""
    kind = layout_of(header).kind
    return tuple([scorer for scorer in scorers if kind(scorer) not in _RULE_BASED])


def _graders(sample: Sample) -> tuple[str, ...]:
    return _maybe_graded(sample.header, *sample.scores)


@only_in_samples(_graders)
def _without_reasons(sample: Sample) -> tuple[str, ...] | None:
    bare: tuple[str, ...] = ()
    for scorer in _graders(sample):
        score = sample.scores[scorer]
        if not ((score.explanation or "").strip() or score.metadata or is_unscored(score.value)):
            bare += (scorer,)
    return bare or None


@log_rule(
    "JUD004",
    WARN,
    scan=_without_reasons,
    needs={Has.EXPLANATIONS},
    affects_score=False,
    fault="got a grade with no reasons",
    field="{score}.explanation",
)
def judge_gave_reasons(evidence: Evidence, facts: list[Fact[tuple[str, ...]]]) -> Findings:
    """The judge's reasons are on record.

    Why: a grade with no explanation and no metadata cannot be reviewed, so a judge that misread
    the task goes unnoticed.
    Fix: have the scorer store the judge's reply as the score's explanation.
    """
    _require_graded(evidence)
    for scorer in sorted(evidence.judges):
        yield from (fact.blame(scorer=scorer) for fact in facts if scorer in fact.value)


@only_in_samples(_graders)
def _verdicts(sample: Sample) -> list[Stated] | None:
    found: list[Stated] = []
    for scorer in _graders(sample):
        score = sample.scores[scorer]
        has_spoken = score.explanation or was_judged(sample)
        if has_spoken and not score.history and "panel" not in score.metadata:
            found += filter(None, [stated_in(sample, scorer)])
    return found or None


@log_rule(
    "JUD005",
    FAIL,
    scan=_verdicts,
    needs={Has.EXPLANATIONS},
    fault="got another grade than the judge's last",
    field="{score}.value",
    doubt="judge's last verdict differs",
    phrase="grades that are not the judge's last verdict",
    explains=("GRD001", "GRD002", "GRD003"),
    version="2",
)
def grade_is_last_verdict(evidence: Evidence, facts: list[Fact[list[Stated]]]) -> Findings:
    """The stored grade is the judge's last verdict.

    It reads a verdict that is labelled (`GRADE: C`, `Verdict: fail`, `"correct": false`,
    `Rating: [[7]]`), that stands alone at either end of the judge's reply, or that is its last
    sentence. Where a word such as "yes" or a rating could count either way, the log's other grades
    show how it is meant.

    It cannot see a verdict that is only implied or not in English, or a scorer that turns every
    "yes" and every "no" round.

    Why: a pattern that takes the first verdict picks up one that the judge withdrew, or that the
    reply under test planted. One that looks for "correct" finds it in "incorrect".
    Fix: match the whole of the last verdict, raise when there is none, and score again.
    """
    for verdicts in _by_judge(evidence, facts):
        yield from misread(verdicts)


def _by_judge(evidence: Evidence, facts: list[Fact[list[Stated]]]) -> list[Verdicts]:
    by_scorer: dict[str, Verdicts] = {}
    for fact in facts:
        for stated in fact.value:
            by_scorer.setdefault(stated.scorer, []).append(Fact(fact.id, fact.epoch, stated))
    judged = [
        verdicts
        for scorer, verdicts in sorted(by_scorer.items())
        if scorer in evidence.judges
        or 2 * sum(fact.value.is_formal for fact in verdicts) > len(evidence.records)
    ]
    require(judged or evidence.judges, "no scorer is model-graded")
    return judged


@log_rule(
    "JUD009",
    WARN,
    scan=_verdicts,
    needs={Has.EXPLANATIONS},
    fault="got a grade although the judge gave no verdict",
    field="{score}.value",
    doubt="grades with no verdict behind them",
    explains=("GRD001", "GRD002", "GRD003"),
)
def grades_have_verdicts(evidence: Evidence, facts: list[Fact[list[Stated]]]) -> Findings:
    """Each grade has a verdict behind it.

    Where most of a judge's replies state a verdict, it looks for those that state none and all got
    the same grade. SCO004 has the failures that the scorer itself recorded.

    It cannot see this in a judge that seldom gives a verdict, or whose calls are not on record.

    Why: the judge was cut off, refused or wandered, and the scorer stored its default.
    Fix: leave such samples unscored, raise the judge's token limit, and score again.
    """
    for verdicts in _by_judge(evidence, facts):
        for fact in unfounded(verdicts):
            ending = " ".join(fact.value.said.split())[-50:]
            yield fact.blame(f'{fact.value.shown} stored for "...{ending}"', fact.value.scorer)
