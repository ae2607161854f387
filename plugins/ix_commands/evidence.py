"""Run a contract and write a signed evidence bundle, also when the run fails."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ifixai.keys import signing_key
from ix.errors import IXError, visible
from ix.evidence.contents import FILES, Evidence, now
from ix.evidence.writer import claim_folder, write_bundle
from ix_commands._running import add_run_options, load_job, require_completed, run_job


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("ix-evidence-bundle"),
        metavar="DIR",
        help="where to write; an earlier bundle there is replaced (default: %(default)s)",
    )


def main(args: Namespace) -> int:
    job = load_job(args)
    if args.state and args.state.resolve() == args.out.resolve():
        raise IXError(f"--out and --state both name {args.out}: give each its own folder")
    # A run can spend an approval, so all that could stop the bundle is tried first.
    key = signing_key(args.key)
    claim_folder(args.out, Path(args.file))
    result, state = run_job(job, args)
    write_bundle(args.out, Evidence(job.program, job.entry, state, result, now()), key)
    print(f"EVIDENCE BUNDLE WRITTEN: {visible(str(args.out))}")
    print("\n".join(f"- {name}" for name in FILES))
    require_completed(job.program, result)
    return 0
