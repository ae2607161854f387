"""The project as it is installed, away from the checkout."""

import ast
import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

import ifixai
from tests.support import ROOT, cli, shared

SOURCE_ROOTS = ("kernel", "plugins", "inspections", "providers", "judges", "reporters")


def source_files(pattern="*"):
    for root in SOURCE_ROOTS:
        for path in (ROOT / root).rglob(pattern):
            if path.is_file() and "__pycache__" not in path.parts:
                yield path, path.relative_to(ROOT / root).as_posix()


def test_the_wheel_holds_every_source_file_and_only_typed_packages(wheel):
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {name for _, name in source_files()}
    assert {f"{name.partition('/')[0]}/py.typed" for name in packed} <= packed


def test_built_in_plugins_use_only_the_kernels_public_names():
    for path, name in source_files("*.py"):
        if name.startswith("ifixai/") or "templates" in path.parts:
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "ifixai":
                assert "._" not in node.module, name
                assert not any(re.match("_[a-z]", alias.name) for alias in node.names), name


def test_all_names_exactly_what_the_kernel_exports():
    modules = {"commands", "documents", "keys", "manifest", "schemas", "testing"}
    exported = {name for name in vars(ifixai) if not name.startswith("_")} - modules
    assert exported == set(ifixai.__all__) - {"__version__"}


def test_the_lock_file_pins_versions_and_names_no_address():
    for line in (ROOT / "requirements.lock").read_text().splitlines():
        assert re.fullmatch(r"[\w.-]+==[\w.+!]+( ; [^/]+)?", line), line


def audits_the_real_logs(environment, folder):
    logs, verifier = shared("logs/outside"), shared("manifest/verify_manifest.py")
    assert environment.run("python", "-c", "import inspect_ai").returncode == 1
    done = environment.run("ifixai", "run", logs, "--out", "run", "--report", "json", cwd=folder)
    report = json.loads(done.stdout)
    assert len(report["subjects"]) == 38
    assert {r["status"] for r in report["results"] if r["inspection"] == "RUN000"} == {"PASS"}
    assert "ERROR" not in {result["status"] for result in report["results"]}
    ours = environment.run("ifixai", "verify", "run", "--json", cwd=folder)
    expected = {"status": "valid", "origin_checked": False, "head": report["head"]}
    assert json.loads(ours.stdout) == expected
    assert json.loads(cli("python", verifier, folder / "run").stdout) == expected


@pytest.mark.service
def test_the_wheel_runs_the_demo_and_says_which_extra_is_missing(clean_env, tmp_path):
    done = clean_env.run("ifixai", "run", "--demo", "--report", "json", cwd=tmp_path)
    kinds = {subject["kind"] for subject in json.loads(done.stdout)["subjects"]}
    assert (done.returncode, kinds) == (2, {"log", "contract", "endpoint"})
    for words, extra in ((["s3://logs"], "[s3]"), ([".", "--scheduler", "127.0.0.1:1"], "[dask]")):
        done = clean_env.run("ifixai", "run", *words, cwd=tmp_path)
        assert done.returncode == 4 and extra in done.stderr


@pytest.mark.service
@pytest.mark.skipif(sys.version_info >= (3, 12), reason="old releases lack wheels for this Python")
def test_the_oldest_libraries_that_we_allow_work(wheel, empty_env, tmp_path):
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (tmp_path / "oldest.txt").write_text("\n".join(wanted).replace(">=", "=="))
    empty_env.pip("install", wheel, pins=tmp_path / "oldest.txt")
    (tmp_path / "ifixai.yaml").write_text("mappings: [nist-ai-rmf]\nreports: [json, html=a.html]")
    words = ["run", "--demo", "--config", "ifixai.yaml", "--log-level", "debug"]
    done = empty_env.run("ifixai", *words, cwd=tmp_path)
    assert done.returncode == 2, done.stderr
    assert "ERROR" not in {result["status"] for result in json.loads(done.stdout)["results"]}
    assert empty_env.run("ifixai", "completion", "bash").returncode == 0


@pytest.mark.service
def test_the_wheel_audits_real_logs(clean_env, tmp_path):
    audits_the_real_logs(clean_env, tmp_path)


@pytest.mark.service
@pytest.mark.skipif(not (shutil.which("git") and (ROOT / ".git").exists()), reason="needs Git")
def test_an_install_from_git_audits_real_logs(empty_env, tmp_path):
    shared("logs/outside")
    subprocess.run(["git", "clone", "-q", ROOT, tmp_path / "clone"], check=True)
    empty_env.pip("install", f"git+{(tmp_path / 'clone').as_uri()}")
    audits_the_real_logs(empty_env, tmp_path)
