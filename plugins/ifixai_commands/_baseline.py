"""Reading the run that `--baseline` names."""

from pathlib import Path

from ifixai import UsageError, read_run
from ifixai.commands import Baseline
from ifixai.manifest import BrokenRule

MATCHED_BY = ("task", "model", "scorer")


def load_baseline(folder: Path, key: Path | None) -> Baseline:
    """A baseline sets findings aside, so only a whole and sound run can be one."""
    try:
        run = read_run(folder, key)
    except BrokenRule as broken:
        raise UsageError(f"The baseline {folder} is invalid: {broken}.") from None
    if not run.sealed:
        raise UsageError(f"The baseline {folder} is not sealed. Name a run that finished.")
    return Baseline.of(run, (*MATCHED_BY, "label"), among="samples")
