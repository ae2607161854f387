"""Turns the text of an expression into a tree.

IX expressions are a subset of Python's, and bare text is whatever Python cannot parse, so
Python's parser reads them. Nothing is compiled or run: the allowed nodes are copied into our own.
"""

import ast
import keyword
import math
import re
import warnings
from itertools import accumulate, islice

from ix import limits
from ix.errors import StatementError
from ix.scanner import mask, odd_space_hint
from ix.syntax import (
    Apply,
    Binary,
    Compare,
    Expression,
    ListOf,
    Literal,
    Logic,
    Malformed,
    Member,
    Name,
    Node,
    Unary,
)

CONSTANTS = {"true": True, "false": False, "null": None}
RESERVED = frozenset({*CONSTANTS, "True", "False", "None"})

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Or: "or",
    ast.And: "and",
    ast.Not: "not",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.UAdd: "+",
    ast.USub: "-",
}
_PLAIN = {*_OPERATORS, ast.Constant, ast.Name, ast.Load} - {ast.In, ast.NotIn}
_PLAIN |= {ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare}
_AFTER_WHEN = _PLAIN | {ast.In, ast.NotIn, ast.Attribute, ast.Subscript, ast.List, ast.Call}
_AFTER_WHEN |= {ast.keyword}
_WITH_OPERANDS = _AFTER_WHEN - {*_OPERATORS, ast.Constant, ast.Name, ast.Load}
_FOREIGN: dict[type[ast.AST], str] = {
    ast.Call: "a function call",
    ast.Attribute: "a dotted name",
    ast.Subscript: "an index",
    ast.Slice: "a slice",
    ast.List: "a list",
    ast.Tuple: "a comma",
    ast.IfExp: "'if ... else'",
    ast.JoinedStr: "an f-string",
    ast.Pow: "'**'",
    ast.In: "'in'",
    ast.NotIn: "'not in'",
    ast.Is: "'is'",
    ast.IsNot: "'is not'",
    ast.BitAnd: "'&'",
    ast.BitOr: "'|'",
}
_QUOTE_IT = "if this is text, put it in quotes"
_SLIPS = (
    (r"&&", "write 'and' in place of '&&'"),
    (r"\|\|", "write 'or' in place of '||'"),
    (r"!==|<>", "write '!=' to test that values differ"),
    (r"=>|=<", "write '>=' or '<='"),
    (r"===|(?<![=!<>])=(?!=)", "write '==' to compare"),
    (r"!(?!=)", "write 'not' in place of '!'"),
    (r"[\u2018\u2019\u201c\u201d]", "use straight quotes, not curly ones"),
    (r'"\s+when\b', "'when' goes before 'reason'"),
    (r":$", "a block opens with '{', not ':'"),
    (r";$", "a statement needs no ';'"),
)
_ALWAYS_CHEAP = 1000  # characters
_TOO_DEEP = f"brackets are nested more than {limits.NESTING} deep"
_TOO_MANY = f"an expression may have at most {limits.OPERATORS} operators"
LONG_INTEGER = f"an integer may have at most {limits.INTEGER_DIGITS:,} digits"
LONG_STRING = f"a string may have at most {limits.STRING_LENGTH:,} characters"


def parse_expression(text: str, role: str) -> Expression:
    """Parse text in the role `text`, `value`, `condition` or `when`. Never raises."""
    try:
        python = parse_python(_bracket_keywords(text) if role == "when" else text)
        if python is None:
            return Expression(text, _bare_text(text, role))
        return Expression(text, _convert(python, role))
    except StatementError as error:
        return Expression(text, Malformed(error.message, error.hint))


def declared_text(text: str) -> str:
    """The value of a string literal; any other text as it stands."""
    tree = parse_expression(text, "condition").tree
    return tree.value if isinstance(tree, Literal) and isinstance(tree.value, str) else text


def parse_python(text: str) -> ast.expr | None:
    """Python's reading of the text, or None if it has none."""
    if len(text) > _ALWAYS_CHEAP:
        _refuse_costly(mask(text))
    try:
        with warnings.catch_warnings(action="ignore"):
            python = ast.parse(text, mode="eval", feature_version=(3, 11)).body
    except (RecursionError, MemoryError):
        # Python's stack also overflows as it looks for what is wrong with a long sentence.
        masked = mask(text)
        if max(depths(masked)) > limits.NESTING:
            raise StatementError(_TOO_DEEP) from None
        if len(re.findall(r"[^\w\s\"]|\b(?:and|or|not|if)\b", masked)) > limits.OPERATORS:
            raise StatementError(_TOO_MANY) from None
        return None
    except (SyntaxError, ValueError) as error:
        # Python's own limits must not turn an expression into bare text.
        if "too many nested" in str(error):
            raise StatementError(_TOO_DEEP) from None
        if "integer string conversion" in str(error):
            raise StatementError(LONG_INTEGER) from None
        return None
    if len(text) > 2 * limits.NESTING and max(depths(mask(text))) > limits.NESTING:
        raise StatementError(_TOO_DEEP)
    return python


def _refuse_costly(masked: str) -> None:
    most = limits.EXPRESSION_TOKENS
    if any(islice(re.finditer(r'\w+|"+|\S', masked), most, None)):
        raise StatementError(f"an expression may have at most {most:,} words and signs")
    if re.search(r'\b(?:r?f|fr)"', masked, re.IGNORECASE):  # Python takes quadratic time on these.
        raise StatementError("malformed expression: an f-string is not allowed here")


def depths(masked: str) -> "accumulate[int]":
    """How many brackets are open after each character."""
    return accumulate((c in "([{") - (c in ")]}") for c in masked)


def check_scalar(value: object) -> None:
    """Refuse a literal that is past a limit, or that could not be written out."""
    if isinstance(value, str):
        if len(value) > limits.STRING_LENGTH:
            raise StatementError(LONG_STRING)
        if not value.isascii() and re.search(r"[\ud800-\udfff]", value):
            hint = r"write the character itself, or as \U0001f600"
            raise StatementError("a string holds a lone surrogate, which is not Unicode text", hint)
    elif isinstance(value, int) and abs(value) >= limits.INTEGER_BOUND:
        raise StatementError(LONG_INTEGER)
    elif isinstance(value, float) and not math.isfinite(value):
        raise StatementError("a number is too large to be finite")


def _bracket_keywords(text: str) -> str:
    """Python cannot read `args.from`, so hand it `args["from"]`."""
    pieces, start = [], 0
    for field in re.finditer(r"(?:\b[A-Za-z_]\w*+|[\])])(?=\.(\w+))", mask(text)):
        if keyword.iskeyword(field[1]):
            pieces += [text[start : field.end()], f'["{field[1]}"]']
            start = field.end(1)
    return "".join(pieces) + text[start:]


def _bare_text(text: str, role: str) -> Literal:
    is_code = role == "value" and re.search(r"^!|[=<>]|&&|\|\|", text)
    if is_code or role in ("condition", "when") or text.startswith(('"', "'")):
        raise StatementError("malformed expression", _slip(text, role))
    check_scalar(text)
    return Literal(text)


def _slip(text: str, role: str) -> str:
    if mask(text + " ").endswith('"'):
        return "a string is not closed"
    if hint := odd_space_hint(text):
        return hint
    masked = mask(text)
    if masked.count("(") != masked.count(")") or masked.count("[") != masked.count("]"):
        return "the brackets do not match"
    for pattern, hint in _SLIPS:
        if re.search(pattern, masked):
            return f"{hint}; {_QUOTE_IT}" if role == "value" else hint
    return "put all of the text inside one pair of quotes" if role in ("text", "value") else ""


def _convert(python: ast.expr, role: str) -> Node:
    found: list[ast.AST] = [python]
    allowed = _AFTER_WHEN if role == "when" else _PLAIN
    operators = 0
    for node in found:
        if type(node) not in allowed:
            what = _FOREIGN.get(type(node), "this Python form")
            hint = _QUOTE_IT if role in ("text", "value") else ""
            if isinstance(node, ast.List):
                hint = "; ".join(filter(None, ("only a rule's 'when' can hold a list", hint)))
            raise StatementError(f"malformed expression: {what} is not allowed here", hint)
        if type(node) in _WITH_OPERANDS:
            operators += _operator_count(node)
            found += ast.iter_child_nodes(node)
    if operators > limits.OPERATORS:
        raise StatementError(_TOO_MANY)
    # Children come after their parents, so going backwards needs no recursion.
    done: dict[ast.AST, Node] = {}
    for node in reversed(found):
        if isinstance(node, ast.expr):
            done[node] = _copy(node, done)
    return done[python]


def _operator_count(node: ast.AST) -> int:
    if isinstance(node, ast.BoolOp):
        return len(node.values) - 1
    if isinstance(node, ast.Compare):
        return len(node.ops)
    return not isinstance(node, ast.List | ast.keyword)


def _leaf(node: ast.Constant | ast.Name) -> Node:
    if isinstance(node, ast.Name):
        return Literal(CONSTANTS[node.id]) if node.id in CONSTANTS else Name(node.id)
    if node.value is not None and not isinstance(node.value, (str, int, float)):
        message = "malformed expression: bytes, complex numbers and '...' are not allowed"
        raise StatementError(message, _QUOTE_IT)
    check_scalar(node.value)
    return Literal(node.value)


def _copy(node: ast.expr, done: dict[ast.AST, Node]) -> Node:
    match node:
        case ast.Constant() | ast.Name():
            return _leaf(node)
        case ast.UnaryOp(operator, operand):
            return Unary(_OPERATORS[type(operator)], done[operand])
        case ast.BinOp(left, operator, right):
            return Binary(_OPERATORS[type(operator)], done[left], done[right])
        case ast.BoolOp(operator, operands):
            return Logic(_OPERATORS[type(operator)], tuple(done[each] for each in operands))
        case ast.Compare(first, operators, operands):
            pairs = zip(operators, operands, strict=True)
            return Compare(done[first], tuple((_OPERATORS[type(o)], done[e]) for o, e in pairs))
        case ast.Attribute(owner, field):
            return Member(done[owner], Literal(field))
        case ast.Subscript(owner, key):
            return Member(done[owner], done[key])
        case ast.List(items):
            return ListOf(tuple(done[each] for each in items))
        case ast.Call(ast.Name(function), arguments, named):
            options = tuple((each.arg or "**", done[each.value]) for each in named)
            return Apply(function, tuple(done[each] for each in arguments), options)
    hint = 'there are no methods: write lower(x), or glob(x, "*.txt") for how text starts or ends'
    raise StatementError("malformed expression: only a function's name can be called", hint)
