"""The results of HELM: a folder for each run, with its requests and its statistics."""

from ._files import claims, gather
from ._harness import HARNESS
from ._run import read

__all__ = ["HARNESS", "claims", "gather", "read"]
