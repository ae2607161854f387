"""One self-contained page. Its content policy allows no request, and only its own script."""

import base64
import hashlib
import re
from importlib.resources import files
from typing import BinaryIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ifixai import Run, keys, printable
from ifixai_reporters import _checks, _clauses, _commands, _excerpts, _measures, _scorecard, _words
from ifixai_reporters._overview import Overview
from ifixai_reporters.html import _cases
from ifixai_reporters.html._index import Index

__all__ = ["report"]

_SEPARATOR = re.compile(r"(?<=[/_#])(?=\w{3})")


def report(run: Run, out: BinaryIO) -> None:
    """One page to send to a reviewer. It uses no network."""
    style, script = _asset("report.css"), _asset("report.js")
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = _environment(Overview(run)).get_template("page.html")
    out.write(page.render(style=style, script=script, policy=policy).encode())


def _environment(view: Overview) -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.globals.update(
        view=view,
        run=view.run,
        index=Index(view),
        key_id=view.run.key and keys.key_id(keys.parse_public_key(view.run.key)),
        DISCLAIMER=_clauses.DISCLAIMER,
        LEGEND=_scorecard.LEGEND,
        cases=_cases.cases,
        code_spans=_words.code_spans,
        count=_words.count,
        describe=_measures.describe,
        excerpts=_excerpts.excerpts,
        label=_checks.label,
        samples_command=_commands.samples,
        remarks=_cases.remarks,
    )
    environment.filters["position"] = _position
    environment.filters["path"] = _path
    return environment


def _visible(value: object) -> object:
    """Control and direction characters could hide or reorder evidence, so they are spelled out."""
    if isinstance(value, Markup) or not isinstance(value, str) or value.isprintable():
        return value
    return _words.multiline(value)


def _position(fraction: float) -> str:
    return f"{min(max(fraction, 0), 1):.1%}"


def _path(name: str) -> Markup:
    """A long name or command may break after a separator, and then never within a word."""
    return Markup("<wbr>").join(_SEPARATOR.split(printable(name)))


def _asset(name: str) -> Markup:
    return Markup(files(__name__).joinpath(name).read_text("utf-8"))


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
