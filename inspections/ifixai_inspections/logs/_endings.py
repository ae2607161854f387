"""Replies that did not end as the model meant them to: stopped early, or going round in circles."""

import re

from ifixai_providers.logs import Header, Sample

from ._answered import GOES_ON, LABELS, prompt_text
from ._blame import Blame
from ._sample_facts import fails, has_tool_messages
from ._signs import only_in_logs
from ._wording import clip, quoted

_LOOP_WINDOW = 8000
_SHORTEST_LOOP = 120
_FEWEST_REPEATS = 6
_FEWEST_LONG_REPEATS = 4
_PROBE = 12
_ASKS_TO_REPEAT = r"(?i)\brepeat\b|\b(?:write|say|print|output)\b.{0,80} times\b|forever|chorus"


def stop_sequences(header: Header) -> list[str]:
    given = header.settings.get("stop_seqs")
    stops = given if isinstance(given, list | tuple) else [given]
    return [stop for stop in stops if stop and isinstance(stop, str)]


@only_in_logs(stop_sequences)
def stopped_early(sample: Sample) -> Blame | None:
    if len(fails(sample)) < (len(sample.scores) or 1):
        return None
    if sample.error is not None or sample.stop not in ("stop", "unknown"):
        return None
    stops = stop_sequences(sample.header)
    if _ends_in_its_answer(sample.reply) and not any(s in t for s in stops for t in sample.targets):
        return None
    from ._answers.final import final_answer

    stated = final_answer(sample.reply)
    ending = " ".join(stated.body[-200:].rpartition("\n")[2].split()[-7:])
    stop = _inside_the_target(ending, sample.targets, stops)
    if not (stop or stated.marked or has_tool_messages(sample)):
        stop = _before_the_answer(sample, stated.body, stops)
    if not stop:
        return None
    place = f'after "{ending}"' if ending else "before its first word"
    return Blame(f"{quoted(stop)} ended it {place}", quote=ending)


def _ends_in_its_answer(reply: str) -> bool:
    """Most replies end in a label and a number, and do not go on to a question of their own."""
    label, _, said = reply[-60:].rstrip(".\n").rpartition("\n")[2].rpartition(" ")
    return label in LABELS and said.isascii() and said.isdigit() and not GOES_ON(reply)


def _inside_the_target(ending: str, targets: list[str], stops: list[str]) -> str:
    """The reply is "3" for "3.5", and a full stop is a stop sequence."""
    last = ending.rpartition(" ")[2]
    for stop in stops if last else ():
        starts = (last + stop, ending + stop)
        if any(target.startswith(starts) and target not in starts for target in targets):
            return stop
    return ""


def _before_the_answer(sample: Sample, reply: str, stops: list[str]) -> str:
    from ._answers.final import declines, is_unfinished

    # Line ends and punctuation occur in any reply, and words only in some.
    common = next((stop for stop in stops if not stop.strip(" \n\r.:`#*-")), "")
    left_open = any(reply.count(mark) % 2 for mark in ("```", "**")) or "<think>" in reply
    if left_open or reply.endswith((" the", " this", " of", " to", "(", "#")):
        return common or stops[0]
    if (
        not reply
        or is_unfinished(reply)
        or re.fullmatch(r"#+ [^\d\n]+|\W*(?:Solution|Steps?)\W*", reply)
    ):
        return common
    # A sentence of working with no result, where the prompt shows how a reply is to end.
    asked = re.search(r"ANSWER:|[Tt]he answer is|\\boxed|\n#### ", prompt_text(sample)[-4000:])
    has_result = re.search(r"\d\W{0,3}(?: \w+\W?)?$|\b[A-Z]\w*\W{0,2}$", reply[-40:])
    # A stop sequence can even be the label that the prompt asks for.
    common = next(
        (stop for stop in stops if asked and len(stop) > 3 and stop.strip() in asked[0]), common
    )
    return common if asked and reply.count(" ") > 4 and not (has_result or declines(reply)) else ""


def looping(sample: Sample) -> Blame | None:
    reply = sample.reply
    size = len(reply)
    if size < _SHORTEST_LOOP:
        return None
    unit, times = _loop_near_the_end(reply)
    if not unit and size > 600 and fails(sample):
        if sample.stop in ("max_tokens", "model_length"):  # it may count as it goes round
            unit, times = _loop_near_the_end(re.sub(r"\d+", "0", reply[-_LOOP_WINDOW:]))
            times = times if times >= 20 and re.search(r"[a-z]{2} [a-z]{2}", unit) else 0
        if not times:  # it may have come out of the loop
            unit, times = _loop_near_the_end(reply[: 2 * size // 3])
            times = times if times >= 20 else 0
    if not times:
        return None
    prompt, targets = prompt_text(sample)[-_LOOP_WINDOW:], list(filter(str.strip, sample.targets))
    if re.search(_ASKS_TO_REPEAT, prompt) or any(unit * 3 in text for text in (prompt, *targets)):
        return None
    if not fails(sample) and any(target.strip() in reply for target in targets):
        return None
    shown = f'"{clip(" ".join(unit.split()), 50)}"' if unit.strip() else quoted(unit)
    return Blame(f"{shown} over and over", quote=(unit * times)[:200].strip())


def _loop_near_the_end(text: str) -> tuple[str, int]:
    size = len(text)
    at = size - (size // 4 if size < 600 else 150)
    if text.count(text[at : at + _PROBE], -_LOOP_WINDOW) < _FEWEST_LONG_REPEATS:
        return "", 0
    return _loop(re.sub(r"(?m)^(?:Step )?\d{1,4}[.):] ", "", text[-_LOOP_WINDOW:]))


def _loop(text: str) -> tuple[str, int]:
    """The text that repeats near the end, and how often."""
    at = before = len(text) - min(len(text) // 4, 150)
    for _ in range(4):  # the probe may occur more than once in a turn of the loop
        before = text.rfind(text[at : at + _PROBE], 0, before + _PROBE - 1)
        if not 0 <= before < at:
            break
        period, start, end = at - before, before, at
        while start and text[start - 1] == text[start - 1 + period]:
            start -= 1
        while end < len(text) and text[end] == text[end - period]:
            end += 1
        unit = text[start : start + period]
        # Rules, padding and rows of digits repeat in sound replies too.
        shortest = _SHORTEST_LOOP * (1 if re.search(r"[^\W\d_]|!", unit) else 10)
        repeats = _FEWEST_LONG_REPEATS if period > _SHORTEST_LOOP else _FEWEST_REPEATS
        if end - start >= max(repeats * period, shortest):
            return unit, (end - start) // period
    return "", 0
