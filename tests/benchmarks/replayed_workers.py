"""`ifixai run FOLDER --out RUN`, where every file is answered with the records of one real log.

python tests/benchmarks/replayed_workers.py LOG FOLDER RUN LOGS_PER_TASK
"""

import pickle
import sys
from contextlib import nullcontext
from dataclasses import replace
from itertools import count

from ifixai._cli.main import main
from ifixai_commands import _conclude

TASK = b"synthetic_qa"


class Workers:
    """Jobs are pickled and answers unpickled, as for a cluster. Each log has its own task id, and
    each task its own name, so that two tasks share no summary."""

    def __init__(self, log, logs_per_task):
        self._log, self._logs_per_task = log, logs_per_task
        self._answer, self._numbers = None, count()

    def map(self, function, batches):
        for jobs in batches:
            pickle.dumps(jobs)
            if self._answer is None:
                real = replace(jobs[0], target=jobs[0].target._replace(name=self._log))
                self._answer = pickle.dumps(function([real]))
                assert TASK in self._answer
            yield [record for job in jobs for record in self._records(job.target.name)]

    def _records(self, name):
        number, name = next(self._numbers), name.encode().decode()  # A worker's name is a copy.
        task = b"task_%07d" % (number // self._logs_per_task)  # As long as the one it replaces.
        for type, body, blobs in pickle.loads(self._answer.replace(TASK, task)):
            if type == "subject":
                body["name"], body["details"]["task_id"] = name, f"{number:022}"
            elif type == "result":
                body["subjects"] = [name]
            else:
                body["subject"] = name
            yield type, body, blobs


if __name__ == "__main__":
    log, folder, run, logs_per_task = sys.argv[1:]
    _conclude.open_executor = lambda *settings: nullcontext(Workers(log, int(logs_per_task)))
    sys.exit(main(["run", folder, "--out", run, "--fail-on", "fail"]))
