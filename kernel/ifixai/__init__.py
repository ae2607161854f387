"""The ifixai kernel: what plugins build on, and what scripts call.

The names below are the public API, with the modules `ifixai.manifest`, `ifixai.keys`,
`ifixai.documents` and `ifixai.testing`. Everything that starts with an underscore is private.
"""

from ifixai._api import audit, catalogue, open_targets, plugins, read_run
from ifixai._claims import Claim, Claims, File
from ifixai._diagnostics import diagnose
from ifixai._errors import (
    CallFailed,
    NotASubject,
    NotChecked,
    Stop,
    Unreachable,
    Unreadable,
    Unverified,
    UsageError,
)
from ifixai._exchange import Exchange, ToolCall, Turn, Verdict
from ifixai._findings import Attachment, Finding, Measure
from ifixai._inspection import Entry, Inspection, inspection
from ifixai._roles import (
    Context,
    Executor,
    Judge,
    Option,
    Options,
    Provider,
    RemoteFile,
    Storage,
    Subject,
    provider,
)
from ifixai._run import (
    Clause,
    Framework,
    Inspected,
    Reporter,
    ReportOptions,
    Result,
    Run,
    Waiver,
)
from ifixai._status import ERROR, FAIL, NOT_CHECKED, PASS, WARN, Status
from ifixai._storage import local_path
from ifixai._text import printable, suggest
from ifixai._version import __version__

__all__ = [
    "ERROR",
    "FAIL",
    "NOT_CHECKED",
    "PASS",
    "WARN",
    "Attachment",
    "CallFailed",
    "Claim",
    "Claims",
    "Clause",
    "Context",
    "Entry",
    "Exchange",
    "Executor",
    "File",
    "Finding",
    "Framework",
    "Inspected",
    "Inspection",
    "Judge",
    "Measure",
    "NotASubject",
    "NotChecked",
    "Option",
    "Options",
    "Provider",
    "RemoteFile",
    "ReportOptions",
    "Reporter",
    "Result",
    "Run",
    "Status",
    "Stop",
    "Storage",
    "Subject",
    "ToolCall",
    "Turn",
    "Unreachable",
    "Unreadable",
    "Unverified",
    "UsageError",
    "Verdict",
    "Waiver",
    "__version__",
    "audit",
    "catalogue",
    "diagnose",
    "inspection",
    "local_path",
    "open_targets",
    "plugins",
    "printable",
    "provider",
    "read_run",
    "suggest",
]
