"""What A and B stand for: a log, a folder of logs or a signed run, each as a `Run`."""

import os
from dataclasses import replace

from ifixai import NOT_CHECKED, Inspected, Run, UsageError, audit, read_run


def open_side(target: str, model: str | None) -> Run:
    if os.path.isdir(target):
        run = _open_folder(target)
        return run if model is None else _only(model, run, target)
    if model is not None:
        raise UsageError(f"A model is chosen among the logs of a folder, and {target} is not one.")
    return Run(status=NOT_CHECKED, subjects=[Inspected(target, "log")], results=[])


def subjects(run: Run, kind: str) -> list[Inspected]:
    return [each for each in run.subjects if each.kind == kind and not each.superseded_by]


def _open_folder(folder: str) -> Run:
    from ifixai.manifest import FILE_NAME, BrokenRule

    is_run = os.path.lexists(os.path.join(folder, FILE_NAME))
    # One check of the headers is enough to find the logs, and the attempts that were replaced.
    if not is_run and subjects(found := audit(folder, select=["RUN001"]), "log"):
        return found
    try:
        return read_run(folder)
    except BrokenRule as error:
        raise UsageError(f"{folder} is not a valid run: {error}") from None
    except UsageError as error:
        raise error if is_run else UsageError(f"Found no log in {folder}.\n{error}") from None


def _only(model: str, run: Run, folder: str) -> Run:
    """A log that could not be read stays, since it may be this model's."""
    logs = subjects(run, "log")
    models = sorted({str(log.details["model"]) for log in logs if log.details.get("model")})
    if model not in models:
        raise UsageError(f"{folder} has no log of {model}. Models: {', '.join(models) or 'none'}.")
    return replace(run, subjects=[log for log in logs if log.details.get("model", model) == model])
