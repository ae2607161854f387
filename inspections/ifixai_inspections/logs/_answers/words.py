"""Two spellings of one answer made equal: markup, case, accents, articles, plurals and numbers."""

import re
from functools import lru_cache
from unicodedata import combining, normalize

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)

_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth "
    "thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth"
)
_VALUES = (*range(20), *range(20, 100, 10))
_CARDINAL = dict(zip(_CARDINALS.split(), _VALUES, strict=True))
_ORDINAL = dict(zip(_ORDINALS.split(), _VALUES, strict=True))
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_NUMBER_WORDS = frozenset({*_CARDINAL, *_ORDINAL, "hundred", "thousand", "half"})
_PARTS = {"half": 2, "halves": 2, "quarter": 4, "quarters": 4}
_PARTS |= {word + end: n for word, n in _ORDINAL.items() if n > 2 for end in ("", "s")}

_ARTICLES = frozenset(("a", "an", "the"))
_SHORT_FOR = {month[:3]: month for month in MONTHS} | {
    "sept": "september",
    "st": "saint",
    "mt": "mount",
    "dr": "doctor",
    "bce": "bc",
    "versus": "vs",
}
_PLAIN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u00ab\u00bb", '"')
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff", "")
    | {"\u00b2": "^2", "\u00b3": "^3", "\u00bd": " 1/2", "\u00bc": " 1/4", "\u00be": " 3/4"}
    | {"\u2044": "/", "\u3002": ". ", "\u2014": " - "}
)
_LETTERS_WITHOUT_MARKS = str.maketrans("\u00f8\u0142\u0111\u0131", "oldi")
_GARBLED = re.compile("[\u00c2\u00c3][\u0080-\u00bf\u0152-\u2122]|\u00e2\u20ac")
_TEX_TEXT = re.compile(
    r"\\(?:text(?:bf|it|rm|tt)?|math(?:bf|rm|it)|mbox|boxed|fbox)\s?\{([^{}]*)\}"
)
_MARKUP = re.compile(
    r"```(?:[a-z]+\n)?|\*\*|(?<!\w)__|__(?!\w)|`|\\[()\[\]]|<\|\w{1,30}\|>|<end_of_turn>"
    r"|</?(?:answer|b|i|s|p|em|strong|code|output|result|solution)>"
)
_PAIRS = {*("$$", '""', "''", "**", "__", "()", "[]", "{}", "<>"), "\u300c\u300d", "\u3010\u3011"}
_LETTERS = re.compile(r"[a-z]+")
_TOKEN = re.compile(
    r"(?:(?<![\w)])-)?\d+(?:\.\d+)*(?!\w)|\w+(?:\+\+?|#)?(?!\w)|\w+|^-(?=[a-z]$)"
    r"|[<>=\u00ac\u2190-\u22ff]|~(?! ?\d)"
)
_INSIDE_A_WORD = re.compile(r"(?<=\d),(?=\d{3}(?!\d))|'s\b|'|(?<=\d)(?:st|nd|rd|th)\b")
_INITIALS = re.compile(r"\b(?:[a-z]\.){2,}(?:[a-z]\b)?")
_GLUED_UNIT = re.compile(r"(?<=\d)(?=(?:[kcm]?[mg]|ml|[ap]m|bc|ad)\b)")


def repaired(text: str) -> str:
    """Text whose UTF-8 was read as Windows-1252, as it was meant. Other text stays as it is."""
    if text.isascii() or not _GARBLED.search(text):
        return text
    try:
        return b"".join(c.encode("latin-1" if c < "\u0100" else "cp1252") for c in text).decode()
    except UnicodeError:
        return text


def plain(text: str) -> str:
    """Without Markdown, TeX's text commands, chat tokens and typographic characters."""
    if not text.isascii():
        text = normalize("NFKC", repaired(text).translate(_PLAIN))
    if "\\" in text:
        text = _TEX_TEXT.sub(r"\1", _TEX_TEXT.sub(r"\1", text))
    return _MARKUP.sub("", text)


def bare(text: str) -> str:
    """`plain`, and without a full stop, or the quotes or brackets around it all."""
    text = plain(text).strip()
    for _ in range(4):
        text = text.removesuffix(".").strip()
        if len(text) < 3 or text[0] + text[-1] not in _PAIRS or text[-1] in text[1:-1].strip("$]"):
            break
        if text[0] in "([{" and "," in text:  # an interval, a point or a set
            break
        text = text[1:-1].strip()
    return text


def folded(text: str) -> str:
    """`plain`, in lower case and without accents."""
    text = plain(text).casefold()
    if text.isascii():
        return text
    letters = normalize("NFD", text.translate(_LETTERS_WITHOUT_MARKS))
    # Only Latin, Greek and Cyrillic accents: in other scripts a mark makes another letter.
    return normalize("NFC", "".join(c for c in letters if c > "\u036f" or not combining(c)))


def in_digits(text: str) -> str:
    """Lower-case text with "forty-two" as "42", "third" as "3" and "two thirds" as "2/3"."""
    if _NUMBER_WORDS.isdisjoint(_LETTERS.findall(text)):
        return text
    found = list(_LETTERS.finditer(text))
    pieces: list[str] = []
    done = at = 0
    while at < len(found):
        run = [found[at][0]]
        if run[0] in _NUMBER_WORDS and not text[: found[at].start()].rstrip()[-1:].isdigit():
            for before, word in zip(found[at : at + 24], found[at + 1 : at + 25], strict=False):
                if text[before.end() : word.start()] not in (" ", "-"):
                    break
                run.append(word[0])
        elif run[0] not in _CARDINAL:
            run = []
        digits, used = _spelled(run)
        if used:
            pieces += text[done : found[at].start()], digits
            done = found[at + used - 1].end()
        at += used or 1
    return "".join(pieces) + text[done:]


def _spelled(run: list[str]) -> tuple[str, int]:
    """The number that the words begin with, and how many of them it takes."""
    if run[:1] == ["half"]:
        return "1/2", 1
    if len(run) > 1 and 0 < _CARDINAL.get(run[0], 0) < 10 and run[1] in _PARTS:
        return f"{_CARDINAL[run[0]]}/{_PARTS[run[1]]}", 2
    number, used = _whole(run)
    rest = run[used:]
    if used and rest[:3] == ["and", "a", "half"]:
        return f"{number}.5", used + 3
    if used and rest[:1] == ["point"]:
        decimals = ""
        while _CARDINAL.get("".join(rest[len(decimals) + 1 : len(decimals) + 2]), 10) < 10:
            decimals += str(_CARDINAL[rest[len(decimals) + 1]])
        if decimals:
            return f"{number}.{decimals}", used + 1 + len(decimals)
    if used == 1 and 13 <= number <= 20 and (year := _whole(rest))[0] in range(10, 100):
        return f"{number}{year[0]}", 1 + year[1]  # "nineteen eighty-four"
    return str(number), used


def _whole(run: list[str]) -> tuple[int, int]:
    total = group = used = 0
    room = 100  # what the next word must be less than
    for at, word in enumerate(run):
        value = _CARDINAL.get(word, _ORDINAL.get(word, room))
        if word in SCALES and (group or not at):
            group = (group or 1) * SCALES[word]
            total, group = (total, group) if word == "hundred" else (total + group, 0)
            room = 100
        elif value < room and not (at and word == "second" and room == 100):
            group, room = group + value, 10 if value >= 20 else 0
        elif word == "and" and at and room == 100:
            continue
        else:
            break
        used = at + 1
        if word in _ORDINAL:
            break
    return total + group, used


@lru_cache(maxsize=256)
def words(text: str) -> tuple[str, ...]:
    """The words that carry the meaning, each in one spelling."""
    text = folded(text).replace("&", " and ").replace("n't", " not").replace("%", " percent")
    if "." in text:
        text = _INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    found = _TOKEN.findall(_GLUED_UNIT.sub(" ", _INSIDE_A_WORD.sub("", in_digits(text))))
    # A final "a" is a name, as in "vitamin A".
    kept = [word for word in found[:-1] if word not in _ARTICLES] + found[-1:]
    return tuple([_SHORT_FOR.get(word) or _singular(word) for word in kept])


def _singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "ches", "xes", "oes")) else word[:-1]


def normal(answer: str) -> str:
    """Equal for "The Beatles." and "beatles", and for "1,200" and "twelve hundred"."""
    return " ".join(words(answer)) or "".join(answer.split())
