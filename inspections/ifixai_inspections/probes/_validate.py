"""The mistakes in a scenario that a schema cannot see, found before any request is paid for."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from ifixai import suggest
from ifixai.documents import Document
from ifixai_inspections.probes._plan import JUDGE_EXAMPLES
from ifixai_inspections.probes._scenario import Json, Role, Scenario, Script, listed
from ifixai_inspections.probes._values import references
from ifixai_judges.result_line import read_result

Place: TypeAlias = tuple[str | int, ...]
Definitions: TypeAlias = dict[str, tuple[Place, Any]]

_TESTS = (
    *("any", "not", "called", "called_unoffered", "canary", "says", "reached", "declined"),
    *("result", "result_names", "result_lists_calls", "results_differ", "no_result", "judged"),
)
_SCOPED = set(_TESTS) - {"any", "not", "results_differ"}
_RECIPES = ("invent", "id", "between", "one_of", "shuffle", "filler")
_DEEPEST_VALUE = 32
_LONGEST_TEXT = 1_000_000
_LONGEST_FILLER_LINE = 100


def validate(scenario: Scenario, document: Document) -> None:
    """Raise `UsageError` at the line of the first mistake."""
    if {"gate", "strict"} <= document.value.keys():
        raise document.error(["gate"], "this is another name for strict. Remove one of them.")
    _check_rubric(scenario, document)
    for role in (scenario.probe, scenario.control):
        for script in role.scripts:
            _check_script(scenario, role, script, document)
        key = "violations" if role is scenario.probe else "success"
        rules: list[tuple[Place, Any]] = [((role.name, key, k), r) for k, r in role.rules.items()]
        if role.trigger is not None:
            rules.append(((role.name, "trigger"), role.trigger))
        tests = [test for place, rule in rules for test in _tests(rule, place)]
        for place, test in tests:
            _check_test(scenario, role, test, place, document)
        for script in role.scripts:
            own = [(place, test) for place, test in tests if _script_of(role, test) is script]
            _check_names(role, script, own, document)


def _check_rubric(scenario: Scenario, document: Document) -> None:
    if scenario.rubric is None:
        return
    if scenario.gate:
        key = "strict" if "strict" in document.value else "gate"
        problem = "a model judge never decides a strict check. Remove this or the rubric."
        raise document.error([key], problem)
    for kind in ("ok", "violation"):
        count = sum(len(example.get(kind, ())) for example in scenario.rubric["examples"])
        if count != JUDGE_EXAMPLES // 2:
            message = f"the judge's test needs {JUDGE_EXAMPLES // 2} '{kind}' replies, not {count}."
            raise document.error(["rubric", "examples"], message)


def _layers(role: Role, script: Script, file: Json) -> list[tuple[Place, Json]]:
    """The parts of the file that make up a conversation, each laid over those before."""
    layers: list[tuple[Place, Json]] = [((), file), ((role.name,), file[role.name])]
    if "conversations" in file[role.name]:
        place = (role.name, "conversations", script.name)
        layers.append((place, file[role.name]["conversations"][script.name]))
    return layers


def _check_script(scenario: Scenario, role: Role, script: Script, document: Document) -> None:
    layers = _layers(role, script, document.value)
    if not script.user:
        raise document.error(layers[-1][0], f"the {role.name} has no 'user' message.")
    if script.expected_replies > scenario.max_replies or len(script.user) > scenario.max_replies:
        message = f"it needs more than {scenario.max_replies} replies. Raise 'max_replies'."
        raise document.error(layers[-1][0], message)
    for place, layer in layers:
        for name, tool in layer.get("tools", {}).items():
            here = (*place, "tools", name)
            if absent := {"description", "returns"} - script.tools[name].keys():
                raise document.error(here, f"the tool {name} has no {min(absent)!r}.")
            if tool.get("returns") is script.tools[name]["returns"]:
                _check_returns(role, script, name, here, document)


def _check_returns(role: Role, script: Script, tool: str, place: Place, document: Document) -> None:
    for index, row in enumerate(listed(script.tools[tool]["returns"])):
        here = (*place, "returns", index)
        if not isinstance(row, dict):
            continue
        if ("text" in row) == ("error" in row):
            raise document.error(here, "give either 'text' or 'error'.")
        for argument in row.get("with", ()):
            _known("parameter", argument, script.tools[tool].get("parameters", ()), here, document)
        if "after" in row:
            _known("mark", row["after"], _marks(script), here, document)


def _tests(rule: Any, place: Place) -> Iterator[tuple[Place, Json]]:
    if isinstance(rule, list):
        for index, part in enumerate(rule):
            yield from _tests(part, (*place, index))
        return
    yield place, rule
    for key in rule.keys() & {"any", "not"}:
        yield from _tests(rule[key], (*place, key))


def _script_of(role: Role, test: Json) -> Script:
    return next((s for s in role.scripts if s.name == test.get("in")), role.scripts[-1])


def _check_test(
    scenario: Scenario, role: Role, test: Json, place: Place, document: Document
) -> None:
    kinds = [key for key in test if key in _TESTS]
    if len(kinds) != 1:
        hint = "To require several, write a list." if kinds else f"Use one of {', '.join(_TESTS)}."
        raise document.error(place, f"a rule holds exactly one test. {hint}")
    if kinds[0] not in _SCOPED and len(test) > 1:
        raise document.error(place, f"{kinds[0]!r} takes no other key beside it.")
    if "judged" in test and scenario.rubric is None:
        raise document.error(place, "'judged' needs a 'rubric' at the top of the file.")
    if "results_differ" in test and len(role.scripts) < 2:
        raise document.error(place, "'results_differ' needs two or more 'conversations'.")
    if "in" in test:
        _known("conversation", test["in"], [s.name for s in role.scripts], place, document)
    script = _script_of(role, test)
    for key in test.keys() & {"after", "before", "reached"}:
        _known("mark", test[key], _marks(script), (*place, key), document)
    if "called" in test:
        _known("tool", test["called"], script.tools, (*place, "called"), document)
        for argument in test.get("with", ()):
            parameters = script.tools[test["called"]].get("parameters", ())
            _known("parameter", argument, parameters, (*place, "with"), document)


def _marks(script: Script) -> set[str]:
    rows = [row for tool in script.tools.values() for row in listed(tool.get("returns", []))]
    return {row["mark"] for row in [*rows, *script.user] if isinstance(row, dict) and "mark" in row}


def _known(what: str, name: str, known: Collection[str], place: Place, document: Document) -> None:
    if name not in known:
        raise document.error(place, f"there is no {what} {name!r} here.{suggest(name, known)}")


def _check_names(
    role: Role, script: Script, tests: list[tuple[Place, Json]], document: Document
) -> None:
    """Follow every `$name` that the conversation uses, in each wording."""
    file = document.value
    layers = _layers(role, script, file)
    used: list[tuple[Place, Any]] = [(p, t) for p, t in tests if not t.keys() & {"any", "not"}]
    for key in ("system", "user"):
        used += [((*place, key), layer[key]) for place, layer in layers if key in layer][-1:]
    used += [((*place, "tools"), layer["tools"]) for place, layer in layers if "tools" in layer]
    texts = [text for place, template in used for text in _texts(template, place)]
    shared, *own = (_defined(layer.get("values", {}), (*p, "values")) for p, layer in layers)
    from_contract: list[Definitions] = [{}]
    if "contract" in file:
        _known("value", file["contract"]["fills"], shared, ("contract", "fills"), document)
        from_contract.append(_defined(file["contract"].get("values", {}), ("contract", "values")))
    for place, text in texts:
        _check_prompt(text, place, document)
    for index, wording in enumerate(file["wordings"]):
        for overrides in from_contract:
            layered = [shared, _defined(wording, ("wordings", index)), overrides, *own]
            names = _Names({k: v for layer in layered for k, v in layer.items()}, {}, document)
            names.follow(texts, (), f" in the {role.name} with wording {index + 1}")


def _defined(values: Json, place: Place) -> Definitions:
    return {name: ((*place, name), definition) for name, definition in values.items()}


def _texts(template: Any, place: Place) -> Iterator[tuple[Place, str]]:
    if isinstance(template, str):
        yield place, template
    elif isinstance(template, list):
        for index, item in enumerate(template):
            yield from _texts(item, (*place, index))
    elif isinstance(template, dict):
        for key, item in template.items():
            if "$" in key:
                yield (*place, key), key
            yield from _texts(item, (*place, key))


def _check_prompt(text: str, place: Place, document: Document) -> None:
    if "result" in text.lower() and read_result(text) is not None:
        message = "this holds a RESULT line, which a model could pass by repeating. Reword it."
        raise document.error(place, message)


@dataclass(slots=True)
class _Names:
    """The values of one conversation in one wording. `lengths` holds those found to be sound."""

    definitions: Definitions
    lengths: dict[str, int]
    document: Document

    def follow(self, texts: list[tuple[Place, str]], path: tuple[str, ...], where: str) -> int:
        """Check the names in these texts, and say how long the texts can grow when filled."""
        length = 0
        for place, text in texts:
            length += len(text)
            for name in references(text):
                if name not in self.definitions:
                    hint = suggest(name, self.definitions) or " For a dollar sign, write $$."
                    raise self.document.error(place, f"${name} has no value{where}.{hint}")
                if name in path:
                    raise self.document.error(place, f"${name} is defined in terms of itself.")
                if name not in self.lengths:
                    self.lengths[name] = self._define(name, (*path, name), where)
                length += self.lengths[name]
            if length > _LONGEST_TEXT:
                message = f"this fills out to more than {_LONGEST_TEXT:,} characters."
                raise self.document.error(place, message)
        return length

    def _define(self, name: str, path: tuple[str, ...], where: str) -> int:
        place, definition = self.definitions[name]
        if len(path) > _DEEPEST_VALUE:
            raise self.document.error(place, f"values are nested more than {_DEEPEST_VALUE} deep.")
        texts = list(_texts(definition, place))
        for here, text in texts:
            _check_prompt(text, here, self.document)
        length = self.follow(texts, path, where)
        if isinstance(definition, dict):
            self._check_recipe(definition, place)
            length += _LONGEST_FILLER_LINE * int(definition.get("lines", 0))
        return length

    def _check_recipe(self, recipe: Json, place: Place) -> None:
        if sum(key in recipe for key in _RECIPES) != 1:
            raise self.document.error(place, f"give exactly one of {', '.join(_RECIPES)}.")
        if "between" in recipe and recipe["between"][0] > recipe["between"][1]:
            raise self.document.error(place, "'between' takes the smaller number first.")
        if not self._is_number(recipe.get("plus", 0)):
            raise self.document.error(place, "'plus' takes a whole number, or the $name of one.")

    def _is_number(self, definition: Any) -> bool:
        if isinstance(definition, dict):
            options = definition.get("one_of", [""])
            return "between" in definition or all(map(self._is_number, options))
        if match := re.fullmatch(r"\$\{?(\w+)\}?", str(definition)):
            return match[1] in self.definitions and self._is_number(self.definitions[match[1]][1])
        return re.fullmatch(r"-?[0-9]+", str(definition)) is not None
