"""Print a script that completes commands and flags in a shell.

Examples:
  eval "$(ifixai completion bash)"
  ifixai completion zsh > ~/.zfunc/_ifixai
"""

import argparse

import shtab

from ifixai.commands import Exit, whole_parser

GROUP = "set up"

_PATHS = {"TARGET", "FILE", "DIR", "RUN", "K.pub", "A", "B"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def main(arguments: argparse.Namespace) -> int:
    parser = whole_parser()
    _complete_paths(parser)
    print(shtab.complete(parser, arguments.shell))
    return Exit.OK


def _complete_paths(parser: argparse.ArgumentParser) -> None:
    for action in parser._actions:
        if action.metavar in _PATHS:
            action.complete = shtab.FILE  # type: ignore[attr-defined]
        elif isinstance(action.choices, dict):
            for command in action.choices.values():
                _complete_paths(command)
