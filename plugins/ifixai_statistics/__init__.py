"""The statistics that checks and commands share, in plain Python, so that a run loads no numpy."""

from ._distributions import LEVEL, Z, binomial_tail, critical_t, t_tails
from ._means import clustered_stderr, mean, stderr, variance, wilson
from ._paired import Estimate, holm, mcnemar, paired_t

__all__ = [
    "LEVEL",
    "Estimate",
    "Z",
    "binomial_tail",
    "clustered_stderr",
    "critical_t",
    "holm",
    "mcnemar",
    "mean",
    "paired_t",
    "stderr",
    "t_tails",
    "variance",
    "wilson",
]
