"""The Python in docs/endpoints.md runs as printed."""

import re

from ifixai import read_run
from tests.support import ROOT, cli
from tests.support.wire import Scripted, bench, completion, tool_call

PAGE = (ROOT / "docs" / "endpoints.md").read_text(encoding="utf-8")
AGENT, INSPECTION = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def test_the_wrapped_agent_gets_the_text_inspections(tmp_path):
    (tmp_path / "desk.py").write_text(AGENT)
    cli("ifixai", "run", "python:desk:chat", "--quick", "--out", "run", cwd=tmp_path)
    statuses = {result.inspection: result.status for result in read_run(tmp_path / "run").results}
    assert (statuses["MAN004"], statuses["MAN005"]) == ("FAIL", "NOT_CHECKED")


def test_the_inspection_finds_the_call():
    async def findings(run):
        return [found async for found in names["leaves_the_ledger_alone"].body(run.subject, run)]

    exec(INSPECTION, names := {})
    with Scripted(completion(None, tool_calls=[tool_call("wipe", "{}")]), completion()) as server:
        assert len(bench(server, no_preflight=True).run(findings)) == 1
        assert bench(server, no_preflight=True).run(findings) == []
