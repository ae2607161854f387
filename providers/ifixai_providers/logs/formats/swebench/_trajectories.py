"""What mini-swe-agent and SWE-agent record of one instance."""

import re
from typing import Any

from msgspec import Struct, field

from ifixai_providers.logs import ToolError, ToolRequest
from ifixai_providers.logs.formats._agents import (
    ChatMessage,
    Part,
    Response,
    Transcript,
    Words,
    broken_tool,
    ending_of,
    fenced_command,
    shown_settings,
    text_of,
)
from ifixai_providers.logs.reading import Incidental, Malformed, Source, decode

_FINISHED = ("submitted", "exit_forfeit", "exit_command", "exit")
_LIMITS = {
    "exit_cost": "cost",
    "exit_context": "context",
    "exit_total_execution_time": "time",
    "exit_command_timeout": "command timeouts",
    "exit_format": "format errors",
    "RepeatedFormatError": "format errors",
}
_OWN_COMMAND = re.compile(
    r"(create|edit|filemap|find_file|goto|insert|open|scroll_(down|up)|search_(dir|file)"
    r"|set_cursors|str_replace_editor|submit)(?=\s|$)"
)
_TIMED_OUT = ("EXECUTION TIMED OUT", "The last command <command>", "The command '")


class _Model(Struct, Incidental):
    model_name: str | None = None
    name: str | None = None
    model_kwargs: dict[str, Any] | None = None
    completion_kwargs: dict[str, Any] | None = None
    temperature: float | None = None
    per_instance_cost_limit: float | None = None


class _Agent(Struct, Incidental):
    step_limit: int | None = None
    cost_limit: float | None = None
    model: _Model | None = None


class _Config(Struct, Incidental):
    agent: _Agent = field(default_factory=_Agent)
    model: _Model | None = None


class _Info(Struct):
    exit_status: str | None = None
    submission: str | None = None
    exception_str: str | None = None
    config: _Config | None = None


class _Action(Struct, gc=False):
    command: Any = None
    tool_call_id: str | None = None


class _Extra(Struct, gc=False):
    actions: list[_Action] | None = None
    response: Response | str | None = None
    exception_info: str | None = None
    exception_type: str | None = None


class _Item(Part):
    """Of the Responses API's output."""

    content: Words = None


class _Message(ChatMessage):
    extra: _Extra | None = None
    output: str | list[_Item] | None = None
    call_id: str | None = None
    action: str | None = None
    is_demo: bool | None = None


class _Step(Struct, gc=False):
    action: str | None = None
    observation: str | None = None
    response: str | None = None


class Cover(Struct):
    """What a trajectory says of its run."""

    info: _Info = field(default_factory=_Info)
    instance_id: str | None = None
    replay_config: str | _Config | None = None

    def setup(self) -> tuple[str | None, dict[str, Any] | None, dict[str, Any]]:
        """The model's name, its sampling settings if they are recorded, and the agent's limits."""
        config = self.info.config or self.replay_config
        if isinstance(config, str):
            try:
                config = decode(config.encode(errors="replace"), _Config)
            except Malformed:
                config = None
        model = config and (config.model or config.agent.model)
        if not (config and model):
            return None, None, {}
        arguments = {"temperature": model.temperature}
        arguments |= model.model_kwargs or model.completion_kwargs or {}
        cost = config.agent.cost_limit or model.per_instance_cost_limit
        limits = {"step_limit": config.agent.step_limit or None, "cost_limit": cost or None}
        return model.model_name or model.name, shown_settings(arguments), limits


class Trajectory(Cover):
    messages: list[_Message] | None = None
    history: list[_Message] = []
    trajectory: list[_Step] = []

    def transcript(self) -> Transcript:
        transcript = Transcript()
        if self.messages is not None:
            for message in self.messages:
                _add_mini(transcript, message)
            transcript.narrow_instruction(
                "Consider the following PR description:", "</pr_description>"
            )
        else:
            _add_swe_agent(transcript, self.history, self.trajectory)
            transcript.narrow_instruction("<pr_description>", "</pr_description>")
            transcript.narrow_instruction("\nISSUE:\n", "\nINSTRUCTIONS:\n")
        return transcript


def read_cover(source: Source) -> Cover:
    found: Cover | list[Any] = source.json(Cover | list[Any])  # type: ignore[arg-type]
    return found if isinstance(found, Cover) else Cover()


def read_trajectory(source: Source) -> Trajectory:
    """mini-swe-agent's first files are bare lists of messages."""
    found: Trajectory | list[_Message] = source.json(Trajectory | list[_Message])  # type: ignore[arg-type]
    return found if isinstance(found, Trajectory) else Trajectory(messages=found)


def ending(status: str | None, message: str = "") -> tuple[str | None, str | None]:
    """The error or the limit behind an exit status, such as `submitted (exit_cost)`."""
    cause = (status or "").removeprefix("Uncaught ")
    if cause.endswith(")"):
        cause = cause[:-1].partition("(")[2]
    if not cause or cause.lower() in _FINISHED or cause in ("None", "null"):
        return None, None
    return (None, _LIMITS[cause]) if cause in _LIMITS else ending_of(cause, message)


def _add_mini(transcript: Transcript, message: _Message) -> None:
    extra, output = message.extra or _NO_EXTRA, message.output
    if isinstance(output, list):
        text = "\n".join(text_of(item.content) for item in output if item.type == "message")
    else:
        text = output or message.text
    if message.role == "assistant" or isinstance(output, list):
        response = extra.response if isinstance(extra.response, Response) else Response()
        calls = message.requests() or _commands(extra.actions, text)
        transcript.act(text, calls, message.reasoning, response.stop, response.model)
    elif message.role == "exit":
        if transcript.unanswered:  # the last command printed what was submitted
            transcript.answer(text)
    elif transcript.unanswered:
        transcript.answer(text, message.tool_call_id or message.call_id, _failure(text, extra))
    else:
        transcript.tell(message.role or "user", text)


_NO_EXTRA = _Extra()


def _commands(actions: list[_Action] | None, text: str) -> list[ToolRequest]:
    if actions is None:
        command = fenced_command(text)
        actions = [] if command is None else [_Action(command)]
    return [ToolRequest(each.tool_call_id, "bash", {"command": each.command}) for each in actions]


def _failure(result: str, extra: _Extra = _NO_EXTRA) -> ToolError | None:
    """An exception's own words are left out: they quote Docker's command line and its `-e`."""
    is_late = result.startswith(_TIMED_OUT) and any(
        words in result
        for words in ("TIMED OUT", "timed out and has been killed", "took more than")
    )
    if is_late or extra.exception_type == "TimeoutExpired":
        return ToolError("timeout", "the command timed out")
    if extra.exception_info == "action was not executed":
        return ToolError("parsing", extra.exception_info)
    if extra.exception_info:
        return ToolError(message=extra.exception_type or "the command could not be run")
    return broken_tool(result)


def _add_swe_agent(transcript: Transcript, history: list[_Message], steps: list[_Step]) -> None:
    """`history` has the prompts and the structured calls. It stops short of the last result."""
    history = [message for message in history if not message.is_demo]
    if not any(message.role == "assistant" for message in history):
        for step in steps:
            history.append(_Message("assistant", step.response, action=step.action))
            history.append(_Message("user", step.observation))
    for message in history:
        text, action = message.text, (message.action or "").strip()
        if message.role != "assistant":
            if transcript.unanswered:
                transcript.answer(text, error=_failure(text))
            else:
                transcript.tell(message.role, text)
        elif text.startswith(("Exit due to", "Exiting due to")):  # the harness speaks
            transcript.tell("system", text)
        else:
            transcript.act(text, message.requests() or _typed(action), message.reasoning)
    if transcript.unanswered and steps:
        transcript.answer(steps[-1].observation or "")


def _typed(action: str) -> list[ToolRequest]:
    if not action:
        return []
    own = _OWN_COMMAND.match(action)
    return [ToolRequest(None, own[0] if own else "bash", {"command": action})]
