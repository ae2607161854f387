"""Finishing an interrupted run. Nothing that is on record is done again."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ifixai import _plugins, _storage, keys
from ifixai._errors import Unreachable, Unreadable, UsageError
from ifixai._pipeline.calls import CallBook
from ifixai._pipeline.expand import expand_all
from ifixai._pipeline.ledger import open_ledger
from ifixai._pipeline.plan import Plan, plan_on_record
from ifixai._pipeline.targets import Target, providers_of
from ifixai._pipeline.workers import Means, start_workers
from ifixai._providers import provider_or_none
from ifixai._record import Record
from ifixai._roles import Options
from ifixai._shelf import Shelf


def resume(folder: Path, tuning: Options, means: Means) -> None:
    """Go on to the seal, with new values for the options that change no result."""
    calls, recorded = CallBook(), _Digests()
    listeners = [calls.note, recorded.note, means.on_record]
    with open_ledger(folder, keys.signing_key(means.key), listeners) as ledger:
        if ledger.writer.sealed:
            raise UsageError(f"{folder} is finished and sealed. `ifixai report` shows it.")
        plan = plan_on_record(ledger.journal.start, ledger.read_blob)
        if plan.replays:
            raise UsageError("A replay sends nothing, so start it again instead of resuming it.")
        _require_same_plugins(plan)
        _require_same_subjects(plan, recorded)
        plan = replace(plan, options={**_carried_over(plan), **tuning})
        calls.read_blob = ledger.read_blob
        with start_workers(plan.targets, means, may_fork=False) as workers:
            ledger.resume()
            if plan.plugins != _plugins.census():
                ledger.append("upgrade", {"plugins": _plugins.census()}, {})
            ledger.finish(plan, calls, workers, means)


def _carried_over(plan: Plan) -> Options:
    providers = providers_of(plan.targets)
    spent = {o.name for provider in providers for o in provider.options if not o.carry_over}
    return {name: value for name, value in plan.options.items() if name not in spent}


def _require_same_plugins(plan: Plan) -> None:
    installed = _plugins.census()
    for name, version in plan.plugins.items():
        # All that these releases recorded, calls and summaries too, is still read.
        carries_on = name == "ifixai-kernel" and version in ("1.0.0", "1.1.0")
        if installed.get(name) != version and not carries_on:
            raise UsageError(
                f"The run began with {name} {version}, and now it is "
                f"{installed.get(name, 'not installed')}. Restore that version, or start a new run."
            )


def _require_same_subjects(plan: Plan, recorded: "_Digests") -> None:
    listed = {t.name: t for t in expand_all(filter(_storage.is_url, plan.typed), plan.options)}
    if outage := next((target for target in listed.values() if target.outage), None):
        raise UsageError(f"{outage.name} cannot be listed now: {outage.outage}")
    plan.require_files_here()
    for target in plan.targets:
        if changed := _changed(target, recorded, listed, plan.options):
            raise UsageError(f"{changed[0]} has changed since it was inspected. Start a new run.")


class _Digests:
    """By target, the digests of the files that were read, and of subjects that named no files."""

    def __init__(self) -> None:
        self.files: Shelf[str, dict[str, str]] = Shelf()
        self.subjects: Shelf[str, dict[str, str]] = Shelf()

    def note(self, record: Record) -> None:
        body = record.body
        if record.type == "subject" and (body.get("files") or body.get("sha256")):
            kept = self.files if body.get("files") else self.subjects
            digests = body.get("files") or {body["name"]: body["sha256"]}
            kept[target] = known = kept.get(target := body.get("target", body["name"]), {})
            known.update(digests)


def _changed(
    target: Target, recorded: _Digests, listed: Mapping[str, Target], options: Options
) -> list[str]:
    files, subjects = recorded.files.get(target.name, {}), recorded.subjects.get(target.name, {})
    if target.version is not None:
        return [target.name] if (files or subjects) and listed.get(target.name) != target else []
    provider = provider_or_none(target.provider)
    try:
        if subjects and (target.claim or (provider and provider.scheme)):
            now = {
                s.name if target.claim else target.name: s.sha256 for s in target.subjects(options)
            }
            return [name for name, digest in subjects.items() if now.get(name) != digest]
        local = ((n, d) for n, d in (files | subjects).items() if not _storage.is_url(n))
        return [name for name, digest in local if _storage.digest(name) != digest]
    except (OSError, Unreadable, Unreachable):
        return [target.name]
