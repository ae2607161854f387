"""Which rules are in force where.

An allow reaches its own block and the branches in it. A deny or a require reaches further: from
top level into every handler, across a handoff, and past the end of a branch that was taken.
"""

from typing import NamedTuple

from ix import syntax
from ix.policy.rules import Policy, Rule, Rules
from ix.syntax import Block, Position, Program, Section, Statement

Layers = tuple[Rules, ...]


class InForce(NamedTuple):
    """Layers of rules, outer blocks first. Blocks without rules add none, so calls stay cheap.

    `restrictions` are the denies and requires. The last layer of them is `lasting`, which gains
    those of each branch taken until its handler ends.
    """

    allows: Layers
    restrictions: Layers
    lasting: Rules

    def layers(self) -> Layers:
        return (*self.allows, *self.restrictions, self.lasting)


class _Written(NamedTuple):
    """The rules written directly in one block."""

    allows: Layers
    restrictions: Layers


class Scopes:
    """Indexes each block's rules once, however often the block is entered."""

    def __init__(self, program: Program, policy: Policy) -> None:
        self._policy = policy
        self._top = self._index(program.statements)
        self._blocks: dict[Position, _Written] = {}

    def top_level(self) -> InForce:
        return InForce(*self._top, Rules())

    def handler(self, agent: Section, handler: Section, sender: InForce) -> InForce:
        outer, inner = self._written(agent.body), self._written(handler.body)
        inherited = (*sender.restrictions, sender.lasting)
        restrictions = inherited + outer.restrictions + inner.restrictions
        return InForce(outer.allows + inner.allows, restrictions, Rules())

    def branch(self, block: Block, around: InForce) -> InForce:
        allows, restrictions = self._written(block)
        for layer in restrictions:
            for rule in layer:
                around.lasting.add(rule)
        return around._replace(allows=around.allows + allows) if allows else around

    def _written(self, block: Block) -> _Written:
        if block.opened not in self._blocks:
            self._blocks[block.opened] = self._index(block.statements)
        return self._blocks[block.opened]

    def _index(self, statements: tuple[Statement, ...]) -> _Written:
        rules = [self._policy.rule(s) for s in statements if isinstance(s, syntax.Policy)]
        return _Written(
            _layers([rule for rule in rules if rule.effect == "allow"]),
            _layers([rule for rule in rules if rule.effect != "allow"]),
        )


def _layers(rules: list[Rule]) -> Layers:
    return (Rules(rules),) if rules else ()
