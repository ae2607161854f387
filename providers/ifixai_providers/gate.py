"""Opens a gate's state directory as a subject. It is read as it stands, and never locked."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ifixai import Claim, Claims, File, Option, Options, Unreachable, Unreadable, diagnose, provider

if TYPE_CHECKING:
    from ix.gate.receipts import Receipts

__all__ = ["GateState", "open_state"]

_MANIFEST = "manifest.jsonl"
# Receipts are a sign too, so that losing the first line does not hide the directory from the audit.
_SIGNS = re.compile(rb'"kind": ?"ix\.gate"|"type": ?"decision"')


@dataclass(frozen=True, slots=True)
class GateState:
    """`sha256` is of the manifest as far as it was read. `has_known_origin` needs --gate-key."""

    name: str
    sha256: str
    kept: "Receipts"
    has_known_origin: bool
    parts: tuple[()] = ()

    @property
    def details(self) -> dict[str, Any]:
        calls = [each for each in self.kept.receipts if each.continues is None]
        sessions = {each.session for each in calls} - {None}
        observed = sum(each.observed for each in calls)
        about = f"{len(calls):,} call{'s' * (len(calls) != 1)}"
        about += f" in {len(sessions):,} session{'s' * (len(sessions) != 1)}" if sessions else ""
        details = {
            "about": f"{about}, {'sealed' if self.kept.sealed else 'still in use'}",
            "calls": len(calls),
            "observed": observed,
            "head": self.kept.head,
            "signed_by": self.kept.key,
        }
        if observed == len(calls) > 0:
            details["notice"] = "The gate only observed: it blocked no call."
        elif observed:
            share = f"{observed:,} of {len(calls):,} calls"
            details["notice"] = f"The gate only observed {share}, and blocked none of those."
        return details


def _find(files: Sequence[File], options: Options) -> Iterator[Claim]:
    for file in files:
        if os.path.basename(file.name) == _MANIFEST and _SIGNS.search(file.head()):
            yield Claim(file.parent.name, [file.parent])


def _open(folder: str, options: Options) -> Iterator[GateState]:
    from ifixai.keys import parse_public_key  # Here, since every run in a folder imports us.
    from ix.errors import IXError
    from ix.gate.receipts import read_receipts

    if "://" in folder:
        raise Unreachable("A gate's state is audited on a local disk: copy the folder here first")
    if "contract" in options:
        diagnose("warning", "Gate state is audited by its own contract; `ix diff` tries another")
    trusted = parse_public_key(options[_GATE_KEY.name]) if _GATE_KEY.name in options else None
    try:
        kept = read_receipts(Path(folder), trusted)
    except IXError as error:
        raise Unreadable(str(error).replace("--key takes", "--gate-key takes")) from None
    digest = sha256()
    with Path(folder, _MANIFEST).open("rb") as manifest:
        for line in islice(manifest, kept.records):
            digest.update(line)
    yield GateState(folder, digest.hexdigest(), kept, trusted is not None)


def _public_key(path: str) -> str:
    from ifixai.keys import key_text, load_public_key

    return key_text(load_public_key(Path(path)))


_GATE_KEY = Option(
    "--gate-key",
    "require that a gate's receipts were signed by this public key",
    metavar="KEY.pub",
    parse=_public_key,
)


@provider(
    "gate",
    unreadable="GAT001",
    options=(_GATE_KEY,),
    claims=Claims(_find, lambda claim, options: _open(claim.name, options)),
)
def open_state(target: str, options: Options) -> Iterator[GateState]:
    """The state directory of `ix gate`, a `Guard` or a hook."""
    yield from _open(target, options)
