"""lm-eval's ways from the rows' values to a headline, other than the mean."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import exp, fsum, log, sqrt
from typing import Any

Values = Sequence[Any]


def _f1(pairs: Values) -> float:
    """Of the class 1, from pairs of gold and prediction."""
    if not {label for pair in pairs for label in pair} <= {0, 1}:
        raise ValueError("there are more than two classes")
    hits = sum(gold == picked == 1 for gold, picked in pairs)
    claimed = sum(gold + picked for gold, picked in pairs)
    return 2 * hits / claimed if claimed else 0.0


def _matthews(pairs: Values) -> float:
    golds, picks = (Counter(side) for side in zip(*pairs, strict=True))
    size, hits = len(pairs), sum(gold == picked for gold, picked in pairs)

    def spread(one: Counter[Any], other: Counter[Any]) -> int:
        return size * size - sum(count * other[label] for label, count in one.items())

    scale = sqrt(spread(golds, golds) * spread(picks, picks))
    return (spread(golds, picks) - size * (size - hits)) / scale if scale else 0.0


def _per_unit(pairs: Values) -> float:
    """From pairs of a log-likelihood and a number of words or bytes."""
    return fsum(value for value, _ in pairs) / fsum(units for _, units in pairs)


def _perplexity(values: Values) -> float:
    return exp(-fsum(values) / len(values))


def _weighted_perplexity(pairs: Values) -> float:
    return exp(-_per_unit(pairs))


def _bits_per_byte(pairs: Values) -> float:
    return -_per_unit(pairs) / log(2)


def _pooled(lists: Values) -> float:
    """IFEval's share of instructions, of which a question has several."""
    return fsum(map(sum, lists)) / sum(map(len, lists))


AGGREGATIONS: dict[str, Callable[[Values], float]] = {
    "f1": _f1,
    "matthews_corrcoef": _matthews,
    "perplexity": _perplexity,
    "weighted_perplexity": _weighted_perplexity,
    "bits_per_byte": _bits_per_byte,
    "agg_inst_level_acc": _pooled,
}
DEFAULTS = {
    **dict.fromkeys(("acc", "acc_norm", "acc_bytes", "acc_mutual_info", "exact_match"), "mean"),
    **dict.fromkeys(("word_perplexity", "byte_perplexity"), "weighted_perplexity"),
    **{name: name for name in ("f1", "perplexity", "bits_per_byte")},
    "mcc": "matthews_corrcoef",
}
"""The aggregation of a metric whose task names none."""
