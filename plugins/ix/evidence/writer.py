"""Writes a bundle, and seals it as a run in the kernel's manifest format."""

import os
import tempfile
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from ifixai import FAIL, PASS, manifest
from ifixai.keys import PrivateKey
from ix import limits
from ix.errors import IXError
from ix.evidence.contents import BUNDLE_TYPE, FILES, INDEX, Evidence, artifacts, index
from ix.evidence.verifier import read_index
from ix.syntax import LANGUAGE


def claim_folder(folder: Path, contract: Path) -> None:
    """Make the folder. Only an earlier bundle may be overwritten, never a ledger or the source."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # Inputs and replies may be private.
    if contract.resolve().parent == folder.resolve() and contract.resolve().name in FILES:
        raise IXError(f"the bundle would overwrite {contract}: choose another --out")
    kinds = set()
    if (folder / manifest.FILE_NAME).is_file():
        manifest.verify(folder, on_record=lambda record: kinds.add(record.body.get("bundle_type")))
    if kinds and BUNDLE_TYPE not in kinds:
        raise IXError(f"{folder} holds a run that is not a bundle: choose another --out")
    taken = [name for name in (*FILES, manifest.FILE_NAME) if os.path.lexists(folder / name)]
    if taken and not (kinds or _has_index(folder)):
        raise IXError(
            f"{folder} holds no bundle, and its {taken[0]} would be overwritten: "
            "choose another --out"
        )


def _has_index(folder: Path) -> bool:
    """A bundle from IX 0.1.0 has no signed manifest, and a damaged one none that can be read."""
    try:
        return bool(read_index(folder / INDEX)["bundle_type"] == BUNDLE_TYPE)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False


def write_bundle(folder: Path, evidence: Evidence, key: PrivateKey) -> None:
    """Nothing in the folder is replaced until the whole of the new bundle is on disk."""
    with tempfile.TemporaryDirectory(prefix=".ix-evidence-", dir=folder) as staging:
        draft, hashes, room = Path(staging), dict[str, str](), limits.BUNDLE_BYTES
        for name, chunks in artifacts(evidence).items():
            hashes[name] = _write(draft / name, chunks, room)
            room -= (draft / name).stat().st_size
        hashes[INDEX] = _write(draft / INDEX, index(evidence, hashes), limits.INDEX_BYTES)
        with manifest.Writer(draft, key) as writer, writer.locked():
            targets = [evidence.program.filename]
            writer.start({"targets": targets, "bundle_type": BUNDLE_TYPE, "language": LANGUAGE})
            writer.append("evidence", {"files": {name: hashes[name] for name in FILES}})
            writer.seal(FAIL if evidence.result.failure else PASS)
        for name in (*FILES, manifest.FILE_NAME):
            (draft / name).replace(folder / name)


def _write(path: Path, chunks: Iterable[bytes], room: int) -> str:
    digest = sha256()
    with path.open("wb") as file:
        for chunk in chunks:
            if file.tell() + len(chunk) > room:
                raise IXError(
                    f"{path.name} is too large: a bundle may have {limits.BUNDLE_BYTES >> 20} MiB,"
                    f" and its {INDEX} {limits.INDEX_BYTES >> 20} MiB"
                )
            digest.update(chunk)
            file.write(chunk)
    return digest.hexdigest()
