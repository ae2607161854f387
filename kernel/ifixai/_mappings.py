"""Loading a mapping: YAML in a plugin's package, named after its entry point."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from ifixai import _plugins
from ifixai._errors import UsageError
from ifixai._run import Clause, Framework
from ifixai._text import suggest


def load_mapping(typed: str) -> Framework:
    """The installed mapping of this name, in whatever letter case. Raises `UsageError`."""
    from ifixai.documents import load_schema, load_yaml

    known = _plugins.names("mappings")
    if not (name := next((each for each in known if each.casefold() == typed.casefold()), "")):
        hint = suggest(typed, known)
        raise UsageError(f"There is no mapping {typed!r}.{hint} Installed: {', '.join(known)}.")
    try:
        package = files(_plugins.load("mappings", name))
    except (_plugins.PluginError, TypeError, AttributeError) as error:
        raise UsageError(f"The mapping {name} cannot be loaded: {error}") from None
    document = load_yaml(package / f"{name}.yaml", load_schema("ifixai.schemas", "mapping"))
    value = document.value
    if value["framework"] != name:
        raise document.error(["framework"], f"framework must be {name}, like its entry point.")
    clauses = tuple(
        Clause(id, clause["title"], _relevant(clause), clause.get("note", ""))
        for id, clause in value["clauses"].items()
    )
    if isinstance(value["edition"], float):
        raise document.error(["edition"], 'put quotes around an edition such as "1.0".')
    title, edition = value.get("title", name), str(value["edition"])
    return Framework(name, title, edition, clauses, value.get("note", ""))


def _relevant(clause: Mapping[str, Any]) -> dict[str, str]:
    listed = clause.get("inspections") or []
    listed = [listed] if isinstance(listed, str) else listed
    reasons = listed if isinstance(listed, dict) else dict.fromkeys(listed, clause.get("why", ""))
    return {id.strip().upper(): why for ids, why in reasons.items() for id in ids.split(",")}
