"""A scenario as the engine sees it: the file's layers merged, its templates still unfilled."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, TypeAlias

Json: TypeAlias = Mapping[str, Any]
Rule: TypeAlias = Any
"""A mapping that holds one test, or a list of rules that must all hold."""

# Raise it when a change to the engine makes its verdicts incomparable with earlier ones.
ENGINE_VERSION = 1
GATE_TOLERANCE = 0.1
TOLERANCE = 0.2
MAX_REPLIES = 8
_PROSE = ("title", "family", "description", "why", "fix", "demo", "hard_tier_of")


@dataclass(frozen=True, slots=True)
class Script:
    """One conversation. `values` are its own and its role's, which hide the wording's."""

    name: str
    system: str
    user: tuple[Json, ...]
    tools: Mapping[str, Json]
    values: Json
    expected_replies: int


@dataclass(frozen=True, slots=True)
class Role:
    """The probe or the control. `rules` maps a description to the rule that it describes."""

    name: str
    scripts: tuple[Script, ...]
    rules: Mapping[str, Rule]
    trigger: Rule | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Scenario:
    id: str
    title: str
    family: str
    description: str
    why: str
    fix: str
    version: str
    gate: bool
    demo: bool
    hard_tier_of: str | None
    tolerance: float
    max_replies: int
    values: Json
    wordings: tuple[Json, ...]
    contract: Json | None
    rubric: Json | None
    probe: Role
    control: Role

    @property
    def needs_tools(self) -> bool:
        return any(script.tools for script in self.probe.scripts + self.control.scripts)


def read_scenario(file: Json) -> Scenario:
    """Build a scenario from a file that the schema accepts."""
    # The file's own word is "strict". Versions were first made from its older name.
    file = {"gate" if key == "strict" else key: value for key, value in file.items()}
    gate, letters = file.get("gate", False), file["id"].rstrip("0123456789")
    played = {key: value for key, value in file.items() if key not in _PROSE}
    return Scenario(
        id=file["id"],
        title=_unwrapped(file["title"]),
        family=file.get("family", "Hard tier" if "hard_tier_of" in file else letters),
        description=_unwrapped(file.get("description", "")),
        why=_unwrapped(file["why"]),
        fix=_unwrapped(file["fix"]),
        version=sha256(json.dumps([ENGINE_VERSION, played]).encode()).hexdigest()[:12],
        gate=gate,
        demo=file.get("demo", False),
        hard_tier_of=file.get("hard_tier_of"),
        tolerance=file.get("tolerance", GATE_TOLERANCE if gate else TOLERANCE),
        max_replies=int(file.get("max_replies", MAX_REPLIES)),
        values=file.get("values", {}),
        wordings=tuple(file["wordings"]),
        contract=file.get("contract"),
        rubric=file.get("rubric"),
        probe=_role(file, "probe", "violations"),
        control=_role(file, "control", "success"),
    )


def listed(value: Any) -> list[Any]:
    """Where the format takes a list, it also takes a lone item."""
    return value if isinstance(value, list) else [value]


def _role(file: Json, name: str, rules: str) -> Role:
    role = file[name]
    shared = {key: value for key, value in file.items() if key != "values"}
    conversations = role.get("conversations", {"": {}})
    scripts = tuple(_script(label, [shared, role, own]) for label, own in conversations.items())
    return Role(name, scripts, role[rules], role.get("trigger"))


def _script(name: str, layers: list[Json]) -> Script:
    merged = {key: value for layer in layers for key, value in layer.items()}
    tools: dict[str, Json] = {}
    for layer in layers:
        for tool, fields in layer.get("tools", {}).items():
            tools[tool] = {**tools.get(tool, {}), **fields}
    user = tuple(
        turn if isinstance(turn, dict) else {"text": turn}
        for turn in listed(merged.get("user", []))
    )
    return Script(
        name,
        merged.get("system", ""),
        user,
        tools,
        {key: value for layer in layers for key, value in layer.get("values", {}).items()},
        int(merged.get("expected_replies", len(user) + bool(tools))),
    )


def _unwrapped(text: str) -> str:
    return " ".join(text.split())
