import hashlib
import shutil
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from ifixai import UsageError, keys
from tests.support.toy import command


def test_the_users_key_is_made_once_even_in_a_race_and_only_they_can_read_it():
    with ThreadPoolExecutor(4) as pool:
        made = {key.private_bytes_raw() for key in pool.map(keys.signing_key, [None] * 4)}
    path = keys.default_key_path()
    assert made == {keys.load_private_key(path).private_bytes_raw()}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert sorted(file.name for file in path.parent.iterdir()) == ["signing.key", "signing.key.pub"]


def test_keygen_prints_only_the_public_key_and_never_overwrites(tmp_path):
    ended = command("keygen", tmp_path / "k")
    assert keys.parse_public_key(ended.out.strip()) == keys.load_public_key(tmp_path / "k.pub")
    before = (tmp_path / "k").read_bytes()
    assert command("keygen", tmp_path / "k").code == 4
    assert (tmp_path / "k").read_bytes() == before


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is missing")
def test_the_key_id_is_what_openssl_gives(tmp_path):
    key = keys.create_key(tmp_path / "k")
    words = ["openssl", "pkey", "-pubin", "-outform", "DER", "-in", tmp_path / "k.pub"]
    assert (
        keys.key_id(key.public_key()) == hashlib.sha256(subprocess.check_output(words)).hexdigest()
    )


def test_the_wrong_sort_of_key_file_is_named(tmp_path):
    keys.create_key(private := tmp_path / "k")
    with pytest.raises(UsageError, match="is a private key"):
        keys.load_public_key(private)
    with pytest.raises(UsageError, match="is a public key"):
        keys.load_private_key(tmp_path / "k.pub")
    (tmp_path / "notes").write_text("no key")
    with pytest.raises(UsageError, match="not an unencrypted Ed25519 private key"):
        keys.load_private_key(tmp_path / "notes")
    with pytest.raises(UsageError, match="No such file"):
        keys.signing_key(tmp_path / "absent")
    private.chmod(0o640)
    with pytest.raises(UsageError, match="chmod 600"):
        keys.load_private_key(private)
