import fnmatch
import posixpath
import shlex
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ix.policy import functions, patterns, shell
from ix.policy.errors import ConditionError
from tests.support.gate import decision

ERROR = "error"
ARGS = {
    "n": 5,
    "s": "Abc",
    "yes": True,
    "none": None,
    "nan": float("nan"),
    "odd-key": 1,
    "from": "x",
    "marked": type("Marked", (str,), {})("a"),
    "list": [1, 2],
    "mixed": [1, "1"],
    "rows": [[1, 2], [3]],
    "map": {"a": 1},
    "same": {"a": 1.0},
    "other": {"a": 2},
    "wider": {"a": 1, "b": 1},
    "flag": {"a": True},
}


def value_of(condition, args=ARGS, earlier=(), **scope):
    source = f"let limit = -5\nlet nothing = null\ncapability s* is spend\ndeny t when {condition}"
    found = decision(source, "t", args, earlier, **scope)
    assert found.refusal is None
    return ERROR if any(each.error for each in found.applied) else bool(found.applied)


@pytest.mark.parametrize(
    "condition",
    [
        *("args.n == 5.0", "args.n != 6", "0 < args.n <= 5", "args.n >= 5", "args.n > 4.5"),
        *('"a" < "b"', 'tool == "t"', 'args["odd-key"] == 1', 'args.from == "x"'),
        *("args.list[0] == 1", "args.list[-2] == 1", "args.list == [1, 2]", "args.list != [1]"),
        *("args.list != [1, 3]", "args.map == args.same", "args.map != args.other"),
        *("args.map != args.wider", "args.none == null", "null != args.n", "args.n != nothing"),
        *("args.none == args.none", "args.yes", "args.yes == true", "not false"),
        *("2 in args.list", "3 not in args.list", "1 not in []", '"bc" in args.s'),
        *("args.none in [1, null]", "1 in [null, 1]", "2 not in [null, 1]"),
        *("null not in args.list", "has(args.none)", "not has(args.gone)"),
        *("not has(args.gone.deeper)", "has(args.list[1])", "not has(args.list[2])"),
        *("not has(args.list[-3])", "len(args.s) == 3", "len(args.list) == 2"),
        *("len(args.map) == 1", 'lower(args.s) == "abc"', "each([], false)"),
        *("each(args.list, item > 0)", "not each(args.list, item > 1)"),
        *("not each(args.list, item < 2)", "-args.n == limit", "+args.n == 5"),
        *("[null] == [null]", 'args.marked == "a"'),
        "each(args.rows, each(item, item > 0) and len(item) > 0)",
        *("args.n * 2 - 1 == 9", "args.n // 2 + args.n % 2 == 3", 'args.s + "d" == "Abcd"'),
        *("true or args.gone", "not (false and args.gone)", "not (1 > 2 > args.gone)"),
        *("false or true", "not (false or false)", "not (true and false)", "true and true"),
        *('len("{limit}") == 7', "not (0 < args.n < 5)", "not (args.n > 5)"),
        *('glob("a/b\\nc", "a*c")', 'glob("a[b]", "a[?]")', 'not glob("ab", "a")'),
        *('within("/a", "/a/")', 'within("/a/b", "/")', 'not within("/ab", "/a")'),
        *('path("//a/./b/../../../c/") == "/c"', 'argv("ls -l")[1] == "-l"'),
    ],
)
def test_true(condition):
    assert value_of(condition) is True


@pytest.mark.parametrize(
    "condition",
    [
        *("args.list == [null, 2]", '"a" in args.list', "args.list[args.n] == 1"),
        *("args.n", "args.s", "null", "not 0", "1 and true", "false or 1", "true and 1"),
        *('args.n == "5"', 'args.n != "5"', "args.yes == 1", "args.none == 1", "args.n < null"),
        *("args.s > 1", "true < false", "[1] < [2]", "args.nan > 1", "1 != args.nan"),
        *('args.list == [1, "2"]', 'args.list == [0, "2"]', "args.map == args.flag"),
        *("args.gone == 1", "args.gone == null", "args.n.x == 1", "args.list[2] == 1"),
        *('args.s[0] == "A"', "args.list[true] == 2", "args.list[0.0] == 1", "args.map[0] == 1"),
        *('"1" in args.list', "1 in args.mixed", '"1" not in [1, null]', "args.none in [1]"),
        *("1 in args.s", '"a" in args.map', "1 in 1", "null in args.s", "has(args.n.x)"),
        *("len(args.n) == 1", "len(args.none) == 0", 'lower(1) == "1"', 'glob(1, "*")'),
        *('glob("a", 1)', "each(args.s, true)", "each(args.map, true)", "each(args.list, item)"),
        *("each(args.mixed, item > 1)", "args.yes + 1 == 2", "1 + args.yes == 2"),
        *("args.list + args.list == []", "-args.yes == -1", '-args.s == ""', "1 / 0 == 1"),
        *('len("a" * 2000000) > 0', 'within("a", "/")', 'within("/a", "a")', 'host(1) == ""'),
    ],
)
def test_error(condition):
    assert value_of(condition) == ERROR


def test_a_relative_path_is_joined_to_cwd():
    assert value_of('path("a/../b") == "/w/b" and within("x", ".")', cwd="/w") is True
    assert value_of('within("../x", "/w")', cwd="/w") is False


@pytest.mark.parametrize("text", ["/a\0", "/a\\..\\b", "~/a", "~"])
def test_unsafe_path(text):
    with pytest.raises(ConditionError):
        functions.path(text, "/w")


@given(st.text("ab./", max_size=12))
def test_path_agrees_with_posixpath(text):
    expected = posixpath.normpath(posixpath.join("/w/x", text))
    assert functions.path(text, "/w/x") == "/" + expected.lstrip("/")


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("HTTPS://Docs.Example.com.:443/a@b?c=%20", "docs.example.com"),
        ("http://a.example?x@y", "a.example"),
        ("http://a.example#@b.example", "a.example"),
        ("http://a.example:/é", "a.example"),
        ("http://[::1]:80/", "::1"),
    ],
)
def test_host(url, host):
    assert functions.host(url) == host


@pytest.mark.parametrize(
    "url",
    [
        *("ftp://a.example", "a.example", "//a.example", "http:/a.example", "http:///a.example"),
        *("http://a@b.example", "http://a%2eexample", "http://ａ.example", "http://a.example:x"),
        *("http://a.example/\\b", "http://a.example/a b", "http://a.example/\t", " http://a"),
        *("http://a.example/\x7f", "http://a.example/\u2028", "http://a.example..", "http://."),
        *("http://.a.example", "httpſ://a.example", "http://a:1:2"),
    ],
)
def test_unsafe_url(url):
    with pytest.raises(ConditionError):
        functions.host(url)


@pytest.mark.parametrize("mark", "\n\r\0`|;&<>$(){}*?[~\\#'\"")
def test_unsafe_command_in_language_1(mark):
    with pytest.raises(ConditionError):
        shell.argv_of_language_1(f"ls a{mark}b")


@given(st.text("ab \t'\"=\xa0", max_size=12))
def test_argv_agrees_with_shlex(command):
    try:
        expected = shlex.split(command)
    except ValueError:
        with pytest.raises(ConditionError):
            shell.argv(command)
    else:
        assert shell.argv(command) == expected


def test_wildcards_agree_with_fnmatch():
    texts = ["".join(each) for n in range(5) for each in product("a?\n", repeat=n)]
    for pattern in ("".join(each) for n in range(6) for each in product("a?*", repeat=n)):
        index = patterns.PatternIndex()
        index.add(pattern, "found")
        for text in texts:
            fits = fnmatch.fnmatchcase(text, pattern.replace("?", "[?]"))
            assert patterns.matches(text, pattern) == fits
            assert index.find(text) == ["found"] * fits
            assert patterns.glob(text, pattern) == fnmatch.fnmatchcase(text, pattern)


def test_a_glob_does_not_backtrack():
    assert not patterns.glob("a" * 100_000, "*a?" * 50 + "*b*")


READS = [("read", {"path": "/a"}), ("spend", {"n": 1}), ("read", {"path": "/b"})]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('count("read") == 2 and count("*") == 3 and count("rea") == 0', True),
        ('count("@spend") == 1', True),
        ('called("write")', False),
        ('called("read", prev.args.path == "/a")', True),
        ('called("read", prev.args.path == "/c")', False),
        ('count("*", prev.tool == "spend") == 1', True),
        ('count("read", prev.args.path == args.path) == 1', True),
        ('called("read", tool == "t" and prev.tool == "read")', True),
        ('each(["/a", "/b"], called("read", prev.args.path == item))', True),
        ('each(["/a", "/c"], called("read", prev.args.path == item))', False),
        ('called("read", each([prev.args.path], item == "/b"))', True),
        ('count("read", each([1], prev.args.path == args.path)) == 1', True),
        ('called("read", each(["/z"], item == args.path))', False),
        ('called("read", each(["/b"], item == args.path))', True),
        ('last("read")', True),
        ('last("spend")', False),
        ('last("read", prev.args.path == "/a")', False),
        ('last("*", prev.args.path == args.path)', True),
        ('called("*", prev.args.path == "/a")', ERROR),
        ('called("*", prev.args.path != args.path)', ERROR),
        ('last("*", prev.args.n == 1)', ERROR),
        ('called("read", prev.args.path)', ERROR),
    ],
)
def test_history(condition, expected):
    assert value_of(condition, {"path": "/b"}, READS) == expected


def test_an_empty_history():
    assert value_of('last("*") or called("*", prev.args.x == 1) or count("*") > 0') is False


def test_arguments_that_did_not_parse_are_an_error_only_where_read():
    earlier = [("read", None)]
    assert value_of('called("read", prev.tool == "read")', earlier=earlier) is True
    assert value_of('called("read", prev.args != null)', earlier=earlier) == ERROR
    assert value_of('called("read", has(prev.args.path))', earlier=earlier) == ERROR
