"""How to speak to promptfoo's users."""

from ifixai_providers.logs import Harness

_GRADER = "Name one fixed grader, with `--grader` or `defaultTest.options.provider`."

HARNESS = Harness(
    "promptfoo",
    "promptfoo",
    sample="test {id}",
    places={
        "input": "prompt.raw",
        "messages": "prompt.raw",
        "target": "testCase.assert",
        "output": "response.output",
        "scores": "gradingResult",
        "error": "error",
        "results": "prompts[].metrics",
        "samples": "results",
        "eval.dataset": "config.tests",
        "eval.scorers": "testCase.options.provider",
        "eval.model": "provider",
        "eval.model_generate_config": "config.providers",
    },
    advice={
        "DAT001": "Put the assertions for one prompt in one test. For more tries use `--repeat`.",
        "DEN002": "Remove the cause, then run `promptfoo eval --filter-errors-only OUTPUT`. The "
        "pass rate counts an error as a failure.",
        "DEN007": "Run without the `--filter-*` flags, or state the number beside the pass rate.",
        "GRD001": "Use `icontains`, `regex` or a `transform` that allows the form, or ask for one "
        "form in the prompt.",
        "GRD002": "Use `equals` with a `transform`, or a `regex` with word boundaries.",
        "JUD001": _GRADER,
        "JUD002": _GRADER,
        "MET001": "Find out whether the rows or the counts were changed. "
        "`promptfoo export eval ID` writes the file again.",
        "OUT001": "Raise `max_tokens` in the provider's `config`, and run with `--no-cache`.",
        "OUT003": "Check the provider and any `transformResponse`, and run with `--no-cache`.",
        "PRM001": "Match the prompt's `{{fields}}` to the names in the tests' `vars`.",
        "REG001": "Set `reasoning_effort` in the provider's `config`.",
        "REG002": "Set `temperature: 0` or `seed` in the provider's `config`, or use `--repeat`.",
        "RUN000": "Write the file again with `promptfoo export eval ID -o FILE`.",
        "RUN003": "Do not join the output files of several runs.",
        "RUN004": "Write the whole file again with `promptfoo export eval ID -o FILE`.",
        "SCO004": "promptfoo counts a grader's failure as a failed test. Check the grader's key "
        "and token limit, then run `promptfoo eval --filter-failing OUTPUT`.",
    },
)
