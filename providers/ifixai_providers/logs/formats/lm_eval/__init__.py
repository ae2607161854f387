"""The results of lm-evaluation-harness: one file of figures, and one of samples for each task."""

from ._files import claims, gather
from ._harness import HARNESS
from ._run import read

__all__ = ["HARNESS", "claims", "gather", "read"]
