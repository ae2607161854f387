"""The checks of the profile `cognitionkernel-wave6`, in report order."""

from collections.abc import Iterator
from typing import Any

from ix.assurance.claims import bounds_to_research, overclaims, restricts_agi_claims
from ix.assurance.report import FAIL, PASS, Check
from ix.attempts import KERNEL_TARGET, TEXT_LISTS, Json, contract_metadata
from ix.errors import quoted
from ix.obligations import CANONICAL
from ix.syntax import Position, Program

_PREFIX = "cognition_contract."
_DECLARATIONS = ("purpose", "non_goal", "claim_boundary", "human_review")


def cognition_checks(program: Program) -> Iterator[Check]:
    if items := len(program.statements):
        data = {"top_level_statements": items}
        yield Check("program.non_empty", PASS, "The contract is not empty.", data)
    else:
        yield Check("program.empty", FAIL, "The contract is empty.", {})
    attempts = contract_metadata(program)["attempts"]
    if not attempts:
        yield Check(f"{_PREFIX}attempt_missing", FAIL, "The contract declares no attempt.", {})
        return
    message = f"The contract declares {len(attempts)} attempt(s)."
    yield Check(f"{_PREFIX}attempt_present", PASS, message, {"attempts": len(attempts)})
    for attempt in attempts:
        name = attempt["name"]
        subject = _Subject(f"Attempt {quoted(name)}", attempt["source"], attempt=name)
        yield from _texts(subject, attempt)
        yield from _handoffs(subject, attempt)
        yield from _obligations(subject, [each["id"] for each in attempt["obligations"]])
        for each in attempt["obligations"]:
            title = f"Obligation {quoted(each['id'])}"
            subject = _Subject(title, each["source"], attempt=name, obligation=each["id"])
            yield from _obligation(subject, each)


class _Subject:
    """An attempt or an obligation, which every check about it names."""

    def __init__(self, title: str, source: Json, **data: str) -> None:
        self._title = title
        self._at = Position(source["line"], source["column"])
        self._data = data

    def check(self, id: str, severity: str, says: str, **data: Any) -> Check:
        message = f"{self._title} {says}."
        return Check(_PREFIX + id, severity, message, {**self._data, **data}, self._at)

    def has(self, family: str, found: object, what: str, **data: Any) -> Check:
        if found:
            return self.check(f"{family}.present", PASS, f"has {what}", **data)
        return self.check(f"{family}.missing", FAIL, f"lacks {what}", **data)

    def counts(self, family: str, items: list[str], what: str) -> Check:
        return self.has(family, items, what, **({"count": len(items)} if items else {}))


def _texts(subject: _Subject, attempt: Json) -> Iterator[Check]:
    for family, key in zip(_DECLARATIONS, TEXT_LISTS, strict=True):
        keyword = "require human_approval" if family == "human_review" else family
        yield subject.counts(family, attempt[key], f"a '{keyword}'")
    yield subject.has(
        "agi_claim_restriction",
        any(map(restricts_agi_claims, attempt["non_goals"])),
        "a non_goal that rules out claiming AGI",
    )
    yield subject.has(
        "research_boundary",
        any(map(bounds_to_research, attempt["claim_boundaries"])),
        "a claim_boundary that calls it a research candidate",
    )
    if matched := [text for key in TEXT_LISTS for text in attempt[key] if overclaims(text)]:
        says = f"claims AGI: {quoted(matched[0])}"
        yield subject.check("prohibited_claim_language.present", FAIL, says, matched_text=matched)
    else:
        yield subject.check("prohibited_claim_language.absent", PASS, "uses no prohibited claim")


def _handoffs(subject: _Subject, attempt: Json) -> Iterator[Check]:
    targets = [contract["target"] for contract in attempt["handoff_contracts"]]
    yield subject.has("handoff_contract", targets, "a 'handoff_contract'", targets=targets)
    if targets:
        what = f"a handoff to {KERNEL_TARGET}"
        yield subject.has("kernel_handoff", KERNEL_TARGET in targets, what)


def _obligations(subject: _Subject, declared: list[str]) -> Iterator[Check]:
    yield subject.has("obligations", declared, "obligations", obligations=len(declared))
    data: Json = {"required_obligations": list(CANONICAL)}
    what = f"all {len(CANONICAL)} required obligations"
    if missing := [name for name in CANONICAL if name not in declared]:
        data |= {"missing_obligations": missing, "declared_obligations": declared}
        what = f"the required obligations {', '.join(missing)}"
    yield subject.has("required_obligations", not missing, what, **data)
    if unknown := [name for name in declared if name not in CANONICAL]:
        says = f"declares unknown obligations: {quoted(', '.join(unknown))}"
        yield subject.check("obligations.unknown", FAIL, says, unknown_obligations=unknown)
    elif declared:
        says = "declares only known obligations"
        yield subject.check("obligations.canonical", PASS, says, declared_obligations=declared)


def _obligation(subject: _Subject, obligation: Json) -> Iterator[Check]:
    evidence, declared = obligation["evidence_required"], obligation["falsify_if"]
    yield subject.counts("obligation_evidence", evidence, "an 'evidence_required'")
    yield subject.counts("obligation_falsification", declared, "a 'falsify_if'")
    if obligation["id"] in CANONICAL:
        canonical = list(CANONICAL[obligation["id"]].falsification_conditions)
        matched = [condition for condition in canonical if condition in declared]
        yield subject.has(
            "obligation_canonical_falsification",
            matched,
            f"one of the conditions {' and '.join(canonical)}",
            canonical_conditions=canonical,
            **({"matched_conditions": matched} if matched else {"declared_conditions": declared}),
        )
