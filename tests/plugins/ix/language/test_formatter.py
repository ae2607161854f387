import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ix
from ix import formatter
from tests.support.ix_language import programs, run, tokens

FILE = "contract.ix"


def formatted(source):
    return formatter.format_program(ix.parse(source))


@pytest.mark.parametrize(
    ("source", "canonical"),
    [
        ("", ""),
        ("\ufeff\r\n# only  \r\n", "# only"),
        ("if a{}else{}", "if a {\n}"),
        ("if a{}else{reply  1 +1}", "if a {\n} else {\n    reply 1 +1\n}"),
        ("send A.b  as  r  with ,a=1,b= x  y,", "send A.b as r with a = 1, b = x  y"),
        ("call t with ,", "call t"),
        ("assert 1 ===  2", "assert 1 ===  2"),
        ("deny\t@a  when  x>1  reason  'r'", "deny @a when x>1 reason 'r'"),
        ("require  human_approval  for  'a b'", "require human_approval for 'a b'"),
        ("capability  a*  is  b,c", "capability a* is b, c"),
        ("approver  lead  key  'k'", 'approver lead key "k"'),
        ("# top\nagent A{}\n# next\nagent B{}", "# top\nagent A {\n}\n\n# next\nagent B {\n}"),
        ("agent A{}\n\nreply 1", "agent A {\n}\nreply 1"),
        (
            "attempt t{handoff_contract  h  schema  s\nobligation o{falsify_if  'a  b'}}",
            "attempt t {\n    handoff_contract h schema s\n\n"
            "    obligation o {\n        falsify_if 'a  b'\n    }\n}",
        ),
        ("if a { reply 1 } # end", "if a {\n    reply 1\n}  # end"),
        ("if a { # open\n# last\n}", "if a {  # open\n    # last\n}"),
        ("if a # one\n{ # two\n}", "if a {  # one\n    # two\n}"),
        ("if a {\n} else { # why\nreply 1 }", "if a {\n} else {  # why\n    reply 1\n}"),
        ("if a { } else {\n# nothing yet\n}", "if a {\n} else {\n    # nothing yet\n}"),
        ("if a { } else { } # gone", "if a {\n}  # gone"),
        ("call t with a=b\\ ,c=1", "call t with a = b\\ , c = 1"),
        ("deny a when b\\  reason c", "deny a when b\\  reason c"),
        ('if a == """b"c"""\n{ reply 1 }', 'if a == """b"c"""\n{\n    reply 1\n}'),
        (
            "if a {if it's\n# one\n{ # two\n}}",
            "if a {\n    if it's\n    # one\n    {  # two\n    }\n}",
        ),
        ("if 'a\\\n{}", "if 'a\\\n{\n}"),
        ("if a\\\n{}", "if a\\ {\n}"),
    ],
)
def test_canonical_form(source, canonical):
    assert formatted(source) == canonical + "\n"
    assert formatted(canonical) == canonical + "\n"


@given(programs(), st.randoms(use_true_random=True))
def test_formatting_is_idempotent_and_keeps_meaning_and_comments(program, random):
    words, source, comments = [*tokens(program), "}"], "", []
    for word, following in itertools.pairwise(words):
        joins = ["\n", "\r\n\n  ", " # %\n", "\n\t# %\r"]
        join = random.choice(joins + ["", " "] * 3 * bool({word, following} & {"{", "}"}))
        if "%" in join:
            comments.append(f"# note {len(comments)} '{{")
            join = join.replace("# %", comments[-1])
        source += word + join
    text = formatted(source)
    assert formatted(text) == text
    assert [
        line[line.index("# note") :] for line in text.split("\n") if "# note" in line
    ] == comments
    before, after = (run(each, inputs={"a": 1}) for each in (source, text))
    assert [event["kind"] for event in before.trace] == [event["kind"] for event in after.trace]
    for part in ("variables", "memory", "policies", "tool_results", "handoffs", "branches"):
        assert getattr(before, part) == getattr(after, part)


def test_check_ignores_line_ends_and_wins_over_write(ix_, tmp_path):
    assert ix_("format", FILE, "--check", source="reply 1\r\nreply 2\r").status == 0
    for source in ("reply 1", "\ufeffreply 1\n", "reply  1\n", ""):
        assert ix_("format", FILE, "--write", "--check", source=source)[:2] == (2, "")
        assert (tmp_path / FILE).read_text() == source


def test_write_keeps_mode_and_links(ix_, tmp_path):
    real = tmp_path / "real.ix"
    real.write_bytes(b"let a=1\r\n")
    real.chmod(0o640)
    (tmp_path / FILE).symlink_to(real)
    assert ix_("format", FILE, "--write").status == 0
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"let a = 1\n", 0o640)
    assert (tmp_path / FILE).is_symlink()


@pytest.mark.parametrize("wrong", ["allow a", "deny b", "deny a # c", "deny"])
def test_output_that_is_another_program_is_never_written(ix_, tmp_path, monkeypatch, wrong):
    monkeypatch.setattr(formatter, "_code", lambda statement: wrong)
    done = ix_("format", FILE, "--write", source="deny  a")
    assert (done.status, "cannot format" in done.err) == (2, True)
    assert (tmp_path / FILE).read_text() == "deny  a"
