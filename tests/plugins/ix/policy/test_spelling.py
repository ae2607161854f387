"""A value that a rule reads is what its author meant, or the contract is refused or warned of."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ix import ContractError, check, parse
from ix.rollout.writing import literal
from tests.support.gate import contract, decision

RULES = "allow t\ndeny t when args.v == boss\n"
COMPOSED, DECOMPOSED = "/data/caf\u00e9", "/data/cafe\u0301"

MISREAD_STRINGS = {
    '"ceo\u200b@example.com"': "U+200B",
    '"ceo@example.com\u00a0"': "U+00A0",
    '"\u202emoc.elpmaxe"': "U+202E",
    '"ceo\u00ad"': "U+00AD",
    '"ceo\ufe0f"': "U+FE0F",
    '"ceo\u3164"': "U+3164",
    '"Москва\u200b"': "U+200B",
    r'"C:\new"': r"'\n'",
    r'"C:\Temp\t"': r"'\t'",
    r'"src\bin"': r"'\b'",
    r'"src\new.py"': r"'\n'",
    r'"..\temp"': r"'\t'",
    r'"logs\2030"': r"'\203'",
    r'"bin\x64"': r"'\x64'",
    '"“ceo@example.com”"': "curly quotes",
    r'"%APPDATA%\tool"': r"'\t'",
    r'"\\server\share"': r"'\\'",
}
MISREAD_BARE = {
    "“ceo@example.com”": "straight quotes",
    "‘ceo’": "straight quotes",
    "«ceo»": "straight quotes",
    "ʼceo@x yʼ": "straight quotes",
    "`ceo@example.com`": "straight quotes",
    "/repo // the checkout": "a comment starts with '#'",
    "/repo //checkout": "a comment starts with '#'",
    "/repo /* checkout */": "a comment starts with '#'",
    "500 // five hundred": "a comment starts with '#'",
    "/repo;": "';'",
    "https://example.com/#top": "cut short by '#'",
    "/re\u200bpo": "U+200B",
}
# As it is written, the value that release 1.0 read, and words of the warning.
DOUBTFUL_STRINGS = [
    (r'"BEGIN\nend"', "BEGIN\nend", r"'\n'"),
    (r'"Q:\nwhy"', "Q:\nwhy", r"'\n'"),
    (r'"for x in y:\n  pass"', "for x in y:\n  pass", r"'\n'"),
    (r'"cd ..\nls"', "cd ..\nls", r"'\n'"),
    (r'"CORP\tom"', "CORP\tom", r"'\t'"),
    (r'"*\.env"', r"*\.env", "keeps the backslash"),
    ('"a\tb"', "a\tb", "a tab"),
    ('"\u202e"', "\u202e", "U+202E"),
    ('"*\u200b*"', "*\u200b*", "U+200B"),
    ('"1\ufe0f\u20e3"', "1\ufe0f\u20e3", "U+FE0F"),
    ('"\u05e9\u05dc\u200f"', "\u05e9\u05dc\u200f", "U+200F"),
    ('"caf\ufffd"', "caf\ufffd", "U+FFFD"),
    ('"c\u0435o@example.com"', "c\u0435o@example.com", "cyrillic"),
    ('"ceo\uff20example.com"', "ceo\uff20example.com", "fullwidth"),
    ('"/etc/con\ufb01g"', "/etc/con\ufb01g", "ligature"),
    ('"\u2013force"', "\u2013force", "en dash"),
    ("'O''Brien'", "OBrien", "joins two strings"),
]
DOUBTFUL_BARE = [
    ("/repo//checkout", "/repo//checkout", "a comment starts with '#'"),
    ("/mnt //server/share", "/mnt //server/share", "a comment starts with '#'"),
    ("git checkout -- .", "git checkout -- .", "a comment starts with '#'"),
    ("DROP TABLE users;", "DROP TABLE users;", "';'"),
    ("/a,/b", "/a,/b", "','"),
    ("Ann O’Brien", "Ann O’Brien", "'’'"),
    ("`", "`", "'`'"),
    ("/repo# the checkout", "/repo", "cut short by '#'"),
]
MEANT = {
    "/repo": "/repo",
    "/repo  # the checkout": "/repo",
    "Ann Lee": "Ann Lee",
    "https://example.com/a": "https://example.com/a",
    r"C:\new": r"C:\new",
    r'r"C:\new"': r"C:\new",
    r'"C:\\new"': r"C:\new",
    r'"C:\Windows"': r"C:\Windows",
    r'"\n"': "\n",
    r'"a\nb\r\n"': "a\nb\r\n",
    r'"C:\x0anext"': "C:\nnext",
    r'"\\maketitle\nIt begins"': "\\maketitle\nIt begins",
    r'"\nBcc:"': "\nBcc:",
    r'"\u200b"': "\u200b",
    r'"say \"hi\""': 'say "hi"',
    '"it’s"': "it’s",
    '"new \U0001fae9, private \uf8ff"': "new \U0001fae9, private \uf8ff",
    '"Москва, 東京（本社）, 5 μm"': "Москва, 東京（本社）, 5 μm",
    '"a // b"': "a // b",
    r'"line1\nline2"': "line1\nline2",
    r'"Dear all,\nplease see\tbelow"': "Dear all,\nplease see\tbelow",
    r'"\nimport os"': "\nimport os",
    r'"{} \;"': r"{} \;",
    r'"Q:\nA:"': "Q:\nA:",
    '"long " "text"': "long text",
    "git push origin main --force": "git push origin main --force",
    "Hello there!": "Hello there!",
    '"\u26a0\ufe0f \U0001f469\u200d\U0001f4bb"': "\u26a0\ufe0f \U0001f469\u200d\U0001f4bb",
    '"\u0645\u06cc\u200c\u0631\u0648\u0645"': "\u0645\u06cc\u200c\u0631\u0648\u0645",
    '"山田\u3000太郎"': "山田\u3000太郎",
}


@pytest.mark.parametrize(("value", "words"), (MISREAD_STRINGS | MISREAD_BARE).items())
def test_a_misread_value_is_refused_at_its_line(value, words):
    with pytest.raises(ContractError) as caught:
        contract(f"{RULES}let boss = {value}\n")
    assert caught.value.diagnostics[0].at.line == 3
    assert words in str(caught.value)


@pytest.mark.parametrize("value", MISREAD_STRINGS)
def test_so_is_the_same_string_in_a_condition(value):
    with pytest.raises(ContractError, match="this condition"):
        contract(f'deny t when args.v in ["x", {value}]')


@pytest.mark.parametrize(("written", "value", "words"), DOUBTFUL_STRINGS + DOUBTFUL_BARE)
def test_a_value_that_may_be_meant_works_as_in_release_1_0_with_a_warning(written, value, words):
    source = f"{RULES}let boss = {written}\n"
    assert decision(source, args={"v": value}).verdict == "deny"
    assert decision(source, args={"v": "other"}).verdict == "allow"
    told = contract(source).doubts()
    assert ":3:1: warning: a rule reads 'boss'" in told and words in told


@pytest.mark.parametrize(("written", "value", "words"), DOUBTFUL_STRINGS)
def test_so_does_the_same_string_in_a_condition(written, value, words):
    source = f'allow t\ndeny t when args.v in ["x", {written}]'
    assert decision(source, args={"v": value}).verdict == "deny"
    assert words in contract(source).doubts()


@pytest.mark.parametrize(
    ("line", "severity"),
    [('deny "send\u200b"', "error"), ('capability "s\u0435nd" is egress', "warning")],
)
def test_a_pattern_is_read_in_the_same_way(line, severity):
    (found,) = check(parse(line))
    assert (found.severity, found.message[:12]) == (severity, "this pattern")


@pytest.mark.parametrize(("written", "value"), MEANT.items())
def test_a_value_that_is_meant_still_matches(written, value):
    assert decision(f"{RULES}let boss = {written}", args={"v": value}).verdict == "deny"
    assert decision(f"{RULES}let boss = {written}", args={"v": "other"}).verdict == "allow"


@pytest.mark.parametrize(
    "source",
    [
        r'deny t when args.path == "logs\today"',
        r'deny t when args.n > 1 and glob(args.file, "*\temp*")',
        r'let place = "logs\today"' + "\ndeny t when within(args.p, place)",
    ],
)
def test_what_reads_a_value_can_show_that_it_is_mistyped(source):
    with pytest.raises(ContractError):
        contract(source)


@pytest.mark.parametrize(
    "source",
    [
        r'deny t when args.path == "my logs\today"',
        r'let place = "my logs\today"' + "\ndeny t when within(args.p, place)",
        'deny t when args.v in ["a" "b"]',
    ],
)
def test_what_reads_a_value_can_cast_doubt_on_it(source):
    assert [each.severity for each in check(parse(source))] == ["warning"]


@pytest.mark.parametrize(
    ("condition", "severities"),
    [
        (r'args.v == "logs\today"', ["warning"]),
        (r'within(args.path, "/repo") and "\nimport os" in args.text', []),
        (r'"\n" in args.path', []),
        (r'args.v == "logs\\today"', []),
    ],
)
def test_an_escape_that_could_be_meant_either_way_is_only_warned_of(condition, severities):
    assert [each.severity for each in check(parse(f"deny t when {condition}"))] == severities


def test_text_that_no_rule_reads_is_left_alone():
    assert not check(parse('let motto = “hi” // there\nallow t when args.v == 1 reason "C:\\new"'))


@given(st.text())
def test_any_text_has_a_spelling_that_passes(text):
    source = f"{RULES}let boss = {literal(text)}"
    assert decision(source, args={"v": text}).verdict == "deny"
    assert not check(parse(source))


@pytest.mark.parametrize(("written", "sent"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
@pytest.mark.parametrize(
    "test",
    [
        "args.p == root",
        "args.p in [root]",
        "root in args.p",
        "[args.p] == [root]",
        "within(args.p, root)",
        "path(args.p) == root",
        'glob(args.p, root + "*")',
        "lower(args.p) == root",
        "argv(args.p)[0] == root",
        "has(args[root])",
        'called("t", prev.args.p == root)',
        'last("t", prev.args.p == root)',
    ],
)
def test_the_other_unicode_form_meets_a_deny_and_no_allow(written, sent, test):
    def verdict(rules, text):
        args = {"p": text, text: 1}
        source = f'let root = "{written}"\n{rules} when {test}'
        return decision(source, args=args, earlier=[("t", args)]).verdict

    assert [verdict("allow t\ndeny t", text) for text in (sent, "/e\u0301")] == ["deny", "allow"]
    assert [verdict("allow t", text) for text in (sent, written)] == ["deny", "allow"]


def test_an_allow_can_name_both_forms():
    source = f'allow t when within(args.p, "{COMPOSED}") or within(args.p, "{DECOMPOSED}")'
    for root in (COMPOSED, DECOMPOSED):
        assert decision(source, args={"p": f"{root}/e\u0301"}).verdict == "allow"
