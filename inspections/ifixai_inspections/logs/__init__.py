"""Checks on eval results, a module for each family, and the means to write more.

A check on one sample at a time is a `rule`:

    @rule("ACME001", WARN, needs={Has.REPLY}, fault="were refused", doubt="refusals")
    def nothing_is_refused(sample: Sample) -> bool: ...

One that needs the whole log is a `log_rule`, and one that needs no samples is a `header_rule`.
A `ScoreTable` holds what they found, with each sample's numbers, for code outside a run.
"""

from ._blame import Blame, Fact, When
from ._evidence import Evidence, require
from ._given import Given
from ._layout import layout_of
from ._masking import masked
from ._rules import header_rule, log_rule, rule
from ._sample_facts import REPLIED, SCORED, USED_TOOLS, fails, number, passes, per_sample
from ._score_columns import Scores
from ._score_table import Objection, Row, ScoreTable
from ._wording import clip, plural, quoted

__all__ = [
    "REPLIED",
    "SCORED",
    "USED_TOOLS",
    "Blame",
    "Evidence",
    "Fact",
    "Given",
    "Objection",
    "Row",
    "ScoreTable",
    "Scores",
    "When",
    "clip",
    "fails",
    "header_rule",
    "layout_of",
    "log_rule",
    "masked",
    "number",
    "passes",
    "per_sample",
    "plural",
    "quoted",
    "require",
    "rule",
]
