"""Did the scorer see the sample, and live to give a verdict?"""

import re
from collections.abc import Iterator

from ifixai import WARN
from ifixai_providers.logs import Has, Sample

from ._blame import Blame, Fact
from ._crashes import STAND_IN, stand_ins
from ._evidence import Evidence, require
from ._rules import log_rule
from ._sample_facts import SCORED, number
from ._scan import Record
from ._wording import clip
from .harness import on_the_rest

FAMILY = "The harness"

_FEWEST = 3
_READ = 10
_NOTHING = r"(?:\[\]|\{\}|''|\"\"|``|none\b|null\b|undefined\b|[<(]empty[>)])"
_SEEN = (
    r"(?:commands|(?:tool[ _])?calls|tools(?: used| called)?|actions|steps"
    r"|messages|transcript|trace"
    r"|trajectory|events|(?:model |actual )?(?:output|response|answer)|completion|submission"
    r"|prediction|reply)"
)
_SAW_NOTHING = (
    rf"(?im)(?:^|[.,;(] ?){_SEEN}(?: seen| found| received| recorded)? ?[:=] ?{_NOTHING}"
    r"|\b(?:transcript|trace|trajectory|submission|response|output|answer|completion|conversation)"
    r" (?:field |text )?(?:is|was|appears to be) (?:empty|blank|missing)"
    r"|\bno (?:transcript|trace|trajectory|submission|response|output|messages|text|content)"
    r" (?:(?:was |were |has been )?(?:provided|given|found|received|recorded"
    r"|captured|available)|to )"
    r"|^empty (?:transcript|trace|submission|response|output)|nothing to (?:grade|score|evaluate)"
    r"|\b(?:checked|scanned|examined|inspected|searched|reviewed|compared|read|in|of|across) 0 "
    r"(?:messages|files|turns|steps|char\w*|tokens|lines|events|items|records|rows|claims|cases"
    r"|tool calls|calls|commands|actions|words|bytes|sentences)"
    rf"|{_SEEN} (?:of |has )?(?:length|len|size)\W{{1,3}}0\b"
    r"|\b(?:final|last) message ?[:=] ?(?:none\b|null\b|''|\"\")"
    r"|\b(?:diff|patch|transcript|output) (?:has|had|of) 0 (?:lines|char|bytes|words)"
    rf"|\bno (?:answer|text|content) in the {_SEEN}"
    r"|\b0 \w+(?: \w+)? (?:checked|scanned|examined|inspected|reviewed|compared)\b|\b0(?:/| of )0\b"
)
_FOUND_NOTHING = (
    rf"(?i)\b(?:got|found|actual|received|extracted|saw|was|in|output|stdout) ?[:=]? ?{_NOTHING}"
    r"|\b(?:got|found|actual|received|output|stdout|response|answer)(?: was)?:\s*$"
    r"|\bno (?:final )?(?:answer|reply|patch|diff|changes|files?|results?"
    r"|code)(?: \w+)? (?:was |were )?"
    r"(?:found|provided|given|submitted|extracted)|\bnothing (?:was )?(?:submitted|provided|found)"
    r"|\bno \w+ (?:file|block|field)s? (?:was |were )?(?:found|present)|no such file"
    r"|(?:\bfile|\w\.[a-z]{2,5})['\"`]? (?:was |is )?(?:not found|does not exist|missing)"
    r"|\b(?:could not|couldn't|unable to|failed to) (?:find|locate|open) "
    r"|\b(?:empty|blank) (?:string|answer|reply|output|response|patch|diff)|\b0 (?:char|byte|word)"
)
_NO_CALLS = (
    r"(?i)\bno (?:\w+ ){0,3}(?:tools?|commands?|calls?) (?:was |were )?(?:used|called|\w+ed)"
)
_MARKERS = (-1, -9, -99, -100, -999, -9999)


@log_rule(
    "HAR004",
    WARN,
    needs={Has.EXPLANATIONS},
    fault="got one and the same score from a scorer that saw nothing",
    field="{score}.explanation",
    doubt="scores from a scorer that saw nothing",
)
def scorers_saw_something(evidence: Evidence) -> Iterator[Blame]:
    """A scorer that never varies had something to look at.

    When a scorer gives three samples or more the same value and no other, it reads ten of the
    explanations. Four in five must say that the input was empty, as "Commands: []" does. An empty
    list of faults is a clean result, and is left alone.

    It cannot see a blind scorer that gives no explanation.

    Why: the scorer reads a field that the solver never fills, so every model gets this score.
    Fix: make the scorer read the place where the solver writes, and score again.
    """
    require(len(evidence.by_id) >= _FEWEST, f"there are fewer than {_FEWEST} samples")
    for scorer in evidence.scorers:
        records = _if_constant(evidence, scorer)
        if len({record.id for record in records}) < _FEWEST:
            continue
        some = records[:: -(-len(records) // _READ)]
        said = [_blindness(evidence.sample(r.id, r.epoch), scorer) for r in some]
        if 5 * len(signs := list(filter(None, said))) >= 4 * len(some):
            detail = f'"{clip(signs[0])}"'
            yield from (record.blame(detail, scorer, quote=signs[0]) for record in records)


def _if_constant(evidence: Evidence, scorer: str) -> list[Record]:
    found: list[Record] = []
    for record in evidence.records:
        if scorer in record.values and not record.errored:
            if found and record.values[scorer] != found[0].values[scorer]:
                return []
            found.append(record)
    return sorted(found, key=lambda record: (len(record.id), record.id, record.epoch))


def _blindness(sample: Sample, scorer: str) -> str | None:
    score = sample.scores.get(scorer)
    words = (score.explanation or "")[:1000].strip() if score else ""
    if score is None or not words or words in sample.reply:
        return None
    found = re.search(_SAW_NOTHING, words)
    is_unrecorded = not sample.steps and not sample.model_calls()
    if number(score.value) == 0:
        found = found or re.search(_FOUND_NOTHING, words)
        found = found or (re.search(_NO_CALLS, words) if is_unrecorded else None)
    elif found and re.search("(?i)command|call|tool|action", found[0]):
        # An agent that rightly does nothing makes no calls, and the scorer is right to say so.
        found = found if is_unrecorded or sample.steps else None
    if not found:
        return None
    start = max(words.rfind("\n", 0, found.start() + 1) + 1, found.end() - 75)
    return words[start:].partition("\n")[0][:200].strip()


@log_rule(
    "HAR005",
    WARN,
    scan=stand_ins,
    when=SCORED,
    fault=STAND_IN,
    field="{score}",
    effect=on_the_rest,
    doubt="scores that stand for a failure of the scorer",
    explains=("HAR004", "SCO006", "GRD001", "GRD002", "GRD003", "AGT004"),
)
def scorers_finished(evidence: Evidence, facts: list[Fact[list[Blame]]]) -> Iterator[Blame]:
    """No score stands for a failure of the scorer.

    It looks in a score's explanation and metadata for a crash in the verifier's own files, a dead
    sandbox, a provider's error or a fallback to a default. It also looks for a judge that gave no
    reply, for a pass with no test run, and for a marker such as -1 among scores on another scale.
    A crash in the submitted code, or on reading the submitted answer, is a true failure.

    It cannot see a failure that left no words, or tell whether the agent broke the machine.

    Why: the number says nothing about the model, and is averaged in as if it did.
    Fix: let the scorer raise, or leave the sample unscored. Then mend the cause and score again.
    """
    blames = [fact.place(blame) for fact in facts for blame in fact.value]
    yield from blames
    known = {(blame.id, blame.epoch, blame.scorer) for blame in blames}
    for scorer in evidence.scorers:
        values = [record.values.get(scorer) for record in evidence.records]
        numbers = [value for value in values if type(value) is float or type(value) is int]
        below = {value for value in set(numbers) if value < 0}
        if len(below) != 1 or (marker := below.pop()) not in _MARKERS:
            continue
        # Wrong, blank and right are often -1, 0 and 1.
        rest = set(numbers) - {marker}
        is_a_scale = marker == -1 and (
            len(rest) < 3 or (0 in rest and rest <= {0, 0.5, 1, 2, 3, 4})
        )
        if rest and not is_a_scale and 2 * numbers.count(marker) < len(numbers):
            for record, value in zip(evidence.records, values, strict=True):
                if value == marker and (record.id, record.epoch, scorer) not in known:
                    yield record.blame(f"{marker:g}, where no other score is below 0", scorer)
