"""What the two generations share: their advice, and the numbers made from rewards."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ifixai_providers.logs import Entry, Harness, Has
from ifixai_providers.logs.formats._agents import entry, pass_all, pass_any

_RESUME = "in tau2, run again with the same `--save-to`; in tau-bench, pass their `--task-ids`"
HARNESS = Harness(
    "tau-bench",
    "tau-bench and tau2",
    sample="task_id {id}",
    places={"scores": "reward", "error": "info.error", "limit": "reward_info"},
    advice={
        "DEN002": "Remove the cause, delete those records, and run them again: "
        f"{_RESUME}. tau-bench counts a crash as 0, and tau2 leaves an infrastructure error out.",
        "DEN004": "Raise tau2's `--max-steps` or `--max-errors`, or state the limit beside the "
        "score. tau-bench stops at 30 steps.",
        "DEN006": f"Run the missing trials: {_RESUME}.",
        "OUT001": "Raise `max_tokens` in `--agent-llm-args`, and run those tasks again.",
        "REG001": "Set `reasoning_effort` in `--agent-llm-args`.",
        "REG002": "Set `temperature` to 0 in `--agent-llm-args`, or raise `--num-trials`.",
        "REG003": "Set `temperature` in `--agent-llm-args`.",
        "RUN003": "Do not merge result files by hand, or number the trials apart when you do.",
        "RUN008": "Pin a dated model with `--agent-llm`, and run those tasks again.",
    },
)
SCORER = "reward"
# The targets are tool calls, which no reply could be compared with.
HAS = frozenset(
    {Has.INPUT, Has.PROMPT, Has.REPLY, Has.TOOLS, Has.ERRORS, Has.LIMITS, Has.EXPLANATIONS}
)
_LARGEST_K = 16


def succeeded(reward: float) -> bool:
    return abs(reward - 1) <= 1e-6


def headlines(rewards: Sequence[float], tasks: Collection[Sequence[bool]]) -> list[Entry]:
    """The average reward, then pass^k from 2 tries up."""
    if not rewards:
        return []
    return [
        entry(SCORER, "avg_reward", sum(rewards) / len(rewards)),
        *(entry(SCORER, f"pass^{k}", pass_all(tasks, k), f"pass_k_{k}") for k in _sizes(tasks)[1:]),
    ]


def chances(tasks: Collection[Sequence[bool]]) -> dict[str, float]:
    """pass^k, and pass@k, which is often quoted in its place."""
    every = {f"pass^{k}": pass_all(tasks, k) for k in _sizes(tasks)}
    return every | {f"pass@{k}": pass_any(tasks, k) for k in _sizes(tasks)[1:]}


def _sizes(tasks: Collection[Sequence[bool]]) -> range:
    return range(1, min(min(map(len, tasks), default=0), _LARGEST_K) + 1)


def expected(actions: Iterable[tuple[str, Mapping[str, Any]]], words: Iterable[str]) -> str:
    """What a task wants done and said, a line each."""
    calls = [f"{name}({json.dumps(given, ensure_ascii=False)})" for name, given in actions]
    return "\n".join([*calls, *words])
