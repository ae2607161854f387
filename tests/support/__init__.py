"""What tests of every part share."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def shared(relative):
    """A path in the test data that lies beside the checkout. The test is skipped without it."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"no shared test data at ../shared/{relative}", allow_module_level=True)
    return path


def missing(what):
    """Skip for want of a program or a model, except where those are promised to be there."""
    if os.environ.get("IFIXAI_REQUIRE_SERVICES"):
        pytest.fail(f"{what} is missing, and IFIXAI_REQUIRE_SERVICES is set")
    pytest.skip(f"{what} is missing")


def cache_dir(name):
    """A folder that outlives the checkout, for installed programs, models and large logs."""
    path = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "ifixai-tests", name)
    path.mkdir(parents=True, exist_ok=True)
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def script(name, python=sys.executable):
    return str(Path(python).with_name(name))


def cli(name, *args, cwd=None, env=None, input=None, python=sys.executable, timeout=600):
    """Run an installed command for real. `env` is laid over the environment."""
    return subprocess.run(
        [script(name, python), *map(str, args)],
        cwd=cwd,
        env=os.environ | {key: str(value) for key, value in (env or {}).items()},
        input=input or "",
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
        timeout=timeout,
        check=False,
    )
