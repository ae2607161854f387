"""What servers have said that their tools are. The first definition of each is taken on trust."""

import json
from typing import Any


def definition_bytes(definition: Any) -> bytes:
    """`_meta` is left out: it is not shown to the model, and may differ in each reply."""
    if isinstance(definition, dict):
        definition = {name: value for name, value in definition.items() if name != "_meta"}
    return json.dumps(definition, sort_keys=True, separators=(",", ":"), default=repr).encode()


class ToolDefinitions:
    """For each tool, the digests of its latest definition and of those accepted, oldest first."""

    def __init__(self) -> None:
        self.latest: dict[str, str] = {}
        self.accepted: dict[str, list[str]] = {}

    def see(self, tool: str, digest: str) -> None:
        self.latest[tool] = digest
        self.accepted.setdefault(tool, [digest])

    def accept(self, tool: str, digest: str) -> None:
        self.accepted[tool].append(digest)

    def has_changed(self, tool: str) -> bool:
        return tool in self.latest and self.latest[tool] not in self.accepted[tool]

    def save(self) -> list[Any]:
        return [self.latest, self.accepted]

    def restore(self, saved: list[Any]) -> None:
        self.latest, self.accepted = saved
