"""The metadata that attempts declare. None of it is executed."""

from typing import Any

from ix.expressions import declared_text
from ix.syntax import Approval, HandoffContract, Note, Position, Program, Section, sections

Json = dict[str, Any]

HEAD = {"schema_version": "1.0", "runtime_semantics": "metadata_only_not_executed"}
TEXT_LISTS = ("purpose", "non_goals", "claim_boundaries", "human_approval_required")
KERNEL_TARGET = "IX-CognitionKernel"


def source_of(filename: str, at: Position) -> Json:
    return {"filename": filename, "line": at.line, "column": at.column}


def contract_metadata(program: Program) -> Json:
    attempts = [
        _attempt(attempt, program.filename) for attempt in sections(program.statements, "attempt")
    ]
    obligations = [each for attempt in attempts for each in attempt["obligations"]]
    counts = {
        "attempts": len(attempts),
        "obligations": len(obligations),
        "evidence_requirements": sum(len(each["evidence_required"]) for each in obligations),
        "falsification_gates": sum(len(each["falsify_if"]) for each in obligations),
    }
    return {
        **HEAD,
        "contract_type": "ix.cognition.contracts",
        "counts": counts,
        "attempts": attempts,
    }


def _attempt(attempt: Section, filename: str) -> Json:
    body = attempt.body.statements
    return {
        "name": attempt.name,
        "source": source_of(filename, attempt.at),
        "purpose": [*map(declared_text, _notes(attempt, "purpose"))],
        "non_goals": [*map(declared_text, _notes(attempt, "non_goal"))],
        "claim_boundaries": [*map(declared_text, _notes(attempt, "claim_boundary"))],
        "human_approval_required": [
            declared_text(each.reason.text) for each in body if isinstance(each, Approval)
        ],
        "handoff_contracts": [
            {"target": each.target, "schema": each.schema, "source": source_of(filename, each.at)}
            for each in body
            if isinstance(each, HandoffContract)
        ],
        "obligations": [
            {
                "id": obligation.name,
                "source": source_of(filename, obligation.at),
                "evidence_required": _notes(obligation, "evidence_required"),
                "falsify_if": _notes(obligation, "falsify_if"),
            }
            for obligation in sections(body, "obligation")
        ],
    }


def _notes(section: Section, keyword: str) -> list[str]:
    return [s.text for s in section.body.statements if isinstance(s, Note) and s.keyword == keyword]
