"""The words of one simple command, which a shell would run without expanding anything."""

import re

from ix.policy.errors import ConditionError

_UNCLOSED = "the command has an unclosed quote"
_PIECE = re.compile(
    r"""(?P<gap>[ \t]+)|(?P<bare>[^ \t'"\\]+)|\\(?P<escaped>[^\n\r])"""
    r"""|'(?P<single>[^']*)'|"(?P<double>(?:[^"\\]++|\\.)*+)"|(?P<stray>.)""",
    re.DOTALL,
)
_IN_DOUBLE_QUOTES = re.compile(r"\\([$`\"\\])|\\\n|`|\$(?![ \t]|\Z)")
# Looked for in a word whose quoted parts are blanked. Bash expands `~` in `a=~` and `a=b:~` too.
_SPECIAL = re.compile(r"[\n\r`|;&<>$()*?\[]|^[#~]|(?<=[=:])~|^[{}]$")
_NEVER_IN_LANGUAGE_1 = re.compile(r"[\n\r\x00`|;&<>$(){}*?\[~\\#]")


def argv(command: str) -> list[str]:
    if "\0" in command:
        raise _not_simple("\0")
    words: list[list[tuple[str, str]]] = [[]]
    for piece in _PIECE.finditer(command):
        kind = str(piece.lastgroup)
        if kind == "stray":
            raise _not_simple("\\") if piece[0] == "\\" else ConditionError(_UNCLOSED)
        if kind == "gap":
            words.append([])
        else:
            words[-1].append((kind, piece[kind]))
    return [_word(pieces) for pieces in words if pieces]


def argv_of_language_1(command: str) -> list[str]:
    """It refused these signs even in quotes."""
    if unsafe := _NEVER_IN_LANGUAGE_1.search(command):
        raise _not_simple(unsafe[0])
    return argv(command)


def _word(pieces: list[tuple[str, str]]) -> str:
    unquoted = "".join(text if kind == "bare" else "_" for kind, text in pieces)
    if special := _SPECIAL.search(unquoted):
        raise _not_simple(special[0])
    in_braces = unquoted.partition("{")[2].rpartition("}")[0]
    if "," in in_braces or ".." in in_braces:
        raise _not_simple("{")
    return "".join(
        _IN_DOUBLE_QUOTES.sub(_unescaped, text) if kind == "double" else text
        for kind, text in pieces
    )


def _unescaped(found: re.Match[str]) -> str:
    if found[1] is None:
        raise _not_simple(found[0][0])
    return found[1]


def _not_simple(sign: str) -> ConditionError:
    return ConditionError(f"the command holds {sign!r}, so it is not one simple command")
