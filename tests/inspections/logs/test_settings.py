import pytest

from tests.support.checks import check, says, status
from tests.support.logs import DROP, sample


def settings(of_model=(), of_task=(), model="acme/plain"):
    config = {"temperature": DROP, "seed": DROP} | dict(of_model)
    return {
        "eval": {"model": model, "model_generate_config": config},
        "plan": {"config": dict(of_task)},
    }


@pytest.mark.parametrize(
    "name",
    [
        "o1",
        "o3-mini",
        "o4_x",
        "GPT-5.1",
        "deepseek-r1:8b",
        "QwQ-32B",
        "a-thinking",
        "reason",
        "a-reasoner",
        "reasoning",
    ],
)
def test_a_reasoning_model_at_default_effort(name):
    assert status("REG001", **settings(model=f"acme/{name}")) == "WARN"


@pytest.mark.parametrize("name", ["gpt-4o", "pro1", "o30", "o2", "gpt-50", "solar1", "reasonable"])
def test_names_that_only_look_like_reasoning_models(name):
    assert status("REG001", **settings(model=f"acme/{name}")) == "NOT_CHECKED"


@pytest.mark.parametrize("key", ["reasoning_effort", "effort", "reasoning_tokens"])
def test_pinned_effort(key):
    assert status("REG001", **settings(of_task={key: 0}, model="acme/o3")) == "PASS"


@pytest.mark.parametrize(
    ("of_model", "of_task", "expected"),
    [
        (
            {"temperature": 0},
            {"temperature": 1.0},
            "WARN There is no seed, and the temperature is 1.0",
        ),
        ({"max_tokens": 9}, {}, "WARN There is no seed, and the temperature is not set"),
        ({"temperature": 1}, {"temperature": 0.0}, "PASS"),
        ({"temperature": 0}, {"temperature": None}, "PASS"),
        ({"temperature": 1, "seed": 0}, {}, "PASS"),
        ({"max_connections": 9}, {}, "NOT_CHECKED"),
    ],
)
def test_repeatable_sampling(of_model, of_task, expected):
    assert says("REG002", **settings(of_model, of_task)) == expected


@pytest.mark.parametrize(
    "key",
    [
        "temperature",
        "seed",
        "top_p",
        "top_k",
        "max_tokens",
        "reasoning_effort",
        "effort",
        "reasoning_tokens",
    ],
)
def test_any_sampling_key_is_a_recorded_setting(key):
    assert status("REG003", **settings(of_task={key: 0})) == "PASS"


def test_unrecorded_settings_read_alike_for_every_log():
    one, other = (says("REG003", **settings({"max_connections": 9}, model=m)) for m in "ab")
    assert one == other
    assert one.startswith("WARN")


@pytest.mark.parametrize(
    ("events", "scaffold"),
    [([{"event": "info"}], True), ([{"event": "model", "model": "m"}], False), ([], False)],
)
def test_settings_belong_in_the_scaffold_if_the_harness_called_no_model(events, scaffold):
    result = check("REG003", [sample(1, events=events)], eval={"model_generate_config": DROP})
    [finding] = result.findings
    assert ("in the scaffold" in finding.fix) == scaffold
