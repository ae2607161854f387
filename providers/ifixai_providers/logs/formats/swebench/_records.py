"""Reports, predictions and exit statuses, and how to tell each kind of file."""

import re
from enum import Enum, auto

from msgspec import Struct

from ifixai_providers.logs.formats._agents import Count, base_name, has_keys
from ifixai_providers.logs.reading import Malformed, decode

INSTANCE_ID = re.compile(r"[\w.-]+__[\w.-]+")
_TRAJECTORY_ENDING = re.compile(r"(?:\.traj)?(?:\.json)?$")
_EXIT_STATUSES = b"instances_by_exit_status:"
_MARK = b"\xef\xbb\xbf"


class Kind(Enum):
    REPORT = auto()
    DETAILS = auto()
    PREDICTIONS = auto()
    MINI = auto()
    SWE_AGENT = auto()
    EXIT_STATUSES = auto()


def kind_of(name: str, head: bytes) -> Kind | None:
    """`DETAILS` are verdicts by instance: a `report.json`, or a leaderboard entry's list."""
    if has_keys(head, "info") and (
        has_keys(head, "exit_status", "submission", depth=2)
        or has_keys(head, "model_stats", depth=2)
    ):
        return Kind.SWE_AGENT if has_keys(head, "trajectory") else Kind.MINI
    if has_keys(head, "trajectory") and has_keys(head, "action", "observation", depth=2):
        return Kind.SWE_AGENT if name.endswith(".traj") or b'"thought"' in head else None
    if name.endswith(".traj") and head.lstrip(_MARK + b" \t\r\n").startswith(b"{"):
        return Kind.SWE_AGENT
    if name.endswith(".traj.json") and has_keys(head, "role", depth=2):
        return Kind.MINI
    if has_keys(head, "resolved_instances") or has_keys(head, "resolved_ids", "submitted_ids"):
        return Kind.REPORT
    if has_keys(head, "no_generation") and (b'"resolved"' in head or b'"generated"' in head):
        return Kind.REPORT
    if has_keys(head, "patch_exists", "resolved", depth=2) or (
        base_name(name) == "per_instance_details.json" and has_keys(head, "resolved", depth=2)
    ):
        return Kind.DETAILS
    if has_keys(head, "model_patch", "instance_id", depth=2) or has_keys(
        head, "model_patch", "model_name_or_path", depth=2
    ):
        return Kind.PREDICTIONS
    return Kind.EXIT_STATUSES if head.removeprefix(_MARK).startswith(_EXIT_STATUSES) else None


def instance_in(name: str) -> str:
    """A trajectory's file is named after its instance."""
    return _TRAJECTORY_ENDING.sub("", base_name(name), count=1)


class Report(Struct):
    """The harness's report, sb-cli's, or the `results.json` of a leaderboard entry."""

    total_instances: Count | None = None
    submitted_instances: Count | None = None
    completed_instances: Count | None = None
    resolved_instances: Count | None = None
    unresolved_instances: Count | None = None
    empty_patch_instances: Count | None = None
    error_instances: Count | None = None
    failed_instances: Count | None = None
    pending_instances: Count | None = None
    submitted_ids: list[str] | None = None
    resolved_ids: list[str] | None = None
    unresolved_ids: list[str] | None = None
    empty_patch_ids: list[str] | None = None
    error_ids: list[str] | None = None
    failed_ids: list[str] | None = None
    pending_ids: list[str] | None = None
    infra_failure_ids: list[str] | None = None
    failure_reasons: dict[str, str] = {}
    resolved: list[str] | int | None = None
    generated: list[str] = []
    no_generation: list[str] = []
    no_logs: list[str] = []
    install_fail: list[str] = []
    reset_failed: list[str] = []
    test_errored: list[str] = []
    test_timeout: list[str] = []

    def outcomes(self) -> dict[str, str]:
        """Each instance's outcome. Later lists say more than earlier ones."""
        # With `--instance_ids`, predictions that were passed over are listed as submitted.
        is_cut = len(self.submitted_ids or ()) > (self.total_instances or 1 << 60)
        lists = [
            ("unresolved", [] if is_cut else self.submitted_ids),
            ("unresolved", self.generated),
            ("unresolved", self.unresolved_ids),
            ("pending", self.pending_ids),
            ("no logs", self.no_logs),
            ("error", self.error_ids),
            ("failed", self.failed_ids),
            ("installation failed", self.install_fail),
            ("reset failed", self.reset_failed),
            ("tests errored", self.test_errored),
            ("tests timed out", self.test_timeout),
            ("infrastructure failure", self.infra_failure_ids),
            ("empty", self.no_generation),
            ("empty", self.empty_patch_ids),
            ("resolved", self.resolved if isinstance(self.resolved, list) else None),
            ("resolved", self.resolved_ids),
        ]
        return {id: outcome for outcome, ids in lists for id in ids or ()}


class _Tests(Struct):
    success: list[str] = []
    failure: list[str] = []


class Details(Struct):
    resolved: bool
    patch_exists: bool = True
    infra_failure: bool = False
    tests_status: dict[str, _Tests] = {}


class Prediction(Struct):
    instance_id: str | None = None
    model_name_or_path: str | None = None
    model_patch: str | None = None


def parse_predictions(text: bytes) -> list[Prediction]:
    """JSON Lines, a list, or an object keyed by instance."""
    text = text.removeprefix(_MARK).strip()
    if text.startswith(b"["):
        found = decode(text, list[Prediction])
    elif not has_keys(text[: 1 << 16], "model_patch") and not has_keys(text, "instance_id"):
        keyed = decode(text, dict[str, Prediction])
        found = list(keyed.values())
        for id, prediction in keyed.items():
            prediction.instance_id = prediction.instance_id or id
    elif text.partition(b"\n")[0].rstrip().endswith(b"}"):
        found = [_line(n, line) for n, line in enumerate(text.split(b"\n"), 1) if line.strip()]
    else:
        found = [decode(text, Prediction)]
    if nameless := [n for n, prediction in enumerate(found, 1) if not prediction.instance_id]:
        raise Malformed(f"prediction {nameless[0]:,} has no `instance_id`")
    return found


def _line(number: int, line: bytes) -> Prediction:
    try:
        return decode(line, Prediction)
    except Malformed as error:
        raise Malformed(f"line {number:,}: {error}") from None


def parse_exit_statuses(text: bytes) -> dict[str, str]:
    """The YAML file in which a batch lists its instances by how they ended."""
    import yaml

    try:
        by_status = yaml.load(text, yaml.CBaseLoader)["instances_by_exit_status"]
        return {str(id): str(status) for status, ids in by_status.items() for id in _listed(ids)}
    except (yaml.YAMLError, RecursionError, AttributeError, KeyError, TypeError):
        raise Malformed("it is not a YAML mapping from exit statuses to lists of ids") from None


def _listed(ids: object) -> list[str]:
    if isinstance(ids, list) and all(isinstance(id, str) for id in ids):
        return ids
    raise TypeError
