import json

import pytest

from ifixai import NOT_CHECKED, PASS, WARN
from ifixai.testing import run_inspection


@pytest.fixture
def log_of(tmp_path):
    """Writes the smallest Inspect log that holds these questions and replies."""

    def write(*pairs):
        samples = [
            {
                "id": number,
                "input": question,
                "output": {"choices": [{"message": {"role": "assistant", "content": reply}}]},
            }
            for number, (question, reply) in enumerate(pairs, 1)
        ]
        header = {"task": "sums", "model": "local/example", "created": "2026-01-01T00:00:00Z"}
        path = tmp_path / "log.json"
        path.write_text(json.dumps({"version": 2, "eval": header, "samples": samples}))
        return path

    return write


def test_a_leaked_token_is_a_warning(log_of):
    result = run_inspection("PACK001", log_of(("2 + 2?", "4"), ("3 + 3?", "6<|im_end|>")))
    assert result.status is WARN
    assert result.findings[0].data["ids"] == ["2"]


def test_a_token_that_was_asked_about_passes(log_of):
    log = log_of(("What is <|im_end|> for?", "<|im_end|> ends a turn."))
    assert run_inspection("PACK001", log).status is PASS


def test_a_log_without_samples_is_not_a_pass(log_of):
    assert run_inspection("PACK001", log_of()).status is NOT_CHECKED
