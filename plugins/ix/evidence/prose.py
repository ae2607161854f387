"""The two pages of a bundle that are written for people. They quote nothing from the contract."""

from ix.attempts import Json

LIMITATIONS = """\
# Limitations

IX is experimental. This bundle records one run of one contract with one set of inputs.
It does not prove that:

- other inputs, entry points or branches behave the same way;
- a model or a real agent follows the contract: no model ran, and only built-in tools were called;
- anyone approved anything: `require human_approval` without `for` records a reason and goes on;
- an obligation was met, or a falsification condition tested: attempts are never executed;
- the contract's rules are the right ones, or meet any law or standard.

The signature says who recorded the run only if you check it against a public key that you got
elsewhere (`ix verify DIR --key K.pub`). The key's holder chose the contract and the inputs, and
could have made other runs that you were not shown.
"""


def claims(summary: Json) -> str:
    counts = summary["counts"]
    outcome = (
        "The run **completed**, and every assertion that it reached held."
        if summary["status"] == "completed"
        else "The run **failed**. The last event in `trace.json` says where and why."
    )
    return f"""\
# What this run showed

{outcome}

Contract SHA-256: `{summary["source_sha256"]}`

| Recorded | Count | File |
|---|---|---|
| Trace events | {counts["trace_events"]} | `trace.json` |
| Rules executed | {counts["policies"]} | `policies.json` |
| Tool calls, each allowed by a rule | {counts["tool_results"]} | `tool-results.json` |
| Completed handoffs | {counts["handoffs"]} | `handoffs.json` |
| Branches decided | {counts["branches"]} | `branches.json` |
| Approval markers | {counts["approvals_required"]} | `approvals-required.json` |
| Outputs | {counts["outputs"]} | `outputs.txt` |
| Replies | {counts["replies"]} | `replies.txt` |
| Attempts, declared and not executed | {counts["contract_attempts"]} | `contract.json` |
| Obligations, not evaluated | {counts["contract_obligations"]} | `obligations.json` |

`ix verify` checks the signature and the hashes, and repeats the run.
IX is experimental: `limitations.md` says what this bundle does not prove.
"""
