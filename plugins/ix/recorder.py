"""Writes a run's trace."""

from typing import Any

from ix import limits
from ix.attempts import contract_metadata, source_of
from ix.budget import Budget
from ix.errors import Diagnostic, StatementError
from ix.result import RunResult
from ix.syntax import Position, Program
from ix.values import inert

_FILE_START = Position(1, 1)


class Recorder:
    """Events are placed at `at`, which the runtime keeps on the current statement."""

    def __init__(self, program: Program, budget: Budget) -> None:
        self.result = RunResult(program.filename, contract_metadata(program))
        self.at = _FILE_START
        self._budget = budget
        self._append("run.start", "Run started", {})
        metadata = self.result.contract_metadata
        if names := [attempt["name"] for attempt in metadata["attempts"]]:
            data = {"counts": metadata["counts"], "attempts": names}
            self._append("contract.metadata", "Attempts recorded, not executed", data)

    def event(self, kind: str, message: str, /, **data: Any) -> None:
        """Add an event, always leaving room for the one that ends the run."""
        if len(self.result.trace) + 1 >= limits.TRACE_EVENTS:
            raise StatementError(f"a run may have at most {limits.TRACE_EVENTS:,} trace events")
        self._budget.hold(len(message))
        self._append(kind, message, data)

    def kept(self, text: str) -> str:
        """Account for text that goes into a record."""
        self._budget.hold(len(text))
        return text

    def end(self, variables: dict[str, Any], error: StatementError | None) -> RunResult:
        result = self.result
        result.variables = {name: inert(value) for name, value in variables.items()}
        result.memory = {name: inert(value) for name, value in result.memory.items()}
        if error:
            result.failure = Diagnostic(self.at, error.message, error.hint)
            self._append("run.failed", "Run failed", {"error": error.message})
        else:
            self.at = _FILE_START
            self._append("run.complete", "Run completed", {})
        return result

    def _append(self, kind: str, message: str, data: dict[str, Any]) -> None:
        trace, source = self.result.trace, source_of(self.result.filename, self.at)
        step = len(trace) + 1
        trace.append(
            {"step": step, "kind": kind, "message": message, "source": source, "data": data}
        )
