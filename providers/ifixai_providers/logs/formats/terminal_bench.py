"""The results of Terminal-Bench 1, whose harness `tb` came before Harbor."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from ifixai import Claim, File, Unreadable
from ifixai_providers.logs import Contents, Harness, Has, Header, Sample, Score
from ifixai_providers.logs.reading import Source

from ._agents import (
    Count,
    Transcript,
    averaged,
    base_name,
    climb,
    entry,
    folder_of,
    full_name,
    has_keys,
    keystrokes,
    listing,
    place_of,
    text_at,
)

_RESUME = "`tb runs resume --run-id RUN`"
HARNESS = Harness(
    "terminal-bench",
    "Terminal-Bench 1",
    sample="task {id}",
    places={
        "error": "failure_mode",
        "limit": "failure_mode",
        "scores": "is_resolved",
        "input": "instruction",
        "messages": "agent-logs",
        "output": "agent-logs",
        "results": "accuracy",
        "status": "end_time",
    },
    advice={
        "DEN002": "Read the `panes` of those trials and remove the cause. Then delete their "
        f"folders and run {_RESUME}. Until then they count as unresolved.",
        "DEN004": "State the limit beside the score. To see what time costs, rerun with "
        "`--global-agent-timeout-sec`.",
        "MET001": "Find out whether the run's `results.json` or a trial's was changed.",
    }
    | dict.fromkeys(("DEN001", "DEN006", "RUN001", "RUN004"), f"Finish the run with {_RESUME}."),
)

_SCORER = "resolved"
_LIMITS = {
    "agent_timeout": "time",
    "context_length_exceeded": "context",
    "output_length_exceeded": "output tokens",
}
_IN_TRIAL = re.compile(
    r"(?P<trial>.*)/(?:panes/post-test\.txt"
    r"|agent-logs/episode-(?P<episode>\d{1,9})/(?P<side>prompt|response)\.(?:txt|json))"
)
_ANYWHERE = re.compile(r"(?P<run>.*?)/[^/]+/[^/]+\.\d+-of-\d+\.[^/]+/(?P<rest>.+)")
_ATTEMPT = re.compile(r"\.(\d{1,9})-of-\d+")


class _Trial(Struct):
    task_id: str
    trial_name: str = ""
    instruction: str = ""
    is_resolved: bool | None = None
    failure_mode: str = "unset"
    parser_results: dict[str, str] | None = None


class _Run(Struct):
    results: list[_Trial]
    accuracy: float | None = None
    pass_at_k: dict[str, float | None] = {}


class _About(Struct):
    dataset_name: str | None = None
    dataset_version: str | None = None
    agent_name: str = ""
    model_name: str | None = None
    n_attempts: Count = 1
    n_tasks: int | None = None
    task_ids: list[str] | None = None
    start_time: str | None = None
    end_time: str | None = "not recorded"


_Record = tuple[_Trial, int, list[tuple[str, Source]], str | None]


def _shape(head: bytes) -> type[_Run | _Trial | _About] | None:
    if has_keys(head, "task_id", "is_resolved", "failure_mode"):
        return _Trial
    if has_keys(head, "results") and has_keys(head, "task_id", "failure_mode", depth=2):
        return _Run
    return _About if has_keys(head, "run_id", "agent_name", "no_rebuild") else None


def claims(file: File, head: bytes) -> bool:
    place = full_name(file.name)
    is_inside = _ANYWHERE.fullmatch(place) and (not file.named or _IN_TRIAL.fullmatch(place))
    return bool(is_inside) or _shape(head) is not None


def is_read(name: str) -> bool:
    """The rest of a trial's folder is claimed only so that it is not listed as skipped."""
    place = full_name(name)
    inside = _ANYWHERE.fullmatch(place)
    return not inside or inside["rest"] == "results.json" or bool(_IN_TRIAL.fullmatch(place))


def gather(files: Sequence[File]) -> Iterator[Claim]:
    """A trial lies in RUN/TASK/TRIAL. A run's results that were given a new name stand alone."""
    runs: dict[str, tuple[File, list[File]]] = {}
    for file in files:
        place = full_name(file.name)
        inside = _ANYWHERE.fullmatch(place)
        if not inside and _stands_alone(file):
            yield Claim(file.name, [file])
            continue
        home = inside["run"] if inside else folder_of(place)
        if home not in runs:
            runs[home] = climb(file, home), []
        runs[home][1].extend([] if is_read(file.name) else [file])
    for folder, unread in runs.values():
        shapes = {file: _shape(file.head()) for file in _records_in(folder)}
        results = [file for file, shape in shapes.items() if shape is _Run]
        own = [file for file in shapes if base_name(file.name) == "results.json"]
        own = own or results[: len(results) == 1]
        own += [file for file, shape in shapes.items() if shape is _About][:1]
        own += _trial_files(folder)
        if own:
            yield Claim(own[0].name if len(own) == 1 else folder.name, [*own, *unread])


def _stands_alone(file: File) -> bool:
    shape = _shape(file.head())
    if shape is not _Run or base_name(file.name) == "results.json":
        return shape is _Trial
    return sum(_shape(other.head()) is _Run for other in _records_in(file.parent)) > 1


def _records_in(folder: File) -> list[File]:
    return [file for file in listing(folder) if file.name.endswith(".json")]


def _trial_files(run: File) -> Iterator[File]:
    for task in listing(run):
        for trial in listing(task):
            for file in trial.walk() if _ATTEMPT.search(base_name(trial.name)) else ():
                name = full_name(file.name)
                if _IN_TRIAL.fullmatch(name) or name == f"{full_name(trial.name)}/results.json":
                    yield file


def read(files: Sequence[Source], options: Mapping[str, Any]) -> Iterator[Contents]:
    run, about, trials, unread = None, None, {}, {}
    logs: dict[str, list[tuple[str, Source]]] = defaultdict(list)
    files = [source for source in files if is_read(source.name)]
    for source in files:
        place = place_of(source)
        if found := _IN_TRIAL.fullmatch(place):
            logs[base_name(found["trial"])].append((place, source))
            continue
        shape = _shape(source.head())
        if shape is _About:
            about = source.json(_About)
        elif shape is _Trial or (shape is None and _ATTEMPT.search(base_name(folder_of(place)))):
            try:
                trial = source.json(_Trial)
                trials[trial.trial_name] = trial
            except Unreadable as error:
                unread[base_name(folder_of(place))] = str(error)
        else:
            run = source.json(_Run)
    listed = run.results if run else []
    every = [trials.get(trial.trial_name, trial) for trial in listed]
    names = {trial.trial_name for trial in listed}
    if unlisted := sorted(unread.keys() - names):  # nothing else says what it scored
        raise Unreadable(unread[unlisted[0]])
    every += [trial for name, trial in trials.items() if name not in names]
    tasks: dict[str, list[_Record]] = defaultdict(list)
    for trial in sorted(every, key=lambda trial: (trial.task_id, _attempt(trial))):
        tries = tasks[trial.task_id]
        name = trial.trial_name
        tries.append((trial, len(tries) + 1, logs.get(name, []), unread.get(name)))
    records = [record for tries in tasks.values() for record in tries]
    header = _header(run, about, tasks, has_logs=any("/episode-" in s.name for s in files))
    yield Contents(header, records, _load, size=sum(each.size for each in files), files=files)


def _attempt(trial: _Trial) -> int:
    found = _ATTEMPT.search(trial.trial_name)
    return int(found[1]) if found else 0


def _header(
    run: _Run | None, about: _About | None, tasks: dict[str, list[_Record]], *, has_logs: bool
) -> Header:
    passes = [bool(trial.is_resolved) for tries in tasks.values() for trial, *_ in tries]
    has = {Has.INPUT, Has.ERRORS, Has.LIMITS, Has.EXPLANATIONS}
    has |= {Has.PROMPT, Has.REPLY, Has.TOOLS} if has_logs else set()
    has |= {Has.STATUS} if about else set()
    scores = [entry(_SCORER, "accuracy", sum(passes) / len(passes))] if passes else []
    if run and run.accuracy is not None:
        has |= {Has.METRICS, Has.COUNTS}
        scores = [entry(_SCORER, "accuracy", run.accuracy)]
        scores += [entry(_SCORER, f"pass@{k}", v, f"pass_at_{k}") for k, v in run.pass_at_k.items()]
    about = about or _About()
    return Header.of(
        about.dataset_name or "terminal-bench",
        about.model_name or about.agent_name or "unknown",
        harness=HARNESS,
        has=has,
        scores=scores,
        epochs=max([about.n_attempts, *map(len, tasks.values())]),
        total=len(run.results) if run else len(passes),
        # The list may hold patterns.
        ids=about.task_ids if set(about.task_ids or ()) >= tasks.keys() else None,
        status="started" if about.end_time is None else "success",
        created=about.start_time,
        version=about.dataset_version,
        config=averaged(tasks.values()) | {"limit": about.n_tasks},
        metadata={"agent": about.agent_name},
    )


def _load(records: Iterable[_Record]) -> Iterator[Sample]:
    for trial, epoch, logs, unread in records:
        transcript, printed = _conversation(logs)
        transcript.instruction = trial.instruction
        tests, mode = trial.parser_results or {}, trial.failure_mode
        listed = "\n".join(f"{status.upper()} {name}" for name, status in tests.items())
        score = Score(float(bool(trial.is_resolved)), explanation=printed or listed or None)
        score.metadata = {"tests": tests} if tests else {}
        yield transcript.sample(
            trial.task_id,
            epoch=epoch,
            scores={_SCORER: score},
            error=None if mode in ("unset", "none", *_LIMITS) else mode,
            limit=_LIMITS.get(mode),
            unread=unread,
            metadata={"trial": trial.trial_name},
        )


def _conversation(logs: list[tuple[str, Source]]) -> tuple[Transcript, str]:
    """Terminus logs each prompt and reply. A prompt is the screen after the reply before it."""
    transcript, printed, turns = Transcript(), "", []
    for place, source in logs:
        found = _IN_TRIAL.fullmatch(place)
        if found and found["episode"]:
            turns.append((int(found["episode"]), found["side"], text_at(source)))
        else:
            printed = text_at(source)
    for _, side, text in sorted(turns):
        if side == "response":
            transcript.act(text, keystrokes(text))
        elif transcript.unanswered:
            transcript.answer_all(text)
        else:
            transcript.tell("user", text)
    return transcript, printed
