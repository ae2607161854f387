"""The real lm-eval and promptfoo, each in an environment of its own, run offline."""

import json
import os
import shutil
import subprocess
from pathlib import Path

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


def _run(programs, folder, command, **variables):
    done = subprocess.run(
        command,
        cwd=folder,
        env=_with(programs, HOME=str(folder / ".home"), **variables),
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    return done.stdout + done.stderr


def write_task(folder, name, docs, examples, **config):
    (folder / "tasks").mkdir(exist_ok=True)
    files = {split: str(folder / f"tasks/{split}.jsonl") for split in ("test", "train")}
    for path, rows in zip(files.values(), (docs, examples), strict=True):
        Path(path).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    task = {"task": name, "dataset_path": "json", "dataset_kwargs": {"data_files": files}}
    task |= {"test_split": "test", "fewshot_split": "train"}
    (folder / f"tasks/{name}.yaml").write_text(json.dumps(task | config))


def run_lm_eval(folder, tasks, *flags):
    """Run tasks of `folder/tasks` with the scripted model. Returns the output's folder."""
    shutil.copy(Path(__file__).with_name("lm_eval_model.py"), folder)
    command = "python lm_eval_model.py --model scripted --include_path tasks --log_samples"
    printed = _run(
        install_lm_eval(),
        folder,
        [*command.split(), "--output_path", "out", "--tasks", tasks, *flags],
        HF_HUB_OFFLINE="1",
        HF_DATASETS_OFFLINE="1",
        HF_HUB_DISABLE_TELEMETRY="1",
    )
    assert list(folder.glob("out/*/results_*.json")), printed
    return folder / "out"


def run_promptfoo(folder, config, *flags):
    """Returns the JSON output. The same rows are beside it, in `out.jsonl`."""
    (folder / "promptfooconfig.json").write_text(json.dumps(config))
    command = "promptfoo eval -c promptfooconfig.json --no-cache --no-share -o out.json out.jsonl"
    off = ("TELEMETRY", "UPDATE", "REMOTE_GENERATION", "SHARING")
    quiet = {f"PROMPTFOO_DISABLE_{name}": "1" for name in off}
    printed = _run(install_promptfoo(), folder, [*command.split(), *flags], **quiet)
    assert (folder / "out.json").exists(), printed
    return folder / "out.json"
