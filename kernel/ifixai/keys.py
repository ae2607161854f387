"""Signing keys. There is one kind, Ed25519, kept as PEM files."""

import hashlib
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from shlex import quote

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ifixai._errors import UsageError

__all__ = [
    "PrivateKey",
    "PublicKey",
    "create_key",
    "default_key_path",
    "key_id",
    "key_text",
    "load_private_key",
    "load_public_key",
    "parse_public_key",
    "signing_key",
]

PrivateKey = Ed25519PrivateKey
PublicKey = Ed25519PublicKey

_PREFIX = "ed25519:"
_LARGEST_KEY_FILE = 64 * 1024
_PUBLIC_FORMAT = serialization.PublicFormat.SubjectPublicKeyInfo


def default_key_path() -> Path:
    """Where the user's key is, or will be: in `$IFIXAI_HOME`, else the configuration folder."""
    if home := os.environ.get("IFIXAI_HOME"):
        return Path(home, "signing.key")
    from platformdirs import user_config_path

    return user_config_path("ifixai") / "signing.key"


def signing_key(path: Path | None = None) -> PrivateKey:
    """The key at `path`, or else the user's, which is made on first use."""
    if path is None:
        path = default_key_path()
        if not os.path.lexists(path):
            with suppress(FileExistsError):  # Another process got there first: use its key.
                return _write_new_key(path)
    return load_private_key(path)


def create_key(path: Path) -> PrivateKey:
    """Write a new key to `path` and its public half to `path.pub`. Nothing is overwritten."""
    for taken in (str(path), f"{path}.pub"):
        if os.path.lexists(taken):
            raise UsageError(f"{taken} exists already, and keys are never overwritten.")
    return _write_new_key(path)


def load_private_key(path: Path) -> PrivateKey:
    content = _read(path)
    if b"PUBLIC KEY" in content or content.startswith(_PREFIX.encode()):
        raise UsageError(f"{path} is a public key. This command signs, so it needs a private one.")
    try:
        key = serialization.load_pem_private_key(content, password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, PrivateKey):
        raise UsageError(
            f"{path} is not an unencrypted Ed25519 private key. `ifixai keygen FILE` makes one."
        )
    if os.name == "posix" and path.stat().st_mode & 0o077:
        raise UsageError(
            f"Other users can read the private key {path}. Run: chmod 600 {quote(str(path))}"
        )
    return key


def load_public_key(path: Path) -> PublicKey:
    """Read a PEM public key or the `ed25519:<hex>` form, which may also stand for the path."""
    content = os.fsencode(path) if str(path).startswith(_PREFIX) else _read(path)
    if b"PRIVATE KEY" in content:
        raise UsageError(f"{path} is a private key. Give its public half, {path}.pub.")
    try:
        text = content.decode("utf-8-sig").strip()
        if text.startswith(_PREFIX):
            return parse_public_key(text)
        key = serialization.load_pem_public_key(text.encode())
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, PublicKey):
        raise UsageError(f"{path} is not an Ed25519 public key.")
    return key


def parse_public_key(text: str) -> PublicKey:
    """The inverse of `key_text`. Raises ValueError."""
    if not re.fullmatch(f"{_PREFIX}[0-9a-fA-F]{{64}}", text):
        raise ValueError(f"a public key is {_PREFIX} and 64 hex digits")
    return PublicKey.from_public_bytes(bytes.fromhex(text.removeprefix(_PREFIX)))


def key_text(key: PublicKey) -> str:
    """The whole key on one line, as `ed25519:<hex>`."""
    return _PREFIX + key.public_bytes_raw().hex()


def key_id(key: PublicKey) -> str:
    """The SHA-256 of the DER public key: a label for people. Trust compares whole keys."""
    return hashlib.sha256(key.public_bytes(serialization.Encoding.DER, _PUBLIC_FORMAT)).hexdigest()


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_LARGEST_KEY_FILE)
    except OSError as error:
        raise UsageError(f"Cannot read the key {path}: {error.strerror}.") from None


def _write_new_key(path: Path) -> PrivateKey:
    key, pem = PrivateKey.generate(), serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A temporary file is 0600 from birth, and a link publishes it whole or not at all.
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
            draft.write(private)
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
        Path(f"{path}.pub").write_bytes(key.public_key().public_bytes(pem, _PUBLIC_FORMAT))
    except OSError as error:
        if isinstance(error, FileExistsError) and os.path.lexists(path):
            raise
        raise UsageError(
            f"Cannot write the key {path}: {error.strerror}. "
            "Name another place with IFIXAI_HOME or --key."
        ) from None
    return key
