"""The examples in the gate's manual, run as they are printed."""

import re
import shlex
import subprocess

from tests.support import ROOT, cli, script

TASKS = "rules", "python", "approvals", "receipts"
PAGE = "".join((ROOT / f"docs/gate-{task}.md").read_text(encoding="utf-8") for task in TASKS)
PLACEHOLDERS = {"ed25519:SIGNER": "ed25519:[0-9a-f]{64}", "HEAD": "[0-9a-f]{64}"}


def test_the_walk_through(tmp_path):
    key = cli("ifixai", "keygen", "approver.key", cwd=tmp_path).stdout.strip()
    for name, text in re.findall(r"^```\w+ (\S+)\n(.*?)^```", PAGE, re.M | re.S):
        (tmp_path / name).write_text(text.replace("ed25519:PUBLIC_KEY", key))
    session = "".join(re.findall(r"^```console\n(.*?)^```", PAGE, re.M | re.S))
    steps = [step.split("\n", 1) for step in re.split(r"^\$ ", session, flags=re.M)[1:]]
    assert len(steps) == 9
    request = ""
    for line, expected in steps:
        name, *words = shlex.split(line.replace("REQUEST_ID", request))
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        shown = subprocess.run([script(name), *words], cwd=tmp_path, text=True, **streams).stdout
        for placeholder, pattern in PLACEHOLDERS.items():
            shown = re.sub(pattern, placeholder, shown)
        if found := re.search("[0-9a-f]{32}", shown):
            request = found[0]
            shown = shown.replace(request, "REQUEST_ID")
        assert shown == expected
