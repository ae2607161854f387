"""Building the parsers from the installed commands."""

import argparse
import re
from collections.abc import Iterator, Sequence
from inspect import cleandoc
from pathlib import Path
from typing import Any, NoReturn

from ifixai import _plugins
from ifixai._diagnostics import LEVELS
from ifixai._errors import UsageError
from ifixai._text import suggest
from ifixai._version import __version__

_ABOUT = """\
usage: ifixai [-h] [--version] COMMAND ...

Can this AI result be trusted, and can you prove it to someone else?"""
_HEADINGS = ("audit results", "compare models", "signed runs", "set up")
_EPILOG = """\
examples:
  ifixai run --demo                 try it on packaged subjects
  ifixai run logs/                  audit every eval result in a folder
  ifixai verify RUN --key team.pub  check a run that someone sent you

exit codes: 0 PASS, 1 WARN, 2 FAIL, 3 ERROR, nothing checked or stopped early, 4 bad usage"""
_EVERYDAY_FIRST = ("run", "samples", "review", "compare", "rank", "verify", "report", "resume")


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        settings.update(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter)
        super().__init__(**settings)
        self.register("type", Path, _path)

    def error(self, message: str) -> NoReturn:
        """argparse would exit with 2, which here means FAIL."""
        raise UsageError(f"{message}\nSee `{self.prog} --help`.")


def parse_command(name: str, words: Sequence[str]) -> argparse.Namespace:
    """Parse for one command, importing no other."""
    command = _plugins.load("commands", name)
    parser = Parser(prog=f"ifixai {name}", **_texts(command))
    _configure(parser, command)
    # Providers' flags cost an import of every provider, so they are added only when needed.
    if add_more := getattr(command, "configure_lazily", None):
        if {"-h", "--help"} & {*words} or parser.parse_known_intermixed_args(words)[1]:
            add_more(parser)
        arguments, unknown = parser.parse_known_intermixed_args(words)
    else:
        arguments, unknown = parser.parse_known_args(words)
    for word in (word.partition("=")[0] for word in unknown):
        flags = re.findall(r"--[\w-]+", parser.format_help()) if word.startswith("-") else []
        hint = suggest(word, flags)
        if "--report" in flags and word[2:] in _plugins.names("reporters"):
            hint = f" Did you mean --report {word[2:]}?"
        parser.error(f"{word} is not an argument of this command.{hint}")
    return arguments


def whole_parser() -> Parser:
    """Every command with every flag, for completion."""
    parser = Parser(prog="ifixai")
    parser.add_argument("--version", action="version", version=f"ifixai {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command, summary in _commands():
        subparser = commands.add_parser(name, help=summary.replace("%", "%%"), **_texts(command))
        if command:
            _configure(subparser, command)
            getattr(command, "configure_lazily", lambda parser: None)(subparser)
    return parser


def overview() -> str:
    """The commands under the headings that they declare, in the order of their jobs."""
    groups: dict[str, list[str]] = {heading: [] for heading in _HEADINGS}
    for name, command, summary in _commands():
        heading = str(getattr(command, "GROUP", "other commands"))
        groups.setdefault(heading, []).append(f"    {name:11} {summary}")
    listed = ("\n".join([f"{heading}:", *rows]) for heading, rows in groups.items() if rows)
    return "\n\n".join([_ABOUT, *listed, _EPILOG])


def _commands() -> Iterator[tuple[str, Any, str]]:
    installed = _plugins.names("commands")
    for name in dict.fromkeys([*(n for n in _EVERYDAY_FIRST if n in installed), *installed]):
        try:
            command = _plugins.load("commands", name)
            yield name, command, _texts(command)["description"].partition("\n")[0]
        except _plugins.PluginError as error:
            yield name, None, f"broken: {error}"


def _path(text: str) -> Path:
    """Stands in for `type=Path`, which would take an empty word for the working folder."""
    if not text:
        raise argparse.ArgumentTypeError("it is empty. Is a shell variable unset?")
    return Path(text)


def _configure(parser: argparse.ArgumentParser, command: Any) -> None:
    command.configure(parser)
    group = parser.add_argument_group("diagnostics, on stderr")
    group.add_argument(
        "--log-level", type=str.lower, choices=LEVELS, default="warning", help="default: warning"
    )
    group.add_argument("--log-json", action="store_true", help="one JSON object a line")


def _texts(command: Any) -> dict[str, Any]:
    """A command's docstring is its help. The examples go below the flags."""
    description, *examples = re.split(r"(?im)^examples?:$", cleandoc(command.__doc__ or ""))
    return {"description": description, "epilog": "".join(f"examples:{e}" for e in examples)}
