"""Keeping a subject's text out of the messages of errors, before they are signed.

A finding's author chooses what to quote. An error quotes whatever it tripped over.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ifixai import Options

_WITHHELD = "[withheld]"
_EXCEPTION = re.compile(r"( failed: [\w.]+): .*?( \([\w.<>-]+:\d+\))?$", re.DOTALL)
_QUOTATION = re.compile(r"""(?<!\w)b?['"].*['"]|(?<!\w)b?['"].*|(?<=among )`.*`""", re.DOTALL)


def screen(options: Options, type: str, body: Mapping[str, Any]) -> Mapping[str, Any]:
    """A record with credentials masked in its errors; with `--no-excerpts`, all that they quote."""
    clean: Callable[[str], str] = _withheld if options.get("no_excerpts") else _masked
    if type == "skipped" or (type == "result" and body["status"] == "ERROR"):
        return {**body, "reason": clean(body["reason"])}
    if type == "result" and body.get("unreadable"):
        findings = [{**each, "message": clean(each["message"])} for each in body["findings"]]
        return {**body, "findings": findings}
    if type == "summary" and body["errors"]:
        return {**body, "errors": {id: clean(text) for id, text in body["errors"].items()}}
    return body


def _withheld(message: str) -> str:
    return _masked(_QUOTATION.sub(_WITHHELD, _EXCEPTION.sub(r"\1\2", message)))


def _masked(message: str) -> str:
    from ifixai_inspections.logs import masked

    return masked(message)
