"""A request's state, with its instance's statistics, as a sample."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from ifixai_providers.logs import Content, Message, Sample, Score
from ifixai_providers.logs.formats._text import NOT_EXTRACTED, letter
from ifixai_providers.logs.reading import Source, Span

from ._records import Adapter, Completion, State

EXACT = "exact_match"

_STOPS = {"length": "max_tokens", "max_tokens": "max_tokens", "content_filter": "content_filter"}
# A pattern from a file could take for ever, so only the plain ones that HELM ships are run.
_PLAIN_PATTERN = re.compile(r"(?:\\b)?\(?(?:\[[\w-]+\]|\w(?:\|\w)*)\)?(?:\\b)?")


class Trial(Struct, gc=False):
    """One instance in one trial. `values` are its statistics, and `span` is its first request."""

    id: str
    epoch: int
    split: str
    span: Span | None = None
    values: dict[str, float] = {}


class Reading(Struct, frozen=True):
    """`scorers` has each split's statistics, with the scorer's name for each.

    With `marks`, no scores are stored, and a choice is marked as HELM would mark it.
    """

    source: Source | None
    adapter: Adapter
    scorers: Mapping[str, Mapping[str, str]]
    marks: bool = False


def is_separate(adapter: Adapter) -> bool:
    """Whether each option is a request of its own, and the model writes nothing."""
    return "separate" in adapter.method or adapter.method == "ranking_binary"


def can_mark(adapter: Adapter) -> bool:
    pattern = adapter.output_mapping_pattern
    is_plain = not pattern or (
        bool(_PLAIN_PATTERN.fullmatch(pattern)) and pattern.count("(") == pattern.count(")")
    )
    return is_plain and adapter.method.removesuffix("_multimodal") == "multiple_choice_joint"


def load(reading: Reading, trials: Sequence[Trial]) -> Iterator[Sample]:
    spans = [trial.span for trial in trials if trial.span]
    states = reading.source.json_at(spans, State) if reading.source else iter(())
    for trial in trials:
        named = reading.scorers[trial.split].items()
        scores = {scorer: Score(trial.values[n]) for n, scorer in named if n in trial.values}
        if trial.span:
            yield _sample(reading, trial, next(states), scores)
        else:
            about = {"split": trial.split}
            yield Sample.of(trial.id, epoch=trial.epoch, scores=scores, messages=[], metadata=about)
    next(states, None)  # lets the file be checked and closed


def _sample(reading: Reading, trial: Trial, state: State, scores: dict[str, Score]) -> Sample:
    adapter, references = reading.adapter, state.instance.references
    right = [each.text for each in references if "correct" in each.tags]
    options = list(_by_label(state).values())
    if is_separate(adapter) or (not options and "multiple_choice" in adapter.method):
        options = [each.text for each in references]
    # An option that repeats the right one's text counts too, but is not the key.
    tagged = [at for at, each in enumerate(references) if "correct" in each.tags]
    if options != [each.text for each in references]:
        tagged = [at for at, option in enumerate(options) if option in right]
    targets = list(map(letter, tagged)) if options else right
    completions = state.result.completions if state.result and not is_separate(adapter) else []
    best = max(completions, key=lambda each: each.logprob, default=None)
    stop, picked = _stop(best, state), _picked(adapter, trial, state, best, len(options))
    if reading.marks and state.output_mapping:
        is_right = picked is not None and options[picked] in right
        scores[reading.scorers[trial.split][EXACT]] = Score(float(is_right))
    is_unread = picked is None and bool(state.output_mapping) and can_mark(adapter)
    if picked is not None and stop == "max_tokens":
        stop = "stop"  # one token is all that a letter needs
    for score in scores.values():
        score.answer = None if picked is None else letter(picked)
        if is_unread and best and best.text.strip() and stop != "max_tokens" and not score.value:
            score.reason = NOT_EXTRACTED
    messages = _prompt(state)
    return Sample.of(
        trial.id,
        epoch=trial.epoch,
        input=_question(state) or messages,
        target=targets[0] if len(targets) == 1 else targets or "",
        choices=options,
        reply=best.text if best else None,
        stop=stop,
        messages=[*messages, Message("assistant", best.text, "generate")] if best else messages,
        scores=scores,
        error=_error(state),
        metadata={"split": trial.split, "prompt_truncated": state.prompt_truncated},
    )


def _picked(
    adapter: Adapter, trial: Trial, state: State, best: Completion | None, options: int
) -> int | None:
    if best is None:
        position = trial.values.get("predicted_index", -1)
        return int(position) if 0 <= position < options else None
    label, pattern = best.text.strip(), adapter.output_mapping_pattern
    if pattern and can_mark(adapter):
        try:
            label = found[0] if (found := re.search(pattern, label)) else ""
        except re.error:
            return None
    labels = list(_by_label(state))
    return labels.index(label) if label in labels else None


def _by_label(state: State) -> dict[str, str]:
    """Letters and numbers have an order, whatever a tool that rewrote the file did to its keys."""
    mapping = state.output_mapping or {}
    if not all(each.isascii() and (len(each) == 1 or each.isdigit()) for each in mapping):
        return mapping
    return {label: mapping[label] for label in sorted(sorted(mapping), key=len)}


def _stop(best: Completion | None, state: State) -> str:
    """Some clients give no reason, and then a reply that used every token was cut."""
    if best is None:
        return "unknown"
    ending = best.finish_reason
    reason = ending if ending is None or isinstance(ending, str) else ending.reason
    if reason and reason != "unknown":
        return _STOPS.get(reason.lower(), "stop")
    most = state.request.max_tokens
    return "max_tokens" if most and len(best.tokens) >= most else "unknown"


def _error(state: State) -> str | None:
    if state.result is None:
        return "the request was not sent, as with --dry-run"
    return None if state.result.success else state.result.error or "the request failed"


def _question(state: State) -> str:
    given = state.instance.input
    if isinstance(given, str):
        return given
    return given.text or next((turn.text for turn in reversed(given.messages)), "")


def _prompt(state: State) -> list[Message]:
    request = state.request
    if request.messages:
        return [Message(turn.role, turn.text, "input") for turn in request.messages]
    content: Any = request.prompt
    if request.multimodal_prompt:
        content = [
            Content("document", document=part.location)
            if part.text is None
            else Content(text=part.text)
            for part in request.multimodal_prompt.media_objects
        ]
    return [Message("user", content, "input")]
