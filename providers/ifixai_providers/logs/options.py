"""The flags of `ifixai run` that bear on eval results."""

from ifixai import Option, UsageError, suggest
from ifixai_providers.contract_options import CONTRACT_OPTIONS

from .judge_options import JUDGE_OPTIONS
from .review_options import LABELS, RERUN

__all__ = ["COLUMNS", "LOG_OPTIONS", "NO_EXCERPTS"]


def _parse_columns(text: str) -> dict[str, str]:
    from .formats.table._columns import ROLES

    chosen = {}
    for pair in filter(str.strip, text.split(",")):
        role, _, column = map(str.strip, pair.partition("="))
        if not column:
            raise UsageError(f"--columns takes pairs such as input=Q,score=ok, not {pair!r}.")
        if role.lower() not in ROLES:
            hint = suggest(role, ROLES)
            raise UsageError(f"--columns: {role!r} is none of {', '.join(ROLES)}.{hint}")
        chosen[role.lower()] = column
    return chosen


COLUMNS = Option(
    "--columns",
    "say which columns of a table hold what, as in input=Q,score=ok",
    metavar="ROLE=NAME,...",
    parse=_parse_columns,
)
NO_EXCERPTS = Option("--no-excerpts", "keep all text of the samples out of the run and its reports")

LOG_OPTIONS = (COLUMNS, NO_EXCERPTS, LABELS, RERUN, *JUDGE_OPTIONS, *CONTRACT_OPTIONS)
