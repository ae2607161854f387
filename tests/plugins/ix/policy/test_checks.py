import pytest

from ix import ContractError
from tests.support.gate import WORKED, contract, decision, ix


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ('allow t when withn(args.p, "/")', 1, "did you mean 'within'"),
        ("allow t when amount > 1", 1, "write args.amount"),
        ("let root = 1\nallow t when roots > 1", 2, "did you mean 'root'"),
        ("let n = 1\nlet n = 2\nallow t when n > 1", 3, "set once"),
        ("let n = 1\nif true { let n = 2 }\nallow t when n > 1", 3, "set once"),
        ("let n = 1\nrecall n\nallow t when n > 1", 3, "set once"),
        ("let n = 1\ncall tool.echo as n\nallow t when n > 1", 3, "set once"),
        ("let n = 1 + 1\nallow t when n > 1", 2, "to a literal"),
        ("let n = -true\nallow t when n > 1", 2, "to a literal"),
        ("remember n = 1\nallow t when n > 1", 2, "unknown name 'n'"),
        ("allow t when item > 1", 1, "'item' exists only"),
        ("allow t when each(item, true)", 1, "'item' exists only"),
        ('allow t when prev.tool == "t"', 1, "'prev' exists only"),
        ('allow t when called("t", prev.path == "")', 1, "prev.tool, prev.args"),
        ('allow t when called("t", last("u"))', 1, "last() cannot be used inside"),
        ("allow t when called(args.tool)", 1, "pattern in quotes"),
        ('allow t when called("")', 1, "pattern in quotes"),
        ("allow t when len(args.a, 1) > 0", 1, "takes 1 argument(s), not 2"),
        ("allow t when count() > 0", 1, "takes 1 or 2"),
        ('allow t when has("a")', 1, "has() takes a field"),
        ("capability t is egress\ndeny @egres", 2, "did you mean 'egress'"),
        ('deny t when called("@egress")', 1, "unknown tag '@egress'"),
        ("agent A { on start {\nrequire human_approval for t\n} }", 2, "needs an approver"),
        ('approver lead key "ed25519:abc"', 1, "64 hex digits"),
        ('approver lead key "KEY"\napprover lead key "KEY"', 2, "declared twice"),
        ("if true {\ncapability t is egress\n}", 2, "only at top level"),
        ('agent A {\napprover lead key "KEY"\n}', 2, "only at top level"),
    ],
)
def test_mistake(source, line, words):
    with pytest.raises(ContractError) as caught:
        contract(source)
    assert [problem.at.line for problem in caught.value.diagnostics] == [line]
    assert words in str(caught.value)


def test_a_handlers_variable_does_not_unsettle_a_constant():
    source = "allow t when n == 1\nlet n = 1\nagent A { on start { let n = 2 } }"
    assert decision(source).verdict == "allow"


def test_a_variable_does_not_hide_the_calls_own_names():
    assert decision('let tool = "u"\nallow t when tool == "t"').verdict == "allow"


def test_the_worked_contract_checks_and_is_canonical(tmp_path):
    path = tmp_path / "agent.ix"
    path.write_text(contract(WORKED).policy.program.source)
    assert ix("check", path).status == ix("format", path, "--check").status == 0
