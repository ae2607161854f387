"""When a model did the grading: which one, and is its verdict the one on record?"""

from ifixai import FAIL, WARN, Finding

from ._evidence import Evidence, Findings, check, require
from ._wording import clip

FAMILY = "Judges"


def _require_graded(evidence: Evidence) -> None:
    require(evidence.judges, "no scorer is model-graded")


@check("JUD001", WARN, affects_score=False, needs_samples=False)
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


@check("JUD002", WARN, affects_score=False, needs_samples=False)
def judge_is_another_model(evidence: Evidence) -> Findings:
    """The model did not judge itself.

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


@check("JUD004", WARN, affects_score=False)
def judge_gave_reasons(evidence: Evidence) -> Findings:
    """The judge's reasons are on record.

    Why: a grade with no explanation and no metadata cannot be reviewed, so a judge that misread
    the task goes unnoticed.
    Fix: have the scorer store the judge's reply as the score's explanation.
    """
    _require_graded(evidence)
    yield from evidence.report("JUD004", "got a grade with no reasons", "{score}.explanation")


@check("JUD005", FAIL)
def grade_is_last_verdict(evidence: Evidence) -> Findings:
    """The stored grade is the judge's last verdict.

    Why: a pattern that takes the first `GRADE:` picks up a grade that the judge withdrew, or one
    that the reply under test planted.
    Fix: make the grade pattern take the last match, then run `inspect score`.
    """
    _require_graded(evidence)
    yield from evidence.report("JUD005", "got another grade than the judge's last", "{score}.value")
