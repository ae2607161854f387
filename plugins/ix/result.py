"""What a run leaves behind."""

from dataclasses import dataclass, field
from typing import Any

from ix.attempts import Json, source_of
from ix.errors import Diagnostic


@dataclass(slots=True)
class RunResult:
    """All that happened, also when the run failed. Records are plain JSON."""

    filename: str
    contract_metadata: Json
    failure: Diagnostic | None = None
    variables: dict[str, Any] = field(default_factory=dict)
    memory: dict[str, Any] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    approvals_required: list[str] = field(default_factory=list)
    policies: list[Json] = field(default_factory=list)
    tool_results: list[Json] = field(default_factory=list)
    handoffs: list[Json] = field(default_factory=list)
    branches: list[Json] = field(default_factory=list)
    trace: list[Json] = field(default_factory=list)

    @property
    def status(self) -> str:
        """`completed` or `failed`."""
        return "failed" if self.failure else "completed"

    def to_json(self) -> Json:
        """The object that `ix trace` prints."""
        document = {
            "status": self.status,
            "variables": self.variables,
            "memory": self.memory,
            "outputs": self.outputs,
            "replies": self.replies,
            "approvals_required": self.approvals_required,
            "policies": self.policies,
            "tool_results": self.tool_results,
            "handoffs": self.handoffs,
            "branches": self.branches,
            "trace": self.trace,
            "contract_metadata": self.contract_metadata,
        }
        if self.failure:
            source = source_of(self.filename, self.failure.at)
            document["error"] = {"message": self.failure.message, "source": source}
        return document
