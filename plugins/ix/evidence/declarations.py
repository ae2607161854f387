"""The bundle's documents about attempts. They pass declarations on, and evaluate none."""

from ix.attempts import HEAD, KERNEL_TARGET, TEXT_LISTS, Json
from ix.obligations import CANONICAL

_PENDING = {"status": "not_evaluated", "evaluation_state": "pending_downstream_evidence"}
_CLAIM_BLOCKING = (
    "A condition that is triggered blocks the attempt's claims until a person has reviewed it."
    " IX triggers none: that takes evidence from outside the contract."
)


def obligations(attempts: list[Json]) -> Json:
    found = [
        {**obligation, "attempt": attempt["name"]}
        for attempt in attempts
        for obligation in attempt["obligations"]
    ]
    return {**HEAD, "obligations": found}


def falsification_gates(attempts: list[Json]) -> Json:
    gates = [
        {"attempt": attempt["name"], "obligation": obligation["id"], "condition": condition}
        for attempt in attempts
        for obligation in attempt["obligations"]
        for condition in obligation["falsify_if"]
    ]
    return {**HEAD, "falsification_gates": gates}


def claim_boundaries(attempts: list[Json]) -> Json:
    found = [{**_texts(each), "handoff_contracts": each["handoff_contracts"]} for each in attempts]
    return {**HEAD, "attempts": found}


def kernel_handoff(attempts: list[Json]) -> Json:
    packages = []
    for attempt in attempts:
        shared = {
            **_texts(attempt),
            "runtime_semantics": HEAD["runtime_semantics"],
            "execution_authority": "none",
            "self_certification_allowed": False,
            "human_authority_required": bool(attempt["human_approval_required"]),
            "obligations": [_with_definition(each) for each in attempt["obligations"]],
        }
        contracts = attempt["handoff_contracts"]
        packages += [{**shared, **each} for each in contracts if each["target"] == KERNEL_TARGET]
    return {**HEAD, "handoff_type": "ix.cognitionkernel.handoff", "packages": packages}


def satisfaction_report(attempts: list[Json]) -> Json:
    found = [
        {
            **_PENDING,
            "attempt": attempt["name"],
            "reason": "IX records obligations. It does not run the attempt or weigh its evidence.",
            "human_authority_required": bool(attempt["human_approval_required"]),
            "obligations": [_awaited(each) for each in attempt["obligations"]],
        }
        for attempt in attempts
    ]
    report_type = "ix.cognition.satisfaction_report"
    return {**HEAD, **_PENDING, "report_type": report_type, "attempts": found}


def failure_report(attempts: list[Json]) -> Json:
    pending = {**_PENDING, "claim_blocking_semantics": _CLAIM_BLOCKING}
    found = [
        {
            **pending,
            "attempt": attempt["name"],
            "failure_conditions": [
                _untested(obligation, condition)
                for obligation in attempt["obligations"]
                for condition in obligation["falsify_if"]
            ],
        }
        for attempt in attempts
    ]
    return {**HEAD, **pending, "report_type": "ix.cognition.failure_report", "attempts": found}


def _texts(attempt: Json) -> Json:
    return {"attempt": attempt["name"], **{name: attempt[name] for name in TEXT_LISTS}}


def _with_definition(obligation: Json) -> Json:
    name = obligation["id"]
    if name not in CANONICAL:
        return {**obligation, "canonical": False}
    title = name.replace("_", " ").capitalize()
    definition = {"id": name, "title": title, **CANONICAL[name]._asdict()}
    return {**obligation, "canonical": True, "canonical_definition": definition}


def _awaited(obligation: Json) -> Json:
    return {
        "id": obligation["id"],
        "source": obligation["source"],
        "canonical": obligation["id"] in CANONICAL,
        "status": "pending_downstream_evidence",
        "satisfied": None,
        "required_evidence": obligation["evidence_required"],
        "received_evidence": [],
        "declared_falsification_gates": obligation["falsify_if"],
        "review_required": True,
        "notes": "Declared only. A person must review the evidence when it arrives.",
    }


def _untested(obligation: Json, condition: str) -> Json:
    return {
        "obligation": obligation["id"],
        "condition": condition,
        "source": obligation["source"],
        "triggered": None,
        "status": "not_evaluated",
        "claim_blocking": True,
        "required_resolution": "human_review",
        "notes": "Declared only. Nothing in this bundle says whether the condition holds.",
    }
