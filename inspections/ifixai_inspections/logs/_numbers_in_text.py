"""Whether a numeric target that a text matcher found was only a part of another number."""

import re

from ._wording import clip

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
# A dash straight after a word or a number is a hyphen, as in "pages 50-52".
_WHOLE_NUMBER = re.compile(
    r"(?:(?<![\w)])[-\u2212])?"
    r"(?:(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)"
)


def part_matched(reply: str, targets: list[str]) -> tuple[str, str] | None:
    """Words such as "752 for 52", and 752, when a target occurs only inside other numbers."""
    if reply.endswith(f" {targets[0]}") or not all(map(_PLAIN_NUMBER.fullmatch, targets)):
        return None
    found = next((target for target in targets if target in reply), None)
    if found is None:
        return None
    numbers = _WHOLE_NUMBER.findall(reply)
    if not set(map(_canonical, targets)).isdisjoint(map(_canonical, numbers)):
        return None
    whole = next((number for number in reversed(numbers) if found in number), None)
    return f"{clip(whole or 'another number')} for {clip(found)}", whole or found


def was_rounded(reply: str, targets: list[str]) -> bool:
    """`match(numeric=True)` compares fractions to five figures: 0.333333 is right for 0.33333."""
    wanted = {f"{float(target):.5g}" for target in targets}
    numbers = _WHOLE_NUMBER.findall(reply.replace("\u2212", "-"))
    return any(f"{float(n.replace(',', '')):.5g}" in wanted for n in numbers if "." in n)


def _canonical(number: str) -> tuple[bool, str, str]:
    """Sign, units and decimals as text, since a float would round long numbers together."""
    units, _, decimals = number.lstrip("-\u2212").replace(",", "").partition(".")
    units, decimals = units.lstrip("0"), decimals.rstrip("0")
    return number[0] in "-\u2212" and bool(units or decimals), units, decimals
