"""Run an agent's handler. List its handoffs, and then its replies."""

from argparse import ArgumentParser, Namespace

from ix.errors import IXError
from ix_commands import trace
from ix_commands._running import add_run_options, completed_run, print_texts


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)
    parser.add_argument("--json", action="store_true", help="print what `ix trace` prints")


def main(args: Namespace) -> int:
    if args.agent is None:
        raise IXError("orchestrate needs --agent")
    if args.json:
        return trace.main(args)
    result = completed_run(args)
    print(f"ORCHESTRATION COMPLETE: {len(result.handoffs)} handoff(s)")
    print_texts(
        f"HANDOFF {each['target_agent']}.{each['target_event']}"
        f" -> {each['output_name'] or '<unassigned>'}: {each['output_value']}"
        for each in result.handoffs
    )
    print_texts(result.replies)
    return 0
