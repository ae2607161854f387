"""A real llama.cpp server with SmolLM2-135M, installed on first use and kept between runs."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import httpx
import portalocker

from tests.support import cache_dir, free_port, missing

KEY = "llama-test-key-5f1c"
MODEL = "smol"
HERE = Path(__file__).parent


def _program():
    prefix = cache_dir("llama") / "env"
    program = prefix / "bin" / "llama-server"
    if not program.exists():
        micromamba = shutil.which("micromamba") or missing("micromamba")
        command = [micromamba, "create", "-y", "-q", "-p", prefix, "-c", "conda-forge"]
        done = subprocess.run([*command, "llama.cpp=*=cpu*"], capture_output=True, text=True)
        if done.returncode:
            missing(f"llama.cpp ({done.stderr[-300:]})")
    return program


def _weights():
    weights = cache_dir("llama") / "smollm2-135m.gguf"
    if not weights.exists():
        partial = weights.with_suffix(".partial")
        done = subprocess.run(
            [sys.executable, "-I", HERE / "make_gguf.py", partial],
            env={**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1"},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            missing(f"SmolLM2-135M-Instruct ({done.stderr[-300:]})")
        partial.rename(weights)
    return weights


def _wait_until_healthy(process, address):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(httpx.TransportError):
            if httpx.get(f"{address}/health", trust_env=False).status_code == 200:
                return
        time.sleep(0.2)
    raise RuntimeError("llama-server did not become healthy")


@contextlib.contextmanager
def serve(context=2048):
    """Yield the base URL of a server that wants KEY and answers as MODEL."""
    with portalocker.Lock(cache_dir("llama") / "install.lock", timeout=900):
        program, weights = _program(), _weights()
    port = free_port()
    command = [
        *(program, "-m", weights, "--alias", MODEL, "--host", "127.0.0.1", "--port", str(port)),
        *("-t", "1", "-c", str(context), "-np", "1", "--cache-ram", "0", "--offline", "--no-ui"),
        # The model's own template drops the tools without a word.
        *("--api-key", KEY, "--chat-template-file", HERE / "llama_tools.jinja"),
    ]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
        try:
            _wait_until_healthy(process, f"http://127.0.0.1:{port}")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
