"""The files of a bundle, as a pure function of one run."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, NamedTuple

from ix.attempts import Json
from ix.entry import Entry
from ix.evidence import declarations, prose
from ix.json_text import json_chunks
from ix.result import RunResult
from ix.syntax import Program

BUNDLE_TYPE = "ix.execution.evidence"
SCHEMA_VERSION = "1.0"
INDEX = "manifest.json"
FILES = (
    INDEX,
    "summary.json",
    "trace.json",
    "policies.json",
    "tool-results.json",
    "handoffs.json",
    "branches.json",
    "approvals-required.json",
    "contract.json",
    "obligations.json",
    "falsification-gates.json",
    "claim-boundaries.json",
    "kernel-handoff.json",
    "satisfaction-report.json",
    "failure-report.json",
    "outputs.txt",
    "replies.txt",
    "assurance-claims.md",
    "limitations.md",
)


class Evidence(NamedTuple):
    """A run, and all that is needed to repeat it. `state` is what `--state` contributed."""

    program: Program
    entry: Entry
    state: Any
    result: RunResult
    generated_at: str


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def artifacts(evidence: Evidence) -> dict[str, Iterator[bytes]]:
    """The bytes of every file but the index."""
    result, attempts = evidence.result, evidence.result.contract_metadata["attempts"]
    kernel_handoff = declarations.kernel_handoff(attempts)
    summary = _summary(evidence, len(kernel_handoff["packages"]))
    documents = {
        "summary.json": summary,
        "trace.json": result.trace,
        "policies.json": result.policies,
        "tool-results.json": result.tool_results,
        "handoffs.json": result.handoffs,
        "branches.json": result.branches,
        "approvals-required.json": result.approvals_required,
        "contract.json": result.contract_metadata,
        "obligations.json": declarations.obligations(attempts),
        "falsification-gates.json": declarations.falsification_gates(attempts),
        "claim-boundaries.json": declarations.claim_boundaries(attempts),
        "kernel-handoff.json": kernel_handoff,
        "satisfaction-report.json": declarations.satisfaction_report(attempts),
        "failure-report.json": declarations.failure_report(attempts),
    }
    texts: dict[str, Iterable[str]] = {
        **{name: json_chunks(document) for name, document in documents.items()},
        "outputs.txt": (f"{line}\n" for line in result.outputs or [""]),
        "replies.txt": (f"{line}\n" for line in result.replies or [""]),
        "assurance-claims.md": [prose.claims(summary)],
        "limitations.md": [prose.LIMITATIONS],
    }
    return {name: map(str.encode, chunks) for name, chunks in texts.items()}


def index(evidence: Evidence, hashes: Mapping[str, str]) -> Iterator[bytes]:
    """The bytes of `manifest.json`, given the hashes of the other files."""
    agent, event = evidence.entry.handler or (None, None)
    inputs = dict(evidence.entry.inputs)
    document = {
        **_identity(evidence),
        "bundle_type": BUNDLE_TYPE,
        "schema_version": SCHEMA_VERSION,
        "command": "evidence",
        "artifact_files": FILES[1:],
        "sha256": {name: hashes[name] for name in FILES[1:]},
        "source_text": evidence.program.source,
        "entry": {"agent": agent, "event": event, "inputs": inputs},
    }
    # Keys are written sorted, but the text form of a mapping shows the order in which it was given.
    if any(json.dumps(value) != json.dumps(value, sort_keys=True) for value in inputs.values()):
        document["inputs_in_order"] = json.dumps(inputs)
    if evidence.state is not None:
        document["state"] = evidence.state
    return map(str.encode, json_chunks(document))


def _identity(evidence: Evidence) -> Json:
    return {
        "status": evidence.result.status,
        "source_file": evidence.program.filename,
        "source_sha256": sha256(evidence.program.source.encode()).hexdigest(),
        "generated_at": evidence.generated_at,
    }


def _summary(evidence: Evidence, packages: int) -> Json:
    result = evidence.result
    declared = result.contract_metadata["counts"]
    counts = {
        "trace_events": len(result.trace),
        "outputs": len(result.outputs),
        "replies": len(result.replies),
        "policies": len(result.policies),
        "tool_results": len(result.tool_results),
        "handoffs": len(result.handoffs),
        "branches": len(result.branches),
        "approvals_required": len(result.approvals_required),
        **{f"contract_{name}": count for name, count in declared.items()},
        "kernel_handoff_packages": packages,
        "satisfaction_report_items": declared["obligations"],
        "failure_report_gates": declared["falsification_gates"],
    }
    values = {"variables": result.variables, "memory": result.memory}
    return {**_identity(evidence), **values, "counts": counts}
