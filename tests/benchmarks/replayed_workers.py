"""`ifixai run FOLDER --out RUN`, where every file is answered with the records of one real log.

python tests/benchmarks/replayed_workers.py LOG FOLDER RUN
"""

import pickle
import sys
from contextlib import nullcontext
from dataclasses import replace
from itertools import count

from ifixai._cli.main import main
from ifixai_commands import _conclude


class Workers:
    """Jobs are pickled and answers unpickled, as for a cluster. Each log has its own task id."""

    def __init__(self, log):
        self._log, self._answer, self._numbers = log, None, count()

    def map(self, function, batches):
        for jobs in batches:
            pickle.dumps(jobs)
            if self._answer is None:
                real = replace(jobs[0], target=jobs[0].target._replace(name=self._log))
                self._answer = pickle.dumps(function([real]))
            yield [record for job in jobs for record in self._records(job.target.name)]

    def _records(self, name):
        for type, body, blobs in pickle.loads(self._answer):
            if type == "subject":
                body["name"], body["details"]["task_id"] = name, f"{next(self._numbers):022}"
            elif type == "result":
                body["subjects"] = [name]
            else:
                body["subject"] = name
            yield type, body, blobs


if __name__ == "__main__":
    log, folder, run = sys.argv[1:]
    _conclude.open_executor = lambda *settings: nullcontext(Workers(log))
    sys.exit(main(["run", folder, "--out", run, "--fail-on", "fail"]))
