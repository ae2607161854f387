"""A server's list of tools: its definitions are recorded, and what cannot be called is hidden."""

from typing import Any

from ix.errors import quoted
from ix.gate.keeper import RESERVED_PREFIX, Keeper, is_tool_name, warn
from ix.gate.messages import Message


class Listing:
    """What all clients of one server share. `schemas` holds each tool's latest input schema."""

    def __init__(self, keeper: Keeper, prefix: str) -> None:
        self.keeper, self.prefix = keeper, prefix
        conditions = [rule.condition for rule in keeper.contract.rules if rule.condition]
        self.fields = {field.casefold() for each in conditions for field in each.fields}
        self.schemas: dict[str, Any] = {}

    def take(self, page: Message) -> None:
        """`when` is ignored, since the protocol forbids a list that changes with earlier calls."""
        if isinstance(tools := page.get("tools"), list):
            named = [tool for tool in tools if self._is_named(tool)]
            self.schemas.update({tool["name"]: tool.get("inputSchema") for tool in named})
            shown = self.keeper.listed({self.prefix + tool["name"]: tool for tool in named})
            kept = [tool for tool in named if self.prefix + tool["name"] in shown]
            page["tools"] = tools if self.keeper.observes else kept
            self._warn_of_slips(tools)
        if "cacheScope" in page:
            page["cacheScope"] = "private"

    def is_impostor(self, name: str) -> bool:
        return name.startswith(RESERVED_PREFIX) or (self.prefix + name).startswith(RESERVED_PREFIX)

    def _is_named(self, tool: Any) -> bool:
        name = tool.get("name") if isinstance(tool, dict) else None
        return isinstance(name, str) and is_tool_name(name) and not self.is_impostor(name)

    def _warn_of_slips(self, tools: list[Any]) -> None:
        names = [tool["name"] for tool in tools if self._is_named(tool)]
        allowed = [
            name for name in names if self.keeper.contract.rules.may_allow(self.prefix + name)
        ]
        if not allowed:
            self._warn_of_hidden(tools)
        elif not self.prefix:
            self._warn_of_missing_prefix(allowed)

    def _warn_of_hidden(self, tools: list[Any]) -> None:
        match tools:
            case [{"name": str(name)}, *_]:
                warn(
                    f"the contract allows none of the {len(tools)} tool(s) listed, such as "
                    f"{quoted(self.prefix + name)}; check its names, --prefix and --agent"
                )

    def _warn_of_missing_prefix(self, names: list[str]) -> None:
        """Beside `allow *`, a deny of `mcp__fs__write` would miss `write` unnoticed."""
        rules, listed = self.keeper.contract.rules, set(names)
        for rule in (rule for rule in rules if rule.effect != "allow"):
            for pattern in rule.patterns:
                server, mark, name = pattern.rpartition("__")
                if mark and name in listed and rule not in rules.matching(name):
                    warn(
                        f"the {rule.effect} on line {rule.line} does not match {quoted(name)}; "
                        f"if it is meant for this server, give --prefix {server}{mark}"
                    )
                    return
