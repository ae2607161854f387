"""Rules that are valid, and would let through what they were written to stop."""

import pytest

import ix
from tests.support.gate import ANY_KEY, WORKED


def hints(source):
    found = ix.check(ix.parse(source.replace("KEY", ANY_KEY)))
    assert all(each.severity == "warning" for each in found)
    return [each.hint for each in found]


@pytest.mark.parametrize(
    ("slip", "hint", "meant"),
    [
        ('host(args.u) == "https://a.example"', "host alone", 'host(args.u) == "a.example"'),
        ('"a.example:80" != host(args.u)', "host alone", '"::1" != host(args.u)'),
        ("host(args.u) == site", "lower case", "args.u == site"),
        ('host(args.u) in ["b", "*.example"]', "wildcard", 'glob(host(args.u), "*.example")'),
        ('"DROP" in lower(args.q)', "lower case", '"drop" in lower(args.q)'),
        ('lower(args.q) not in ["A"]', "lower case", 'lower(args.q) not in "aA"'),
        ('glob(path(args.p), ".env")', "absolute", 'glob(path(args.p), "*/.env")'),
        ('path(args.p) == ".env"', "absolute", '".env" in path(args.p)'),
        ('glob(path(args.p), "*/.git/")', "final '/'", 'path(args.p) == "/"'),
        ('glob(args.p, "*.{pem,key}")', "only * and ?", 'glob(args.p, "{*}")'),
        ('called("t", path(prev.args.p) == "a")', "absolute", 'called("t", prev.args.p == "a")'),
    ],
)
def test_a_test_that_cannot_match(slip, hint, meant):
    start = 'let site = "A.example"\nallow *\ndeny t when '
    (given,) = hints(start + slip)
    assert hint in given
    assert hints(start + meant) == []


@pytest.mark.parametrize(
    "line",
    [
        "deny NAME when args.force",
        "require human_approval for NAME",
        "capability NAME is risky",
        'deny t when called("NAME")',
    ],
)
def test_a_misspelt_tool(line):
    start = 'approver lead key "KEY"\nallow t\nallow write_file\n'
    assert hints(start + line.replace("NAME", "wirte_file")) == ["did you mean 'write_file'?"]
    for name in "write_file", "write_*", "read_file":
        assert hints(start + line.replace("NAME", name)) == []


@pytest.mark.parametrize(
    "source",
    [
        WORKED,
        "allow read_file\ndeny read_files",
        "allow read_file\nallow read*\ndeny read_files when args.all",
        "capability read_files is safe\nallow @safe\nallow read_file",
    ],
)
def test_sound_rules_get_no_warning(source):
    assert hints(source) == []
