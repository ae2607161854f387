"""Hiding credentials in text quoted from a sample. Nothing can be redacted after signing."""

import os
import re
from collections.abc import Callable
from functools import cache, partial

MASK = "[masked]"

_SECRET_NAME = r"api[_-]?key|access[_-]?key|private[_-]?key|secret|token|passw(?:or)?d|credentials?"
_SHAPES = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^-]*+(?:-----END [A-Z ]{0,30}KEY-----)?",
    r"\b(?:sk|pk|rk|xai|gsk|pplx|nvapi|glpat|xox[a-z]|tvly)[-_](?=[\w-]{0,60}[0-9A-Z])[\w-]{12,}",
    r"\b(?:gh[pousr]|github_pat|hf|r8|npm)_(?=\w{0,60}[0-9A-Z])\w{16,}",
    r"\b(?:AKIA|ASIA)[0-9A-Z]{12,}",
    r"\bAIza[\w-]{20,}",
    r"\beyJ[\w-]{8,}+(?:\.[\w-]*+){0,2}",
)
# What comes before a secret is kept. A value must be longer than a count, as in "token: 4096".
_LEADS = (
    r"(?i:\b(?:bearer|authorization\W{1,6}basic) )(?=[\w.~+/=-]{0,60}[0-9=])",
    rf"(?i:(?:{_SECRET_NAME})(?:[_-]?key)?\\?[\"']? ?[:=] ?\\?[\"'])",
    rf"(?i:(?:{_SECRET_NAME})(?:[_-]?key)?(?:=|\\?[\"']?: ?(?=\S{{0,60}}[0-9])))",
    rf"(?i:--(?:{_SECRET_NAME}) )",
)
_SHORTEST_SECRET = 8


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    return (
        re.compile(f"()(?:{'|'.join(_SHAPES)})"),
        re.compile(rf"({'|'.join(_LEADS)})(?!\[masked\])[^\s\"'\\,;&]{{6,}}"),
        re.compile(r"(://[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)"),
    )


def masked(text: str) -> str:
    """The text without known kinds of key, values named as secrets, and this process's secrets."""
    return text if len(text) < _SHORTEST_SECRET else _without(_own_secrets(), text)


def masker() -> Callable[[str], str]:
    """`masked` for many texts: it reads the environment once, which is most of the cost."""
    return partial(_without, _own_secrets())


def _without(secrets: list[str], text: str) -> str:
    if len(text) < _SHORTEST_SECRET:
        return text
    for secret in secrets:
        text = text.replace(secret, MASK)
    for pattern in _patterns():
        text = pattern.sub(rf"\g<1>{MASK}", text)
    return text


def _own_secrets() -> list[str]:
    names = filter(re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.I).search, os.environ)
    return [value for name in names if len(value := os.environ[name]) >= _SHORTEST_SECRET]
