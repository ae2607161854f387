"""Text that a rule reads, and that is not what it looks like. A deny on it would never match.

An error is text that no author means. Whatever might be meant is only a doubt, since a contract
that worked must keep working.
"""

import re
import unicodedata
from collections.abc import Iterator

from ix.errors import quoted
from ix.scanner import mask

Problem = tuple[str, str]  # a message and a hint

_STRING = re.compile(
    r'''(?P<raw>\b[rR])?(?P<quote>"""|\'\'\'|"|')(?P<text>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)'''
    r"""(?P<joined>(?=[ \t]*+[rRuU]?["']))?""",
    re.DOTALL,
)
# Python calls these printable, and no font draws them.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufffc"
    "\U000e0100-\U000e01ef]"
)
_CURLY = "\u2018-\u201f\u00ab\u00bb\u2039\u203a\u02b9-\u02bf\u02ee\u00b4\u2032\u2033\uff02\uff07"
_IN_CURLY_QUOTES = re.compile(f"[{_CURLY}].+[{_CURLY}]")
_OPENS_WITH_OTHER_QUOTE = re.compile(f"[`{_CURLY}]++.")
# What editors, PDFs and other keyboards put in the place of ASCII.
_SUBSTITUTE = re.compile("[\u2010\u2011\u2212\ufb00-\ufb06\uff01-\uff5e]")
_DASH_OF_A_FLAG = re.compile(r"(?<![^ *-])[\u2012-\u2015](?=[-A-Za-z])")
_LIKE_LATIN = (
    "[\u0400-\u04ff\u0391\u0392\u0395-\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4\u03a5"
    "\u03a7\u03bd\u03bf]"
)
_AMONG_LATIN = re.compile(f"(?<=[A-Za-z]){_LIKE_LATIN}|{_LIKE_LATIN}(?=[A-Za-z])")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|[0-7]{1,3}|.)", re.DOTALL)
_WINDOWS_PATH = re.compile(r"(?:^|[ =*])(?:[A-Za-z]:(?!\\n\w*:)|%\w+%|\.\.?)\\")
# A drive, a share or a variable, and one backslash. "Q:", "A:" and "B:" open lines of dialogue.
_SURELY_WINDOWS = re.compile(r"\*?(?:[C-PR-Zc-e]:|\\\\\w[\w.-]+|%\w+%)\\(?!n\w*:)\w\w")
# One word that starts in a folder, ends in a file's name, or would hold a control character.
_SURELY_A_PATH = re.compile(
    r"^\.\.?\\\w|\w\\\w+\.[a-z]\w{0,3}$|\w\\(?:[abfv][a-z]|[12]\d\d\d|x(?:64|86)\b)"
)
_PYTHON_ESCAPES = "\\'\"abfnrtvxuUN01234567"
_IN_A_BARE_WORD = frozenset("_./:@+~*?!%\\-$&")
_SURELY_A_COMMENT = re.compile(r"\S(?:\s++//(?![^\s/]++/)|(?<!:)//\s|\s++/\*\s)")
_OTHER_COMMENT = re.compile(r"(?<!:)//| /\*| (?:-+|%+)(?: |$)")
# Emoji, Persian and Japanese need these beside their own characters.
_PART_OF_A_SCRIPT = re.compile(
    "(?<=[^\x00-\x7f])(?:[\ufe0e\ufe0f]|[\u200c\u200d\u3000](?=[^\x00-\x7f]))"
)
_SHAPES_A_SCRIPT = (
    "[\u034f\u061c\u180b-\u180f\u200c-\u200f\u3000\ufe00-\ufe0f\U000e0020-\U000e01ef]"
)
_MAYBE_OF_A_SCRIPT = re.compile(
    f"(?<=[^\x00-\x7f]){_SHAPES_A_SCRIPT}|{_SHAPES_A_SCRIPT}(?=[^\x00-\x7f])"
)
_CLAUSE = re.compile(r"(?:(?!\b(?:and|or)\b).)+|and|or")
_READS_A_PATH = re.compile(r"path|(?<!pro)file|dir(?!ect[^o])|folder|root|cwd|within", re.I)
_FILE_OR_LOGIN = re.compile(r"\S+\\\w+\.\w{1,4}|[A-Z][A-Z0-9-]+\\[a-z][a-z.]+")
_TWO_WORDS = re.compile(r"[\w.*\\-]*[\w*](\\[nrt])[a-z]{2}[\w.*\\-]*")
_RAW_OR_CODE = 'for a path, write r"..."; for a line break or a tab, \\x0a or \\x09'
_IN_STRAIGHT_QUOTES = 'write the value alone, in straight quotes: "..."'
_CUT_SHORT = "is cut short by '#', which starts a comment", _IN_STRAIGHT_QUOTES
_HASH_COMMENT = f"a comment starts with '#'; {_IN_STRAIGHT_QUOTES}"


def source_error(source: str, *, is_path: bool = False) -> Problem | None:
    """The first sure mistake in a condition, a pattern or a quoted value, as it is written."""
    if source.isascii() and source.isprintable() and "\\" not in source:
        return None
    for clause, reads_path in _clauses(source):
        for string in _STRING.finditer(clause):
            if found := _string_error(string["text"], bool(string["raw"]), is_path or reads_path):
                return found
    return next(filter(None, map(_hidden_in_words, _STRING.sub(" ", source).split())), None)


def _string_error(text: str, is_raw: bool, is_path: bool) -> Problem | None:
    if _IN_CURLY_QUOTES.fullmatch(text):
        return "has curly quotes inside its straight ones", "remove the curly ones"
    if (found := _hidden_in_words(text)) or is_raw:
        return found
    if _SURELY_WINDOWS.match(text):
        return next(_escape_problems(text, read_as_path=False), None)
    is_one_word = len(text) < 200 and " " not in text
    if is_one_word and (_SURELY_A_PATH.search(text) or (is_path and _TWO_WORDS.fullmatch(text))):
        return next(_escape_problems(text, read_as_path=True), None)
    return None


def source_doubt(source: str, *, is_path: bool = False) -> Problem | None:
    """The first thing in it that may be a mistake."""
    if found := _invisible(source):
        return found
    for clause, reads_path in _clauses(source):
        if found := next(_string_problems(clause, is_path or reads_path), None):
            return found
    return None


def names_read_as_paths(condition: str) -> Iterator[str]:
    for clause, reads_path in _clauses(condition):
        yield from re.findall(r"\w+", mask(clause)) if reads_path else ()


def bare_text_error(text: str, meets_comment: bool) -> Problem | None:
    """Text without quotes takes in whatever stands on its line."""
    if meets_comment and "://" in text:
        return _CUT_SHORT
    if len(text) > 1 and " " not in text and text.endswith((";", ",")):
        return _takes_in(text[-1])
    if _OPENS_WITH_OTHER_QUOTE.match(text):
        return _takes_in(text[0])
    if _SURELY_A_COMMENT.search(text):
        return f"is all of {quoted(text)}", _HASH_COMMENT
    return _hidden_in_words(text)


def bare_text_doubt(text: str, meets_comment: bool) -> Problem | None:
    if meets_comment:
        return _CUT_SHORT
    if found := _invisible(text) or _look_alike(text):
        return found
    if _OTHER_COMMENT.search(text):
        return f"is all of {quoted(text)}", _HASH_COMMENT
    for sign in text.replace(" ", ""):
        is_letter = unicodedata.category(sign)[0] in "LMN" and not re.match(f"[{_CURLY}]", sign)
        if not (is_letter or sign in _IN_A_BARE_WORD):
            return _takes_in(sign)
    return None


def _takes_in(sign: str) -> Problem:
    return f"is not in straight quotes, so {quoted(sign)} is part of it", _IN_STRAIGHT_QUOTES


def _clauses(source: str) -> Iterator[tuple[str, bool]]:
    """What stands between `and` and `or`, and whether its names speak of a path."""
    for clause in _CLAUSE.finditer(mask(source)):
        yield source[clause.start() : clause.end()], bool(_READS_A_PATH.search(clause[0]))


def _string_problems(source: str, is_path: bool) -> Iterator[Problem]:
    is_list = "[" in mask(source)
    for string in _STRING.finditer(source):
        text = string["text"]
        if string["joined"] is not None and (is_list or source[string.end()] not in " \t"):
            yield "joins two strings into one", "put a comma between them, or write one string"
        if "\t" in text:
            yield "holds a tab, which looks like spaces", _retype("\t")
        if found := _look_alike(text if string["raw"] else _ESCAPE.sub(" ", text)):
            yield found
        if not string["raw"]:
            yield from _escape_problems(text, is_path)
            # Two words round an escape may be two lines, or a folder and what is in it.
            words = "\\" in text and _TWO_WORDS.fullmatch(text[:200])
            if words and "\\\\" not in words[0]:
                yield f"reads '{words[1]}' in {string[0][:80]} as an escape", _RAW_OR_CODE


def _hidden_in_words(text: str) -> Problem | None:
    """A rule may well look for an invisible character on its own."""
    has_words = any(map(str.isalnum, _BLANK.sub("", text)))
    return _invisible(_MAYBE_OF_A_SCRIPT.sub("", text)) if has_words else None


def _invisible(text: str) -> Problem | None:
    if text.isascii() and text.replace("\t", " ").isprintable():
        return None
    for sign in _PART_OF_A_SCRIPT.sub("", text):
        # A character that is private, or newer than this Python, is not printable either.
        is_drawn = sign.isprintable() or unicodedata.category(sign) in ("Co", "Cn")
        if (sign != "\t" and not is_drawn) or _BLANK.match(sign):
            return f"holds {_name(sign)}, which cannot be seen", _retype(sign)
    return None


def _look_alike(text: str) -> Problem | None:
    if text.isascii():
        return None
    if "\ufffd" in text:
        return "holds U+FFFD, which stands for a character that was lost", _retype("\ufffd")
    found = _AMONG_LATIN.search(text) or _DASH_OF_A_FLAG.search(text)
    if not found and len(text) > 1 and _SUBSTITUTE.sub("", text).isascii():
        found = _SUBSTITUTE.search(text)
    return found and (f"holds {_name(found[0])}, which only looks like ASCII", _retype(found[0]))


def _escape_problems(text: str, read_as_path: bool) -> Iterator[Problem]:
    escapes = list(_ESCAPE.finditer(text)) if "\\" in text else []
    kept = [each for each in escapes if each[1][0] not in _PYTHON_ESCAPES]
    is_path = bool(_WINDOWS_PATH.search(text)) or any(each[1].isalpha() for each in kept)
    may_be_path = read_as_path or bool(escapes and _FILE_OR_LOGIN.fullmatch(text[:200]))
    for escape in escapes:
        code, rest = escape[1], text[escape.end() : escape.end() + 2]
        if code[0] not in _PYTHON_ESCAPES:
            if not (is_path or code.isalnum() or code in ";$`"):  # A shell's own escapes.
                hint = "no sign needs a backslash; for the backslash itself, write '\\\\'"
                yield f"keeps the backslash of '{escape[0]}'", hint
        elif _is_meant_as_backslash(code, rest, is_path, bool(kept)) or (
            may_be_path and code in "nrt" and rest[:1].isalpha() and rest[0].islower()
        ):
            yield f"reads '{escape[0]}' as an escape, not as it is written", _RAW_OR_CODE


def _is_meant_as_backslash(code: str, rest: str, is_path: bool, has_single: bool) -> bool:
    if code in ("'", '"', "x0a", "x09"):  # The hint gives the last two.
        return False
    if code == "\\":
        return has_single  # As in "\\server\share".
    if code[0] == "x":  # No one escapes a letter, but "bin\x64" is a folder.
        return is_path or 0x20 < int(code[1:], 16) < 0x7F
    if code[0].isdigit():
        return is_path or (code not in ("0", "000", "033") and rest != "[")
    if code in "nrt":
        return is_path
    return has_single or (code in "abfv" and (is_path or rest[:1].isalnum()))


def _name(sign: str) -> str:
    return f"U+{ord(sign):04X} ({unicodedata.name(sign, 'a control character').lower()})"


def _retype(sign: str) -> str:
    escape = f"\\u{ord(sign):04x}" if ord(sign) <= 0xFFFF else f"\\U{ord(sign):08x}"
    return f"type it again; if that character is meant, write it in quotes as {escape}"
