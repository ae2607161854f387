"""Deciding what runs on what, before anything does. The plan is a manifest's first record."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from io import BytesIO
from typing import Any

from ifixai import _plugins, _stored
from ifixai._errors import UsageError
from ifixai._inspection import Entry
from ifixai._packs import load_packs
from ifixai._pipeline import selection
from ifixai._pipeline.expand import expand_all
from ifixai._pipeline.targets import Target, providers_of
from ifixai._providers import demo_targets
from ifixai._record import Record, portable
from ifixai._reserved import RESERVED
from ifixai._roles import Options
from ifixai._run import Framework, Waiver


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to inspect and how. `select` and `ignore` hold ids or prefixes.

    `options` are the providers', already parsed; with `demo` among them, the providers' packaged
    subjects are the targets. `reporting` is JSON for the first record. `baseline`
    is JSON for `Means.compare`, with the `head` of an earlier run.
    """

    targets: Sequence[str]
    options: Options = field(default_factory=dict)
    select: Iterable[str] = ()
    ignore: Iterable[str] = ()
    waivers: Sequence[Waiver] = ()
    mappings: Sequence[Framework] = ()
    baseline: Mapping[str, Any] | None = None
    reporting: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Preview:
    """What a request would do: by kind, its targets and the number of inspections; by inspection,
    the outside calls to expect and the most; and the problems with plugins."""

    targets: Mapping[str, Sequence[str]]
    inspections: Mapping[str, int]
    calls: Mapping[Entry, tuple[int, int]]
    problems: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`each` and `across` hold, for each kind of subject, the ids to run on one and over all."""

    typed: Sequence[str]
    targets: Sequence[Target]
    options: Options
    each: Mapping[str, Sequence[str]]
    across: Mapping[str, Sequence[str]]
    catalogue: Mapping[str, Entry]
    plugins: Mapping[str, str]
    problems: Sequence[str] = ()
    left_out: Sequence[str] = ()
    waivers: Sequence[Waiver] = ()
    mappings: Sequence[Framework] = field(default=())
    baseline: Mapping[str, Any] | None = None
    replays: str | None = None
    reporting: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def by_kind(self) -> dict[str, list[Target]]:
        targets: dict[str, list[Target]] = {}
        for target in self.targets:
            targets.setdefault(target.kind, []).append(target)
        return targets

    def require_files_here(self) -> None:
        """For a plan on record, whose relative names depend on the working folder."""
        local = [name for target in self.targets for name in target.local_files]
        if local and not any(map(os.path.exists, local)):
            raise UsageError(
                f"{local[0]} is not here, and a run keeps no copy of its files. "
                "Go to the folder where the run began, or put them at the paths that it names."
            )

    def to_record(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The body and the blobs of the run record."""
        from ifixai._pipeline.estimate import expected_calls

        body: dict[str, Any] = {
            "targets": self.typed,
            "planned": len(self.targets),
            "expected_calls": sum(expected for expected, _ in expected_calls(self).values()),
            "options": self.options,
            "plugins": self.plugins,
            "inspections": self.each,
            "across": self.across,
            "left_out": self.left_out,
            "waivers": list(map(asdict, self.waivers)),
            "mappings": [mapping.name for mapping in self.mappings],
            "replays": self.replays,
            "reporting": self.reporting,
            "catalogue": {id: _stored.store_entry(entry) for id, entry in self.catalogue.items()},
        }
        listed = BytesIO()  # Joining would hold a million pieces beside the whole.
        listed.writelines((b"," if n else b"[") + t.to_json() for n, t in enumerate(self.targets))
        listed.write(b"]" if self.targets else b"[]")
        blobs = {"targets": listed.getvalue()}
        if self.baseline:
            body["baseline"] = self.baseline["head"]
            blobs["baseline"] = json.dumps(self.baseline).encode()
        if self.mappings:
            blobs["mappings"] = json.dumps(list(map(asdict, self.mappings))).encode()
        return body, blobs


def preview(request: Request) -> Preview:
    from ifixai._pipeline.estimate import expected_calls

    plan = make_plan(request)
    return Preview(
        {kind: [target.name for target in targets] for kind, targets in plan.by_kind.items()},
        {kind: len(plan.each[kind]) + len(plan.across[kind]) for kind in plan.by_kind},
        {plan.catalogue[id]: calls for id, calls in expected_calls(plan).items()},
        plan.problems,
    )


def make_plan(request: Request) -> Plan:
    options, waivers = request.options, request.waivers
    typed = request.targets or (demo_targets() if options.get("demo") else [])
    targets = expand_all(typed, options)
    kinds = sorted({target.kind for target in targets})
    options = {**options, "kinds": kinds} if len(kinds) > 1 else options
    packs = load_packs(tuple(kinds)).given(options)
    chosen, left_out = selection.choose(
        packs, options, selection.prefixes(request.select), selection.prefixes(request.ignore)
    )
    selection.require_known([waiver.check for waiver in waivers], packs, exact=True)
    providers = providers_of(targets)
    for option in dict.fromkeys(option for provider in providers for option in provider.options):
        if option.check and option.name in options:
            option.check(options)
    described = chosen | {provider.unreadable for provider in providers}

    def ids(across: bool) -> dict[str, list[str]]:
        return {
            kind: [id for id, each in pack.items() if id in chosen and bool(each.across) == across]
            for kind, pack in packs.by_kind.items()
        }

    return Plan(
        typed=typed,
        targets=targets,
        options=portable({"seed": int.from_bytes(os.urandom(4)), **options}),
        each=ids(across=False),
        across=ids(across=True),
        catalogue=RESERVED
        | {id: each.entry for id, each in packs.inspections.items() if id in described},
        plugins=_plugins.census(),
        problems=packs.problems,
        left_out=left_out,
        waivers=waivers,
        mappings=request.mappings,
        baseline=request.baseline,
        reporting=request.reporting,
    )


def plan_on_record(record: Record | None, read_blob: Callable[[str], bytes]) -> Plan:
    if record is None or "targets" not in record.blobs:
        raise UsageError("This folder holds no plan from `ifixai run`. Start the run again.")
    body, earlier = record.body, record.blobs.get("baseline")
    try:
        mappings = json.loads(read_blob(record.blobs["mappings"])) if body["mappings"] else []
        return Plan(
            typed=body["targets"],
            targets=list(map(Target.from_json, json.loads(read_blob(record.blobs["targets"])))),
            options=body["options"],
            each=body["inspections"],
            across=body["across"],
            catalogue={id: _stored.load_entry(id, e) for id, e in body["catalogue"].items()},
            plugins=body["plugins"],
            problems=load_packs(tuple(body["inspections"])).problems,
            left_out=body["left_out"],
            waivers=list(map(_stored.load_waiver, body["waivers"])),
            mappings=list(map(_stored.load_framework, mappings)),
            baseline=json.loads(read_blob(earlier)) if earlier else None,
            replays=body["replays"],
        )
    except (AttributeError, LookupError, TypeError, ValueError):
        raise UsageError("The plan in this run is not one that this version understands.") from None
