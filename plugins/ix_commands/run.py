"""Run a contract. Print all its outputs, and then all its replies."""

from argparse import ArgumentParser, Namespace

from ix_commands._running import add_run_options, completed_run, print_texts


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)


def main(args: Namespace) -> int:
    result = completed_run(args)
    print_texts(result.outputs + result.replies)
    return 0
