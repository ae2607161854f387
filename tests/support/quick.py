"""`pytest --quick`: only the short tests that start no process, server or framework."""

import re
import sys

import pytest

_STARTS = {"subprocess.Popen", "os.fork", "os.posix_spawn", "os.system"}
# Importing one of these takes longer than most files of tests.
_HEAVY = re.compile(
    r"(?m)^(?:from|import) (?:inspect_ai|agents|anthropic|langchain|langgraph|mcp|openai|pandas"
    r"|pydantic_ai|statsmodels|tests\.support\.(?:evals|llama|mock_llm|services|wire))\b"
    r"|^from tests\.support import .*\b(?:evals|llama|mock_llm|services|wire)\b"
)
# These simulate, play whole scenarios or audit many files, which takes seconds for each file.
_LONG = re.compile(
    r"tests/(?:compatibility|inspections/(?:live|review)|plugins/ifixai_(?:mapp|rank|scaff)\w*)/"
    r"|/test_(?:faults|pack|memory|decision|runtime|\w+_results|loud_faults|worked_decisions"
    r"|formatter|large_runs|strata|manual|draft|hangs|command_line|differences|odd_shapes|adapters)\.py"
)
_REASON = "it starts a process"


class Quick:
    """A test is skipped at the moment when it tries to start a process, so none needs a mark."""

    def __init__(self):
        self._is_testing = self._tried = False
        sys.addaudithook(self._notice)

    def _notice(self, event, arguments):
        if self._is_testing and event in _STARTS:
            self._tried = True
            pytest.skip(_REASON)

    def pytest_ignore_collect(self, collection_path):
        is_test = collection_path.match("test_*.py")
        if is_test and _LONG.search(collection_path.as_posix()):
            return True
        return (is_test and bool(_HEAVY.search(collection_path.read_text("utf-8")))) or None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self):
        self._is_testing, self._tried = True, False
        try:
            return (yield)
        finally:
            self._is_testing = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item):
        """The product turns whatever a plugin raises into an ERROR, and a skip with it."""
        report = yield
        if self._tried and report.failed:
            report.outcome, report.longrepr = "skipped", (str(item.path), 0, _REASON)
        return report
