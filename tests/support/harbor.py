"""The real Harbor, in an environment of its own, run offline and without Docker."""

import os
import shutil
import subprocess
from pathlib import Path

import portalocker

from tests.support import cache_dir, missing

VERSION = "0.26.0"
REWARD = "$ROOT/logs/verifier/reward.txt"
CHECK_ANSWER = f"""
if [ "$(cat $ROOT/app/answer.txt)" = 42 ]; then echo "1 passed"; echo 1 > {REWARD}
else echo "1 failed: answer.txt does not hold 42"; echo 0 > {REWARD}; fi
"""


def install(version=VERSION):
    folder = cache_dir(f"harbor-{version}")
    env = folder / "env"
    with portalocker.Lock(folder / "lock", timeout=900):
        if not (env / "bin/harbor").exists():
            micromamba = shutil.which("micromamba") or missing("micromamba")
            python = [micromamba, "create", "-yq", "-p", env, "-c", "conda-forge", "python=3.12"]
            harbor = [env / "bin/python", "-m", "pip", "install", "-q", f"harbor=={version}"]
            for command in ([*python, "pip"], harbor):
                if subprocess.run(command, check=False).returncode:
                    missing(f"Harbor {version}")
    return env / "bin/harbor"


def write_task(folder, instruction, test=CHECK_ANSWER, seconds=60):
    files = {
        "instruction.md": instruction,
        "task.toml": f'version = "1.0"\n[agent]\ntimeout_sec = {seconds}\n',
        "environment/Dockerfile": "FROM scratch\n",
        "tests/test.sh": f"#!/bin/bash\n{test}\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def run_job(folder, *flags, version=VERSION):
    """Run the tasks in `folder/tasks` with the scripted agent. Returns the job's folder."""
    shutil.copy(Path(__file__).with_name("harbor_plugins.py"), folder)
    offline = {"HARBOR_TELEMETRY": "off", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    arguments = (
        "run -p tasks --agent-import-path harbor_plugins:Scripted -m acme/small "
        "--environment-import-path harbor_plugins:Folder -o jobs --job-name job -y -q"
    )
    done = subprocess.run(
        [install(version), *arguments.split(), *flags],
        cwd=folder,
        env=os.environ | offline | {"PYTHONPATH": str(folder), "HOME": str(folder)},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert (folder / "jobs/job/result.json").exists(), done.stdout + done.stderr
    return folder / "jobs/job"
