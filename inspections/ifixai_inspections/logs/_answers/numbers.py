"""Numbers with their units, however they are written."""

import re
from fractions import Fraction
from typing import NamedTuple

from .words import SCALES, folded, in_digits

# Each kind of quantity, with the size of each unit and its names.
_SIZES = {
    "length": "1 m metre meter|1000 km kilometre kilometer|1/100 cm centimetre centimeter"
    "|1/1000 mm millimetre millimeter|1e-9 nm nanometre nanometer|0.0254 inch inche"
    "|0.3048 ft foot feet|0.9144 yd yard|1609.344 mi mile",
    "mass": "1 g gram|1000 kg kilogram kilo|1/1000 mg milligram|1000000 tonne|453.59237 lb pound"
    "|28.349523125 oz ounce",
    "volume": "1 l litre liter|1/1000 ml millilitre milliliter|3.785411784 gal gallon",
    "time": "1 s sec second|1/1000 ms millisecond|60 min minute|3600 h hr hour|86400 day"
    "|604800 week",
    "calendar": "1 month|12 yr year",
    "dollars": "1 $ usd dollar|1/100 cent",
    "euros": "1 \u20ac eur euro",
    "sterling": "1 \u00a3 gbp",
    "share": "1/100 % percent pct",
    "celsius": "1 \u00b0c celsius",
    "fahrenheit": "1 \u00b0f fahrenheit",
    "kelvin": "1 k kelvin",
    "data": "1 byte|1e3 kb kilobyte|1e6 mb megabyte|1e9 gb gigabyte|1e12 tb terabyte",
    "frequency": "1 hz hertz|1e3 khz kilohertz|1e6 mhz megahertz|1e9 ghz gigahertz",
    "speed": "1 m/s|5/18 km/h kph|0.44704 mph",
    "voltage": "1 v volt|1000 kv kilovolt",
    "energy": "1 j joule|1000 kj kilojoule",
    "power": "1 w watt|1000 kw kilowatt",
}
UNITS = {
    name: (kind, Fraction(unit.split()[0]))
    for kind, units in _SIZES.items()
    for unit in units.split("|")
    for name in unit.split()[1:]
}
# The size of a degree, and where the scale has its zero, in kelvins.
_TEMPERATURES = {
    "kelvin": (Fraction(1), Fraction(0)),
    "celsius": (Fraction(1), Fraction("273.15")),
    "fahrenheit": (Fraction(5, 9), Fraction("459.67") * Fraction(5, 9)),
}
_RESPELLINGS = (
    (r"\b(?:kilomet(?:re|er)s?|km) (?:per|an) hour", "km/h"),
    (r"\bmiles (?:per|an) hour", "mph"),
    (r"\bmet(?:re|er)s per second\b(?! squared)", "m/s"),
    (r"([$\u20ac\u00a3][\d.]{1,9})m\b", r"\1 million"),
    (r"([$\u20ac\u00a3][\d.]{1,9})b\b", r"\1 billion"),
)
_HOURS_AND_MINUTES = re.compile(r"(?<![\d.])(\d{1,3}) ?h(?:ou)?r?s?,? (?:and )?(\d\d?) ?min\w*")
_SCALES = SCALES | {"dozen": 12, "bn": 10**9, "k": 1000}
_TEX_FRACTION = re.compile(r"\\[dt]?frac ?(?:\{(-?\d+)\}|(\d))(?:\{(\d+)\}|(\d))")
_TEX_SPACING = re.compile(r"\\[,!]|\\(?=[%$ ])|(?<=\d)\$|\^\{?\\circ\}?|\^\{(?:st|nd|rd|th)\}")
_QUANTITY = re.compile(
    r"(?<![\w.^\\{])(?P<sign>(?<!\))-|minus "
    r"|negative )?(?P<currency>[$\u20ac\u00a3] ?)?(?P<late>-)?"
    r"(?:(?P<whole>\d{1,9}) (?=\d{1,3}/\d))?"
    r"(?P<digits>\d{1,3}(?:[,_' ]\d{3}){1,12}(?!\d)(?:\.\d{1,40})?"
    r"|\d{1,3}(?:\.\d{3}){1,12},\d{1,9}|\d{1,3}(?:\.\d{3}){2,12}"
    r"|\d{1,60}(?:[.,]\d{1,40})?|\.\d{1,40})(?!\d|[.,:]\d)"
    r"(?:e(?P<power>[-+]?\d{1,2})\b| ?(?:[x*\u00d7]|\\times"
    r"|\\cdot) ?10\^[{(]?(?P<tens>[-+]?\d{1,2})[})]?"
    r"| ?/ ?(?P<under>[1-9]\d{0,20})(?![.,]?\d)|(?:st|nd|rd|th)\b)?"
    r"(?: ?(?P<scale>hundred|thousand|million|billion|trillion|dozen|bn|(?<! )k)\b)?"
    r"(?:(?P<gap>[ -]?)(?P<unit>%|\u00b0 ?[cf]?|[\u20ac\u00a3]|per cent|degrees? [cf]\w*"
    r"|[a-z]{1,20}(?:[/^]\w{1,9}){0,2}))?",
    re.ASCII,
)
_GOES_ON = re.compile(r" ?(?:[\^\u221a\u03c0]|\\sqrt|\\pi|sqrt|pi\b|\\frac)")
_ASKED_UNIT = re.compile(r"\b(?:in|how many) ([a-z]{1,20})\b")


class Quantity(NamedTuple):
    """A number in a text. `unit` is the word after it, which may be no unit at all.

    `written` is the value before a scale such as "million", and `opaque` says that the number is
    part of something else, as in "3x" or "2^10".
    """

    value: Fraction
    written: Fraction
    unit: str
    digits: str
    start: int
    end: int
    opaque: bool


def prepared(text: str) -> str:
    """The text as `quantities` needs it."""
    text = folded(text).replace("{,}", ",")
    if "\\" in text or "$" in text or "^" in text:
        text = _TEX_FRACTION.sub(
            lambda m: f" {m[1] or m[2]}/{m[3] or m[4]}", text.replace("-\\", "negative \\")
        )
        text = _TEX_SPACING.sub("", text).replace("  ", " ")
        text = text.replace("$ ", "$")
    text = in_digits(text)
    if "hour" in text or " per " in text or "$" in text or not text.isascii():
        for spelling, usual in _RESPELLINGS:
            text = re.sub(spelling, usual, text)
    if "min" in text:
        text = _HOURS_AND_MINUTES.sub(lambda m: f"{60 * int(m[1]) + int(m[2])} minutes", text)
    return text


def quantities(text: str) -> list[Quantity]:
    return [_quantity(match) for match in _QUANTITY.finditer(text)]


def _quantity(match: re.Match[str]) -> Quantity:
    written = _decimal(match["digits"])
    if power := match["power"] or match["tens"]:
        written *= Fraction(10) ** int(power)
    if match["under"]:
        written = written / int(match["under"]) + int(match["whole"] or 0)
    if match["sign"] or match["late"]:
        written = -written
    value = written * _SCALES[match["scale"]] if match["scale"] else written
    word = unit_named(match["unit"] or "")
    unit = match["currency"].strip() if match["currency"] else word
    glued = word.isalpha() and not match["gap"] and word not in UNITS
    end = match.start("gap") if match["unit"] else match.end()
    opaque = glued or _GOES_ON.match(match.string, end) is not None
    return Quantity(value, written, unit, match["digits"], match.start(), match.end(), opaque)


def _decimal(digits: str) -> Fraction:
    if digits.isdigit():
        return Fraction(int(digits))
    before, comma, after = digits.rpartition(",")
    if comma and "." not in after and (len(after) != 3 or "." in before or before == "0"):
        digits = f"{before.replace('.', '')}.{after}"  # a decimal comma
    elif digits.count(".") > 1:
        digits = digits.replace(".", "")
    return Fraction(re.sub("[,_' ]", "", digits))


def unit_named(word: str) -> str:
    if word.startswith(("\u00b0", "degree")):
        return "\u00b0" + word.replace("\u00b0", " ").partition(" ")[2].strip()[:1]
    word = word.replace(" ", "")
    return word if word in UNITS else word.removesuffix("s")


def unit_asked(question: str) -> str:
    """The unit in "how many metres" or "in seconds"."""
    named = [unit_named(word) for word in _ASKED_UNIT.findall(question.lower())]
    return next((unit for unit in reversed(named) if unit in UNITS), "")


def same_amount(answer: Quantity, target: Quantity, asked: str = "") -> bool | None:
    """None when it depends on a unit that is not given, or on how much rounding is allowed."""
    if answer.opaque:
        return None
    ours, theirs = UNITS.get(answer.unit), UNITS.get(target.unit)
    if ours and theirs:
        if ours[0] != theirs[0] and {ours[0], theirs[0]} <= _TEMPERATURES.keys():
            (size, zero), (their_size, their_zero) = (
                _TEMPERATURES[ours[0]],
                _TEMPERATURES[theirs[0]],
            )
            gap = abs(answer.value * size + zero - target.value * their_size - their_zero)
            return True if gap < Fraction(1, 5) else None if gap < 1 else False
        if ours[0] != theirs[0]:
            return False if answer.value == target.value else None
        return _equal(answer.value * ours[1], target.value * theirs[1])
    wanted = UNITS.get(asked)
    if ours and wanted and not target.unit and ours[0] == wanted[0] and ours != wanted:
        return _equal(answer.value * ours[1], target.value * wanted[1]) or None
    if answer.value == target.value:
        return True if _units_fit(answer.unit, target.unit) else None
    share = UNITS["%"]
    if share in (ours, theirs):
        part, whole = (answer, target) if ours else (target, answer)
        if part.value == 100 * whole.value:
            return True
    if answer.written == target.written or _is_another_unit(answer, target):
        return None
    return _equal(answer.value, target.value)


def _units_fit(ours: str, theirs: str) -> bool:
    return not ours or not theirs or ours.startswith(theirs) or theirs.startswith(ours)


def _is_another_unit(answer: Quantity, target: Quantity) -> bool:
    if (answer.unit in UNITS) != (target.unit in UNITS) and answer.value and target.value:
        ratio = answer.value / target.value
        return max(ratio, 1 / ratio) in (7, 12, 24, 60, 100, 1000, 3600)
    small, large = sorted((answer.value, target.value))
    return 0 < small < 1 and large == 100 * small  # a share, and the same as a percentage


def _equal(ours: Fraction, theirs: Fraction) -> bool | None:
    if ours == theirs:
        return True
    return None if abs(ours - theirs) * 20 <= abs(theirs) else False
