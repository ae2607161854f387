"""Rows as text for a terminal, as JSON Lines, as CSV, and as ids."""

import csv
import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from string import ascii_uppercase
from typing import Any

from ifixai import printable
from ifixai.commands import say

Rows = Iterable[dict[str, Any]]

_COLUMNS = (
    *("subject", "task", "model", "id", "epoch", "input", "choices", "target", "output"),
    *("scores", "error", "checks", "doubtful"),
)
# The last four are the full-width forms, which some spreadsheets also evaluate.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
_LABEL_WIDTH = 12
_LONGEST_IN_LIST = 400


def write_json(rows: Rows) -> None:
    for row in rows:
        print(json.dumps(row))


def write_csv(rows: Rows) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    rest = iter(rows)
    first = list(islice(rest, 1))  # so that a target that cannot be read prints no header
    columns = (*_COLUMNS, "verdicts") if first and "verdicts" in first[0] else _COLUMNS
    writer.writerow(columns)
    for row in chain(first, rest):
        writer.writerow([_cell(" ".join(row[c]) if c == "checks" else row[c]) for c in columns])


def _cell(value: Any) -> Any:
    """A leading apostrophe makes a spreadsheet take a would-be formula as text."""
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False) if value else ""
    if not isinstance(value, str):
        return value
    text = "\n".join(map(printable, value.replace("\r\n", "\n").split("\n")))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def write_ids(rows: Rows) -> None:
    """One line, as `inspect eval --sample-id` takes it: with several tasks, each is `task:id`."""
    pairs = dict.fromkeys((row["task"], row["id"]) for row in rows)
    several = len({task for task, _ in pairs}) > 1
    ids = [f"{task}:{id}" if several else id for task, id in pairs]
    if ambiguous := [id for id in ids if "," in id]:
        say(f"The id {ambiguous[0]} holds a comma, so this list is ambiguous. Use --json.")
    if ids:
        print(printable(",".join(ids)))


def write_text(rows: Rows) -> None:
    width, subject = max(40, shutil.get_terminal_size((100, 24)).columns), None
    for row in rows:
        if row["subject"] != subject:
            subject = row["subject"]
            about = ", ".join(filter(None, (row["task"], row["model"])))
            print(printable(f"{subject} ({about})"), end="\n\n")
        epoch = f", epoch {row['epoch']}" if row["epoch"] not in (1, None) else ""
        print(printable(f"Sample {row['id']}{epoch}"))
        for label, text in _fields(row):
            print(*_labelled(label, text, width), sep="\n")
        print()


def _fields(row: dict[str, Any]) -> Iterator[tuple[str, str]]:
    whole = "conversation" in row
    shown = str if whole else _shortened
    if row["input"]:
        yield "Question", shown(row["input"])
    for letter, option in zip(ascii_uppercase, row["choices"], strict=False):
        yield "", f"{letter}) {shown(option)}"
    if target := row["target"]:
        yield "Target", shown(target if isinstance(target, str) else " | ".join(target))
    if picks := row.get("picked"):
        alike = len(set(picks.values())) == 1
        named = (pick if alike else f"{pick} by {scorer}" for scorer, pick in picks.items())
        yield "Picked", ", ".join(dict.fromkeys(named))
    elif row["output"] is not None:
        yield "Reply", shown(row["output"]) if row["output"].strip() else "(empty)"
    if row["error"] is not None:
        yield "Error", shown(row["error"])
    for scorer, value in row["scores"].items():
        spelt = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        yield "Score", shown(f"{scorer}: {'unscored' if value is None else spelt}")
        if (why := row.get("explanations", {}).get(scorer)) and why != row["output"]:
            yield "", why
    yield from map(_verdict, row.get("verdicts", ()))
    for blame in () if "verdicts" in row else row["blames"]:
        scorer = blame["scorer"] if len(row["scores"]) > 1 else None
        words = ": ".join(filter(None, (scorer, blame["detail"])))
        quote = blame["quote"] not in blame["detail"] and f' ("{blame["quote"]}")'
        yield blame["check"], _shortened(words + (quote or "")) or "blames this sample"
    if whole:
        yield from _turns(row["conversation"])


def _verdict(said: dict[str, Any]) -> tuple[str, str]:
    """A built-in question is put in its first words; the rest of it instructs the judge."""
    question = "".join(said["question"].partition("?")[:2])
    answer = said["answer"].title() if said["answer"] else f"Unmeasured: {said['problem']}"
    quote = said["quote"] and f'("{said["quote"]}")'
    words = (_shortened(question), f"{answer}.", said["reason"], quote)
    return said["check"] + " *" * said["blamed"], " ".join(filter(None, words))


def _turns(turns: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for turn in turns:
        yield "", ""
        role = "tool error" if turn.get("is_error") else turn.get("role", "")
        parts = [f"(reasoning) {turn['reasoning']}"] if "reasoning" in turn else []
        parts += [turn["text"]] if "text" in turn else []
        for call in turn.get("calls", ()):
            arguments = call.get("raw") or json.dumps(call.get("arguments"), ensure_ascii=False)
            parts.append(f"-> {call.get('name')}({arguments})")
        yield role, "\n".join(parts)


def _shortened(text: str) -> str:
    """On one line, with both ends: a question comes last in a prompt, and an answer in a reply."""
    half = _LONGEST_IN_LIST // 2
    if len(text) > _LONGEST_IN_LIST + 50:
        text = f"{text[:half]} [... {len(text) - 2 * half:,} characters ...] {text[-half:]}"
    return " ".join(text.split())


def _labelled(label: str, text: str, width: int) -> Iterator[str]:
    """Every line is indented, so that a sample's text cannot pass for a heading or a score."""
    room = width - _LABEL_WIDTH - 3
    for line in text.expandtabs(4).splitlines() or [""]:
        line = printable(line)
        # Wrapping by words takes time that grows with the square of the longest word.
        for start in range(0, max(1, len(line)), 100 * room):
            piece = line[start : start + 100 * room]
            for part in textwrap.wrap(piece, room, break_on_hyphens=False) or [""]:
                yield f"  {printable(label):<{_LABEL_WIDTH}} {part}".rstrip()
                label = ""
