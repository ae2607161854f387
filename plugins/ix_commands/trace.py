"""Run a contract and print all that happened as JSON, also when the run fails."""

from argparse import ArgumentParser, Namespace

from ix_commands._running import add_run_options, load_job, print_json, require_completed, run_job


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)


def main(args: Namespace) -> int:
    job = load_job(args)
    result, _ = run_job(job, args)
    print_json(result.to_json())
    require_completed(job.program, result)
    return 0
