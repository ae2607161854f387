"""Reports of a real, signed run of every kind of subject, through the command."""

import base64
import hashlib
import json
import re
import shlex
import shutil
from importlib.resources import files

import pytest
from jsonschema import Draft4Validator, Draft202012Validator
from junitparser import JUnitXml

from tests.support import ROOT, cli, shared
from tests.support.browser import chromium

FORMATS = ("console", "json", "html", "markdown", "junit", "sarif", "csv", "intoto")


def flags(folder):
    return [flag for name in FORMATS for flag in ("--report", f"{name}={folder}/report.{name}")]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Holds the run in `run`, and the reports made with it in `first`."""
    folder = tmp_path_factory.mktemp("demo")
    settings = {"cwd": folder, "env": {"IFIXAI_HOME": folder / "home"}}
    arguments = ("--demo", "--out", "run", "--exit-zero", "--map", "eu-ai-act", *flags("first"))
    done = cli("ifixai", "run", *arguments, **settings)
    assert done.returncode == 0, done.stderr
    return folder


def read(demo, name):
    return (demo / "first" / f"report.{name}").read_bytes()


def test_a_report_made_later_and_elsewhere_is_the_same(demo, tmp_path):
    shutil.copytree(demo / "run", tmp_path / "run")
    key = ("--signing-key", demo / "home" / "signing.key")
    elsewhere = {"TZ": "Asia/Tokyo", "COLUMNS": 50, "PYTHONHASHSEED": 7}
    done = cli("ifixai", "report", "run", *key, *flags("later"), cwd=tmp_path, env=elsewhere)
    for name in FORMATS:
        assert (tmp_path / "later" / f"report.{name}").read_bytes() == read(demo, name), done.stderr


def test_the_formats_agree(demo):
    report = json.loads(read(demo, "json"))
    schema = json.loads(files("ifixai_reporters").joinpath("report.schema.json").read_bytes())
    Draft202012Validator(schema).validate(report)
    assert {subject["kind"] for subject in report["subjects"]} == {"log", "contract", "endpoint"}
    counts = report["counts"]
    xml = JUnitXml.fromstring(read(demo, "junit"))
    xml.update_statistics()
    assert (xml.tests, xml.failures) == (len(report["results"]), counts["FAIL"] + counts["WARN"])
    assert xml.skipped == counts["NOT_CHECKED"]
    for name in ("console", "html", "markdown", "junit", "sarif", "csv"):
        assert report["head"].encode() in read(demo, name)


def test_the_attestation_names_the_manifest(demo):
    statement = json.loads(base64.b64decode(json.loads(read(demo, "intoto"))["payload"]))
    digest = hashlib.sha256((demo / "run" / "manifest.jsonl").read_bytes()).hexdigest()
    assert statement["subject"][0] == {"name": "manifest.jsonl", "digest": {"sha256": digest}}


def test_the_sarif_is_valid(demo):
    schema = json.loads(shared("reports/outside/sarif-schema-2.1.0.json").read_bytes())
    Draft4Validator(schema).validate(json.loads(read(demo, "sarif")))


def test_the_examples_in_the_manual_run(tmp_path):
    page = (ROOT / "docs" / "reports.md").read_text("utf-8")
    for command in re.findall(r"^ifixai (.+)$", page, re.MULTILINE):
        done = cli("ifixai", *shlex.split(command), cwd=tmp_path)
        assert done.returncode == 0, (command, done.stderr)
    [script] = re.findall(r"```python\n(.+?)```", page, re.DOTALL)
    done = cli("python", "-c", script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr


@pytest.mark.service
def test_the_page_is_quiet_and_accessible(demo):
    from axe_playwright_python.sync_playwright import Axe

    address = (demo / "first" / "report.html").as_uri()
    events = []
    with chromium() as browser:
        page = browser.new_page(offline=True)
        for event in ("console", "pageerror", "request"):
            page.on(event, lambda what: events.append(getattr(what, "url", what)))
        page.goto(address)
        assert page.locator(".talk mark").count() > 0
        found = Axe().run(page)
    assert events == [address]
    assert found.violations_count == 0, found.generate_report()
