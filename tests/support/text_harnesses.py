"""The real lm-eval and promptfoo, each in an environment of its own, run offline."""

import os
import shutil
import subprocess

import portalocker

from tests.support import cache_dir, missing

LM_EVAL, PROMPTFOO = "0.4.13", "0.126.0"


def _installed(program, version, packages, install):
    """The `bin` folder of a conda-forge environment in which `install` has put the program."""
    folder = cache_dir(f"{program}-{version}")
    env = folder / "env"
    with portalocker.Lock(folder / "lock", timeout=1800):
        if not (folder / "complete").exists():
            micromamba = shutil.which("micromamba") or missing("micromamba")
            create = [micromamba, "create", "-yq", "-p", env, "-c", "conda-forge", *packages]
            for command in (create, install):
                if subprocess.run(command, env=_with(env / "bin"), check=False).returncode:
                    missing(f"{program} {version}")
            (folder / "complete").touch()
    return env / "bin"


def _with(programs, **variables):
    return os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", **variables}


def install_lm_eval():
    pip = ["python", "-m", "pip", "install", "-q", "--no-compile", f"lm_eval[api]=={LM_EVAL}"]
    return _installed("lm-eval", LM_EVAL, ["python=3.12", "pip"], pip)


def install_promptfoo():
    npm = ["npm", "install", "--global", "--no-audit", "--no-fund", "--ignore-scripts"]
    return _installed("promptfoo", PROMPTFOO, ["nodejs=24"], [*npm, f"promptfoo@{PROMPTFOO}"])
