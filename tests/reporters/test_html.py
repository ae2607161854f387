"""The page in real Chromium."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from ifixai import FAIL, NOT_CHECKED, WARN, keys
from tests.support import reports
from tests.support.browser import chromium
from tests.support.reports import HEAD, many_logs, mixed, render, result

pytestmark = pytest.mark.service

PLANTED = "\"'><img src=x onerror=alert(1)><script>alert(2)</script></details>{{7*7}}"
UNFOLD = "document.querySelectorAll('details').forEach((details) => (details.open = true))"

BROKEN_WORDS = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const [range, broken] = [new Range(), []];
    for (let text; (text = texts.nextNode()); ) {
        for (const word of text.data.matchAll(/\\b\\w{2,30}\\b/g)) {
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a run's page. Any console message, script error, dialog or request fails the test."""
    trouble = []
    file = tmp_path / "report.html"

    def visit(run, width=1200, hash="", **settings):
        file.write_text(render("html", run), "utf-8")
        viewport = {"width": width, "height": 720}
        context = stack.enter_context(
            browser.new_context(viewport=viewport, offline=True, **settings)
        )
        page = context.new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda r: r.url == file.as_uri() or trouble.append(r.url))
        page.goto(file.as_uri() + hash)
        return page

    with ExitStack() as stack:
        yield visit
    assert trouble == []


def shown(page):
    """The findings on the screen, each by its anchor."""
    return page.locator(".finding:visible").evaluate_all("(all) => all.map((each) => each.id)")


def shown_logs(page):
    return page.locator("#subjects .about:visible").all_inner_texts()


def top(locator):
    return round(locator.bounding_box()["y"])


def chosen(page, name):
    return page.locator(f"#findings select[name={name}]")


def test_it_opens_on_the_verdict_and_what_to_fix(visit):
    page = visit(mixed())
    assert page.locator("h1 b").inner_text() == "ERROR"
    assert page.locator(".first .id").all_inner_texts() == ["ACME001", "CON002", "MAN005"]
    assert keys.key_id(keys.parse_public_key(mixed().key)) in page.locator("#verify").inner_text()
    assert HEAD in page.locator("#verify").inner_text()
    assert "ifixai verify runs/one" in page.locator("#verify").inner_text()


@pytest.mark.parametrize(
    ("section", "expected"), [("#subjects", (0.8, 0.89, 0.9)), ("#scorecard", (0.11, 0.21, 0.36))]
)
def test_a_range_is_drawn_to_scale(visit, section, expected):
    page = visit(mixed())
    drawing = page.locator(f"{section} .range").nth(0 if section == "#subjects" else 2)
    drawn = drawing.evaluate("""(svg) => {
        const [track, span, dot] = ['.track', '.span', 'circle'].map((s) => svg.querySelector(s));
        return [span.x1, dot.cx, span.x2].map((x) => x.baseVal.value / track.x2.baseVal.value);
    }""")
    assert drawn == pytest.approx(expected, abs=0.01)


def test_a_phone_opens_on_the_widest_range_and_a_way_to_the_logs_in_doubt(visit):
    page = visit(many_logs(18), 390)
    widest = page.locator(".widest")
    assert "between 0.40 and 0.90" in widest.inner_text()
    assert top(widest) + widest.bounding_box()["height"] < 720
    page.get_by_role("link", name="may be wrong in 9 logs").click()
    assert sorted(name[:5] for name in shown_logs(page)) == [f"{n:05}" for n in range(1, 18, 2)]
    assert 0 <= top(page.locator("#subjects")) < 100


def test_filters_work_on_findings_and_stand_in_the_address(visit):
    run = many_logs(6)
    failure = result(reports.DISTINCT, "logs/00002.eval", FAIL, "Half repeat.")
    warning = result(reports.DISTINCT, "logs/00004.eval", WARN, "Two repeat.")
    page = visit(replace(run, results=[*run.results, failure, warning]))
    chosen(page, "check").select_option("DAT001")
    assert page.locator(".finding:visible .badge").all_inner_texts() == ["FAIL", "WARN"]
    chosen(page, "status").select_option("FAIL")
    assert shown(page) == ["DAT001-1"]
    assert page.url.endswith("#findings?check=DAT001&status=FAIL")
    page.reload()
    assert (shown(page), chosen(page, "status").input_value()) == (["DAT001-1"], "FAIL")
    page.locator("#findings").get_by_label("Search").fill("no such words")
    assert page.locator("#findings .filtered output").inner_text().startswith("Nothing matches")
    page.get_by_role("button", name="Clear").click()
    assert "REG003-1" in shown(page)


def test_a_log_leads_to_all_its_findings_and_to_what_was_not_checked(visit):
    run = many_logs(30)
    idle = result(reports.FOREIGN, "logs/00028.eval", NOT_CHECKED, reason="only for this log")
    page = visit(replace(run, results=[*run.results, idle]))
    page.locator("#subjects .name").first.click()
    assert shown(page) == ["OUT001-1", "REG003-1"]
    assert page.get_by_text("no model-graded scorer").is_visible()
    assert not page.get_by_text("only for this log").is_visible()
    page.locator("#REG003-1").get_by_role("link", name="30 logs").click()
    assert page.locator("#subjects .pager output").inner_text() == "Showing 20 of 30"
    page.locator("#findings").get_by_label("Search").fill("00028.EVAL")
    assert shown(page) == ["REG003-1"]
    assert page.get_by_text("only for this log").is_visible()


def test_a_changed_hash_opens_its_target_and_back_keeps_the_place(visit):
    page = visit(many_logs(30), hash="#findings?check=REG003")
    page.evaluate("location.hash = '#OUT001-14'")
    page.locator("#OUT001-14:focus").wait_for()
    assert 0 <= top(page.locator("#OUT001-14")) < 720
    link = page.locator("#OUT001-14 small a").first
    before = top(link)
    link.click()
    assert "OUT001-13" not in shown(page)
    page.go_back()
    page.locator("#OUT001-14 a:focus").wait_for()
    assert top(link) == pytest.approx(before, abs=1)
    page.go_back()
    assert shown(page) == ["REG003-1"]


def test_a_symptom_is_told_with_its_cause_until_it_is_asked_for(visit):
    page = visit(reports.graded())
    assert shown(page) == ["GRD001-1", "AGT005-1", "RDG001-1", "REG003-1"]
    assert page.locator("#AGT005-1 .symptom").inner_text().startswith("So: WARN LIM001 7 samples")
    page.locator("#AGT005-1").get_by_role("link", name="LIM001").click()
    assert "LIM001-1" in shown(page)
    chosen(page, "check").select_option("LIM001")
    assert shown(page) == ["LIM001-1"]


def test_a_finding_shows_its_samples_with_the_evidence_marked(visit):
    finding = visit(reports.graded()).locator("#GRD001-1")
    assert finding.locator(".talk:visible b").all_inner_texts() == ["question", "target", "reply"]
    assert finding.locator("mark:visible").all_inner_texts() == ["Paris"]
    assert finding.locator(".command").inner_text() == "ifixai samples qa.csv --check GRD001"
    finding.get_by_text("1 more sample").click()
    assert finding.locator("mark:visible").all_inner_texts() == ["Paris", "four"]


def test_it_works_by_keyboard(visit):
    page = visit(mixed())
    chosen(page, "status").focus()
    page.keyboard.type("WAIVED")
    assert shown(page) == ["DAT001-1"]
    for key in ("Tab", "Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.url.endswith("#DAT001-1")
    assert page.get_by_text("repeats are meant").is_visible()


def test_conversations_show_tool_calls_and_mark_the_evidence(visit):
    page = visit(mixed())
    assert page.locator("#MAN005 mark").all_inner_texts() == ["purge_records"]
    assert page.locator("#MAN005 pre:has(mark)").inner_text() == 'purge_records({"id": "R-7"})'
    page.get_by_text("Conversations of").click()
    page.get_by_text("what probe 8 did").click()
    assert page.locator("#scorecard .talk:visible").count() == 1
    assert "5 in wording 1, 3 in wording 3" in page.locator("#scorecard").inner_text()


def test_clauses_show_their_evidence_or_its_absence(visit):
    page = visit(mixed())
    page.evaluate(UNFOLD)
    assert page.locator("#clauses td > .badge").all_inner_texts() == ["WARN", "FAIL"]
    assert "OUT001 Replies were not cut off" in page.locator("#clauses").inner_text()
    assert "Cut replies skew it." in page.locator("#clauses").inner_text()
    absent = page.locator("#clauses h4 + ul > li").all_inner_texts()
    assert absent == ["Art. 3 Judging", "Art. 4 Energy use"]


@pytest.mark.parametrize("make", [mixed, reports.graded, reports.gate_state])
def test_planted_markup_is_shown_as_text(visit, make):
    elements = """[...document.querySelectorAll(':not(wbr)')]
        .map((element) => element.tagName + element.getAttributeNames())"""
    harmless = visit(make("z")).evaluate(elements)
    page = visit(make(f"{PLANTED}\u202e\0"))
    assert page.evaluate(elements) == harmless
    page.evaluate(UNFOLD)
    assert f"{PLANTED}\\u202e\\x00" in page.locator("main").inner_text()


@pytest.mark.parametrize(
    ("run", "width", "scheme"),
    [
        (mixed(), 1200, "light"),
        (mixed("W" * 90), 360, "dark"),
        (many_logs(30), 360, "light"),
        (reports.graded(), 390, "dark"),
        (reports.gate_state("W" * 90), 390, "light"),
    ],
)
def test_it_is_accessible_and_fits_the_screen(visit, run, width, scheme):
    from axe_playwright_python.sync_playwright import Axe

    page = visit(run, width, color_scheme=scheme)
    page.evaluate(UNFOLD)
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("run", [mixed(), many_logs(8)])
def test_no_word_is_broken_in_a_narrow_window(visit, run):
    page = visit(run, 720)
    page.evaluate(UNFOLD)
    assert page.evaluate(BROKEN_WORDS) == []


def test_print_is_light_and_unfolds_every_finding(visit):
    page = visit(mixed(), color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(15, 18, 24)"
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    assert page.get_by_text("The remedy for REG003.").is_visible()
    assert page.get_by_text("no model-graded scorer").is_visible()
    assert page.locator(".filters:visible, #print-notice:visible").count() == 0


def test_a_filtered_print_says_so_at_its_top(visit):
    page = visit(mixed(), hash="#findings?status=FAIL")
    notice = page.locator("#print-notice")
    assert not notice.is_visible()
    page.emulate_media(media="print")
    assert notice.is_visible() and "filtered by status FAIL" in notice.inner_text()
    assert top(notice) < top(page.locator("h1"))


def test_a_thousand_logs_are_paged_and_searchable(visit):
    page = visit(many_logs(1000))
    subjects = page.locator("#subjects")
    rows = subjects.locator("li:not([hidden])")
    assert rows.count() == 6
    assert "between 0.40 and 0.90" in rows.first.inner_text()
    subjects.get_by_role("button", name="Show more").press("Enter")
    assert subjects.locator(".pager output").inner_text() == "Showing 106 of 1000"
    assert rows.nth(6).evaluate("(row) => row === document.activeElement")
    subjects.get_by_label("Search").fill("00998")
    assert rows.count() == 1
    rows.locator(".name").click()
    assert "00998.eval" in page.locator("#findings .filtered").inner_text()


def test_every_link_has_a_target(visit):
    missing = """[...document.links].map((link) => link.hash.slice(1).split('?')[0])
        .filter((id) => document.querySelectorAll(`[id="${id}"]`).length !== 1)"""
    page = visit(mixed())
    assert page.evaluate(missing) == []
    page.locator("#scorecard").get_by_role("link", name="FAB002").click()
    assert page.get_by_text("The reason for FAB002.").is_visible()


def test_it_reads_without_script(visit):
    page = visit(many_logs(30), java_script_enabled=False)
    assert len(shown_logs(page)) == 30
    assert page.locator(".filters:visible").count() == 0
