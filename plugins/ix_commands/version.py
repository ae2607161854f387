"""Print the version number."""

from argparse import ArgumentParser, Namespace

from ifixai import __version__


def configure(parser: ArgumentParser) -> None:
    """It takes no options."""


def main(args: Namespace) -> int:
    print(__version__)
    return 0
