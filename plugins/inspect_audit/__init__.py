"""The Python API of the `inspect-audit` tool, served by ifixai's log inspections.

report = audit_paths(["run.eval"])
if report.overall >= Status.WARN:
    print(to_text(report))
"""

from ifixai import __version__
from inspect_audit import _audit
from inspect_audit._audit import audit_paths
from inspect_audit._formats import to_dict, to_json, to_text
from inspect_audit._report import AuditReport, CheckResult, CheckSpec, Finding, Status

__all__ = [
    "CATALOG",
    "AuditReport",
    "CheckResult",
    "CheckSpec",
    "Finding",
    "Status",
    "__version__",
    "audit_paths",
    "to_dict",
    "to_json",
    "to_text",
]

CATALOG: dict[str, CheckSpec]
"""Every check that `audit_paths` runs, by id."""


def __getattr__(name: str) -> object:
    """CATALOG is built on first use, so that a broken pack fails an audit and not the import."""
    if name == "CATALOG":
        return _audit.catalog()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
