"""The samples that a finding carries as its evidence."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from ifixai import Finding
from ifixai_reporters._conversation import Remark, shorten

# In the order shown, and then in the order in which a quotation is looked for.
_PARTS = ("question", "target", "reply", "call")
_LIKELIEST = ("call", "reply", "question", "target")
_LONGEST_LINE = 240


class Excerpt(NamedTuple):
    title: str
    remarks: list[Remark]

    @property
    def lines(self) -> list[Remark]:
        """Each part on one short line."""
        return [shorten(remark, _LONGEST_LINE, one_line=True) for remark in self.remarks]


def excerpts(finding: Finding) -> list[Excerpt]:
    given = finding.data.get("excerpts")
    samples = given if isinstance(given, list | tuple) else ()
    return [_excerpt(sample) for sample in samples if isinstance(sample, Mapping)]


def _excerpt(sample: Mapping[str, Any]) -> Excerpt:
    texts = {part: _text(sample.get(part)) for part in _PARTS}
    said = {part: Remark(part, text) for part, text in texts.items() if text}
    if sample.get("reply") == "":
        said["reply"] = Remark("reply", "(empty)")
    remarks = [said[part] for part in _PARTS if part in said]
    if quote := _text(sample.get("quote")):
        if part := next((part for part in _LIKELIEST if quote in texts[part]), None):
            remarks[remarks.index(said[part])] = Remark(part, *texts[part].rpartition(quote))
        else:  # It comes from elsewhere in the sample, such as a tool's result.
            remarks.append(Remark("evidence", "", quote))
    title = [f"Sample {sample.get('id', '')}".strip()]
    if sample.get("epoch") not in (None, 1):
        title.append(f"epoch {sample['epoch']}")
    if score := _text(sample.get("score")):
        title.append(f"scored {score}")
    return Excerpt(", ".join(title), remarks)


def _text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list | tuple):
        return " | ".join(map(_text, value))
    return json.dumps(value, ensure_ascii=False)
