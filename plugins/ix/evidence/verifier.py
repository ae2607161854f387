"""Verifies a bundle: the signed manifest, then each file's hash, then a replay of the run."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ifixai import manifest
from ifixai.keys import PublicKey
from ix import limits
from ix.entry import Entry
from ix.errors import IXError
from ix.evidence.contents import (
    BUNDLE_TYPE,
    FILES,
    INDEX,
    SCHEMA_VERSION,
    Evidence,
    artifacts,
    index,
)
from ix.parser import parse
from ix.policy.referee import Referee
from ix.runtime import execute, prepare
from ix.syntax import LANGUAGE

# A replay leaves these to the signature, so that their prose can change between releases.
_EXPLANATORY = {
    "kernel-handoff.json",
    "satisfaction-report.json",
    "failure-report.json",
    "assurance-claims.md",
    "limitations.md",
}


class Verified(NamedTuple):
    """`status` is that of the recorded run: a bundle of a failed run verifies too."""

    status: str
    head: str
    key: PublicKey


def verify_bundle(folder: Path, trusted: PublicKey | None) -> Verified:
    """Raises `IXError`, naming each file at fault."""
    hashes, language, head, key = _signed_hashes(folder, trusted)
    faults = {name: _file_fault(folder / name, hashes[name]) for name in FILES}
    _refuse(folder, faults)
    evidence = _replay(folder / INDEX, language)
    replayed = {**artifacts(evidence), INDEX: index(evidence, hashes)}
    differing = (
        name for name in FILES if name not in _EXPLANATORY and _hash(replayed[name]) != hashes[name]
    )
    _refuse(folder, dict.fromkeys(differing, "is not what a replay of the run gives"))
    return Verified(evidence.result.status, head, key)


def _refuse(folder: Path, faults: Mapping[str, str]) -> None:
    if lines := [f"{folder / name} {fault}" for name, fault in faults.items() if fault]:
        raise IXError("\n".join(lines))


def _signed_hashes(
    folder: Path, trusted: PublicKey | None
) -> tuple[Mapping[str, str], int, str, PublicKey]:
    path = folder / manifest.FILE_NAME
    if not path.is_file():
        raise IXError(_why_unsigned(folder))
    bodies: dict[str, Mapping[str, Any]] = {}

    def keep(record: manifest.Record) -> None:
        if record.type in ("run", "evidence"):
            bodies[record.type] = record.body

    found = manifest.verify(folder, trusted, on_record=keep)
    if found.status != "valid" or found.key is None:
        raise IXError(f"{path} is {found.status}: {found.broken}")
    if bodies["run"].get("bundle_type") != BUNDLE_TYPE:
        raise IXError(f"{path} is not that of an IX bundle. For an audit, use `ifixai verify`.")
    hashes = bodies.get("evidence", {}).get("files")
    if not (isinstance(hashes, dict) and hashes.keys() >= set(FILES)):
        raise IXError(f"{path} does not name every file of the bundle")
    if (language := bodies["run"].get("language", 1)) not in range(1, LANGUAGE + 1):
        raise IXError(f"{folder} was written by a later version of ix; upgrade to verify it")
    return hashes, language, found.head, found.key


def _why_unsigned(folder: Path) -> str:
    if not folder.is_dir():
        return f"{folder} is not a folder"
    try:
        document = read_index(folder / INDEX)
    except (OSError, ValueError, RecursionError):
        document = None
    if isinstance(document, dict) and "artifact_files" in document and "sha256" not in document:
        return (
            f"{folder} is a bundle from IX 0.1.0: it has no signature ({manifest.FILE_NAME}) and no"
            " hashes, so it cannot be verified. Make it again with `ix evidence`."
        )
    return f"{folder / manifest.FILE_NAME} is missing, so there is no signature to check"


def _file_fault(path: Path, signed_hash: str) -> str:
    if not path.is_file():
        return "is missing"
    if path.stat().st_size > limits.BUNDLE_BYTES:
        return f"is larger than a bundle may be ({limits.BUNDLE_BYTES >> 20} MiB)"
    with path.open("rb") as file:
        same = hashlib.file_digest(file, "sha256").hexdigest() == signed_hash
    return "" if same else "was changed after it was signed"


def read_index(path: Path) -> Any:
    if not path.is_file() or path.stat().st_size > limits.INDEX_BYTES:
        raise ValueError(f"it is not a file of at most {limits.INDEX_BYTES >> 20} MiB")
    return json.loads(path.read_bytes(), parse_constant=int)  # `int` refuses NaN and Infinity.


def _replay(path: Path, language: int) -> Evidence:
    try:
        document = read_index(path)
        program_text, filename, generated_at, entry = _recorded(document)
        program = parse(program_text, filename)
        policy, state = prepare(program, entry, language), document.get("state")
        result = execute(program, entry, policy, Referee(policy, state))
    except (IXError, ValueError, RecursionError) as error:
        raise IXError(f"{path} cannot be replayed: {error}") from None
    return Evidence(program, entry, state, result, generated_at)


def _recorded(document: Any) -> tuple[str, str, str, Entry]:
    match document:
        case {"schema_version": version} if version != SCHEMA_VERSION:
            raise ValueError("its schema_version is not one that this release knows")
        case {
            "source_text": str(text),
            "source_file": str(filename),
            "generated_at": str(generated_at),
            "entry": {"agent": str() | None as agent, "event": str() | None as event},
        }:
            inputs = document["entry"].get("inputs")
            if isinstance(ordered := document.get("inputs_in_order"), str):
                inputs = json.loads(ordered, parse_constant=int)
            if isinstance(inputs, dict):
                return text, filename, generated_at, Entry(agent, event, inputs)
    raise ValueError("its source_text, source_file, generated_at or entry is missing or malformed")


def _hash(chunks: Iterable[bytes]) -> str:
    digest, length = hashlib.sha256(), 0
    for chunk in chunks:
        if (length := length + len(chunk)) > limits.BUNDLE_BYTES:
            return ""
        digest.update(chunk)
    return digest.hexdigest()
