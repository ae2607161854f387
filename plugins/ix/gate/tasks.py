"""Calls that a server answered with a task: the handle comes first, and the outcome later."""

from typing import Any

from ix.gate.keeper import Keeper
from ix.gate.messages import Message

ABOUT_ONE_TASK = {"tasks/get", "tasks/result", "tasks/cancel", "tasks/update"}
TASK_LIST = "tasks/list"

_MOST_REMEMBERED = 10_000


class Tasks:
    """Those of one client. A receipt gets its outcome when its task's result passes the gate."""

    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self._receipts: dict[str, int | None] = {}

    def __contains__(self, task: object) -> bool:
        return isinstance(task, str) and task in self._receipts

    def begin(self, result: Message, receipt: int | None) -> bool:
        """Gives whether this result is only a handle, in the form of either protocol year."""
        match result:
            case {"resultType": "task", "taskId": str(task)}:
                handle = result
            case {"task": {"taskId": str(task)}} if not result.get("content"):
                handle = result["task"]
            case _:
                return False
        if len(self._receipts) >= _MOST_REMEMBERED:
            del self._receipts[next(iter(self._receipts))]
        self._receipts[task] = receipt
        self.take_status(handle)
        return True

    def take_result(self, task: Any, reply: Message) -> None:
        """The reply to `tasks/result`, which is what the call itself would have returned."""
        result = reply.get("result")
        is_error = "error" in reply or (isinstance(result, dict) and result.get("isError") is True)
        self._finish(task, reply.get("error", result), is_error)

    def take_status(self, status: Any) -> None:
        """In 2026 a finished task's status holds its result. A cancelled one has none."""
        match status:
            case {"status": "completed", "result": _} | {"status": "failed", "error": _}:
                self.take_result(status.get("taskId"), status)
            case {"status": "cancelled"}:
                self._finish(status.get("taskId"), status, is_error=True)

    def _finish(self, task: Any, outcome: Any, is_error: bool) -> None:
        if task in self:
            receipt, self._receipts[task] = self._receipts[task], None
            self._keeper.finish(receipt, outcome, is_error)
