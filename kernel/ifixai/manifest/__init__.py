"""The signed, hash-linked ledger behind runs, evidence bundles and gate receipts."""

from ifixai._record import Record
from ifixai.manifest._lines import BrokenRule, open_line, sign, sign_line
from ifixai.manifest._reader import FILE_NAME, Verification, read_blob, verify
from ifixai.manifest._writer import Writer

__all__ = [
    "FILE_NAME",
    "BrokenRule",
    "Record",
    "Verification",
    "Writer",
    "open_line",
    "read_blob",
    "sign",
    "sign_line",
    "verify",
]
