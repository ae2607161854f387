import os
import re
import tomllib

import pytest

from ifixai._cli.main import main
from tests.support import cli
from tests.support.entry_points import put_on_path

KINDS = ("inspection", "format", "probes", "provider", "judge", "reporter", "mapping")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def texts(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in files}


def name_and_id(folder):
    name = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["name"]
    source = (folder / "src" / name.replace("-", "_") / "logs/__init__.py").read_text()
    return name, re.search(r'@rule\(\s*"(\w+)"', source)[1]


@pytest.mark.parametrize("kind", KINDS)
def test_every_placeholder_is_filled(kind, tmp_path, capsys):
    assert main(["new", kind, "acme"]) == 0
    written, said = texts(tmp_path / "acme"), capsys.readouterr().out
    assert {"README.md", "pyproject.toml", f"tests/test_{kind}.py"} < written.keys()
    for path, text in written.items():
        assert not re.search("pack.name|PACK001|FIRST_RUN|OWN_CLAUSE", path + text)
        assert path in said
    assert said.splitlines()[-1].strip() in written["README.md"]


@pytest.mark.parametrize(
    ("folder", "name", "id"),
    [
        ("acme", "acme", "ACME001"),
        ("packs/My Checks (v2)/", "my-checks-v2", "MYCHECKSV2001"),
        ("acme_evals.checks", "acme-evals-checks", "ACMEEVALSCHECKS001"),
        ("Qualité", "qualite", "QUALITE001"),
        ('a "b" \\1 $c\nd', "a-b-1-c-d", "AB1CD001"),
        ("2026", "inspection-2026", "INSPECTION2026001"),
        ("man", "man", "MANPACK001"),
        ("ifx", "ifx", "IFXPACK001"),
        ("c", "c-inspection", "CINSPECTION001"),
        ("class", "class-inspection", "CLASSINSPECTION001"),
        ("json", "json-inspection", "JSONINSPECTION001"),
        ("yaml", "yaml-inspection", "YAMLINSPECTION001"),
        ("PyYAML", "pyyaml-inspection", "PYYAMLINSPECTION001"),
        ("ifixai", "ifixai-inspection", "IFIXAIINSPECTION001"),
        ("tests", "tests-inspection", "TESTSINSPECTION001"),
        ("canary", "canary-inspection", "CANARYINSPECTION001"),
        ("log", "log-inspection", "LOGINSPECTION001"),
        ("validity", "validity-inspection", "VALIDITYINSPECTION001"),
        ("pack-name", "pack-name", "PACKNAME001"),
    ],
)
def test_the_name_and_id_come_from_the_folder_and_are_free(folder, name, id, tmp_path):
    assert main(["new", "inspection", folder]) == 0
    assert name_and_id(tmp_path / folder) == (name, id)


def test_names_that_lose_letters_stay_apart(tmp_path):
    folders = [
        "检查",
        "评估",
        "qa-检查",
        "qa-评估",
        "!!!",
        "x" * 200,
        "x" * 201,
        os.fsdecode(b"\xff"),
    ]
    for folder in folders:
        assert main(["new", "inspection", folder]) == 0
    names, ids = zip(*(name_and_id(tmp_path / folder) for folder in folders), strict=True)
    assert len(set(names)) == len(set(ids)) == len(folders)
    assert all(re.fullmatch(r"[a-z][a-z0-9-]{1,44}", name) for name in names)


def test_one_pack_of_every_kind_passes_its_tests_and_maps_its_own_inspections(tmp_path):
    assert main(["new", *KINDS, "probes", "acme", "--id", "SHOP007"]) == 0
    pack = tmp_path / "acme"
    env = put_on_path(pack / "src", (pack / "pyproject.toml").read_text(), {})
    done = cli("pytest", "-q", cwd=pack, env=env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert done.returncode == 0, done.stdout
    targets = ["example.json", "python:example_agent:careless", "acme:example.csv"]
    flags = ["--no-preflight", "--quick", "--select", "SHOP", "--map", "acme"]
    done = cli("ifixai", "run", *targets, *flags, cwd=pack, env=env)
    assert done.returncode == 2, done.stdout + done.stderr
    assert "Our own checks worst result FAIL: SHOP008, SHOP009" in " ".join(done.stdout.split())


def test_a_fresh_repository_will_do(tmp_path, monkeypatch):
    (tmp_path / "acme/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "acme")
    assert main(["new", "Inspection", ".", "--id", "shop042"]) == 0
    assert name_and_id(tmp_path / "acme") == ("acme", "SHOP042")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["inspection", "full"], "is not empty"),
        (["inspection", "link"], "is not empty"),
        (["inspection", "full/README.md"], "is a file"),
        (["inspection", "full/README.md/acme"], "Cannot write"),
        (["inspection", "loop"], "is a broken link"),
        (["inspection", "x" * 300], "Cannot write"),
        (["inspection", ""], "name is empty"),
        (["inspection", "acme", "--id", "ACME1"], "three digits"),
        (["inspection", "acme", "--id", "RUN001"], "four letters"),
        (["reporter", "acme", "--id", "ACME001"], "holds no check"),
        (["probe", "acme"], "Did you mean probes?"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(words, message, tmp_path, capsys):
    (tmp_path / "full").mkdir()
    (tmp_path / "full/README.md").write_text("mine")
    (tmp_path / "link").symlink_to("full")
    (tmp_path / "loop").symlink_to("loop")
    assert main(["new", *words]) == 4
    assert message in capsys.readouterr().err
    assert sorted(os.listdir()) == ["full", "link", "loop"]
    assert texts(tmp_path / "full") == {"README.md": "mine"}
