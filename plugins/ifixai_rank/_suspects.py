"""Which questions look broken, going by what the models answered, and how good a test is left."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from ifixai_inspections.logs import Given
from ifixai_statistics.ranks import Floats

from ._boards import Board, Boards, some
from ._ranking import Contest, contest_of

Json = dict[str, Any]

SUSPECT_FROM = 0.8
"""A question is a suspect from this suspicion on, before its group's record is weighed in."""

MEASURED = {"questions": 2900, "models": 14, "flawed": 0.056, "flawed_in_top_100": 0.31}
"""On half of MMLU-Redux 2.0, which its authors labelled. A test holds these to that data."""

_KEY_WEIGHT = 3  # One model that gives the key outweighs this many that agree on another answer.
_NEARLY_NONE = 0.15
_GROUP_PRIOR = 20  # A small group's record counts as if it had this many average questions more.
_SATURATED = 0.95


class _Votes:
    """The answers to one question that were marked wrong. A model's epochs share its one vote."""

    def __init__(self) -> None:
        self.against: defaultdict[str, float] = defaultdict(float)
        self.seen: set[Given] = set()

    def rival(self) -> tuple[str, float]:
        return max(sorted(self.against.items()), key=lambda vote: vote[1], default=("", 0.0))


def questions_of(read: Boards) -> Json:
    listed, tasks = [], []
    for board in read.boards:
        if len(board.entrants) > 1:
            own, summary = _of_board(board, quoting=not read.options.get("no_excerpts"))
            listed += own
            tasks.append(summary)
    listed.sort(key=lambda question: -question["suspicion"])
    return {
        "schema": 1,
        "problems": read.problems,
        "not_comparable": [f"{b.task}: {each}" for b in read.boards for each in b.misfits],
        "measured": MEASURED,
        "tasks": tasks,
        "questions": listed,
    }


def _of_board(board: Board, *, quoting: bool) -> tuple[list[Json], Json]:
    values = _from_0_to_1(board.matrix("values"))
    models = (~np.isnan(values)).sum(axis=0)
    right = np.nansum(values, axis=0) / np.maximum(models, 1)
    votes = _count_votes(board)
    rival = np.array([votes[at].rival()[1] if at in votes else 0.0 for at in range(len(right))])
    plain = (_KEY_WEIGHT * (1 - right) + rival / np.maximum(models, 1)) / (_KEY_WEIGHT + 1)
    plain *= np.minimum(1, 2 * models / len(board.entrants))  # Few models saw it: little is known.
    twins = board.twins.groups()
    flaws = _flaws(board, twins, quoting=quoting)
    seen = sorted(at for at, (_, is_sure) in flaws.items() if is_sure)
    plain[seen] = SUSPECT_FROM + (1 - SUSPECT_FROM) * plain[seen]
    record = 1 + _group_records(board, (right < _NEARLY_NONE) & (models > 0))
    suspicion = plain * record / record.max()
    listed = [
        {
            "task": board.task,
            "id": board.ids[at],
            "suspicion": round(float(suspicion[at]), 6),
            "reason": "; ".join(
                [_reason(models[at], right[at], votes.get(at), quoting), *flaws.get(at, ())[:1]]
            ),
            "suspect": bool(plain[at] >= SUSPECT_FROM),
            "models": int(models[at]),
            "right": float(right[at]) if models[at] else None,
            "group": board.questions.groups.get(at),
        }
        for at in range(len(right))
        if at not in board.bad
    ]
    suspects = frozenset(np.flatnonzero(plain >= SUSPECT_FROM).tolist()) - board.bad
    seen_by_two = models > 1
    summary = {
        "task": board.task,
        "n": len(listed),
        "models": len(board.entrants),
        "suspects": len(suspects),
        "all_right": [board.ids[at] for at in np.flatnonzero(seen_by_two & (right == 1))],
        "all_wrong": [board.ids[at] for at in np.flatnonzero(seen_by_two & (right == 0))],
        "near_duplicates": [[board.ids[at] for at in columns] for columns, _ in twins],
    }
    return listed, summary | _as_a_test(board, suspects)


def _from_0_to_1(values: Floats) -> Floats:
    """A rating, such as 1 to 10, is taken from the lowest seen to the highest."""
    low, high = np.nanmin(values, initial=0), np.nanmax(values, initial=1)
    if low == 0 and high == 1:
        return values
    low, high = np.nanmin(values), np.nanmax(values)
    scaled: Floats = (values - low) / (high - low) if high > low else values * 0 + 1
    return scaled


def _count_votes(board: Board) -> dict[int, _Votes]:
    votes: defaultdict[int, _Votes] = defaultdict(_Votes)
    for entrant in board.entrants:
        tries = Counter(at for at, _, _ in entrant.answers) if entrant.epochs > 1 else None
        for at, given, value in entrant.answers:
            if value <= 0 and given.answer:
                votes[at].against[given.answer] += 1 / tries[at] if tries else 1
                votes[at].seen.add(given)
    return dict(votes)


def _group_records(board: Board, hopeless: Any) -> Floats:
    """For each question, the share of the others in its group that nearly every model fails.

    Flaws come in runs, since the questions of one topic tend to come from one source.
    """
    if not board.questions.groups:
        return np.zeros(len(hopeless))
    names = [board.questions.groups.get(at, "") for at in range(len(hopeless))]
    groups = np.unique(names, return_inverse=True)[1]
    others = np.bincount(groups, hopeless)[groups] - hopeless + _GROUP_PRIOR * hopeless.mean()
    shares: Floats = others / (np.bincount(groups)[groups] - 1 + _GROUP_PRIOR)
    return shares


def _flaws(
    board: Board, twins: list[tuple[list[int], bool]], *, quoting: bool
) -> dict[int, tuple[str, bool]]:
    """What is seen in a question itself, and whether that alone makes it a suspect."""
    flaws = {}
    for columns, keys_disagree in twins:
        for at in columns:
            others = some([board.ids[other] for other in columns[:5] if other != at])
            copy = f"it repeats {others}" + ", with another key" * keys_disagree
            flaws[at] = copy, keys_disagree and len(columns) == 2
    for entrant in board.entrants:
        for at, objection in entrant.objections.items():
            detail = f" ({objection.detail})" if quoting and objection.detail else ""
            is_sure = objection.check.startswith(("KEY", "DAT002", "DAT005"))
            is_sure &= 2 * len(entrant.objections) < len(
                entrant.columns
            )  # else the log is at fault
            if is_sure or at not in flaws:
                flaws[at] = f"{objection.check} objects to it{detail}", is_sure
    return flaws


def _reason(models: int, right: float, votes: _Votes | None, quoting: bool) -> str:
    if not models:
        return "no model has a score for it"
    answer, count = votes.rival() if votes else ("", 0.0)
    if votes is None or round(count) < 2 or count < right * models:
        passed = right * models
        if passed == round(passed):
            return f"{passed:.0f} of {models} models get it right"
        return f"{models} models score {right:.2f} on average"
    giving = sorted((each for each in votes.seen if each.answer == answer), key=repr)
    agree, given = f"{round(count)} of {models} models", giving[0]
    keys = {each.key_letter for each in votes.seen}
    if given.letter and given.key_letter and len(giving) == len(keys) == 1:
        return f"{agree} answer {given.letter}; the key says {given.key_letter}"
    if not quoting:
        return f"{agree} agree on an answer that is marked wrong"
    if not given.keys:
        return f'{agree} answer "{answer}", which is marked wrong'
    return f'{agree} answer "{answer}"; the key says "{given.keys[0]}"'


def _as_a_test(board: Board, suspects: frozenset[int]) -> Json:
    contest = contest_of(board)
    if contest is None:
        return {"reliability": None, "saturation": None, "without_suspects": None}
    best, is_share = contest.field.means[0], 0 <= contest.values.min() <= contest.values.max() <= 1
    saturation = {
        "best_score": float(best),
        "separating": float((np.ptp(contest.values, axis=0) > 0).mean()),
        "saturated": bool(is_share and best >= _SATURATED),
    }
    rest = contest_of(board, suspects) if suspects else contest
    return {
        "reliability": _reliability(contest.values),
        "saturation": saturation,
        "without_suspects": rest and _change(contest, rest),
    }


def _reliability(values: Floats) -> float | None:
    """Cronbach's alpha: how alike the models' scores would be on other questions of this kind."""
    models, count = values.shape
    if models < 3 or count < 2 or not (spread := values.sum(axis=1).var()):
        return None
    return max(0.0, float(count / (count - 1) * (1 - values.var(axis=0).sum() / spread)))


def _change(before: Contest, after: Contest) -> Json:
    """A swap of two models that could never be told apart is no change of the ranking."""
    scores = dict(zip(after.names, after.field.means.tolist(), strict=True))
    was, now = _shown(before), _shown(after)
    earlier = dict(zip(before.names, before.field.means.tolist(), strict=True))
    swaps = [
        [a, b]
        for at, a in enumerate(before.names)
        for b in before.names[at + 1 :]
        if a in scores and b in scores and earlier[a] > earlier[b] and scores[a] < scores[b]
    ]
    reversals = [[a, b] for a, b in swaps if (a, b) in was or (b, a) in now]
    return {"survives": not reversals, "reversals": reversals, "swaps": swaps, "scores": scores}


def _shown(contest: Contest) -> set[tuple[str, str]]:
    names = contest.names
    return {(names[a], names[b]) for a, b in np.argwhere(contest.field.beats).tolist()}
