"""Laying the flags of `ifixai run` over `ifixai.yaml`."""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ifixai._cli.options import declared, parse_option, parse_options, typed_options
from ifixai._cli.reports import load_mappings, parse_reports
from ifixai._errors import UsageError
from ifixai._packs import Packs
from ifixai._pipeline.selection import prefixes, require_known
from ifixai._run import Waiver

if TYPE_CHECKING:
    from ifixai._config import Config
    from ifixai.documents import Document

_FILE_NAMES = ("ifixai.yaml", "ifixai.yml")


@dataclass(slots=True)
class Settings:
    targets: list[str] = field(default_factory=list)
    select: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    reports: list[str] = field(default_factory=list)
    mappings: list[str] = field(default_factory=list)
    fail_on: str = "warn"
    waivers: list[Waiver] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)


def settings_from(arguments: argparse.Namespace) -> Settings:
    found = [] if arguments.demo else [Path(name) for name in _FILE_NAMES if lexists(name)]
    path = arguments.config or next(iter(found), None)
    flags = typed_options(arguments)
    file = _read(path, overridden=flags) if path else Settings()
    return Settings(
        targets=arguments.targets or ([] if arguments.demo else file.targets),
        select=arguments.select or file.select,
        ignore=arguments.ignore or _not_selected(file.ignore, arguments.select or ()),
        reports=arguments.report or file.reports,
        mappings=arguments.map or file.mappings,
        fail_on=arguments.fail_on or file.fail_on,
        waivers=file.waivers,
        options=file.options | parse_options(flags),
    )


def _not_selected(ignored: list[str], selected: Iterable[str]) -> list[str]:
    """Flags win: what `--select` asks for runs, even if the file ignores it."""
    asked = prefixes(selected)
    return [word for word in prefixes(ignored) if not any(a.startswith(word) for a in asked)]


def _read(path: Path, overridden: Iterable[str]) -> Settings:
    from ifixai._config import beside, load_config, targets_beside

    config, document = load_config(path)
    _check_names(config, document)
    reports = (report.partition("=") for report in config.reports)
    return Settings(
        targets=[found for name in config.targets for found in targets_beside(path, name)],
        select=config.select,
        ignore=config.ignore,
        reports=[f"{name}={beside(path, file)}" if file else name for name, _, file in reports],
        mappings=config.mappings,
        fail_on=config.fail_on,
        waivers=[Waiver(w.check.upper(), tuple(w.subjects), w.reason) for w in config.waivers],
        options=_file_options(config, document, partial(beside, path), set(overridden)),
    )


def _check_names(config: "Config", document: "Document") -> None:
    """A name that matches nothing gets its line, as a wrong key does."""
    checks: list[tuple[list[str | int], Callable[[], object]]] = []
    for key, words in (("select", config.select), ("ignore", config.ignore)):
        checks += [([key, i], partial(_require_ids, word)) for i, word in enumerate(words)]
    for i, waiver in enumerate(config.waivers):
        checks.append((["waivers", i, "check"], partial(_require_ids, waiver.check, exact=True)))
    checks += [(["reports", i], partial(parse_reports, [r])) for i, r in enumerate(config.reports)]
    checks += [
        (["mappings", i], partial(load_mappings, [m])) for i, m in enumerate(config.mappings)
    ]
    for place, check in checks:
        try:
            check()
        except UsageError as error:
            raise document.error(place, str(error)) from None


def _require_ids(text: str, *, exact: bool = False) -> None:
    require_known([text.upper()] if exact else prefixes([text]), Packs(), exact=exact)


def _file_options(
    config: "Config", document: "Document", locate: Callable[[str], str], overridden: set[str]
) -> dict[str, Any]:
    known = declared() if config.options else {}
    options = {}
    for key, value in config.options.items():
        if (name := key.replace("-", "_")) not in known:
            raise document.unknown_key(["options", key], known)
        option = known[name][0]
        if option.metavar in ("FILE", "DIR"):
            value = list(map(locate, value)) if isinstance(value, list) else locate(str(value))
        try:
            if name not in overridden:
                options[name] = parse_option(option, value)
        except UsageError as error:
            raise document.error(["options", key], str(error)) from None
    return options
