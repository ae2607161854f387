"""The conversion, reducers and metrics that the checks share with the log provider."""

from ifixai_statistics.scores import (
    AVERAGING,
    METRICS,
    PICKING,
    Unknown,
    agree,
    bootstrap_slack,
    convert,
    counted,
    is_counting,
    is_determined,
    is_known,
    is_unscored,
    reduce,
)

__all__ = [
    "AVERAGING",
    "METRICS",
    "PICKING",
    "Unknown",
    "agree",
    "bootstrap_slack",
    "convert",
    "counted",
    "is_counting",
    "is_determined",
    "is_known",
    "is_unscored",
    "reduce",
]
