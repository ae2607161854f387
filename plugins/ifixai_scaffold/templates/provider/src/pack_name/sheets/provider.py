"""Opens `pack-name:FILE`, a CSV sheet of graded answers."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from math import isfinite

from ifixai import Options, Unreadable, local_path, provider


@dataclass(frozen=True)
class Row:
    """What each inspection's `scan` receives."""

    line: int
    id: str
    score: float


@dataclass(frozen=True)
class Sheet:
    """What each inspection's body receives. The kernel needs these three members; add your own."""

    name: str
    sha256: str
    parts: list[Callable[[], Iterator[Row]]]


@provider("pack-name", scheme=True)
def open_sheet(target: str, options: Options) -> Iterator[Sheet]:
    try:
        with local_path(target.partition(":")[2]) as path:
            content = path.read_bytes()
        text = content.decode("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise Unreadable(str(error)) from None  # A FAIL. Any other exception is an ERROR.
    # A part must be picklable: a partial is, and a lambda is not.
    yield Sheet(target, sha256(content).hexdigest(), [partial(read_rows, text)])


def read_rows(text: str) -> Iterator[Row]:
    rows = csv.DictReader(io.StringIO(text, newline=""), restval="")
    try:
        rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
        if not {"id", "score"} <= {*rows.fieldnames}:
            raise ValueError("the first line must name the columns id and score, with commas")
        for row in rows:
            if not isfinite(score := float(row["score"])):
                raise ValueError(f"the score is {score}")
            yield Row(rows.line_num, row["id"].strip(), score)
    except (ValueError, csv.Error) as error:
        raise Unreadable(f"line {rows.line_num}: {error}") from None
