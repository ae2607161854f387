"""Run a contract and count the assertions that it executed."""

from argparse import ArgumentParser, Namespace

from ix_commands._running import add_run_options, completed_run


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)


def main(args: Namespace) -> int:
    trace = completed_run(args).trace
    assertions = sum(event["kind"] == "assert" for event in trace)
    print(f"PASS: {assertions} assertion(s), {len(trace)} trace event(s)")
    return 0
