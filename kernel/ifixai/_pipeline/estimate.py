"""How many outside calls a plan will make, as its inspections declare."""

from ifixai._errors import UsageError
from ifixai._packs import load_packs
from ifixai._pipeline.plan import Plan


def expected_calls(plan: Plan) -> dict[str, tuple[int, int]]:
    """For each inspection that says: the calls to expect over all its subjects, and the most."""
    estimates = {}
    for kind, targets in plan.by_kind.items():
        for id, inspection in load_packs((kind,)).given(plan.options).by_kind[kind].items():
            if inspection.calls is None or id not in plan.each.get(kind, ()):
                continue
            try:
                expected, most = inspection.calls(plan.options)
                estimates[id] = (expected * len(targets), most * len(targets))
            except UsageError:
                raise
            except Exception:  # An estimate decides nothing. The run itself reports a broken pack.
                continue
    return estimates
