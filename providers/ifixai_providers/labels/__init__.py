"""The labels file: a CSV of a person's verdicts on samples, which carries the design of its draw.

It is a stored format. Every later release must read what this one writes.
"""

from ._design import GRADES, Design, Stratum, digest
from ._key import Key, Likeness, id_digest, likeness, reply_of
from ._labels import BAD, SKIP, TRUTH, Label, bad_ids, labels_in, read_labels
from ._sheet import Sheet, as_cell

__all__ = [
    "BAD",
    "GRADES",
    "SKIP",
    "TRUTH",
    "Design",
    "Key",
    "Label",
    "Likeness",
    "Sheet",
    "Stratum",
    "as_cell",
    "bad_ids",
    "digest",
    "id_digest",
    "labels_in",
    "likeness",
    "read_labels",
    "reply_of",
]
