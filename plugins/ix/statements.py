"""The grammar of one statement."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ix.errors import StatementError, did_you_mean, quoted
from ix.expressions import declared_text, depths, parse_expression
from ix.scanner import mask, odd_space_hint
from ix.syntax import (
    Approval,
    Approver,
    Argument,
    Assert,
    Assign,
    Block,
    Call,
    Capability,
    Expression,
    HandoffContract,
    If,
    Note,
    Pattern,
    Policy,
    Position,
    Recall,
    Say,
    Section,
    Send,
    Statement,
)

DEFAULT_REASON = "Human approval required"

_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_LABEL = r"[A-Za-z_][A-Za-z0-9_-]*+"
_ID = r"[A-Za-z_][A-Za-z0-9_.:-]*+"
_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_PATTERN = rf"[A-Za-z_*][A-Za-z0-9_.:*-]*+|@{_NAME}|{_STRING}"
_GAP = r"[ \t]++"
_ASSIGNMENT = rf"({_NAME})[ \t]*+=(.+)"
_RESULT_AND_ARGUMENTS = rf"(?:{_GAP}as{_GAP}({_NAME}))?(?:{_GAP}with{_GAP}(.+))?"
_RULE = rf"({_PATTERN})(?:{_GAP}(when|reason){_GAP}(.+))?"
_RULE_USAGE = "PATTERN [when CONDITION] [reason TEXT]"
_ARGUMENTS_USAGE = "[as NAME] [with NAME = VALUE, ...]"
_KEYWORD = re.compile(r"([^ \t]+)[ \t]*(.*)", re.DOTALL)


class _Form(NamedTuple):
    """What may follow a keyword. `build` gets the position, the keyword and the regex's groups."""

    usage: str
    regex: str
    build: Callable[..., Statement]


def parse_statement(at: Position, text: str) -> Statement:
    """Parse one statement. A header comes back with an empty body for the parser to fill."""
    keyword, rest = _KEYWORD.findall(text)[0]
    form = _FORMS.get(keyword)
    if form is None:
        hint = odd_space_hint(keyword) or _keyword_hint(keyword)
        raise StatementError(f"unknown statement {quoted(keyword)}", hint)
    found = re.fullmatch(form.regex, rest, re.DOTALL)
    if found is None:
        hint = odd_space_hint(text) or f"write: {keyword} {form.usage}"
        if keyword in ("allow", "deny") and re.match(rf"(?:{_PATTERN})[ \t]*+[,|]", rest):
            hint = "write one rule for each tool, or give them one tag with 'capability'"
        raise StatementError(f"malformed '{keyword}' statement", hint)
    return form.build(at, keyword, *found.groups())


def _keyword_hint(word: str) -> str:
    start = re.split(r"\W", word, maxsplit=1)[0]
    if start in _FORMS:
        return f"put a space after '{start}'"
    if start.lower() in (*_FORMS, "else"):
        return f"keywords are lower case: '{start.lower()}'"
    if start in ("elif", "elseif"):
        return "write else { if CONDITION { ... } }"
    if word.startswith(("//", "/*", "--")):
        return "a comment starts with '#'"
    if start in ("when", "reason", "with", "as", "and", "or"):
        return "a statement cannot continue on the next line"
    return did_you_mean(word, _FORMS)


def _assign(at: Position, keyword: str, name: str, value: str) -> Assign:
    return Assign(at, keyword, name, parse_expression(value.strip(), "value"))


def _say(at: Position, keyword: str, text: str) -> Say:
    return Say(at, keyword, _text(text))


def _test(at: Position, keyword: str, text: str) -> Assert | If:
    condition = parse_expression(text.strip(), "condition")
    return If(at, condition, Block((), at, at), None) if keyword == "if" else Assert(at, condition)


def _section(at: Position, keyword: str, name: str) -> Section:
    return Section(at, keyword, name, Block((), at, at))


def _call(at: Position, _: str, tool: str, output: str | None, arguments: str | None) -> Call:
    return Call(at, tool, output, _arguments(arguments or ""))


def _send(
    at: Position, _: str, agent: str, event: str, output: str | None, arguments: str | None
) -> Send:
    return Send(at, agent, event, output, _arguments(arguments or ""))


def _arguments(text: str) -> tuple[Argument, ...]:
    arguments = []
    for piece in re.finditer(r"[^,]+", mask(text)):
        if item := text[piece.start() : piece.end()].strip():
            found = re.fullmatch(_ASSIGNMENT, item, re.DOTALL)
            if found is None:
                hint = "write NAME = VALUE, and put text that holds a comma in quotes"
                raise StatementError(f"malformed argument {quoted(item)}", hint)
            arguments.append(Argument(found[1], parse_expression(found[2].strip(), "value")))
    return tuple(arguments)


def _policy(at: Position, effect: str, pattern: str, clause: str | None, rest: str) -> Policy:
    condition, reason = _split_at_reason(rest.strip()) if clause == "when" else (None, rest)
    when = None if condition is None else parse_expression(condition, "when")
    return Policy(at, effect, _pattern(pattern), when, _text(reason) if reason else None)


def _split_at_reason(text: str) -> tuple[str, str]:
    """A condition ends at the first free-standing `reason` outside strings and brackets."""
    masked = mask(text)
    start = depth = 0
    for word in re.finditer(r"(?<![^ \t])reason(?![^ \t])", masked):
        depth += [0, *depths(masked[start : word.start()])][-1]
        start = word.start()
        if depth <= 0:
            condition, reason = text[:start].strip(), text[word.end() :].strip()
            if not (condition and reason):
                missing = "text after 'reason'" if condition else "a condition after 'when'"
                raise StatementError(f"expected {missing}")
            return condition, reason
    return text, ""


def _require(
    at: Position, keyword: str, reason: str | None, pattern: str | None, clause: str, rest: str
) -> Approval | Policy:
    if pattern:
        return _policy(at, keyword, pattern, clause, rest)
    return Approval(at, _text(reason or f'"{DEFAULT_REASON}"'))


def _capability(at: Position, _: str, pattern: str, tags: str) -> Capability:
    if pattern.startswith("@"):
        raise StatementError(f"a capability is given to tools, not to the tag {quoted(pattern)}")
    return Capability(at, _pattern(pattern), tuple(tag.strip() for tag in tags.split(",")))


def _pattern(text: str) -> Pattern:
    if text.startswith("@"):
        return Pattern(text, text[1:], is_tag=True)
    if not text.startswith(('"', "'")):
        return Pattern(text, text, is_tag=False)
    value = declared_text(text)
    if value in ("", text):
        raise StatementError(f"the pattern {text[:120]} is empty or is not a valid string")
    return Pattern(text, value, is_tag=False)


def _text(text: str) -> Expression:
    return parse_expression(text.strip(), "text")


def _note(at: Position, keyword: str, text: str) -> Note:
    return Note(at, keyword, text.strip())


_FORMS = {
    **dict.fromkeys(("let", "remember"), _Form("NAME = VALUE", _ASSIGNMENT, _assign)),
    "recall": _Form("NAME", f"({_NAME})", lambda at, _, name: Recall(at, name)),
    **dict.fromkeys(("print", "reply", "trace"), _Form("TEXT", "(.+)", _say)),
    **dict.fromkeys(("assert", "if"), _Form("CONDITION", "(.+)", _test)),
    **dict.fromkeys(("allow", "deny"), _Form(_RULE_USAGE, _RULE, _policy)),
    "require": _Form(
        "human_approval [for PATTERN [when CONDITION]] [reason TEXT]",
        rf"human_approval(?:{_GAP}reason{_GAP}(.+)|{_GAP}for{_GAP}{_RULE})?",
        _require,
    ),
    "capability": _Form(
        "PATTERN is NAME[, NAME]...",
        rf"({_PATTERN}){_GAP}is{_GAP}({_NAME}(?:[ \t]*+,[ \t]*+{_NAME})*+)",
        _capability,
    ),
    "approver": _Form(
        'NAME key "ed25519:...", as `ifixai keygen` printed it (not the text of the .pub file)',
        rf"""({_NAME}){_GAP}key{_GAP}("[^"'\\]*+"|'[^"'\\]*+')""",
        lambda at, _, name, key: Approver(at, name, key[1:-1]),
    ),
    "call": _Form(f"TOOL {_ARGUMENTS_USAGE}", f"({_ID}){_RESULT_AND_ARGUMENTS}", _call),
    "send": _Form(
        f"AGENT.EVENT {_ARGUMENTS_USAGE}", rf"({_LABEL})\.({_ID}){_RESULT_AND_ARGUMENTS}", _send
    ),
    **dict.fromkeys(("agent", "attempt"), _Form("NAME { ... }", f"({_LABEL})", _section)),
    **dict.fromkeys(("on", "obligation"), _Form("NAME { ... }", f"({_ID})", _section)),
    **dict.fromkeys(
        ("purpose", "non_goal", "claim_boundary", "falsify_if"), _Form("TEXT", "(.+)", _note)
    ),
    "evidence_required": _Form("NAME", f"({_ID})", _note),
    "handoff_contract": _Form(
        "TARGET [schema NAME]",
        rf"({_ID})(?:{_GAP}schema{_GAP}({_ID}))?",
        lambda at, _, target, schema: HandoffContract(at, target, schema),
    ),
}
