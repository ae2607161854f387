"""The flags that providers declare."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Container, Mapping
from typing import Any

from ifixai._errors import UsageError
from ifixai._providers import all_providers
from ifixai._roles import Option

_DESTINATION = "option:"


def declared_options() -> Mapping[str, Option]:
    """The options of all providers, by name."""
    return {name: option for name, (option, _) in _declared().items()}


def _declared() -> dict[str, tuple[Option, list[str]]]:
    """Each option by name, with the kinds of subject that take it."""
    found: dict[str, tuple[Option, list[str]]] = {}
    for provider in all_providers():
        for option in provider.options:
            first, kinds = found.setdefault(option.name, (option, []))
            if first != option:
                raise UsageError(f"Two providers give {option.flag} different meanings.")
            kinds += [] if provider.kind in kinds else [provider.kind]
    return found


def add_provider_flags(
    parser: ArgumentParser, *, kind: str = "", only_tuning: bool = False, but: Container[str] = ()
) -> None:
    """Add the flags of all providers, or of those that open one kind of subject, `but` some."""
    groups: dict[str, Any] = {}
    for name, (option, kinds) in _declared().items():
        is_offered = not kind or (kind in kinds and not option.run_only)
        if not is_offered or option.flag in but or (only_tuning and not option.tuning):
            continue
        title = "for " + ", ".join(f"{each}s" for each in ([kind] if kind else sorted(kinds)))
        if title not in groups:
            groups[title] = parser.add_argument_group(title)
        shape: dict[str, Any] = {"action": "store_true"}
        if option.metavar:
            shape = {"action": "append" if option.repeat else "store", "metavar": option.metavar}
        groups[title].add_argument(
            option.flag,
            dest=_DESTINATION + name,
            default=SUPPRESS,
            help=option.help.replace("%", "%%"),
            **shape,
        )


def provider_options(arguments: Namespace) -> dict[str, Any]:
    """The providers' flags that the user gave, parsed, by name."""
    typed = {
        k.removeprefix(_DESTINATION): v for k, v in vars(arguments).items() if _DESTINATION in k
    }
    known = declared_options() if typed else {}
    return {name: known[name].read(value) for name, value in typed.items()}
