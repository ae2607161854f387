import pytest

import ix
from tests.support.ix_language import agent, problems, replies


@pytest.mark.parametrize(
    ("source", "place", "said"),
    [
        ("reply 1\n  shout 2", "2:3", "unknown statement 'shout'"),
        ("replay 1", "1:1", "did you mean 'reply'"),
        ("Reply 1", "1:1", "lower case"),
        ("if(x) { }", "1:1", "space after 'if'"),
        ('reply"x"', "1:1", "space after 'reply'"),
        ("allow\xa0a", "1:1", "U+00A0 is not a plain space"),
        ("\u200bdeny a", "1:1", "U+200B is not a plain space"),
        ("deny a\xa0when true", "1:1", "U+00A0 is not a plain space"),
        ("// note", "1:1", "starts with '#'"),
        ("allow a\n  when true", "2:3", "next line"),
        ("reply", "1:1", "write: reply TEXT"),
        ("let a =", "1:1", "NAME = VALUE"),
        ("let 1a = 2", "1:1", "NAME = VALUE"),
        ("let a-b = 2", "1:1", "NAME = VALUE"),
        ("recall a b", "1:1", "recall NAME"),
        ("reply 1 }", "1:9", "closes no block"),
        ("reply {n}", "1:1", "reply TEXT"),
        ("reply hi {n}", "1:10", "placeholder needs quotes"),
        ("if a {\nif b { }", "1:1", "never closed"),
        ("if a\nreply 1", "1:1", "expected '{'"),
        ("if a { } else if b { }", "1:10", "no 'else if'"),
        ("if a { } else { } else { }", "1:19", "follows no 'if'"),
        ("agent A { } else { }", "1:13", "follows no 'if'"),
        ("agent A.b { }", "1:1", "agent NAME"),
        ("send A", "1:1", "AGENT.EVENT"),
        ("call t with", "1:1", "call TOOL"),
        ("call t with a", "1:1", "malformed argument 'a'"),
        ("call t with a = hello, world", "1:1", "malformed argument 'world'"),
        ("require approval", "1:1", "human_approval"),
        ("require human_approval when true", "1:1", "for PATTERN"),
        ("allow a b", "1:1", "allow PATTERN"),
        ("allow a when reason x", "1:1", "a condition after 'when'"),
        ("allow a when true reason", "1:1", "text after 'reason'"),
        ('allow ""', "1:1", "empty"),
        ("capability @a is b", "1:1", "not to the tag"),
        ("capability a is b,", "1:1", "capability PATTERN"),
        ("approver lead key ed25519:00", "1:1", "approver NAME key"),
    ],
)
def test_a_syntax_error_has_a_place_and_a_cause(source, place, said):
    with pytest.raises(ix.ContractError) as raised:
        ix.parse(source, "f.ix")
    assert str(raised.value).startswith(f"f.ix:{place}: error: ")
    assert said in str(raised.value)


def test_an_error_shows_its_line_with_control_characters_escaped():
    with pytest.raises(ix.ContractError) as raised:
        ix.parse("if a {\treplay \x1b[2J }", "f.ix")
    assert str(raised.value).split("\n")[1:] == [
        r"    if a { replay \x1b[2J }",
        "           ^",
        "    hint: did you mean 'reply'?",
    ]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (r"reply a \# b", r"a \# b"),
        (r"reply a \{ b \}", r"a \{ b \}"),
        ("reply it's # no comment", "it's # no comment"),
        (r'reply "a\\" # comment', "a\\"),
        ("reply a; reply b", "a; reply b"),
        ("if 1{reply 'a'}else{reply 'b'}", "a"),
        ("if 0 # why\n\n{ }\n# between\nelse\n{ reply 2 }", "2"),
    ],
)
def test_strings_and_backslashes_hide_characters_from_the_scan(source, said):
    assert replies(source) == [said]


def test_the_first_dot_ends_the_agents_name():
    assert replies("send A-1.x.y:z\n" + agent("A-1", "reply 1", "x.y:z")) == ["1"]


@pytest.mark.parametrize(
    ("rule", "pattern", "condition", "reason"),
    [
        ("allow mcp__*__read", "mcp__*__read", None, None),
        ("deny *", "*", None, None),
        ("allow 'a b/#c' reason why not", "a b/#c", None, "why not"),
        ("allow when when true", "when", "true", None),
        ('deny a when args.reason == " reason " reason r', "a", 'args.reason == " reason "', "r"),
        ("deny a when x in [ reason ]\treason\tr reason s", "a", "x in [ reason ]", "r reason s"),
        ("require human_approval for a when true reason 'r'", "a", "true", "'r'"),
    ],
)
def test_a_rule_splits_into_pattern_condition_and_reason(rule, pattern, condition, reason):
    (policy,) = ix.parse(rule).statements
    assert policy.pattern.value == pattern
    assert (policy.condition and policy.condition.text) == condition
    assert (policy.reason and policy.reason.text) == reason


def test_a_field_may_be_named_like_a_python_keyword():
    written, bracketed = (
        ix.parse(f"allow a when {text} == '.in'").statements[0].condition.tree
        for text in ("args.from.class[0].is", 'args["from"]["class"][0]["is"]')
    )
    assert written == bracketed


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("on a { }\nif 1 {\nattempt t { purpose p }\n}", [1, 3]),
        ("agent A {\nif 1 {\non a { }\n}\n}", [3]),
        ("agent A {\non a { }\non a { }\n}\nagent B { on a { } }\nagent A { }", [3, 6]),
        ("attempt t { }", [1]),
        ("attempt t { purpose p }\nagent t { }\nattempt t { purpose p }", [3]),
        ("attempt t {\npurpose ' '\nnon_goal \"\"\nrequire human_approval reason ''\n}", [2, 3, 4]),
        ("attempt t {\nallow a\nif 1 { }\nevidence_required e\nfalsify_if f\n}", [2, 3, 4, 5]),
        ("attempt t {\nobligation o { }\nobligation o { falsify_if f }\n}", [2, 3]),
        ("attempt t { obligation o {\nevidence_required e\nevidence_required e\n} }", [3]),
        ("attempt t { obligation o {\npurpose p\nrequire human_approval\n} }", [2, 3]),
        ("attempt t { obligation o {\nfalsify_if f\nfalsify_if f\nfalsify_if ''\n} }", []),
        ("attempt t {\npurpose a, b\nrequire human_approval reason it is so\n}", []),
        ("handoff_contract h\nobligation o { falsify_if f }\nclaim_boundary c", [1, 2, 3]),
        (
            "allow a when args.x ==\nallow b when args.x.lower() == 1\nallow c when 1 is 1",
            [1, 2, 3],
        ),
        ("allow a when nope(1)\nallow @nope\nrequire human_approval for a", [1, 2, 3]),
        ("if 1 {\ncapability a is b\n}\napprover lead key 'ed25519:00'", [2, 4]),
        ("if args.x { }\nassert 1 in [1]", [1, 2]),
    ],
)
def test_every_validation_error_is_reported_at_its_line(source, lines):
    assert [problem.at.line for problem in problems(source)] == lines
