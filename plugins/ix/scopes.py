"""Which rules are in force where.

An allow reaches its own block and the branches in it. A deny or a require reaches further: from
top level into every handler, across a handoff, and past the end of a branch that was taken.
"""

from typing import NamedTuple

from ix import syntax
from ix.policy.rules import Policy, Rule, Rules
from ix.syntax import Block, Position, Program, Section, Statement


class InForce(NamedTuple):
    """Layers of rules, outer blocks first. `lasting` grows until its handler ends."""

    outer: tuple[Rules, ...]
    lasting: Rules
    branch_allows: tuple[Rules, ...] = ()

    def rules(self) -> Rules:
        return Rules([], within=(*self.outer, self.lasting, *self.branch_allows))

    def restrictions(self) -> tuple[Rules, ...]:
        return (*(layer.restrictions() for layer in self.outer), self.lasting)


class Scopes:
    """Indexes each block's rules once, however often the block is entered."""

    def __init__(self, program: Program, policy: Policy) -> None:
        self._policy = policy
        self._top = Rules(self._rules(program.statements))
        self._layers: dict[Position, Rules] = {}
        self._branches: dict[Position, tuple[tuple[Rules, ...], list[Rule]]] = {}

    def top_level(self) -> InForce:
        return InForce((self._top,), Rules([]))

    def handler(self, agent: Section, handler: Section, sender: InForce) -> InForce:
        own = self._layer(agent.body), self._layer(handler.body)
        return InForce((*sender.restrictions(), *own), Rules([]))

    def branch(self, block: Block, around: InForce) -> InForce:
        if block.opened not in self._branches:
            rules = self._rules(block.statements)
            allows = [rule for rule in rules if rule.effect == "allow"]
            others = [rule for rule in rules if rule.effect != "allow"]
            self._branches[block.opened] = (Rules(allows),) if allows else (), others
        layers, restrictions = self._branches[block.opened]
        for rule in restrictions:
            around.lasting.add(rule)
        return around._replace(branch_allows=around.branch_allows + layers)

    def _layer(self, block: Block) -> Rules:
        if block.opened not in self._layers:
            self._layers[block.opened] = Rules(self._rules(block.statements))
        return self._layers[block.opened]

    def _rules(self, statements: tuple[Statement, ...]) -> list[Rule]:
        return [self._policy.rule(s) for s in statements if isinstance(s, syntax.Policy)]
