"""Finishing an interrupted run. Nothing that is on record is done again."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ifixai import _plugins, keys, manifest
from ifixai._errors import Unreachable, Unreadable, UsageError
from ifixai._pipeline import files
from ifixai._pipeline.calls import CallBook
from ifixai._pipeline.journal import Journal
from ifixai._pipeline.ledger import open_ledger
from ifixai._pipeline.plan import Plan, plan_on_record
from ifixai._pipeline.runs import Means
from ifixai._pipeline.targets import Target, expand_all, provider_or_none, providers_of
from ifixai._pipeline.workers import start_workers
from ifixai._roles import Options
from ifixai.manifest._lines import LONGEST_LINE, RECORD_TYPE
from ifixai.manifest._reader import open_manifest


def reporting_on_record(folder: Path, key_file: Path | None) -> Mapping[str, Any]:
    """How the run was to be reported. It names files to write, so it must be under our own key."""
    with open_manifest(folder) as file:
        line = file.readline(LONGEST_LINE)
    try:
        first = manifest.open_line(line, keys.signing_key(key_file).public_key(), RECORD_TYPE)
    except manifest.BrokenRule:
        return {}  # `resume` says what is wrong.
    return dict(first["body"].get("reporting", {}))


def resume(folder: Path, tuning: Options, means: Means) -> None:
    """Go on to the seal, with new values for the options that change no result."""
    calls = CallBook()
    with open_ledger(folder, keys.signing_key(means.key), [calls.note]) as ledger:
        if ledger.writer.sealed:
            raise UsageError(f"{folder} is finished and sealed. `ifixai report` shows it.")
        plan = plan_on_record(ledger.journal.start, ledger.read_blob)
        if plan.replays:
            raise UsageError("A replay sends nothing, so start it again instead of resuming it.")
        _require_same_plugins(plan)
        _require_same_subjects(plan, ledger.journal)
        plan = replace(plan, options={**_carried_over(plan), **tuning})
        calls.read_blob = ledger.read_blob
        with start_workers(plan, means.jobs, means.scheduler, key_in_memory=True) as workers:
            ledger.resume()
            ledger.finish(plan, calls, workers)


def _carried_over(plan: Plan) -> Options:
    providers = providers_of(plan.targets)
    spent = {o.name for provider in providers for o in provider.options if not o.carry_over}
    return {name: value for name, value in plan.options.items() if name not in spent}


def _require_same_plugins(plan: Plan) -> None:
    installed = _plugins.census()
    for name, version in plan.plugins.items():
        if installed.get(name) != version:
            raise UsageError(
                f"The run began with {name} {version}, and now it is "
                f"{installed.get(name, 'not installed')}. Restore that version, or start a new run."
            )


def _require_same_subjects(plan: Plan, journal: Journal) -> None:
    urls = filter(files.is_url, plan.typed)
    listed = {t.name: t for t in expand_all(urls)}
    if outage := next((target for target in listed.values() if target.outage), None):
        raise UsageError(f"{outage.name} cannot be listed now: {outage.outage}")
    plan.require_files_here()
    for target in plan.targets:
        state = journal.subjects.get(target.name)
        if state is None or state.sha256 is None:
            continue
        if target.version is None:
            unchanged = _digest_now(target, plan.options) == state.sha256
        else:
            unchanged = listed.get(target.name) == target
        if not unchanged:
            raise UsageError(f"{target.name} has changed since it was inspected. Start a new run.")


def _digest_now(target: Target, options: Options) -> str | None:
    provider = provider_or_none(target.provider)
    try:
        if provider and provider.scheme:
            with provider(target.name, options) as subject:
                digest: str | None = subject.sha256
                return digest
        with open(target.name, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, Unreadable, Unreachable):
        return None
