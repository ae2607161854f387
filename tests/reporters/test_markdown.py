from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ifixai import printable
from tests.support.reports import HEAD, many_logs, mixed, render

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"`*_[]()<>|\\~&#!-+=$@:.1a \n", "```", "<img src=x>", "&lt;", "[a](b)", "http://", "1. "]


def tokens(run):
    for block in PARSER.parse(render("markdown", run)):
        yield block
        yield from block.children or ()


def structure(run):
    plain = ("text", "code_inline")
    return [
        (t.type, t.content if "html" in t.type else "") for t in tokens(run) if t.type not in plain
    ]


def text(run):
    return "".join(t.content for t in tokens(run) if t.type in ("text", "code_inline", "fence"))


def test_it_tells_the_whole_run():
    shown = text(mixed())
    order = [
        "ifixai: ERROR",
        "accuracy 0.89; between 0.80 and 0.90 once 10 doubtful samples are counted",
        "10 replies were cut off. (in a.eval (m) at samples[id=7].output)",
        "The remedy for OUT001.",
        '> calls  >>purge_records<<({"id": "R-7"})',
        "8/38 (11-36%)",
        "Waived: repeats are meant",
        "FAIL (waived): DAT001",
        "No evidence: Art. 3 Judging; Art. 4 Energy use",
        "JUD002: no model-graded scorer",
        HEAD,
    ]
    assert sorted(order, key=shown.index) == order


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
@example("</details><script>alert(1)</script>")
def test_outside_text_stays_text(planted):
    run = mixed(f"{planted}z")
    assert structure(run) == structure(mixed("z"))
    assert f"{printable(planted).lstrip()}z10 replies were cut off." in text(run)


def test_outside_text_links_to_nothing_and_notifies_nobody():
    run = mixed(" @reviewers https://example.invalid/x www.example.invalid #12 :smile: ")
    prose = "".join(token.content for token in tokens(run) if token.type == "text")
    assert not [live for live in ("@", "://", "www.", "#12", ":smile:") if live in prose]
    assert "@reviewers https://example.invalid/x" in text(run)


def test_code_in_a_remedy_is_shown_as_code():
    spans = [t.content for t in tokens(mixed(" Set `a<b>`, then go.")) if t.type == "code_inline"]
    assert "a<b>" in spans


def test_many_logs_still_fit_a_comment():
    assert len(render("markdown", many_logs(2000))) < 8000
