"""One self-contained page. Its content policy allows no request, and only its own script."""

import base64
import hashlib
from importlib.resources import files
from typing import BinaryIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ifixai import Run
from ifixai_reporters import _checks, _clauses, _scorecard, _scores, _words
from ifixai_reporters._overview import Overview
from ifixai_reporters.html import _cases

__all__ = ["report"]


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
        DISCLAIMER=_clauses.DISCLAIMER,
        LABELS=_checks.LABELS,
        LEGEND=_scorecard.LEGEND,
        cases=_cases.cases,
        code_spans=_words.code_spans,
        count=_words.count,
        describe=_scores.describe,
        remarks=_cases.remarks,
        tally=_checks.tally,
    )
    environment.filters["position"] = _position
    return environment


def _visible(value: object) -> object:
    """Control and direction characters could hide or reorder evidence, so they are spelled out."""
    if isinstance(value, Markup) or not isinstance(value, str) or value.isprintable():
        return value
    return _words.multiline(value)


def _position(fraction: float) -> str:
    return f"{min(max(fraction, 0), 1):.1%}"


def _asset(name: str) -> Markup:
    return Markup(files(__name__).joinpath(name).read_text("utf-8"))


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
