"""A real server and a real, tiny model, which is far too small to pass the judge's test."""

import pytest

import ifixai
from ifixai._cli.main import main
from tests.support import llama
from tests.support.logs import sample, write_log

pytestmark = pytest.mark.service


def test_a_tiny_model_is_found_out_and_its_run_replays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", llama.KEY)
    write_log(tmp_path / "a.eval", [sample(1)])
    with llama.serve() as url:
        judge = ["--judge", f"openai:{llama.MODEL}", "--judge-base-url", url]
        short = ["--judge-param", "max_tokens=4", "--concurrency", "1", "--select", "RDG002"]
        assert main(["run", "a.eval", *judge, *short, "--out", "run"]) == 1
    run = ifixai.read_run("run")
    assert run.results[0].findings[0].data["label"] == "inconclusive"
    assert run.subjects[0].usage["input_tokens"] > 2000
    main(["replay", "run", "--out", "again"])
    assert ifixai.read_run("again").results[-1].status is ifixai.PASS
