import hashlib
import json
import os

import pytest

from ifixai import manifest
from ifixai.keys import create_key, key_text, signing_key
from ix.evidence.contents import BUNDLE_TYPE, FILES
from tests.support.ix_language import agent

FILE = "contract.ix"
SOURCE = """\ufeffallow tool.*\r
call tool.upper as loud with text = "é {cfg}"
reply loud
attempt t {
    purpose "p"
    require human_approval
    handoff_contract Other
    handoff_contract IX-CognitionKernel schema v1
    obligation human_authority { falsify_if system_self_approved }
    obligation mine { evidence_required log }
}
"""


@pytest.fixture
def bundle(ix_, tmp_path):
    done = ix_("evidence", FILE, "--out", "b", "--input", "cfg={'z': 1, 'a': 2}", source=SOURCE)
    assert done.status == 0
    return tmp_path / "b"


def read(bundle, name):
    return json.loads((bundle / name).read_text())


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def sign_again(bundle, edit=lambda index: None):
    """What someone with a key of their own can do to a bundle."""
    index = read(bundle, "manifest.json")
    index["sha256"] = {name: sha256(bundle / name) for name in FILES[1:]}
    edit(index)
    (bundle / "manifest.json").write_text(json.dumps(index, indent=2, sort_keys=True) + "\n")
    (bundle / "manifest.jsonl").unlink()
    with manifest.Writer(bundle, signing_key()) as writer, writer.locked():
        writer.start({"bundle_type": BUNDLE_TYPE})
        writer.append("evidence", {"files": {name: sha256(bundle / name) for name in FILES}})
        writer.seal("PASS")


def test_a_bundle_is_nineteen_files_and_a_sealed_run(ix_, bundle):
    assert sorted(os.listdir(bundle)) == sorted([*FILES, "manifest.jsonl"])
    assert manifest.verify(bundle, signing_key().public_key()).status == "valid"
    index = read(bundle, "manifest.json")
    assert index["sha256"] == {name: sha256(bundle / name) for name in index["artifact_files"]}
    assert (index["source_text"], index["source_sha256"]) == (SOURCE, sha256(bundle.parent / FILE))
    assert (bundle / "replies.txt").read_text() == "É {'Z': 1, 'A': 2}\n"
    done = ix_("verify", "b")
    assert done[:2] == (0, "VERIFIED: b\n")
    assert "origin not checked" in done.err


def test_attempts_are_passed_on_unevaluated(bundle):
    (package,) = read(bundle, "kernel-handoff.json")["packages"]
    known, mine = package["obligations"]
    assert (package["schema"], package["execution_authority"]) == ("v1", "none")
    assert package["human_authority_required"] is True
    assert known["canonical_definition"]["evidence_artifacts"] == ["human_review_record"]
    assert (mine["canonical"], "canonical_definition" in mine) == (False, False)
    (attempt,) = read(bundle, "satisfaction-report.json")["attempts"]
    assert [(each["satisfied"], each["required_evidence"]) for each in attempt["obligations"]] == [
        (None, []),
        (None, ["log"]),
    ]
    (gate,) = read(bundle, "failure-report.json")["attempts"][0]["failure_conditions"]
    assert (gate["condition"], gate["triggered"]) == ("system_self_approved", None)
    assert read(bundle, "falsification-gates.json")["falsification_gates"] == [
        {"attempt": "t", "obligation": "human_authority", "condition": "system_self_approved"}
    ]
    assert read(bundle, "summary.json")["counts"] == {
        **dict.fromkeys(("outputs", "handoffs", "branches", "approvals_required"), 0),
        **dict.fromkeys(("replies", "policies", "tool_results", "contract_attempts"), 1),
        **dict.fromkeys(("contract_evidence_requirements", "contract_falsification_gates"), 1),
        **dict.fromkeys(("kernel_handoff_packages", "failure_report_gates"), 1),
        **dict.fromkeys(("contract_obligations", "satisfaction_report_items"), 2),
        "trace_events": 6,
    }


@pytest.mark.parametrize("name", [*FILES, "manifest.jsonl"])
def test_verify_names_the_file_that_was_changed_or_removed(ix_, bundle, name):
    content = bytearray((bundle / name).read_bytes())
    content[len(content) // 2] ^= 1
    (bundle / name).write_bytes(content)
    for _ in "changed", "removed":
        done = ix_("verify", "b")
        assert done[:2] == (2, "")
        assert [word for word in done.err.split() if word.startswith("b/")] == [f"b/{name}"]
        (bundle / name).unlink(missing_ok=True)


@pytest.mark.parametrize("name", ["trace.json", "replies.txt", "summary.json"])
def test_replay_catches_an_edit_that_was_signed_again(ix_, bundle, name):
    sign_again(bundle)
    assert ix_("verify", "b").status == 0
    (bundle / name).write_text((bundle / name).read_text().replace("'Z'", "'Y'"))
    sign_again(bundle)
    assert f"b/{name} is not what a replay of the run gives" in ix_("verify", "b").err


@pytest.mark.parametrize(
    "change",
    [
        {"source_text": "}"},
        {"source_text": "\ud800"},
        {"source_text": None},
        {"entry": []},
        {"entry": {"agent": "Nobody", "event": None, "inputs": {}}},
        {"entry": {"agent": None, "event": None, "inputs": {"cfg": 1}}},
        {"inputs_in_order": "[" * 100_000},
        {"inputs_in_order": '{"cfg": 1e999}'},
        {"state": [1]},
        {"schema_version": "2.0"},
        {"status": "failed"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_signed_index_is_still_untrusted(ix_, bundle, change):
    sign_again(bundle, lambda index: index.update(change))
    done = ix_("verify", "b")
    assert (done.status, "b/manifest.json " in done.err) == (2, True)


def test_key_proves_origin(ix_, bundle, tmp_path):
    create_key(tmp_path / "other")
    assert "signed by another key" in ix_("verify", "b", "--key", "other.pub").err
    ix_("evidence", FILE, "--out", "b", "--key", "other", "--input", "cfg=1")
    done = ix_("verify", "b", "--key", "other.pub")
    assert (done.status, "origin not checked" in done.err) == (0, False)


def test_a_manifest_without_its_seal_fails(ix_, bundle):
    lines = (bundle / "manifest.jsonl").read_bytes().splitlines(keepends=True)
    (bundle / "manifest.jsonl").write_bytes(b"".join(lines[:-1]))
    assert "manifest.jsonl is unsealed" in ix_("verify", "b").err


@pytest.mark.parametrize("name", ["trace.json", "manifest.jsonl"])
def test_a_pipe_in_place_of_a_file_does_not_hang(ix_, bundle, name):
    (bundle / name).unlink()
    os.mkfifo(bundle / name)
    assert f"{name} is missing" in ix_("verify", "b").err


def test_a_bundle_from_the_original_is_called_so(ix_, bundle):
    index = read(bundle, "manifest.json")
    del index["sha256"], index["source_text"], index["entry"]
    (bundle / "manifest.json").write_text(json.dumps(index))
    (bundle / "manifest.jsonl").unlink()
    done = ix_("verify", "b")
    assert (done.status, "IX 0.1.0: it has no signature" in done.err) == (2, True)


def test_another_ledger_is_never_overwritten(ix_, tmp_path):
    with manifest.Writer(tmp_path / "run", signing_key()) as writer, writer.locked():
        writer.start({})
        head = writer.seal("PASS")
    assert ix_("evidence", FILE, "--out", "run", source="reply 1")[:2] == (2, "")
    assert manifest.verify(tmp_path / "run").head == head
    assert "not that of an IX bundle" in ix_("verify", "run").err


def test_a_link_in_the_folder_is_replaced_not_followed(ix_, bundle, tmp_path):
    (bundle / "trace.json").unlink()
    (bundle / "trace.json").symlink_to(tmp_path / FILE)
    ix_("evidence", FILE, "--out", "b", source="reply 1")
    assert (tmp_path / FILE).read_text() == "reply 1"


def test_out_names_a_file(ix_):
    done = ix_("evidence", FILE, "--out", FILE, source="reply 1")
    assert (done.status, done.out, FILE in done.err) == (2, "", True)


def test_a_run_that_spent_an_approval_replays_without_the_state(ix_, tmp_path):
    key = key_text(create_key(tmp_path / "lead").public_key())
    source = f'approver lead key "{key}"\nrequire human_approval for tool.echo\n'
    source += agent("A", "allow tool.*\ncall tool.echo with text = 1")
    evidence = "evidence", FILE, "--agent", "A", "--state", "state", "--out"
    assert ix_(*evidence, "held", source=source).status == 2
    request = read(tmp_path / "held", "trace.json")[-2]["data"]["request"]
    assert ix_("approve", request, "--state", "state", "--key", "lead", "--yes").status == 0
    assert [ix_(*evidence, out).status for out in ("approved", "spent")] == [0, 2]
    (tmp_path / "state").rename(tmp_path / "elsewhere")
    assert [ix_("verify", out).status for out in ("held", "approved", "spent")] == [0, 0, 0]
