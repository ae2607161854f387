"""The hook. The audit is a child process, so no plugin can crash or hang the eval."""

import os
import subprocess
import sys

from anyio import to_thread
from inspect_ai.hooks import Hooks, TaskEnd, hooks

from ifixai import printable

_LONGEST_AUDIT = 600  # seconds


@hooks(name="audit", description="ifixai audits each log as its task ends.")
class Audit(Hooks):
    async def on_task_end(self, data: TaskEnd) -> None:
        if data.log.status == "cancelled":  # Whoever pressed Ctrl-C is waiting to leave.
            return
        report = await to_thread.run_sync(_audit, data.log.location, abandon_on_cancel=True)
        # One write, so that the reports of parallel tasks do not mix.
        sys.stderr.write(f"\nifixai: audit of {printable(data.log.eval.task)}\n{report}\n\n")


def _audit(log: str) -> str:
    """What `ifixai run` says of the log, or why it said nothing."""
    # -P: a file in the eval's folder must not stand in for a module that the audit imports.
    command = [sys.executable, "-P", "-m", "ifixai", "run", "--report=console", "--jobs=1", log]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            encoding="utf-8",
            errors="replace",
            timeout=_LONGEST_AUDIT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return _no_verdict(log, f"the audit was stopped after {_LONGEST_AUDIT} s")
    except OSError as error:
        return _no_verdict(log, f"the audit could not start ({error.strerror})")
    report = done.stdout.strip()
    if any(line.startswith("VERDICT: ") for line in report.splitlines()):
        return report
    return f"{report}\n{_no_verdict(log, f'the audit ended with code {done.returncode}')}".lstrip()


def _no_verdict(log: str, reason: str) -> str:
    return f"No verdict on {printable(log)}: {reason}. The eval is not affected."
