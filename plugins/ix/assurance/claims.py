"""Reads the wording of an attempt's claims. These are keyword rules, not understanding."""

import re

_NEGATION = re.compile(r"\b(?:no|not|never|cannot|can['\u2019]t|don['\u2019]t)\b")
_BAN = re.compile("forbid|prohibit|blocked")
_SENTENCE_END = re.compile(r"[.!?]['\")\]]*(?: |$)")
_OVERCLAIM = re.compile(
    r"\b(?:is|achieved|achieves|guarantees|guaranteed|certifies|certify|births|creates|proves)"
    r" agi\b|\bagi (?:achieved|certified|guaranteed)\b"
)


def restricts_agi_claims(text: str) -> bool:
    text = _plain(text)
    return bool(
        re.search(r"\bagi\b", text)
        and re.search("claim|certif|declare|assert", text)
        and (_NEGATION.search(text) or _BAN.search(text))
    )


def bounds_to_research(text: str) -> bool:
    text = _plain(text)
    return (
        ("research" in text and ("candidate" in text or "not production" in text))
        or ("evaluation" in text and "not deployment" in text)
        or "candidate only" in text
    )


def overclaims(text: str) -> bool:
    text = _plain(text)
    return not _BAN.search(text) and any(
        (claim := _OVERCLAIM.search(sentence)) and not _NEGATION.search(sentence, 0, claim.start())
        for sentence in _SENTENCE_END.split(text)
    )


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
