"""Verify a run folder and make reports from it.

Exits as `verify` does, whatever the verdict in the run: 0 if it is valid, 1 if it is
invalid (nothing is written) and 3 if it is unsealed (the reports say they are partial).

Examples:
  ifixai report RUN --key team.pub
  ifixai report RUN --report html=audit.html --map eu-ai-act
  ifixai report RUN --report intoto=attestation.json --signing-key ci.key
"""

import argparse
import shlex
from dataclasses import replace
from pathlib import Path

from ifixai import ReportOptions, manifest, read_run
from ifixai.commands import Exit, say
from ifixai_commands._enclosed import VERIFY_EXIT, Enclosed
from ifixai_commands._reports import add_report_flags, load_mappings, parse_reports, write_reports

GROUP = "signed runs"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", type=Path, metavar="RUN", help="the run folder")
    add("--key", type=Path, metavar="K.pub", help="require that this public key signed the run")
    add("--signing-key", type=Path, metavar="FILE", help="the run's private key, for intoto")
    add_report_flags(parser)


def main(arguments: argparse.Namespace) -> int:
    reports = parse_reports(arguments.report, [str(arguments.key), str(arguments.signing_key)])
    try:
        run = read_run(arguments.run, arguments.key)
    except manifest.BrokenRule as broken:
        say(f"{arguments.run} is invalid, so no report was made: {broken}.")
        return VERIFY_EXIT["invalid"]
    if run.id and not (run.plugins or run.subjects or run.results):  # Gate state, or a bundle.
        manifest.verify(arguments.run, on_record=(enclosed := Enclosed(arguments.run)).note)
        if faults := enclosed.faults():
            say(f"{arguments.run} is invalid, so no report was made: {'; '.join(faults)}.")
            return VERIFY_EXIT["invalid"]
        if not enclosed.files:
            audit = f"ifixai run {shlex.quote(str(arguments.run))}"
            say(f"{arguments.run} holds signed records, but no results. To audit them: {audit}")
        if not run.sealed:
            return VERIFY_EXIT["unsealed"]
    if arguments.map:
        run = replace(run, mappings=load_mappings(arguments.map, run.mappings))
    options = ReportOptions(arguments.verbose, signing_key=arguments.signing_key)
    complete = write_reports(run, reports, options)
    if not run.origin_checked:
        say("Origin not checked: anyone can sign a run. Give the signer's public key with --key.")
    return VERIFY_EXIT["valid" if run.sealed else "unsealed"] if complete else Exit.NO_VERDICT
