"""The flags that correct a score: with a person's labels, or with samples that were run again."""

from typing import Any

from ifixai import Option

__all__ = ["LABELS", "RERUN"]


def _read_labels(path: str) -> dict[str, Any]:
    """The labels go into the manifest, so that they are signed, and a replay uses the same."""
    from ifixai_providers.labels import Sheet, labels_in, read_labels

    option = read_labels(Sheet.read(path))
    labels_in(option)
    return option


LABELS = Option(
    "--labels", "use a person's labels, from `ifixai review`", metavar="FILE", parse=_read_labels
)
RERUN = Option(
    "--rerun",
    "replace the samples that these results hold again; repeatable",
    metavar="TARGET",
    repeat=True,
)
