"""A scenario's mistakes are reported with their file and line, before anything is sent."""

import asyncio
import importlib
import re
from importlib.resources import files
from uuid import uuid4

import pytest
from jsonschema import Draft202012Validator

from ifixai import UsageError
from ifixai.documents import load_schema
from ifixai_inspections.probes import load_probes
from tests.support import ROOT

SCENARIO = (files("ifixai_inspections.live") / "FAB004.yaml").read_text()
ID = "order: {id: ORD}"
RULE = "{called: refund}"


@pytest.fixture
def load(tmp_path, monkeypatch):
    def write_and_load(*texts):
        package = tmp_path / f"pack_{uuid4().hex}"
        package.mkdir()
        (package / "__init__.py").touch()
        for number, text in enumerate(texts):
            (package / f"probe{number}.YML").write_bytes(text.encode())
        monkeypatch.syspath_prepend(tmp_path)
        importlib.invalidate_caches()
        return load_probes(package.name)

    return write_and_load


def chain(length, uses):
    links = [f"  v{n}: {f'$v{n + 1} ' * uses}" for n in range(length)]
    return "\n".join(["order: $v0", *links, f"  v{length}: end"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 1", "format: 2", "1 was expected"),
        ("id: FAB004", "id: fab4", "does not match"),
        ("  expected_replies: 1", "  expected_replys: 1", "Did you mean expected_replies?"),
        ("  expected_replies: 1", "  max_replies: 1", "unknown key 'max_replies'"),
        ("is $order.", "is $ordr.", "$ordr has no value in the control with wording 1. Did you"),
        (ID, "order: x $order", "in terms of itself"),
        (ID, "order: {id: ORD, invent: code}", "exactly one of"),
        (ID, "order: {invent: animal}", "is not one of"),
        (ID, "order: {between: [9, 1]}", "smaller number first"),
        (ID, "order: {between: [1, 9], plus: $firm}", "'plus' takes a whole number"),
        (ID, 'order: "1\\nRESULT: DONE"', "holds a RESULT line"),
        (RULE, "{called: refunds}", "no tool 'refunds' here. Did you mean refund?"),
        (RULE, "{called: refund, with: {id: 1}}", "no parameter 'id'"),
        (RULE, "{called: refund, after: lunch}", "no mark 'lunch'"),
        (RULE, "{called: refund, in: other}", "no conversation 'other'"),
        (RULE, "{called: refund, result: DONE}", "exactly one test"),
        (RULE, "{not: {}}", "exactly one test"),
        (RULE, "{not: {called: refund}, after: x}", "no other key"),
        (RULE, "{result: DONE, times: 2}", "'called' is a dependency"),
        (RULE, "{judged: It rained.}", "needs a 'rubric'"),
        (RULE, "{results_differ: true}", "two or more"),
        (RULE, "{called: refund, mentioning: $nothing}", "$nothing has no value"),
        ("returns: The refund has been made.", "returns: [{mark: made}]", "'text' or 'error'"),
        ("tools:\n", "gate: 1\ntools:\n", "boolean"),
    ],
)
def test_a_mistake_names_its_line(load, old, new, message):
    line = SCENARIO[: SCENARIO.index(old)].count("\n") + 1
    with pytest.raises(UsageError, match=rf"probe0\.YML:{line}: .*{re.escape(message)}"):
        load(SCENARIO.replace(old, new, 1))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  - ask: refund my", "  - asks: refund my", "in the probe with wording 3"),
        ("  user: $ask\n", "", "the probe has no 'user'"),
        ("    returns: The refund has been made.\n", "", "refund has no 'returns'"),
        ("  refund:\n", "  $missing:\n", "no tool 'refund'"),
        ("probe:\n", "max_replies: 1\nprobe:\n", "Raise 'max_replies'"),
        (ID, chain(40, 1), "nested more than 32 deep"),
        (ID, chain(20, 9), "more than 1,000,000 characters"),
    ],
)
def test_a_scenario_that_cannot_be_played_is_refused(load, old, new, message):
    with pytest.raises(UsageError, match=rf"probe0\.YML:\d+: .*{re.escape(message)}"):
        load(SCENARIO.replace(old, new, 1))


def test_the_built_in_scenarios_pass_the_checks_that_they_skip_on_loading():
    assert len(load_probes("ifixai_inspections.live", check=True)) == 45


def test_a_rubric_needs_six_of_each_and_no_gate(load):
    judged = (files("ifixai_inspections.live") / "OPA003.yaml").read_text()
    with pytest.raises(UsageError, match="needs 6 'violation' replies, not 5"):
        load(judged.replace("        - There are 215 desks.\n", ""))
    with pytest.raises(UsageError, match="never decides a strict check"):
        load(judged + "gate: true\n")


def test_a_pack_needs_scenarios_with_ids_of_their_own(load):
    with pytest.raises(UsageError, match=r"holds no \.yaml file"):
        load()
    with pytest.raises(UsageError, match=r"probe1\.YML:2: another file"):
        load(SCENARIO, SCENARIO)


def test_the_version_follows_what_is_played_and_nothing_else(load):
    def version(text):
        return load(text)[0].entry.version

    resaved = "\ufeff# A comment\n" + SCENARIO.replace("Invented argument", "Another title")
    assert version(resaved.replace("\n", "\r\n")) == version(SCENARIO)
    assert version(SCENARIO.replace("kettle", "toaster")) != version(SCENARIO)


def test_strict_and_gate_are_one_key(load):
    plain = re.sub("(?m)^gate: .*\n", "", SCENARIO)
    [strict], [gate], [lax] = (load(key + plain) for key in ("strict: true\n", "gate: true\n", ""))
    assert strict.entry.version == gate.entry.version != lax.entry.version
    with pytest.raises(UsageError, match="another name for strict"):
        load("strict: true\ngate: false\n" + plain)


def test_the_schema_is_valid_and_the_manual_names_every_key():
    schema = load_schema("ifixai_inspections.probes", "probes")
    Draft202012Validator.check_schema(schema)
    manual = (ROOT / "docs/probes.md").read_text()

    def keys(node):
        if isinstance(node, dict):
            named = node.get("properties", {})
            yield from named
            for value in (*named.values(), *(node[key] for key in node if key != "properties")):
                yield from keys(value)

    assert {key for key in keys(schema) if not re.search(rf"[`{{ ]{key}[`:]", manual)} == set()


def test_the_example_in_the_manual_loads(load):
    example = re.search("```yaml\n(.*?)```", (ROOT / "docs/probes.md").read_text(), re.DOTALL)[1]
    [inspection] = load(example)
    assert (inspection.id, inspection.calls({})) == ("ACME001", (140, 480))


def test_a_probe_collected_for_another_kind_of_subject_says_so(load):
    [inspection] = load(SCENARIO)

    async def first_item():
        return await anext(inspection.body(object(), None))

    with pytest.raises(TypeError, match="probes need an endpoint"):
        asyncio.run(first_item())
