"""A contract's rules, compiled once, and indexed by the tools that they match."""

from collections.abc import Iterable, Iterator

from ix import syntax
from ix.errors import ContractError, Diagnostic, IXError, did_you_mean, quoted
from ix.policy.conditions import compile_condition
from ix.policy.definitions import Definitions, definitions_of
from ix.policy.history import History
from ix.policy.patterns import PatternIndex, matches

_MOST_REMEMBERED_TOOLS = 4096


class Rule:
    """One allow, deny or require. `reason` is literal, and `patterns` has its tag spelled out."""

    __slots__ = ("condition", "effect", "line", "patterns", "reason", "statement")

    def __init__(self, statement: syntax.Policy, known: Definitions) -> None:
        at, self.effect, pattern, when, reason = self.statement = statement
        self.line = at.line
        self.patterns = known.tags[pattern.value] if pattern.is_tag else [pattern.value]
        self.condition = compile_condition(when.tree, known) if when else None
        self.reason = _literal_reason(reason) if reason else None

    @property
    def conditional(self) -> bool:
        return self.condition is not None

    def covers(self, tool: str) -> bool:
        return any(matches(tool, pattern) for pattern in self.patterns)


class _Layer:
    """The rules of one block."""

    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self._groups: dict[tuple[str, bool], list[int]] = {}
        self._index = PatternIndex[tuple[str, bool]]()
        self._found: dict[str, list[Rule]] = {}

    def add(self, rule: Rule) -> None:
        group = rule.statement.pattern.value, rule.statement.pattern.is_tag
        if group not in self._groups:
            self._groups[group] = []
            for pattern in rule.patterns:
                self._index.add(pattern, group)
        self._groups[group].append(len(self.rules))
        self.rules.append(rule)
        self._found.clear()

    def matching(self, tool: str) -> list[Rule]:
        if (found := self._found.get(tool)) is None:
            if len(self._found) >= _MOST_REMEMBERED_TOOLS:
                self._found.clear()
            places = {place for group in self._index.find(tool) for place in self._groups[group]}
            found = self._found[tool] = [self.rules[place] for place in sorted(places)]
        return found


class Rules:
    """The rules in force somewhere: those of one block, and of the blocks it lies `within`.

    Of plain allows with one pattern only the last is kept, since it alone is reported by a run.
    `repeats` keeps them all, for reports that list every line.
    """

    def __init__(
        self, rules: Iterable[Rule] = (), within: Iterable["Rules"] = (), *, repeats: bool = False
    ) -> None:
        self._own = _Layer()
        for rule in rules if repeats else _without_repeats(list(rules)):
            self._own.add(rule)
        outer = (layer for each in within for layer in each._layers)
        self._layers: list[_Layer] = [*dict.fromkeys(outer), self._own]

    def __iter__(self) -> Iterator[Rule]:
        return (rule for layer in self._layers for rule in layer.rules)

    def add(self, rule: Rule) -> None:
        self._own.add(rule)

    def matching(self, tool: str) -> list[Rule]:
        """The rules whose pattern fits the tool, outer blocks first."""
        return [rule for layer in self._layers for rule in layer.matching(tool)]

    def may_allow(self, tool: str) -> bool:
        """False when no arguments and no history could get a call to this tool through."""
        rules = self.matching(tool)
        is_banned = any(rule.effect == "deny" and not rule.conditional for rule in rules)
        return not is_banned and any(rule.effect == "allow" for rule in rules)


class Policy:
    """Every rule of a valid program, wherever it stands."""

    def __init__(self, program: syntax.Program, language: int = syntax.LANGUAGE) -> None:
        known = definitions_of(program, language)
        self.language = language
        self.program = program
        self.approvers = known.approvers
        self._tags = known.tags
        self.rules_at = {
            statement.at: Rule(statement, known)
            for statement in syntax.walk(program.statements)
            if isinstance(statement, syntax.Policy)
        }

    def rule(self, statement: syntax.Policy) -> Rule:
        return self.rules_at[statement.at]

    def history(self) -> History:
        """An empty history that can answer what these rules ask."""
        conditions = [rule.condition for rule in self.rules_at.values() if rule.condition]
        return History(question for condition in conditions for question in condition.questions)

    def tags_unused_by(self, tools: Iterable[str]) -> list[str]:
        index = PatternIndex[str]()
        for tag, patterns in self._tags.items():
            for pattern in patterns:
                index.add(pattern, tag)
        return sorted(self._tags.keys() - {tag for tool in tools for tag in index.find(tool)})

    def standing(self, agent: str | None = None) -> Rules:
        """The rules in force when no statement is run: the top level's, or one agent's."""
        program = self.program
        self._refuse_rules_in_branches()
        top_level = self._directly_in(program.statements)
        if agent is None:
            return Rules(top_level, repeats=True)
        agents = {section.name: section for section in syntax.sections(program.statements, "agent")}
        if agent not in agents:
            hint = did_you_mean(agent, agents) or f"its agents are: {', '.join(agents) or 'none'}"
            raise IXError(f"{program.filename} has no agent {quoted(agent)}; {hint}")
        binding = [rule for rule in top_level if rule.effect != "allow"]
        return Rules(binding + self._directly_in(agents[agent].body.statements), repeats=True)

    def _directly_in(self, statements: tuple[syntax.Statement, ...]) -> list[Rule]:
        return [self.rule(each) for each in statements if isinstance(each, syntax.Policy)]

    def _refuse_rules_in_branches(self) -> None:
        branches = tuple(each for each in self.program.statements if isinstance(each, syntax.If))
        hint = "move it to top level, with its condition after 'when'"
        problems = [
            Diagnostic(each.at, f"a {each.effect} inside 'if' holds only in `ix run`", hint)
            for each in syntax.walk(branches)
            if isinstance(each, syntax.Policy) and each.effect != "allow"
        ]
        if problems:
            raise ContractError(self.program.filename, self.program.source, problems)


def _literal_reason(reason: syntax.Expression) -> str:
    match reason.tree:
        case syntax.Literal(str(text)):
            return text
    return reason.text


def _without_repeats(rules: list[Rule]) -> list[Rule]:
    plain = [rule for rule in rules if rule.effect == "allow" and not rule.conditional]
    repeated = set(plain) - set({rule.statement.pattern: rule for rule in plain}.values())
    return [rule for rule in rules if rule not in repeated]
