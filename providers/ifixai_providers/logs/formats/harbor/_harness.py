"""How to speak to Harbor's users."""

from collections.abc import Sequence
from typing import Any

from ifixai_providers.logs import Harness

_RESUME = "`harbor job resume -p JOB`"
_RERUN = (
    "Remove the cause, then run those trials again with "
    "`harbor job resume -p JOB --filter-error-type TYPE`."
)


def _total(values: Sequence[Any]) -> float:
    return float(sum(values))


HARNESS = Harness(
    "harbor",
    "Harbor",
    sample="task {id}",
    places={
        "error": "exception_info",
        "limit": "exception_info",
        "scores": "verifier_result.rewards",
        "input": "agent/trajectory.json",
        "messages": "agent/trajectory.json",
        "output": "agent/trajectory.json",
        "results": "stats.evals",
        "samples": "stats.evals",
        "status": "finished_at",
    },
    metrics={"max": max, "min": min, "sum": _total},
    advice={
        "DEN001": f"Finish the job with {_RESUME}.",
        "DEN002": f"{_RERUN} Harbor 0.26 leaves a trial without a valid reward out of the mean, "
        "and earlier versions count it as 0.",
        "DEN003": f"Read `exception.txt` in the trials' folders. {_RERUN}",
        "DEN004": "State the limit beside the score. To see what time costs, rerun with "
        "`--agent-timeout-multiplier`, which leaderboards do not accept.",
        "DEN006": _RERUN,
        "MET001": "Find out whether the job's `result.json` or a trial's was changed. "
        f"{_RESUME} works the job's figures out again.",
        "RUN000": f"Copy the job again. If it was killed while writing, delete that trial's folder "
        f"and run {_RESUME}.",
        "RUN001": f"Finish the job with {_RESUME}.",
        "RUN004": f"Find the whole job folder, or finish the job with {_RESUME}.",
        "RUN008": "Pin a dated model with `--model`, and run those trials again.",
        "SCO001": "Run the job without `--disable-verification`, and check that each task's "
        "`tests/test.sh` writes `/logs/verifier/reward.txt`.",
    },
)
