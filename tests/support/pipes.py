"""A command whose reader has gone, as after `| head -1`."""

import os
import subprocess

from tests.support import script


def into_closed_pipe(name, *args, stream="stdout"):
    """The exit code, and what the other stream received."""
    reading, writing = os.pipe()
    os.close(reading)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writing}
    unbuffered = os.environ | {"PYTHONUNBUFFERED": "1"}  # So that the first write fails.
    done = subprocess.run([script(name), *args], env=unbuffered, text=True, **streams)
    os.close(writing)
    return done.returncode, done.stdout or done.stderr or ""
