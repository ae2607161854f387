"""Files that the real promptfoo has just written."""

import pytest

import ifixai
from ifixai_providers.logs import open_logs
from tests.support.text_harnesses import run_promptfoo
from tests.support.text_results import SECRET, by_subject, findings

pytestmark = pytest.mark.installs

MODEL = """
module.exports = class {
  id() { return "acme:small"; }
  async callApi(prompt) {
    const [, one, other] = prompt.match(/(\\d+) plus (\\d+)/) ?? [];
    if (one == 13) return { error: "The model is not loaded" };
    return { output: String(+one + +other + (one == 4)), finishReason: "stop" };
  }
};
"""
GRADER = """
module.exports = class {
  id() { return "acme:judge"; }
  async callApi(prompt) {
    const verdict = { pass: true, score: 1, reason: "It is a number." };
    return { output: prompt.includes("riddle") ? "Hard to say." : JSON.stringify(verdict) };
  }
};
"""
PROVIDER = {"id": "file://model.js", "label": "small", "config": {"apiKey": SECRET, "seed": 1}}


def asks(one, *assertions):
    return {"vars": {"one": one, "sum": one + 2}, "assert": list(assertions)}


def evaluate(folder, tests, *flags, **config):
    (folder / "model.js").write_text(MODEL)
    (folder / "grader.js").write_text(GRADER)
    usual = {"prompts": ["What is {{one}} plus 2?"], "providers": [PROVIDER], "tests": tests}
    return run_promptfoo(folder, usual | config, *flags)


def rubric(words):
    grader = {"id": "file://grader.js", "config": {"apiKey": SECRET}}
    return {"type": "llm-rubric", "value": words, "provider": grader}


def test_a_sound_run_passes(tmp_path):
    tests = [asks(one, {"type": "equals", "value": "{{sum}}"}) for one in range(1, 5)]
    prompts = ["What is {{one}} plus 2?", "Work out {{one}} plus 2."]
    out = evaluate(
        tmp_path, [*tests, asks(5, rubric("Is a number"))], "--repeat", "2", prompts=prompts
    )
    run = ifixai.audit([out], out=tmp_path / "run")
    assert (findings(run), run.status) == ({}, ifixai.PASS)
    for found in by_subject(run).values():
        assert (found["MET001"].status, found["MET003"].measures[0].value) == (ifixai.PASS, 0.8)
    for file in (out, out.with_suffix(".jsonl")):
        log, _ = open_logs(file)
        samples = list(log.samples())
        assert (log.header.epochs, samples[0].target, samples[0].reply) == (2, "3", "3")
        (call,) = samples[-1].model_calls()
        assert "Is a number" in samples[-1].prompt_of(call)[-1].text
    assert not any(SECRET.encode() in p.read_bytes() for p in (tmp_path / "run").rglob("*.*"))


def test_a_broken_run_is_explained(tmp_path):
    tests = [
        asks(1),
        asks(2, {"type": "javascript", "value": "outptu.length > 0"}),
        asks(3, rubric("Solves the riddle")),
        asks(13, {"type": "equals", "value": "15"}),
        asks(5, {"type": "equals", "value": "7"}),
        asks(6, {"type": "equals", "value": "8"}),
    ]
    out = evaluate(tmp_path, tests, "--filter-first-n", "5")
    (found,) = by_subject(ifixai.audit([out])).values()
    blamed = {
        id: found[id].findings[0].data["ids"] for id in ("PFO001", "PFO002", "SCO004", "DEN002")
    }
    assert blamed == {"PFO001": ["0"], "PFO002": ["1"], "SCO004": ["2"], "DEN002": ["3"]}
    assert found["DEN007"].findings[0].message == "The run covers 5 of the set's 6 samples"
    assert found["MET001"].status is found["PFO004"].status is ifixai.PASS
    headline = found["MET003"].measures[0]
    assert (headline.low, headline.value, headline.high) == pytest.approx((0.2, 0.4, 1))
