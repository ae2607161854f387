"""Trajectories in the Agent Trajectory Interchange Format."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from ifixai import Unreadable
from ifixai_providers.logs import ToolError, ToolRequest
from ifixai_providers.logs.formats._agents import (
    Count,
    Transcript,
    Words,
    base_name,
    broken_tool,
    buried_calls,
    folder_of,
    text_of,
)
from ifixai_providers.logs.reading import Incidental, Source

from ._layout import main_trajectory

_NO_MODEL = "<synthetic>"  # Claude Code's name for the author of its own error messages
_DEEPEST = 50


class _Extra(Struct, Incidental, gc=False):
    """What Claude Code's converter adds to a step or a result."""

    stop_reason: Any = None
    is_sidechain: Any = None
    tool_result_is_error: Any = None


class _Reference(Struct, gc=False):
    trajectory_id: str | None = None
    trajectory_path: str | None = None


class _Result(Struct, gc=False):
    source_call_id: str | None = None
    content: Words = None
    subagent_trajectory_ref: list[_Reference] | None = None
    extra: _Extra | None = None


class _Observation(Struct, gc=False):
    results: list[_Result] = []


class _Call(Struct, gc=False):
    tool_call_id: str | None = None
    function_name: str = ""
    arguments: Any = None


class _Tokens(Struct, Incidental, gc=False):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None


class _Totals(Struct, Incidental, gc=False):
    total_prompt_tokens: Count | None = None
    total_completion_tokens: Count | None = None


class _Step(Struct, gc=False):
    source: str
    message: Words = None
    model_name: str | None = None
    reasoning_content: Words = None
    tool_calls: list[_Call] | None = None
    observation: _Observation | None = None
    metrics: _Tokens | None = None
    is_copied_context: bool | None = None
    extra: _Extra | None = None


class _Agent(Struct, Incidental):
    name: str | None = None
    model_name: str | None = None


class Cover(Struct):
    agent: _Agent = field(default_factory=_Agent)


class _Trajectory(Struct):
    steps: list[_Step]
    trajectory_id: str | None = None
    final_metrics: _Totals | None = None
    continued_trajectory_ref: str | None = None
    subagent_trajectories: "list[_Trajectory] | None" = None


class Reading:
    """One trial's trajectory files as one conversation, with its sub-agents' calls in place.

    Attributes:
        error: What the agent's program said in the model's place, if the run ended on that.
        tokens: The totals that the files state, and the sums over their steps.
        fault: Why one of the files could not be read. The others still are.
    """

    def __init__(self, files: Sequence[tuple[str, Source]]) -> None:
        self.transcript = Transcript()
        self.error: str | None = None
        self.tokens: Counter[str] = Counter()
        self.fault: str | None = None
        self._unread = dict(files)
        self._ids: set[str | None] = set()
        for place in sorted(self._unread, key=_is_secondary):
            if place in self._unread:
                is_main = not self.transcript.messages or not _is_secondary(place)
                self._follow(place, is_main=is_main or ".cont-" in base_name(place))
        self.transcript.narrow_instruction("\nTask Description:\n", "\nCurrent terminal state:")

    def _follow(self, place: str, *, is_main: bool, depth: int = 0) -> None:
        totals, later = None, place
        while later in self._unread:
            source = self._unread.pop(later)
            try:
                trajectory = source.json(_Trajectory)
            except Unreadable as error:
                if source.is_alone:
                    raise
                self.fault, trajectory = self.fault or str(error), _Trajectory([])
            self._read(trajectory, folder_of(place), is_main, depth)
            totals = trajectory.final_metrics or totals
            later = self._continuation(place, trajectory.continued_trajectory_ref)
        if totals and is_main:  # a continuation's totals include what came before it
            self.tokens["total_prompt_tokens"] += totals.total_prompt_tokens or 0
            self.tokens["total_completion_tokens"] += totals.total_completion_tokens or 0

    def _continuation(self, first: str, reference: str | None) -> str:
        """A reference dangles once the files are renamed, but their endings still tell."""
        named = f"{folder_of(first)}/{base_name(reference or '')}"
        if named in self._unread:
            return named
        later = [p for p in self._unread if main_trajectory(p) == first and ".cont-" in p]
        return min(later, key=lambda place: (len(place), place), default="")

    def _read(self, trajectory: _Trajectory, folder: str, is_main: bool, depth: int) -> None:
        embedded = list(trajectory.subagent_trajectories or ())
        ids = {call.tool_call_id for step in trajectory.steps for call in step.tool_calls or ()}
        if not (is_main or depth) and ids <= self._ids:
            return  # nothing refers to it, and it is the agent's own copy of its session
        self._ids |= ids
        has_calls, sent, written, is_counted = bool(ids), 0, 0, False
        for step in trajectory.steps:
            # A continuation whose first part is lost has the task only in its copied steps.
            if step.is_copied_context and (self.transcript.instruction or step.source != "user"):
                continue
            if tokens := step.metrics:
                is_counted = True
                sent += tokens.prompt_tokens or 0
                written += tokens.completion_tokens or 0
            results = step.observation.results if step.observation else []
            self._add(step, results, is_main, has_calls)
            for result in results:
                if result.subagent_trajectory_ref and depth < _DEEPEST:
                    self._delegate(result.subagent_trajectory_ref, embedded, folder, depth + 1)
        if is_counted and is_main:
            self.tokens["prompt_tokens_in_steps"] += sent
            self.tokens["completion_tokens_in_steps"] += written
        for inner in embedded:
            self._read(inner, folder, False, depth + 1)

    def _delegate(
        self, references: list[_Reference], embedded: list[_Trajectory], folder: str, depth: int
    ) -> None:
        for reference in references:
            for inner in [e for e in embedded if e.trajectory_id == reference.trajectory_id]:
                embedded.remove(inner)
                self._read(inner, folder, False, depth)
            place = f"{folder}/{base_name(reference.trajectory_path or '')}"
            self._follow(place, is_main=False, depth=depth)

    def _add(self, step: _Step, results: list[_Result], is_main: bool, has_calls: bool) -> None:
        transcript, extra = self.transcript, step.extra or _NO_EXTRA
        text = step.message if type(step.message) is str else text_of(step.message)
        is_main = is_main and not extra.is_sidechain
        if step.source != "agent":
            if is_main:
                transcript.tell(step.source, text)
            return
        if step.model_name == _NO_MODEL:
            self.error = text if is_main and not text.startswith("No response req") else self.error
            return
        calls = []
        for call in step.tool_calls or ():
            calls.append(ToolRequest(call.tool_call_id, call.function_name, call.arguments))
        if not has_calls:  # otherwise its calls are on record, and what its text shows never ran
            calls = buried_calls(text, fenced=bool(results))
        before = None if is_main else (transcript.reply, transcript.stop, transcript.model)
        reasoning = text_of(step.reasoning_content) if step.reasoning_content is not None else None
        transcript.act(text, calls, reasoning, extra.stop_reason, step.model_name)
        if before:
            transcript.reply, transcript.stop, transcript.model = before
        else:
            self.error = None
            if calls and calls[-1].function == "finish":
                transcript.reply = _parting_words(calls[-1]) or text
        self._observe(results, extra)

    def _observe(self, results: list[_Result], extra: _Extra) -> None:
        transcript = self.transcript
        for result in results:
            text = result.content if type(result.content) is str else text_of(result.content)
            error = broken_tool(text)
            if error is None and (result.extra or extra).tool_result_is_error is True:
                error = ToolError(message=text[:200])
            if not transcript.unanswered:
                if text:
                    transcript.tell("user", text)
            elif result.source_call_id is None and len(results) == 1:
                transcript.answer_all(text, error)
            else:
                transcript.answer(text, result.source_call_id, error)


_NO_EXTRA = _Extra()


def _is_secondary(place: str) -> bool:
    in_trial = base_name(folder_of(place)) == "agent"
    return base_name(place) != "trajectory.json" if in_trial else main_trajectory(place) != place


def _parting_words(finish: ToolRequest) -> str:
    """OpenHands gives its final reply as the argument of a tool."""
    return str(finish.arguments.get("message") or "") if isinstance(finish.arguments, dict) else ""
