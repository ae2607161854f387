"""Tails and critical values."""

from functools import cache
from math import exp, lgamma, log, log1p, sqrt

LEVEL = 0.05
Z = 1.959963984540054


def binomial_tail(count: int, trials: int, chance: float) -> float:
    """The probability of `count` successes or more."""
    if not 0 < count <= trials:
        return float(count <= 0)
    return beta(chance, count, trials - count + 1)


def t_tails(t: float, freedom: int) -> float:
    """The two-sided p of Student's t."""
    return beta(freedom / (freedom + t * t), freedom / 2, 0.5)


@cache
def critical_t(freedom: int) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    low, high = Z, 13.0  # the values for endless degrees of freedom, and just past that for one
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if t_tails(middle, freedom) > LEVEL else (low, middle)
    return high


def beta(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its continued fraction."""
    if not 0 < x < 1:
        return x
    if x > (a + 1) / (a + b + 2):  # it converges quickly only below this point
        return 1 - beta(1 - x, b, a)
    # The depth that it needs grows with the square root of the parameters.
    tail = 1.0
    for m in range(30 + int(2 * sqrt(max(a, b))), -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        tail = 1 + odd / (1 + even / tail)
    scale = lgamma(a + b) - lgamma(a + 1) - lgamma(b) + a * log(x) + b * log1p(-x)
    return exp(scale) / tail
