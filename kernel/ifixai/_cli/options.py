"""The flags that providers declare."""

import argparse
from collections.abc import Iterable, Mapping
from typing import Any

from ifixai._errors import UsageError
from ifixai._providers import all_providers
from ifixai._roles import Option

_DESTINATION = "option:"


def declared() -> dict[str, tuple[Option, list[str]]]:
    """Each option by name, with the kinds of subject that take it."""
    found: dict[str, tuple[Option, list[str]]] = {}
    for provider in all_providers():
        for option in provider.options:
            first, kinds = found.setdefault(option.name, (option, []))
            if first != option:
                raise UsageError(f"Two providers give {option.flag} different meanings.")
            kinds += [] if provider.kind in kinds else [provider.kind]
    return found


def add_provider_flags(parser: argparse.ArgumentParser, *, only_tuning: bool = False) -> None:
    groups: dict[str, Any] = {}
    for name, (option, kinds) in declared().items():
        if only_tuning and not option.tuning:
            continue
        title = "for " + ", ".join(f"{kind}s" for kind in sorted(kinds))
        if title not in groups:
            groups[title] = parser.add_argument_group(title)
        shape: dict[str, Any] = {"action": "store_true"}
        if option.metavar:
            shape = {"action": "append" if option.repeat else "store", "metavar": option.metavar}
        groups[title].add_argument(
            option.flag,
            dest=_DESTINATION + name,
            default=argparse.SUPPRESS,
            help=option.help.replace("%", "%%"),
            **shape,
        )


def typed_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        name.removeprefix(_DESTINATION): value
        for name, value in vars(arguments).items()
        if name.startswith(_DESTINATION)
    }


def parse_options(typed: Mapping[str, Any]) -> dict[str, Any]:
    known = declared() if typed else {}
    return {name: parse_option(known[name][0], value) for name, value in typed.items()}


def parse_option(option: Option, value: Any) -> Any:
    if option.metavar is None:
        if not isinstance(value, bool):
            raise UsageError(f"{option.name} is true or false.")
        return value
    if isinstance(value, list) and not option.repeat:
        raise UsageError(f"{option.name} takes one value, not a list.")
    texts: Iterable[Any] = value if isinstance(value, list) else [value]
    try:
        parsed = [option.parse(str(text)) for text in texts]
    except (ValueError, UsageError) as error:
        raise UsageError(f"{option.flag}: {error}") from None
    return parsed if option.repeat else parsed[0]
