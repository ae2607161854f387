"""Where each call and send stands, and which rules can reach it, without running anything.

Only the few built-in tools can be called, so the rules in force are summed up for each tool.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from ix.policy.definitions import definitions_of
from ix.policy.patterns import matches
from ix.syntax import Call, If, Pattern, Policy, Program, Send, Statement, sections
from ix.tools import TOOLS

Handler = tuple[str, str] | None  # None is the top level
ByTool = Mapping[str, Policy]


class Cover(NamedTuple):
    """The last rule of each sort for each tool. `doubts` are the denies that may apply."""

    allows: ByTool
    conditional_allows: ByTool
    denies: ByTool
    doubts: ByTool


class Site(NamedTuple):
    statement: Call | Send
    handler: Handler
    scope: str
    in_branch: bool
    cover: Cover


class Reach:
    """`sites` holds the top level's calls and sends, and then each handler's."""

    def __init__(self, program: Program) -> None:
        self.sites: list[Site] = []
        self._tags = definitions_of(program).tags
        self._tools = cache(self._matching_tools)
        top = self._entering(program.statements, Cover({}, {}, {}, {}))
        self._visit(program.statements, None, "top-level", top)
        for agent in sections(program.statements, "agent"):
            around = self._entering(agent.body.statements, Cover({}, {}, top.denies, top.doubts))
            for handler in sections(agent.body.statements, "on"):
                body, scope = handler.body.statements, f"{agent.name[:200]}.{handler.name[:200]}"
                self._visit(body, (agent.name, handler.name), scope, self._entering(body, around))

    def senders_denies(self) -> dict[Handler, dict[str, Policy]]:
        """For each handler and tool, a deny that some chain of sends can bring to it."""
        receivers: dict[Handler, list[Handler]] = {}
        arriving: list[tuple[Handler, str, Policy]] = []
        for send, sender, _, _, cover in self.sites:
            if isinstance(send, Send):
                target = send.agent, send.event
                receivers.setdefault(sender, []).append(target)
                arriving += [(target, *each) for each in {**cover.doubts, **cover.denies}.items()]
        brought: dict[Handler, dict[str, Policy]] = {}
        while arriving:
            handler, tool, rule = arriving.pop()
            if tool not in brought.setdefault(handler, {}):
                brought[handler][tool] = rule
                arriving += [(receiver, tool, rule) for receiver in receivers.get(handler, ())]
        return brought

    def _visit(
        self,
        statements: tuple[Statement, ...],
        handler: Handler,
        scope: str,
        cover: Cover,
        in_branch: bool = False,
    ) -> ByTool:
        """Note the block's sites. Gives the denies that may be in force once it has ended."""
        for statement in statements:
            if isinstance(statement, Call | Send):
                self.sites.append(Site(statement, handler, scope, in_branch, cover))
            elif isinstance(statement, If):
                lasting = dict(cover.doubts)
                for name, side in ("if_then", statement.body), ("if_else", statement.otherwise):
                    if side:
                        inner = self._entering(side.statements, cover)
                        lasting |= self._visit(
                            side.statements, handler, f"{scope}.{name}", inner, in_branch=True
                        )
                cover = cover._replace(doubts=lasting)
        return {**cover.doubts, **cover.denies}

    def _entering(self, statements: tuple[Statement, ...], around: Cover) -> Cover:
        allows, conditional_allows, denies, doubts = map(dict, around)
        for rule in statements:
            if isinstance(rule, Policy) and rule.effect != "require":
                plain, conditional = (
                    (allows, conditional_allows) if rule.effect == "allow" else (denies, doubts)
                )
                sort = conditional if rule.condition else plain
                sort.update(dict.fromkeys(self._tools(rule.pattern), rule))
        return Cover(allows, conditional_allows, denies, doubts)

    def _matching_tools(self, pattern: Pattern) -> list[str]:
        globs = self._tags.get(pattern.value, []) if pattern.is_tag else [pattern.value]
        return [tool for tool in TOOLS if any(matches(tool, glob) for glob in globs)]
