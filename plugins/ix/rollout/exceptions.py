"""Conditions that might tell a tool's refused calls from those that ran. The draft tries each."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ix import syntax
from ix.gate.digests import result_digest
from ix.policy.frame import Call
from ix.policy.rules import Policy
from ix.rollout.bounds import Seen, is_secret, paths_in
from ix.rollout.recorded import Recorded, Trail
from ix.rollout.writing import field, literal, one_of

_MOST_TRIED, _MOST_EXACT = 50, 20
_LONGEST_VALUE = 2000


class Guess(NamedTuple):
    """`needs` holds the `let` and `capability` lines that the condition reads."""

    condition: str
    needs: tuple[str, ...] = ()
    may_be_chance: bool = False


def borrowed(policies: list[Policy], tool: str, effect: str) -> Iterator[Guess]:
    """The conditions of the contracts under which the calls were recorded."""
    for policy in policies:
        for rule in policy.rules_at.values():
            if rule.effect == effect and rule.statement.condition and rule.covers(tool):
                text, tree = rule.statement.condition
                yield Guess(text, tuple(_definitions(policy.program, tree)))


def by_arguments(ran: list[Call], refused: list[Call]) -> Iterator[Guess]:
    names = sorted({name for call in refused for name in call.args or () if not is_secret(name)})
    tests = [test for name in names[:_MOST_TRIED] if (test := _unlike(name, ran, refused))]
    yield from map(Guess, sorted(tests, key=len))
    if users := {call.user for call in refused} - {call.user for call in ran} - {None}:
        yield Guess(f"user != null and {one_of('user', users)}")
    known = {result_digest(call.args) for call in ran}
    new = (call.args or {} for call in refused if result_digest(call.args) not in known)
    for args in list(new)[:_MOST_TRIED]:
        plain = {field("args", k): v for k, v in args.items() if _is_plain(v) and not is_secret(k)}
        parts = [f"has({name}) and {name} == {literal(value)}" for name, value in plain.items()]
        yield Guess(" and ".join([f"len(args) == {len(args)}", *parts]))


def exact_allows(ran: list[Call]) -> list[str]:
    """A condition for each distinct call, if there are few. This tells even mixed types apart."""
    found = dict.fromkeys(" and ".join(_equalities("args", call.args)) for call in ran)
    return (
        list(found) if len(found) <= _MOST_EXACT and max(map(len, found)) <= _LONGEST_VALUE else []
    )


def by_history(trails: list[Trail], tool: str, refused: list[Recorded]) -> Iterator[Guess]:
    """A limit on calls, or another tool that ran before the refused calls and before no other."""
    wanted = set(map(id, refused))
    most, harmless, suspects = 0, {tool}, set[str]()
    for trail in trails:
        counts: dict[object, Counter[str]] = {}
        for each in trail.calls:
            earlier = counts.setdefault(each.call.session or (each.call.user,), Counter())
            if each.call.tool == tool and each.has_run:
                most = max(most, earlier[tool] + 1)
                harmless.update(earlier)
            elif id(each) in wanted:
                suspects.update(earlier)
            if each.has_run:
                earlier[each.call.tool] += 1
    for other in sorted(suspects - harmless)[:_MOST_TRIED]:
        yield Guess(f"called({literal(other)})", may_be_chance=True)
    yield Guess(f"count({literal(tool)}) >= {most}", may_be_chance=True)


def _unlike(name: str, ran: list[Call], refused: list[Call]) -> str | None:
    subject = field("args", name)
    good, bad = _seen(name, ran), _seen(name, refused)
    if not good:
        return f"has({subject})"
    read, values = subject, [value for value, _ in good + bad]
    if paths := paths_in(name, good + bad):
        read, values = f"path({subject})", [*paths]
    known = set(map(repr, values[: len(good)]))
    new = [value for value in values[len(good) :] if _is_plain(value) and repr(value) not in known]
    guard = f"has({subject}) and " if len(good) < len(ran) else ""
    if any(value is None for value, _ in good):
        guard += f"{subject} != null and "
    return guard + one_of(read, new) if new else None


def _equalities(subject: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield f"len({subject}) == {len(value)}"
        for name in sorted(value):
            inner = field(subject, name)
            yield from [f"has({inner})"] if is_secret(name) else _equalities(inner, value[name])
    elif isinstance(value, list) and not _is_plain(value):
        yield f"len({subject}) == {len(value)}"
        for place, item in enumerate(value):
            yield from _equalities(f"{subject}[{place}]", item)
    else:
        yield f"{subject} == {literal(value)}"


def _seen(name: str, calls: list[Call]) -> list[Seen]:
    return [Seen(call.args[name], call.cwd) for call in calls if call.args and name in call.args]


def _is_plain(value: Any) -> bool:
    """Whether IX has a literal for it, of a length that can be read."""
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return not isinstance(value, dict) and len(str(value)) <= _LONGEST_VALUE


def _definitions(program: syntax.Program, tree: syntax.Node) -> Iterator[str]:
    found = list(syntax.nodes(tree))
    found += [given for node in found if type(node) is syntax.Apply for _, given in node.options]
    names = {node.name for node in found if type(node) is syntax.Name}
    texts = {node.value for node in found if type(node) is syntax.Literal}
    for each in program.statements:
        if isinstance(each, syntax.Assign) and each.name in names:
            yield f"let {each.name} = {each.value.text}"
        elif isinstance(each, syntax.Capability):
            tags = [tag for tag in each.tags if f"@{tag}" in texts]
            yield from (f"capability {each.pattern.text} is {tag}" for tag in tags)
