"""Static checks of a contract, shared by `ix assure` and the contract inspections."""

from ix.assurance.profiles import COGNITION_PROFILE, DEFAULT_PROFILE, PROFILES, assure
from ix.assurance.report import AssuranceReport, Check

__all__ = ["COGNITION_PROFILE", "DEFAULT_PROFILE", "PROFILES", "AssuranceReport", "Check", "assure"]
