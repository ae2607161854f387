"""The run as a signed in-toto test result, for supply-chain tools and release gates."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any, BinaryIO

from ifixai import ERROR, FAIL, PASS, WARN, Run, UsageError, keys, manifest
from ifixai_reporters._overview import Overview
from ifixai_reporters._scores import digests_of

__all__ = ["report"]

_MEDIA_TYPE = "application/vnd.in-toto+json"
_RESULTS = {PASS: "PASSED", WARN: "WARNED"}


def report(run: Run, out: BinaryIO) -> None:
    """A signed in-toto attestation. It needs the private key that signed the run."""
    if run.folder is None or not run.sealed:
        raise UsageError("Only a sealed run can be attested. Finish it with `ifixai resume`.")
    key = _key_of(run)
    statement = _statement(run, run.folder / manifest.FILE_NAME)
    payload = json.dumps(statement, separators=(",", ":")).encode()
    signature = {
        "keyid": keys.key_id(key.public_key()),
        "sig": base64.b64encode(manifest.sign(payload, key, _MEDIA_TYPE)).decode(),
    }
    envelope = {
        "payloadType": _MEDIA_TYPE,
        "payload": base64.b64encode(payload).decode(),
        "signatures": [signature],
    }
    out.write(f"{json.dumps(envelope)}\n".encode())


def _key_of(run: Run) -> keys.PrivateKey:
    """Nobody may put their name to a run that somebody else recorded."""
    path = run.report.signing_key or keys.default_key_path()
    advice = "An attestation needs the private key that signed the run: give it with --signing-key."
    if not path.exists():
        raise UsageError(f"There is no key at {path}. {advice}")
    key = keys.load_private_key(path)
    if keys.key_text(key.public_key()) != run.key:
        raise UsageError(f"The key {path} did not sign this run. {advice}")
    return key


def _statement(run: Run, manifest_path: Path) -> dict[str, Any]:
    with manifest_path.open("rb") as file:
        record = _resource(manifest.FILE_NAME, hashlib.file_digest(file, "sha256").hexdigest())
    # A superseded attempt does not count in the result, so the result must not vouch for it.
    digests = (pair for s in run.subjects if not s.superseded_by for pair in digests_of(s).items())
    files = [_resource(name, sha256) for name, sha256 in dict.fromkeys(digests)]
    checks = sorted(Overview(run).checks, key=lambda check: check.entry.id)
    notices = {s.name: s.details["notice"] for s in run.subjects if "notice" in s.details}
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [record, *files],
        "predicateType": "https://in-toto.io/attestation/test-result/v0.1",
        "predicate": {
            "result": _RESULTS.get(run.status, "FAILED"),
            "configuration": [record | ({"annotations": {"notices": notices}} if notices else {})],
            "passedTests": [c.entry.id for c in checks if c.found is PASS],  # Not if waived.
            "warnedTests": [c.entry.id for c in checks if c.status is WARN],
            "failedTests": [c.entry.id for c in checks if c.status in (FAIL, ERROR)],
        },
    }


def _resource(name: str, sha256: str) -> dict[str, Any]:
    return {"name": name, "digest": {"sha256": sha256}}
