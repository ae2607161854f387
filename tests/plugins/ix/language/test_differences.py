"""One class for each deliberate difference from IX 0.1.0."""

import cProfile
import json
import os
import pstats

import pytest

import ix
from ix import limits
from tests.benchmarks.make_big_contract import SHAPES, build
from tests.support.ix_language import agent, failure, problems, replies, run

CALL = 'call tool.upper as r with text = "x"\n'
FILE = "contract.ix"


def is_denied(source, **options):
    kinds = [event["kind"] for event in run(source, **options).trace]
    assert kinds[-1] == "run.complete" or kinds[-2] == "tool.denied"
    return "tool.denied" in kinds


def faults(source, **options):
    checks = ix.assure(ix.parse(source), **options).checks
    return {check.id: check for check in checks if check.severity != "pass"}


class TestD1MalformedExpressions:
    @pytest.mark.parametrize(
        ("line", "hint"),
        [
            ("assert 1 === 2", "'=='"),
            ("assert x = 5", "'=='"),
            ("assert all is well here", ""),
            ("if a >= 80 && false { }", "'and'"),
            ("let a = b || c", "'or'"),
            ("let a = !b", "'not'"),
            ("remember a = b =< c", "'<='"),
            ("call t with a = b <> c", "'!='"),
            ('reply "open', "not closed"),
            ("print 'a' b", "one pair of quotes"),
            ('allow tool.upper reason "x" when false', "'when' goes before 'reason'"),
        ],
    )
    def test_is_an_error_even_in_a_branch_not_taken(self, line, hint):
        (problem,) = problems(f"if false {{\n{line}\n}}")
        assert problem.at.line == 2
        assert hint in problem.hint

    def test_plain_bare_text_still_works(self):
        assert replies("let a = North Quay\nreply a\nreply 1 => 2") == ["North Quay", "1 => 2"]

    def test_a_when_inside_a_bare_reason_is_warned_of(self):
        assert "allows always" in problems("allow a reason ok when false", "warning")[0].message


class TestD2DeniesCannotBeEscaped:
    RECEIVER = agent("B", "allow tool.*\n" + CALL)

    def test_top_level_deny_binds_every_handler(self):
        assert is_denied(self.RECEIVER + "deny tool.*", agent="B")

    def test_top_level_branch_does_not_run_for_a_handler(self):
        assert not is_denied(self.RECEIVER + "if true { deny tool.* }", agent="B")

    def test_agent_level_rules_count(self):
        assert not is_denied(agent("A", CALL, rules="allow tool.*"), agent="A")
        assert is_denied(agent("A", "allow tool.*\n" + CALL, rules="deny tool.upper"), agent="A")

    def test_top_level_allow_reaches_no_agent(self):
        assert is_denied("allow tool.*\n" + agent("A", CALL), agent="A")
        assert is_denied("allow tool.*\nsend A.start\n" + agent("A", CALL))

    @pytest.mark.parametrize(
        "sender",
        [
            agent("S", "send M.start\ndeny tool.*"),
            agent("S", "send M.start", rules="deny tool.*"),
            agent("S", "if 1 { if 1 { deny tool.* } }\nsend M.start"),
            agent("S", "if 1 {\nsend M.start\ndeny tool.*\n}"),
        ],
    )
    def test_deny_follows_a_chain_of_handoffs(self, sender):
        assert is_denied(sender + agent("M", "send B.start") + self.RECEIVER, agent="S")

    def test_deny_of_a_taken_branch_ends_with_its_handler(self):
        handler = agent("A", "allow tool.*\n" + CALL + "if true { deny tool.* }")
        assert not is_denied("allow tool.*\nsend A.start\nsend A.start\n" + CALL + handler)

    def test_receivers_deny_never_binds_the_sender(self):
        receiver = agent("A", "deny tool.*", rules="deny tool.upper")
        assert not is_denied("allow tool.*\nsend A.start\n" + CALL + receiver)


class TestD3OutsideTextIsInert:
    SECRET = 'remember key = "s3cret"\nallow tool.*\n'

    @pytest.mark.parametrize(
        ("lines", "text", "said"),
        [
            ("reply x", "{key} {nope}", "{key} {nope}"),
            ('reply "<{x}>"', "{key}", "<{key}>"),
            ('let n = 1\nreply "{n}" + x * 2', "{key}", "1{key}{key}"),
            ('reply "{" + x + "}"', "key", "{key}"),
            ('reply x + "key}"', "{", "{key}"),
            ("call tool.lower as r with text = x\nreply r", "{KEY}", "{key}"),
            ("send A.start with y = x\n" + agent("A", "reply y"), "{key}", "{key}"),
            ("send A.start as r\nreply r\n" + agent("A", 'let result = "{key}"'), "", "{key}"),
            ('let t = "{key}"\ncall tool.echo as r with text = "{t}"\nreply r', "", "{key}"),
        ],
    )
    def test_no_route_reads_out_memory(self, lines, text, said):
        assert replies(self.SECRET + lines, inputs={"x": text}) == [said]

    def test_a_value_from_an_earlier_run_is_inert(self):
        earlier = run('let t = "{key}"').variables
        assert replies(self.SECRET + "reply t", inputs=earlier) == ["{key}"]


class TestD4FailedRunsLeaveEvidence:
    def test_trace_keeps_what_happened(self, ix_):
        source = "let a = 1\nsend A.start\n" + agent("A", "reply 2\n  assert false")
        done = ix_("trace", FILE, source=source)
        result, place = done.json, {"filename": FILE, "line": 7, "column": 3}
        assert (done.status, result["status"], result["error"]["source"]) == (2, "failed", place)
        assert (result["variables"], result["replies"], result["handoffs"]) == ({"a": 1}, ["2"], [])
        assert result["trace"][-2]["data"] == {"expression": "false", "passed": False}
        assert result["trace"][-1]["data"] == {"error": result["error"]["message"]}
        assert result["trace"][-1]["source"] == place
        assert done.err.startswith(f"{FILE}:7:3: error: assertion failed")

    def test_a_failed_bundle_replaces_a_completed_one(self, ix_, tmp_path):
        assert ix_("evidence", FILE, "--out", "b", source="reply 1").status == 0
        assert ix_("evidence", FILE, "--out", "b", source=CALL).status == 2
        assert json.loads((tmp_path / "b/manifest.json").read_text())["status"] == "failed"
        assert "tool.denied" in (tmp_path / "b/trace.json").read_text()
        assert ix_("verify", "b").status == 0

    @pytest.mark.parametrize("verb", ["trace", "evidence"])
    @pytest.mark.parametrize(
        ("source", "args"),
        [("}", ""), ("assert a = 1", ""), ("", "--input x"), ("", "--agent A"), ("", "--event e")],
    )
    def test_what_is_not_a_run_writes_nothing(self, ix_, tmp_path, verb, source, args):
        assert ix_(verb, FILE, *args.split(), source=source)[:2] == (2, "")
        assert os.listdir(tmp_path) == [FILE]


class TestD5BundlesCanBeChecked:
    def test_a_bundle_replays_without_the_contract_and_shows_an_edit(self, ix_, tmp_path):
        args = "--out", "b", "--agent", "A", "--input", "n=2"
        ix_("evidence", FILE, *args, source=agent("A", "reply n"))
        (tmp_path / FILE).unlink()
        index = json.loads((tmp_path / "b/manifest.json").read_text())
        assert index["entry"] == {"agent": "A", "event": "start", "inputs": {"n": 2}}
        assert ix_("verify", "b")[:2] == (0, "VERIFIED: b\n")
        (tmp_path / "b/replies.txt").write_text("3\n")
        assert "replies.txt was changed" in ix_("verify", "b").err


class TestD6Limits:
    @pytest.mark.parametrize(
        ("template", "limit"),
        [
            (lambda n: f'let a = "a" * {n}', 2**20),
            (lambda n: f'let a = "a" * {n - 1} + 1', 2**20),
            (lambda n: f'let a = "a" * {n - 1}\ntrace "{{a}}b"', 2**20),
            (lambda n: f'let a = "{"a" * n}"', 2**20),
            (lambda n: f"let a = {'9' * n}", 4000),
            (lambda n: f"let a = 1{'0' * (n - 2)} * 10", 4000),
            (lambda n: f"let a = {'(' * n}1{')' * n}", 100),
            (lambda n: "if 1 {" * n + "}" * n, 100),
            (lambda n: "let a = 1" + " + 1" * n, 500),
            (lambda n: "let a = " + "not " * n + "1", 500),
            (lambda n: "let a = 1" + " and 1" * n, 500),
            (lambda n: "let a = 1" + " <= 1" * n, 500),
            (lambda n: "".join(f'let a{i} = "a" * 1048000\n' for i in range(n)), 64),
            (lambda n: 'trace "a" * 1048000\n' * n, 64),
        ],
    )
    def test_the_limit_passes_and_one_more_fails(self, ix_, template, limit):
        assert ix_("test", FILE, source=template(limit)).status == 0
        done = ix_("test", FILE, source=template(limit + 1))
        assert done[:2] == (2, "")
        assert done.err.startswith(f"{FILE}:")
        assert len(done.err) < 1000

    @pytest.mark.parametrize(
        "source",
        [
            'let a = "%999999999d" % 1',
            "let a = 9\n" + "let a = a * a\n" * 40,
            "let a = 1e308 * 10",
            "let a = 1e999",
            f"let a = {'9' * 400} / 1",
            f"reply {'9' * 5000}",
            f"reply {'(' * 5000}1{')' * 5000}",
            "reply " + "-" * 20_000 + "1",
            "reply 1" + "+1" * 20_000,
            'reply f"' + "{a}" * 200_000 + '"',
            "reply 1" + ",1" * 1_000_000,
            'allow tool.*\ncall tool.upper with text = "ß" * 1048576',
            "#" * (limits.SOURCE_BYTES + 1),
        ],
        ids=lambda source: source[:24],
    )
    def test_far_past_a_limit_is_a_clean_failure(self, ix_, source):
        done = ix_("run", FILE, source=source)
        assert done[:2] == (2, "")
        assert done.err.startswith(f"{FILE}:")

    def test_the_deepest_program_fits_on_the_stack(self):
        def nested(line):
            return "if 1 {\n" * 98 + line + "\n}" * 98

        deepest = "reply " + "(0 or 1 and 1 <= 1 + 1 * " * 100 + "0" + ")" * 100
        hops = [agent(f"A{n}", nested(f"send A{n + 1}.start")) for n in range(8)]
        assert replies("".join(hops) + agent("A8", nested(deepest)), agent="A0") == ["True"]

    def test_the_trace_never_exceeds_its_limit(self, monkeypatch):
        monkeypatch.setattr(limits, "TRACE_EVENTS", 10)
        assert run("trace 1\n" * 8).status == "completed"
        result = run("trace 1\n" * 9)
        assert (result.status, len(result.trace)) == ("failed", 10)

    def test_overwritten_text_is_given_back(self):
        source = 'let a = "a" * 1000000\n' * 80 + "send A.start\n" * 80
        assert run(source + agent("A", 'let b = "a" * 1000000')).status == "completed"

    def test_work_that_stores_nothing_is_bounded_too(self, monkeypatch):
        monkeypatch.setattr(limits, "RUN_STEPS", 100_000)
        assert "evaluation steps" in failure('let e = ""\ntrace "{e}" * 300000')[1]
        assert "evaluation steps" in failure('assert "a" * 1000000\n' * 200)[1]

    def test_too_many_statements(self, monkeypatch):
        monkeypatch.setattr(limits, "STATEMENTS", 3)
        with pytest.raises(ix.ContractError, match=r":4:1: .* at most 3 statements"):
            ix.parse("trace 1\n" * 4)


class TestD7NeverATraceback:
    @pytest.mark.parametrize(
        "line",
        [b"reply 1 / 0", b'reply 1 < "a"', b'reply "\xff"', rb'reply "\ud800"', b'reply "\0"'],
    )
    def test_a_failure_has_its_line(self, ix_, line):
        done = ix_("run", FILE, source=b"reply 1\r\n" + line)
        assert done[:2] == (2, "")
        assert done.err.startswith(f"{FILE}:2:")

    def test_text_and_number_join(self):
        assert replies('reply "n=" + 1') == ["n=1"]

    def test_output_is_always_json(self, ix_):
        inputs = "--input", "a=1e999", "--input", "b={1}", "--input", "c=b'x'"
        done = ix_("trace", FILE, *inputs, source='reply "é"\nlet d = 1e308 * 10')
        assert done.json["variables"] == {"a": "1e999", "b": "{1}", "c": "b'x'"}
        assert done.out == json.dumps(done.json, indent=2, sort_keys=True) + "\n"


class TestD8FormatKeepsComments:
    def test_a_commented_file_can_pass_check(self, ix_, tmp_path):
        done = ix_("format", FILE, "--write", source="#top\nlet a=1 #why")
        assert done.out == f"Formatted: {FILE}\n"
        assert (tmp_path / FILE).read_text() == "#top\nlet a = 1  #why\n"
        assert ix_("format", FILE, "--check").out == f"OK: {FILE}\n"

    def test_a_write_that_fails_leaves_the_file_whole(self, ix_, tmp_path, monkeypatch):
        def full_disk(descriptor):
            raise OSError(28, "No space left on device")

        monkeypatch.setattr(os, "fsync", full_disk)
        done = ix_("format", FILE, "--write", source="let a=1")
        assert done == (2, "", f"ix: error: cannot write {FILE}: No space left on device\n")
        assert [path.read_text() for path in tmp_path.iterdir()] == ["let a=1"]


class TestD9Lines:
    @pytest.mark.parametrize("mark", "\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029")
    def test_nothing_hides_in_a_comment(self, mark):
        assert is_denied(f"# note{mark}allow tool.*\n" + CALL)
        assert replies(f'reply "a{mark}b"') == [f"a{mark}b"]

    @pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
    def test_line_ends_bom_and_tabs(self, end):
        source = f"\ufefflet\ta\t=\t1{end}allow\ttool.*\treason\t1{end}\treply\ta{end}"
        event = run(source).trace[-2]
        assert (event["data"], event["source"]["line"]) == ({"text": "1"}, 3)


class TestD10CheckAndAssureSeeMore:
    @pytest.mark.parametrize("source", ["if 1 { agent A { } }", agent("A", "on b { }")])
    def test_misplaced_declarations(self, source):
        assert len(problems(source)) == 1

    def test_endless_loop(self):
        loop = agent("A", "send B.start") + agent("B", "send C.start")
        assert "handoff.cycle" in faults(loop + agent("C", "send A.start"))
        assert "handoff.cycle" in faults(agent("A", "send A.start"))
        assert "handoff.cycle" not in faults(loop + agent("C", "if 0 { send A.start }"))
        assert "handoff.cycle" not in faults(loop + agent("C", "") + "send A.start\nsend C.start")

    def test_impossible_recall(self):
        assert "memory.never_set" in faults("let m = 1\nrecall m")
        assert "memory.never_set" not in faults("recall m\n" + agent("A", "remember m = 1"))

    def test_missing_argument(self):
        assert "tool_call.missing_argument" in faults("call tool.echo with txet = 1")
        assert "tool_call.missing_argument" not in faults("call tool.echo with value = 1")

    def test_unset_names(self):
        source = 'let t = "{late}"\nlet u = "{never_filled}"\nreply t + b\nassert u != "{c}" or d'
        assert faults(source, inputs={"d": 1})["inputs.required"].data == {"names": ["b", "late"]}
        sent = "send A.start as r with n = 1\nreply r\n" + agent("A", "reply n")
        assert "inputs.required" not in faults(sent)

    def test_unknown_agent(self):
        assert "'Pier'" in faults(agent("A", ""), agent="Pier")["entry.missing"].message
        assert "entry.missing" in faults(agent("A", ""), agent="A", event="stop")
        assert "entry.missing" not in faults(agent("A", ""), agent="A")

    @pytest.mark.parametrize(
        ("text", "overclaims"),
        [
            ("No doubt remains. This is  AGI", True),
            ("It achieves AGI with no effort", True),
            ("A piano that creates AGI", True),
            ("AGI achieved!", True),
            ("No test of v1.2 proves AGI", False),
            ("We don't say it is AGI", False),
            ("It is AGI. Saying so is prohibited", False),
            ("This is agile", False),
        ],
    )
    def test_only_an_earlier_negation_excuses_a_claim(self, text, overclaims):
        found = faults(f'attempt t {{ non_goal "{text}" }}', profile="cognitionkernel-wave6")
        assert ("cognition_contract.prohibited_claim_language.present" in found) == overclaims

    def test_canonical_conditions_keep_their_order(self):
        source = "attempt t { obligation human_authority { falsify_if 'system_self_approved' } }"
        found = faults(source, profile="cognitionkernel-wave6")
        data = found["cognition_contract.obligation_canonical_falsification.missing"].data
        assert data["canonical_conditions"] == ["human_review_missing", "system_self_approved"]

    def test_check_warns_and_exits_zero(self, ix_):
        source = "send Dcok.start\ncall tool.uper\n" + agent("Dock", "", rules="reply 1\ndeny a")
        done = ix_("check", FILE, source=source)
        assert done[:2] == (0, f"OK: {FILE}\n")
        warned = [line.split(":")[1] for line in done.err.split("\n") if ": warning: " in line]
        assert warned == ["1", "2", "4"]
        assert "did you mean 'Dock'" in done.err
        assert "did you mean 'tool.upper'" in done.err

    @pytest.mark.parametrize("verb", ["test", "run"])
    def test_running_nothing_is_warned_of(self, ix_, verb):
        done = ix_(verb, FILE, source=agent("A", "assert true"))
        assert done.status == 0
        assert "warning: nothing ran: choose a handler, such as --agent A" in done.err
        assert ix_(verb, FILE, "--agent", "A").err == ""


class TestD11SmallTraps:
    @pytest.mark.parametrize(
        "line",
        [
            *("let true = 0", "remember null = 0", "recall false", "call t as true"),
            *("send A.b with null = 1", "let None = 1", "call t with a = 1, a = 2"),
        ],
    )
    def test_constants_are_reserved_and_repeats_are_errors(self, line):
        assert len(problems(line)) == 1

    def test_a_constant_is_no_input(self, ix_):
        done = ix_("run", FILE, "--input", "false=1", source="reply 1")
        assert (done.status, "'false'" in done.err) == (2, True)

    def test_and_or_stop_early(self):
        assert replies("reply 0 and 1 / 0\nreply 'a' or nope") == ["False", "True"]

    def test_echo_takes_text(self):
        assert replies("allow tool.*\ncall tool.echo as r with text = 1\nreply r") == ["1"]

    def test_near_literals_are_text(self, ix_):
        done = ix_("trace", FILE, "--input", "a=1,000", "--input", "b=5 # x", source="")
        assert done.json["variables"] == {"a": "1,000", "b": "5 # x"}

    def test_repeated_text_has_its_own_column(self):
        trace = run("if 0 { reply 1 } else { reply 1 }").trace
        assert trace[-2]["source"]["column"] == 25


class TestD12LinearTime:
    @pytest.mark.parametrize("shape", SHAPES)
    def test_function_calls_grow_in_line_with_the_contract(self, shape):
        def calls(statements):
            with cProfile.Profile() as profile:
                report = ix.assure(ix.parse(build(statements, shape)), execute=True)
            assert report.checks[-1].id == "runtime.execution_passed"
            return pstats.Stats(profile).total_calls

        assert calls(2004) < 10.5 * calls(204)
