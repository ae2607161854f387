"""Harbor's jobs, Terminal-Bench 2 among them, and trajectories in its format ATIF."""

from ._gather import claims, gather
from ._harness import HARNESS
from ._job import read
from ._layout import is_read

__all__ = ["HARNESS", "claims", "gather", "is_read", "read"]
