"""What the gate tells its operator."""

import sys
from contextlib import suppress

from ix.errors import visible


def warn(message: str) -> None:
    with suppress(OSError):  # A host that closed our stderr must not stop the gate.
        print(f"ix: {visible(message)}", file=sys.stderr, flush=True)
