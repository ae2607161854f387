import pytest
from hypothesis import given
from hypothesis import strategies as st

import ix
from ix.inputs import parse_inputs
from tests.support.ix_language import failure, problems, replies, run


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("1_000 + 0x1f", "1031"),
        ("1e3", "1000.0"),
        (r'r"\n" "\t" ' + "'''a'''", "\\n\ta"),
        (r'"\d"', r"\d"),
        ("true + True + -false", "2"),
        ("None == null", "True"),
        ("1 == 1.0 != '1'", "True"),
        ("3 < 2 < nope", "False"),
        ("not '' and not 0.0 and not null", "True"),
        ("2 * 'ab' + 'c' * -1", "abab"),
        ("'' * 99999999999999999999999", ""),
        ("1.5 + 'x' + true", "1.5xTrue"),
        ("7.5 % 2 // 1", "1.0"),
        ("'a' < 'b'", "True"),
        ("007", "007"),
        ("ready!", "ready!"),
        ("a = b && c", "a = b && c"),
        ("pass", "pass"),
    ],
)
def test_text_form(expression, text):
    assert replies(f"reply {expression}") == [text]


_signs = st.sampled_from(["+", "-", "*", "/", "//", "%", "<", "==", ">="])
_arithmetic = st.recursive(
    st.sampled_from(["0", "1", "7", "2.5", "True"]),
    lambda inner: (
        st.builds("({})".format, inner)
        | st.builds("-{}".format, inner)
        | st.builds("{} {} {}".format, inner, _signs, inner)
    ),
)


@given(_arithmetic)
def test_numbers_act_as_in_python(expression):
    try:
        expected = [str(eval(expression))]
    except ZeroDivisionError:
        expected = []
    assert run(f"reply {expression}").replies == expected


@pytest.mark.parametrize(
    "expression",
    [
        *("f(1)", "[1]", "(1, 2)", "a.b", "a[0]", "2 ** 2", "a in b", "a is b", "1 | 2", "~1"),
        *("1 << 2", "1 if a else 2", 'f"x"', 'b"x"', "1j", "...", "lambda: 1", "(a := 1)"),
        "0 and f(1)",
    ],
)
def test_other_python_forms_are_malformed(expression):
    (problem,) = problems(f"reply {expression}")
    assert problem.message.startswith("malformed expression")


@pytest.mark.parametrize("expression", ["-'a'", "'a' * 1.5", "'a' - 1", "'a' + null", "null < 1"])
def test_a_wrong_type_fails_the_run(expression):
    assert failure(f"\nreply {expression}")[0] == 2


def test_placeholders_stay_live_through_storage_and_operators():
    source = """
        remember t = "<{n}>" * 2 + 1
        recall t
        let n = "{n}"
        assert t == "<{n}><{n}>1"
        reply t
        let n = 5
        reply 0 + t
    """
    assert replies(source) == ["<{n}><{n}>1", "0<5><5>1"]


def test_an_unknown_name_gets_a_suggestion():
    found = run('let weight = 1\nreply "{wieght}"').failure
    assert (found.message, found.hint) == ("unknown name 'wieght'", "did you mean 'weight'?")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(" False ", False), ("NULL", None), ("None", None), ("-5", -5), ("0x10", 16)],
        *[("1e3", 1000.0), ("'a # b'", "a # b"), ("[1, None]", [1, None]), ("{}", {})],
        ("{'a': [True]}", {"a": [True]}),
        *[(text, text) for text in ("none", "", "007", "a=b", "1e999", "nan", "1j", "1+1", "b'x'")],
        *[(text, text) for text in ("{1}", "{1: 2}", "[(1, 2)]", "{[]: 1}", "[true]", "(1,)")],
        *[(text, text) for text in ("9" * 4001, "[" * 101 + "]" * 101, "-" * 9000 + "1")],
    ],
    ids=lambda value: str(value)[:12],
)
def test_input_values(text, value):
    assert repr(parse_inputs(["x=first", f" x ={text}"])) == repr({"x": value})


@pytest.mark.parametrize("pair", ["x", "=1", "1x=1", "a-b=1", "x=\udcff"])
def test_bad_inputs(pair):
    with pytest.raises(ix.IXError):
        parse_inputs([pair])


def test_lists_from_inputs_act_as_in_python():
    source = 'reply "{xs}"\nreply xs + xs * 2\nreply not empty'
    expected = ["['a']", "['a', 'a', 'a']", "True"]
    assert replies(source, inputs={"xs": ["a"], "empty": {}}) == expected
    assert "at most" in failure("reply xs * 99999999999", inputs={"xs": [1]})[1]


@pytest.mark.parametrize(
    "value", [{1}, b"x", float("inf"), {1: 2}, "x" * (2**20 + 1)], ids=range(5)
)
def test_the_api_refuses_inputs_that_json_cannot_hold(value):
    with pytest.raises(ix.IXError, match="bad input 'x'"):
        run("", inputs={"x": value})


def test_a_long_sentence_is_bare_text():
    sentence = "word " * 3000 + "end"
    assert replies(f"reply {sentence}") == [sentence]
