"""Audits each log as Inspect finishes it, when IFIXAI_AUDIT is set. Only Inspect loads this."""

import os
from importlib import import_module

__all__: list[str] = []

# Inspect announces its hooks on stdout as soon as one is registered, even a disabled one.
if os.environ.get("IFIXAI_AUDIT", "").strip().lower() not in ("", "0", "false", "no", "off"):
    import_module("ifixai_inspect_hook._hook")
