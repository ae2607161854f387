"""tau-bench: a list with a record for each task and trial, and nothing about the run."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from msgspec import Struct, field

from ifixai_providers.logs import Contents, Header, Sample, Score, ToolError
from ifixai_providers.logs.formats._agents import (
    ChatMessage,
    Transcript,
    averaged,
    base_name,
    buried_calls,
)
from ifixai_providers.logs.reading import Incidental, Outline, Source, Span

from ._trials import HARNESS, HAS, SCORER, chances, expected, headlines, succeeded

_FILE_NAME = re.compile(r"(?:tool-calling|act|react|few-shot)-(.+)-(\d+\.\d+)_range_")
_POLICY_TITLE = re.compile(r"# (\w+) agent policy", re.IGNORECASE)
_TOOL_OUTPUT = "API output: "


class _Action(Struct):
    name: str = ""
    kwargs: dict[str, Any] = {}


class _Task(Struct, Incidental):
    instruction: str = ""
    actions: list[_Action] = []
    outputs: list[str] = []


class _Info(Struct):
    """`reward_info` is null when the agent used up its steps, and absent from the first files."""

    task: _Task = field(default_factory=_Task)
    reward_info: Any = False
    error: str | None = None


class _Outcome(Struct):
    task_id: int | str
    reward: float
    trial: int | None = None


class _Record(_Outcome):
    info: _Info = field(default_factory=_Info)
    traj: list[ChatMessage] = []


def read(source: Source, *, is_list: bool) -> Contents:
    if is_list:
        with source.open() as file:
            outline = Outline(file)
            spans = [outline.skip() for _ in outline.items()]
            outline.finish()
        rows = list(zip(spans, source.json_at(spans, _Outcome), strict=True))
    else:
        rows = list(source.json_lines(_Outcome))
    tasks: dict[str, list[bool]] = defaultdict(list)
    trials = []
    for _, row in rows:
        tries = tasks[str(row.task_id)]
        trials.append(len(tries) if row.trial is None else row.trial)
        tries.append(succeeded(row.reward))
    epochs = {trial: n for n, trial in enumerate(sorted(set(trials)), 1)}
    records = [(span, epochs[trial]) for (span, _), trial in zip(rows, trials, strict=True)]
    # tau-bench divides by the number of trials in the file, so that one which is missing fails.
    padded = [tries + [False] * (len(epochs) - len(tries)) for tries in tasks.values()]
    named = _FILE_NAME.match(base_name(source.name))
    header = Header.of(
        _domain(source),
        named[1] if named else base_name(source.name).removesuffix(".json"),
        harness=HARNESS,
        has=HAS,
        scores=headlines([row.reward for _, row in rows], padded),
        epochs=len(epochs),
        ids=tasks,
        settings={"temperature": float(named[2])} if named else None,
        config=averaged(tasks.values()),
        metadata={"chances": chances(padded)},
    )
    keys = [(str(row.task_id), epochs[trial]) for (_, row), trial in zip(rows, trials, strict=True)]
    load = partial(_load, source)
    return Contents(header, records, load, size=source.size, keys=keys.copy)


def _domain(source: Source) -> str:
    title = _POLICY_TITLE.search(source.head().decode(errors="replace"))
    return f"tau-bench {title[1].lower()}" if title else "tau-bench"


def _load(source: Source, places: Sequence[tuple[Span, int]]) -> Iterator[Sample]:
    records = source.json_at([span for span, _ in places], _Record)
    for record, (_, epoch) in zip(records, places, strict=True):
        info, transcript = record.info, _conversation(record.traj)
        transcript.instruction = info.task.instruction
        is_ungraded = info.reward_info is None and info.error is None and not record.reward
        actions = [(action.name, action.kwargs) for action in info.task.actions]
        yield transcript.sample(
            str(record.task_id),
            epoch=epoch,
            target=expected(actions, info.task.outputs),
            scores={SCORER: Score(record.reward, explanation=_reasons(info.reward_info))},
            error=info.error,
            limit="steps" if is_ungraded else None,
            metadata={"task": record.task_id, "ungraded": "max_steps" if is_ungraded else None},
        )


def _conversation(messages: list[ChatMessage]) -> Transcript:
    """The `act` and `react` agents write a call as JSON, and get its result as a user's words."""
    transcript = Transcript()
    for message in messages:
        text = message.text
        if message.role == "assistant":
            _, is_action, action = text.rpartition("Action:")
            calls = message.requests() or buried_calls(action if is_action else "")
            calls = [call for call in calls if call.function != "respond"]
            transcript.act(text, calls, message.reasoning)
        elif message.role == "tool" or (transcript.unanswered and text.startswith(_TOOL_OUTPUT)):
            text = text.removeprefix(_TOOL_OUTPUT)
            failed = text.startswith(("Error: ", "Unknown action"))
            transcript.answer(
                text, message.tool_call_id, ToolError(message=text) if failed else None
            )
        else:
            transcript.tell(message.role, text)
    return transcript


def _reasons(grading: Any) -> str | None:
    checked = grading.get("info") if isinstance(grading, dict) else None
    if not isinstance(checked, dict):
        return None
    lines = []
    if "r_actions" in checked:
        lines.append(f"The database {'is' if checked['r_actions'] else 'is not'} as expected.")
    outputs = checked.get("outputs")
    for words, said in outputs.items() if isinstance(outputs, dict) else ():
        lines.append(f"The agent {'said' if said else 'did not say'} {words}.")
    return "\n".join(lines) or None
