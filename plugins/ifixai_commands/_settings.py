"""Laying the flags of `ifixai run` over `ifixai.yaml`."""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ifixai import UsageError, Waiver
from ifixai.commands import declared_options, known_ids, provider_options
from ifixai_commands._baseline import MATCHED_BY
from ifixai_commands._reports import load_mappings, parse_reports

if TYPE_CHECKING:
    from ifixai.documents import Document
    from ifixai_commands._config import Config, WaiverSetting

_FILE_NAMES = ("ifixai.yaml", "ifixai.yml")


@dataclass(slots=True)
class Settings:
    targets: list[str] = field(default_factory=list)
    select: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    reports: list[str] = field(default_factory=list)
    mappings: list[str] = field(default_factory=list)
    fail_on: str = "warn"
    baseline: Path | None = None
    waivers: list[Waiver] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)


def settings_from(arguments: argparse.Namespace) -> Settings:
    found = [] if arguments.demo else [Path(name) for name in _FILE_NAMES if lexists(name)]
    path = arguments.config or next(iter(found), None)
    flags = provider_options(arguments)
    file = _read(path, overridden=flags) if path else Settings()
    # A file may name a judge for its endpoints, which is no leave to send it a log's samples.
    standing = {"judge_from_file": True} if "judge" in file.options.keys() - flags else {}
    return Settings(
        targets=arguments.targets or ([] if arguments.demo else file.targets),
        select=arguments.select or file.select,
        ignore=arguments.ignore or _not_selected(file.ignore, arguments.select or ()),
        reports=arguments.report or file.reports,
        mappings=arguments.map or file.mappings,
        fail_on=arguments.fail_on or file.fail_on,
        baseline=arguments.baseline or file.baseline,
        waivers=file.waivers,
        options=file.options | flags | standing,
    )


def _not_selected(ignored: list[str], selected: Iterable[str]) -> list[str]:
    """Flags win: what `--select` asks for runs, even if the file ignores it."""
    asked = _words(selected)
    return [word for word in _words(ignored) if not any(a.startswith(word) for a in asked)]


def _words(typed: Iterable[str]) -> list[str]:
    return " ".join(typed).upper().replace(",", " ").split()


def _waiver(setting: "WaiverSetting") -> Waiver:
    details = {key: tuple(found) for key in MATCHED_BY if (found := getattr(setting, key))}
    return Waiver(setting.check.upper(), tuple(setting.subjects), setting.reason, details)


def _read(path: Path, overridden: Iterable[str]) -> Settings:
    from ifixai_commands._config import beside, load_config, targets_beside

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
        baseline=Path(beside(path, config.baseline)) if config.baseline else None,
        waivers=list(map(_waiver, config.waivers)),
        options=_file_options(config, document, partial(beside, path), set(overridden)),
    )


def _check_names(config: "Config", document: "Document") -> None:
    """A name that matches nothing gets its line, as a wrong key does."""
    checks: list[tuple[list[str | int], Callable[[], object]]] = []
    for key, words in (("select", config.select), ("ignore", config.ignore)):
        checks += [([key, i], partial(known_ids, [word])) for i, word in enumerate(words)]
    for i, waiver in enumerate(config.waivers):
        checks.append((["waivers", i, "check"], partial(known_ids, [waiver.check], exact=True)))
    checks += [(["reports", i], partial(parse_reports, [r])) for i, r in enumerate(config.reports)]
    checks += [
        (["mappings", i], partial(load_mappings, [m])) for i, m in enumerate(config.mappings)
    ]
    for place, check in checks:
        try:
            check()
        except UsageError as error:
            raise document.error(place, str(error)) from None


def _file_options(
    config: "Config", document: "Document", locate: Callable[[str], str], overridden: set[str]
) -> dict[str, Any]:
    known = declared_options() if config.options else {}
    options = {}
    for key, value in config.options.items():
        if (name := key.replace("-", "_")) not in known:
            raise document.unknown_key(["options", key], known)
        option = known[name]
        if option.metavar in ("FILE", "DIR"):
            value = list(map(locate, value)) if isinstance(value, list) else locate(str(value))
        try:
            if name not in overridden:
                options[name] = option.read(value)
        except UsageError as error:
            raise document.error(["options", key], str(error)) from None
    return options
