"""Say what IX is."""

from argparse import ArgumentParser, Namespace

_ABOUT = """\
IX is an experimental, deterministic language for contracts that say what an agent may do:
tools denied by default, deny over allow, visible approvals, bounded handoffs, and a trace.
Its evidence shows what a contract did in one run. It does not prove that an agent is safe."""


def configure(parser: ArgumentParser) -> None:
    """It takes no options."""


def main(args: Namespace) -> int:
    print(_ABOUT)
    return 0
