"""One signed line. The stored bytes are what is signed, so nothing is canonicalised."""

import json
import re
from collections.abc import Mapping
from typing import Any

from cryptography.exceptions import InvalidSignature

from ifixai._record import portable
from ifixai.keys import PrivateKey, PublicKey

RECORD_TYPE = "application/vnd.ifixai.record.v1+json"
LONGEST_LINE = 64 * 1024 * 1024

_FRAME = re.compile(rb'\{"sig":"[0-9a-f]{128}","record":\{')
_SIGNATURE, _PAYLOAD = slice(8, 136), slice(147, -2)

_EXPLANATIONS = {
    "after-seal": "bytes follow the seal",
    "torn": "the last line is cut short",
    "no-seal": "the manifest ends without a seal",
    "too-long": f"the line is longer than the limit of {LONGEST_LINE >> 20} MiB",
    "framing": "the line is not a signed record (were line ends converted to CRLF?)",
    "json": "the record is not strict JSON",
    "fields": "the record's members are not those of the format",
    "start": "the manifest does not start with exactly one run record that holds a key",
    "key": "the run was signed by another key",
    "signature": "the signature does not match the record",
    "chain": "the record does not follow the line before it",
    "blob-missing": "a blob that the record names is missing",
    "blob-digest": "a blob that the record names was changed",
}


class BrokenRule(Exception):
    """A manifest breaks the rule named by `rule`, at `line` when that is known."""

    def __init__(self, rule: str, line: int | None = None) -> None:
        super().__init__(rule, line)
        self.rule, self.line = rule, line

    def __str__(self) -> str:
        place = f"line {self.line}: " if self.line else ""
        return f"{place}{_EXPLANATIONS[self.rule]} ({self.rule})"


def sign(payload: bytes, key: PrivateKey, media_type: str) -> bytes:
    """The signature of a payload's DSSE pre-authentication encoding."""
    return key.sign(_signed_bytes(payload, media_type))


def sign_line(value: Mapping[str, Any], key: PrivateKey, media_type: str) -> bytes:
    """A JSON object as one framed and signed line."""
    payload = _ENCODER.encode(portable(value)).encode("utf-8", "replace")
    signature = sign(payload, key, media_type).hex().encode()
    return b'{"sig":"%b","record":%b}\n' % (signature, payload)


def open_line(line: bytes, key: PublicKey, media_type: str) -> dict[str, Any]:
    """The object in a line, if `key` signed it under that media type. Raises `BrokenRule`."""
    value = parse_line(line)
    check_signature(line, key, media_type)
    return value


def parse_line(line: bytes) -> dict[str, Any]:
    if not (_FRAME.match(line) and line.endswith(b"}}\n")):
        raise BrokenRule("framing")
    try:
        value: dict[str, Any] = _DECODER.decode(line[_PAYLOAD].decode())
    except (ValueError, RecursionError):
        raise BrokenRule("json") from None
    return value


def check_signature(line: bytes, key: PublicKey, media_type: str) -> None:
    signature = bytes.fromhex(line[_SIGNATURE].decode())
    try:
        key.verify(signature, _signed_bytes(line[_PAYLOAD], media_type))
    except InvalidSignature:
        raise BrokenRule("signature") from None


def _signed_bytes(payload: bytes, media_type: str) -> bytes:
    kind = media_type.encode()
    return b"DSSEv1 %d %b %d %b" % (len(kind), kind, len(payload), payload)


def _unique_members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise ValueError("repeated member")
    return members


_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":")
)
# `int` refuses the words NaN and Infinity.
_DECODER = json.JSONDecoder(object_pairs_hook=_unique_members, parse_constant=int)
