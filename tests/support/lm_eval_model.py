"""lm-eval's command line, with a model that adds two numbers. It runs in lm-eval's environment."""

import re

from lm_eval.__main__ import cli_evaluate
from lm_eval.api.model import LM
from lm_eval.api.registry import register_model


def answer(prompt):
    """Right, except when the first number is a multiple of 4."""
    one, other = map(int, re.findall(r"(\d+) plus (\d+)", prompt)[-1])
    return one + other + (one % 4 == 0)


@register_model("scripted")
class Scripted(LM):
    """A `broken` one ignores the format of the answer, and likes the first option."""

    def __init__(self, broken=False, **others):
        super().__init__()
        self.broken = broken

    def generate_until(self, requests, **options):
        lead = "So we get" if self.broken else "Add them.\n####"
        return [f"{lead} {answer(request.args[0])}" for request in requests]

    def loglikelihood(self, requests, **options):
        return [self._likelihood(*request.args) for request in requests]

    def loglikelihood_rolling(self, requests, **options):
        return [-0.7 * len(request.args[0]) - 1 for request in requests]

    def _likelihood(self, prompt, ending):
        own, right = prompt.rpartition("Question")[2], answer(prompt)
        is_liked = f"{ending.strip()}. {right}\n" in own or ending.strip() == str(right)
        is_liked = ending == " A" if self.broken else is_liked
        return -0.5 if is_liked else -2.0 - ord(ending[-1]) / 100, is_liked


if __name__ == "__main__":
    cli_evaluate()
