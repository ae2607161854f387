"""Builds a program from source text, stopping at the first syntax error."""

import os
import re
from itertools import islice

from ix import limits
from ix.errors import LINE_END, ContractError, Diagnostic, IXError, StatementError
from ix.scanner import Token, mask, scan
from ix.statements import parse_statement
from ix.syntax import Block, Comment, If, Position, Program, Section, Statement

_TOO_LARGE = f"a contract may have at most {limits.SOURCE_BYTES // 2**20} MiB"
_SIGN = re.compile(r"[-+*/%<>!~&|^@,.(\[]|==|\b(?:and|or|not|in|is|if)\b")


def parse(source: str | bytes, filename: str = "<contract>") -> Program:
    """Parse a contract, given as text or as UTF-8 bytes. Raises `ContractError`."""
    parser = _Parser()
    text = _decode(source, filename)
    try:
        statements = parser.read(text)
    except StatementError as error:
        problem = Diagnostic(parser.at, error.message, error.hint)
        raise ContractError(filename, text, [problem]) from None
    return Program(filename, text, statements, tuple(parser.comments))


def parse_file(path: str | os.PathLike[str]) -> Program:
    """Read and parse a contract. Raises `IXError`."""
    filename = display_name(path)
    try:
        with open(path, "rb") as file:
            source = file.read(limits.SOURCE_BYTES + 1)
    except OSError as error:
        raise IXError(f"cannot read {filename}: {error.strerror}") from None
    return parse(source, filename)


def display_name(path: str | os.PathLike[str]) -> str:
    """A path as commands echo it: without a leading `./`."""
    name = os.fspath(path)
    while name.startswith("./") and name[2:].strip("/"):
        name = name[2:].lstrip("/")
    return name


def _decode(source: str | bytes, filename: str) -> str:
    data = source.encode("utf-8", "surrogatepass") if isinstance(source, str) else source
    if len(data) > limits.SOURCE_BYTES:
        raise ContractError(filename, "", [Diagnostic(Position(1, 1), _TOO_LARGE)])
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        lines = LINE_END.split(data[: error.start].decode("utf-8-sig"))
        at = Position(len(lines), len(lines[-1]) + 1)
        problem = Diagnostic(at, "the file is not valid UTF-8", "save it as UTF-8")
        raise ContractError(filename, "", [problem]) from None


class _Parser:
    def __init__(self) -> None:
        self.at = Position(1, 1)
        self.comments: list[Comment] = []
        self._tokens: list[Token] = []  # reversed, so the next one is last

    def read(self, source: str) -> tuple[Statement, ...]:
        for count, token in enumerate(scan(source), 1):
            self.at = token.at
            if count > limits.STATEMENTS:
                most = f"{limits.STATEMENTS:,} statements, braces and comments"
                raise StatementError(f"a contract may have at most {most}")
            if token.text.startswith("#"):
                trailing = bool(self._tokens) and self._tokens[-1].at.line == token.at.line
                self.comments.append(Comment(token.at, token.text, trailing))
            else:
                self._tokens.append(token)
        if len(source) > limits.SIGNS:
            self._refuse_dense()
        self._tokens.reverse()
        statements = self._statements(depth=0)
        if self._take("}"):
            raise StatementError("this '}' closes no block")
        return statements

    def _refuse_dense(self) -> None:
        """Time and memory go by signs more than by bytes, so count them before any is parsed."""
        signs = (at for at, text in self._tokens for _ in _SIGN.finditer(mask(text)))
        if at := next(islice(signs, limits.SIGNS, None), None):
            self.at = at
            most = f"{limits.SIGNS:,} operators, commas, dots and brackets"
            raise StatementError(f"a contract may have at most {most}")

    def _take(self, text: str) -> bool:
        if self._tokens and self._tokens[-1].text == text:
            self.at = self._tokens.pop().at
            return True
        return False

    def _statements(self, depth: int) -> tuple[Statement, ...]:
        statements = []
        while self._tokens and self._tokens[-1].text != "}":
            self.at, text = self._tokens.pop()
            _refuse_stray(text)
            statement = parse_statement(self.at, text)
            if isinstance(statement, If | Section):
                statement = statement._replace(body=self._block(depth + 1))
            if isinstance(statement, If) and self._take("else"):
                statement = statement._replace(otherwise=self._block(depth + 1))
            statements.append(statement)
        return tuple(statements)

    def _block(self, depth: int) -> Block:
        header = self.at
        if depth > limits.NESTING:
            raise StatementError(f"blocks are nested more than {limits.NESTING} deep")
        if not self._take("{"):
            raise StatementError("expected '{' to open this block")
        opened = self.at
        statements = self._statements(depth)
        if not self._take("}"):
            self.at = header
            raise StatementError("this block is never closed", "add the missing '}'")
        return Block(statements, opened, self.at)


def _refuse_stray(text: str) -> None:
    if text == "{":
        raise StatementError("this '{' opens no block", 'a placeholder needs quotes: "{name}"')
    if text == "else":
        raise StatementError("this 'else' follows no 'if' block")
    if text.split(maxsplit=1)[0] == "else":
        hint = "there is no 'else if': write else { if CONDITION { ... } }"
        raise StatementError("expected '{' after 'else'", hint)
