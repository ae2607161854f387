"""SWE-bench's reports and predictions, with the trajectories of SWE-agent and mini-swe-agent."""

from ._gather import claims, gather
from ._harness import HARNESS
from ._run import read

__all__ = ["HARNESS", "SUFFIXES", "claims", "gather", "read"]

SUFFIXES = (".traj", ".pred")
