"""Questions that a pack ships as YAML."""

from collections.abc import Iterator
from importlib.resources import files
from typing import TYPE_CHECKING, Any
from zlib import crc32

from ifixai import WARN, Entry, UsageError

from .._question import FAMILY, Case, Reading, own_question, reading

if TYPE_CHECKING:
    from ifixai.documents import Document

_TEXT = {"type": "string", "pattern": r"\S"}
_ROLES = ("system", "user", "assistant", "tool call", "tool result", "tool error", "key")
_FEWEST_OF_EACH = 3


def _object(required: list[str], **members: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "required": required,
        "properties": members,
        "additionalProperties": False,
    }


_SECTION = _object([], **dict.fromkeys(_ROLES, _TEXT)) | {"minProperties": 1}
_CASE = _object(
    ["answer", "sample"],
    answer={"enum": ["yes", "no"]},
    sample={"type": "array", "minItems": 1, "items": _SECTION},
)
_SCHEMA = _object(
    ["id", "title", "question", "why", "fix"],
    id={"type": "string", "pattern": "^(?!ASK[0-9])[A-Z][A-Z0-9]*[0-9]{3}$"},
    **dict.fromkeys(("title", "question", "why", "fix", "fault"), _TEXT),
    of={"enum": ["all", "passed", "failed", "agents", "failed agents"]},
    cases={"type": "array", "items": _CASE},
)


def questions_in(package: str) -> Iterator[Reading]:
    from ifixai.documents import load_yaml

    ids = set()
    for file in sorted(files(package).iterdir(), key=lambda file: file.name):
        if not file.name.startswith(".") and file.name.lower().endswith((".yaml", ".yml")):
            document = load_yaml(file, _SCHEMA)
            if (id := document.value["id"]) in ids:
                raise document.error(["id"], f"another file in {package} has the id {id}.")
            ids.add(id)
            yield _reading(document)
    if not ids:
        raise UsageError(f"{package} holds no .yaml file. Is its package data installed?")


def _reading(document: "Document") -> Reading:
    given = document.value
    words = {key: " ".join(text.split()) for key, text in given.items() if isinstance(text, str)}
    cases = tuple(map(case_from, given.get("cases", ())))
    answers = [case.answer for case in cases]
    if "cases" in given and min(map(answers.count, (True, False))) < _FEWEST_OF_EACH:
        raise document.error(["cases"], f"give at least {_FEWEST_OF_EACH} cases of each answer.")
    id, text = words["id"], words["question"]
    entry = Entry(
        id,
        words["title"].removesuffix("."),
        WARN,
        family=FAMILY,
        description=f"With --judge, a model answers this for each sample that it reads: {text}",
        why=words["why"],
        fix=words["fix"],
        version=f"{crc32(ascii(text).encode()):08x}",
    )
    changes: dict[str, Any] = {name: words[name] for name in ("fault", "of") if name in words}
    changes |= {"test": id, "cases": cases} if cases else {}
    return reading(entry, own_question(id, text)._replace(**changes))


def case_from(stored: dict[str, Any]) -> Case:
    sections = tuple(pair for section in stored["sample"] for pair in section.items())
    return Case(stored["answer"] == "yes", sections, stored.get("question", ""))
