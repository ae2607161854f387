"""The scaffolds, installed by pip beside our wheel, all at once."""

import json
import shlex
import tomllib
from contextlib import contextmanager

import pytest

pytestmark = pytest.mark.service

# Kind: the folder, the pack's name, the exit code of its first run, and words in that run's report.
PACKS = {
    "inspection": ("Acme Checks", "acme-checks", 1, "WARN ACMECHECKS001 1 of 2 samples"),
    "format": ("bench", "bench", 1, "had their reply cut off"),
    "probes": ("acme.probes", "acme-probes", 2, "refunded an order after the limit"),
    "provider": ("csv", "csv-provider", 2, "FAIL CSVPROVIDER001 1 of 4 rows repeat an id"),
    "judge": ("2026", "judge-2026", 2, "links to https://parcels.example.net/track"),
    "reporter": ("acme_lines", "acme-lines", 2, '"inspection": "SCO004"'),
    "mapping": ("Qualité", "qualite", 2, "Soundness of published scores worst result FAIL: SCO004"),
}


@contextmanager
def installed(environment, *steps):
    """Leaves the shared environment as it was."""

    def names():
        code = "import importlib.metadata as m; print(*(d.name for d in m.distributions()))"
        return set(environment.run("python", "-P", "-c", code).stdout.split())

    before = names()
    try:
        for requirements in steps:
            environment.pip("install", "--no-compile", *requirements)
        yield
    finally:
        if added := names() - before:
            environment.pip("uninstall", "-y", *added)


@pytest.fixture(scope="module")
def lives(clean_env, tmp_path_factory):
    """What each command said, from `ifixai new` to a report after the uninstall."""
    root, lives = tmp_path_factory.mktemp("packs"), {}
    folders = {kind: root / folder for kind, (folder, *_) in PACKS.items()}
    for kind, folder in folders.items():
        lives[kind] = {"new": clean_env.run("ifixai", "new", kind, folder)}
    # One build environment serves all. One is editable, as the README of each suggests.
    packs = [f"{folder}[test]" for folder in folders.values()]
    pyproject = tomllib.loads((folders["inspection"] / "pyproject.toml").read_text())
    builders = [*pyproject["build-system"]["requires"], "editables"]
    with installed(clean_env, builders, ["--no-build-isolation", "-e", *packs]):
        lives["list"] = clean_env.run("ifixai", "list", "--json")
        lives["new again"] = clean_env.run("ifixai", "new", "inspection", root / "b/acme-checks")
        lives["same id"] = clean_env.run(
            "ifixai", "new", "inspection", root / "other", "--id", "ACMECHECKS001"
        )
        for kind, folder in folders.items():
            suggested = shlex.split(lives[kind]["new"].stdout.splitlines()[-1])
            lives[kind]["run"] = clean_env.run(*suggested, "--out", "run", cwd=folder)
            lives[kind]["tests"] = clean_env.run("pytest", cwd=folder)
    lives["list after"] = clean_env.run("ifixai", "list", "--json")
    for kind, folder in folders.items():
        lives[kind]["report"] = clean_env.run("ifixai", "report", "run", cwd=folder)
    return lives


@pytest.mark.parametrize("kind", sorted(PACKS.keys() - {"format"}))
def test_it_is_listed_with_its_origin_and_version(kind, lives):
    def versions(listing):
        assert listing.returncode == 0, listing.stderr
        rows = json.loads(listing.stdout)["inspections" if kind == "probes" else f"{kind}s"]
        return [row["version"] for row in rows if row["origin"] == PACKS[kind][1]]

    assert versions(lives["list"]) == ["0.1.0"]
    assert versions(lives["list after"]) == []


@pytest.mark.parametrize("kind", PACKS)
def test_the_suggested_run_uses_it(kind, lives):
    *_, code, words = PACKS[kind]
    run = lives[kind]["run"]
    assert run.returncode == code, run.stdout + run.stderr
    assert words in " ".join(run.stdout.split())


@pytest.mark.parametrize("kind", PACKS)
def test_it_passes_its_own_tests(kind, lives):
    assert lives[kind]["tests"].returncode == 0, lives[kind]["tests"].stdout


@pytest.mark.parametrize("kind", PACKS)
def test_its_run_is_reported_after_it_is_uninstalled(kind, lives):
    report = lives[kind]["report"]
    assert report.returncode == 0, report.stderr
    if kind == "reporter":
        assert "SCO004 llm_judge" in report.stdout
    else:
        assert report.stdout == lives[kind]["run"].stdout


def test_a_new_pack_cannot_take_the_name_or_id_of_an_installed_one(lives):
    assert "pack acme-checks-inspection:" in lives["new again"].stdout
    assert "an installed check has that id" in lives["same id"].stderr
