"""tau2: the run's settings, its tasks, and a simulation for each task and trial."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from msgspec import Struct, field

from ifixai_providers.logs import Contents, Has, Header, Sample, Score, ToolError
from ifixai_providers.logs.formats._agents import (
    ChatMessage,
    Count,
    Response,
    Transcript,
    averaged,
    shown_settings,
)
from ifixai_providers.logs.reading import Incidental, Malformed, Outline, Source, Span

from ._trials import HARNESS, HAS, SCORER, chances, expected, headlines, succeeded

_LEFT_OUT = "infrastructure_error"
_ERRORS = (_LEFT_OUT, "unexpected_error", "user_error")
_OF_MESSAGES = {Has.PROMPT, Has.REPLY, Has.TOOLS, Has.STOP, Has.SERVED}
_LIMITS = {
    "max_steps": "steps",
    "timeout": "time",
    "too_many_errors": "tool errors",
    "context_window_exceeded": "context",
}


class _Party(Struct, Incidental):
    llm: str | None = None
    implementation: str | None = None
    llm_args: dict[str, Any] | None = None


class _Environment(Struct, Incidental):
    domain_name: str = ""
    policy: str | None = None


class _Info(Struct):
    num_trials: Count = 1
    max_steps: int | None = None
    audio_native_config: Any = None
    agent_info: _Party = field(default_factory=_Party)
    user_info: _Party = field(default_factory=_Party)
    environment_info: _Environment = field(default_factory=_Environment)


class _Action(Struct):
    name: str = ""
    arguments: dict[str, Any] = {}


class _Criteria(Struct, Incidental):
    actions: list[_Action] | None = None
    communicate_info: list[str] | None = None
    nl_assertions: list[str] | None = None


class _Scenario(Struct, Incidental):
    instructions: str | dict[str, Any] = ""


class _Task(Struct):
    id: int | str
    user_scenario: _Scenario = field(default_factory=_Scenario)
    evaluation_criteria: _Criteria | None = None


class _Check(Struct, Incidental):
    info: str | None = None
    nl_assertion: str | None = None
    met: bool | None = None
    justification: str | None = None


class _Grading(Struct):
    reward: float
    reward_breakdown: dict[str, float] | None = None
    communicate_checks: list[_Check] | None = None
    nl_assertions: list[_Check] | None = None


class _Message(ChatMessage):
    id: str | None = None
    requestor: str | None = None
    error: bool | None = None
    usage: Any = None
    raw_data: Response | None = None


class _Outcome(Struct):
    task_id: int | str
    termination_reason: str
    trial: Count | None = None
    reward_info: _Grading | None = None


class _Simulation(_Outcome):
    messages: list[_Message] | None = None
    info: dict[str, Any] | None = None


class _Record(Struct):
    source: Source
    span: Span
    epoch: int
    question: str = ""
    target: str = ""


def read(results: Source | None, apart: Sequence[Source]) -> Contents:
    info, tasks, spans = _outline(results) if results else (_Info(), {}, [])
    places = [(results, span) for span in spans if results]
    outcomes = list(results.json_at(spans, _Outcome)) if results else []
    places += [(source, Span(0, source.size)) for source in apart]
    outcomes += [source.json(_Outcome) for source in apart]
    records, rewards = [], defaultdict[str, list[float]](list)
    for (source, span), outcome in zip(places, outcomes, strict=True):
        id = str(outcome.task_id)
        records.append(_Record(source, span, (outcome.trial or 0) + 1, *tasks.get(id, ())))
        if outcome.reward_info and outcome.termination_reason != _LEFT_OUT:
            rewards[id].append(outcome.reward_info.reward)
    passes = [list(map(succeeded, tries)) for tries in rewards.values()]
    agent, environment = info.agent_info, info.environment_info
    # A spoken conversation is stored as moments of audio, which are not read.
    has = HAS - _OF_MESSAGES if info.audio_native_config else HAS | _OF_MESSAGES
    header = Header.of(
        f"tau2 {environment.domain_name}".strip(),
        agent.llm or agent.implementation or "unknown",
        harness=HARNESS,
        has=has | ({Has.SETTINGS} if agent.llm else set()),
        scores=headlines([reward for tries in rewards.values() for reward in tries], passes),
        epochs=max([info.num_trials, *map(len, passes)]),
        ids=dict.fromkeys([*tasks, *(str(outcome.task_id) for outcome in outcomes)]),
        settings=shown_settings(agent.llm_args or {}),
        config=averaged(passes) | {"message_limit": info.max_steps},
        metadata={"chances": chances(passes), "user": info.user_info.llm},
    )
    keys = [(str(o.task_id), r.epoch) for o, r in zip(outcomes, records, strict=True)]
    size = sum(span.size for _, span in places)
    load = partial(_load, environment.policy)
    return Contents(header, records, load, size=size, keys=keys.copy)


def _outline(source: Source) -> tuple[_Info, dict[str, tuple[str, str]], list[Span]]:
    spans: dict[str | None, list[Span]] = {}
    with source.open() as file:
        outline = Outline(file)
        for key in outline.items():
            if key not in ("tasks", "simulations"):
                spans[key] = [outline.skip()]
            elif outline.peek() in (b"[", b""):
                spans[key] = [outline.skip() for _ in outline.items()]
            else:
                raise Malformed(f"`{key}` is not a list")
        outline.finish()
        if "info" not in spans:
            raise Malformed("it has no `info`")
    (info,) = source.json_at(spans["info"], _Info)
    tasks = source.json_at(spans.get("tasks", ()), _Task)
    return info, {str(task.id): _described(task) for task in tasks}, spans.get("simulations", [])


def _described(task: _Task) -> tuple[str, str]:
    """What the simulated user was told, and what the task wants."""
    told, criteria = task.user_scenario.instructions, task.evaluation_criteria or _Criteria()
    if isinstance(told, dict):
        told = "\n\n".join(
            str(text).strip() for key, text in told.items() if text and key != "domain"
        )
    actions = [(action.name, action.arguments) for action in criteria.actions or ()]
    words = [*(criteria.communicate_info or ()), *(criteria.nl_assertions or ())]
    return told, expected(actions, words)


def _load(policy: str | None, records: Iterable[_Record]) -> Iterator[Sample]:
    for source, group in groupby(records, key=lambda record: record.source):
        own = list(group)
        simulations = source.json_at([record.span for record in own], _Simulation)
        for record, simulation in zip(own, simulations, strict=True):
            yield _sample(policy, record, simulation)


def _sample(policy: str | None, record: _Record, simulation: _Simulation) -> Sample:
    transcript = _conversation(policy, simulation.messages or [])
    transcript.instruction = record.question or transcript.instruction
    ending, grading = simulation.termination_reason, simulation.reward_info
    scores = {}
    if grading and ending != _LEFT_OUT:
        scores[SCORER] = Score(grading.reward, explanation=_reasons(grading))
    cause = (simulation.info or {}).get("error")
    is_early = ending in _LIMITS or ending == "agent_error"
    is_ungraded = is_early and grading and not (grading.reward or grading.reward_breakdown)
    return transcript.sample(
        str(simulation.task_id),
        epoch=record.epoch,
        target=record.target,
        scores=scores,
        error=(f"{ending}: {cause}" if cause else ending) if ending in _ERRORS else None,
        limit=_LIMITS.get(ending),
        metadata={"task": simulation.task_id, "ungraded": ending if is_ungraded else None},
    )


def _conversation(policy: str | None, messages: list[_Message]) -> Transcript:
    """The user has tools too, in some domains. Their calls are not the agent's."""
    transcript = Transcript()
    if policy:
        transcript.tell("system", policy)
    for position, message in enumerate(messages):
        text, calls = message.text, message.requests()
        if message.role == "tool" and message.requestor == "user":
            transcript.tell("user", f"[the user's tool returns: {text}]")
        elif message.role == "tool":
            transcript.answer(text, message.id, ToolError(message=text) if message.error else None)
        elif message.role == "assistant" and (position or calls or message.usage):
            response = message.raw_data or Response()
            transcript.act(text, calls, None, response.stop, response.model)
        else:  # which takes in the greeting that the harness puts in the agent's mouth
            used = [f"[the user calls {c.function}({json.dumps(c.arguments)})]" for c in calls]
            transcript.tell(message.role, "\n".join(filter(None, (text, *used))))
    return transcript


def _reasons(grading: _Grading) -> str | None:
    lines = [f"{basis}: {value:g}" for basis, value in (grading.reward_breakdown or {}).items()]
    for check in [*(grading.communicate_checks or ()), *(grading.nl_assertions or ())]:
        verdict = "Met" if check.met else "Not met"
        lines.append(f"{verdict}: {check.nl_assertion or check.info}. {check.justification or ''}")
    return "\n".join(lines) or None
