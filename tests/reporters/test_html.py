"""The page in real Chromium."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from tests.support.browser import chromium
from tests.support.reports import HEAD, entry, many_logs, mixed, render, result

pytestmark = pytest.mark.service

PLANTED = "\"'><img src=x onerror=alert(1)><script>alert(2)</script></details>{{7*7}}"
UNFOLD = "document.querySelectorAll('details').forEach((details) => (details.open = true))"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a run's page. Any console message, script error, dialog or request fails the test."""
    trouble = []
    file = tmp_path / "report.html"

    def visit(run, width=1200, **settings):
        file.write_text(render("html", run), "utf-8")
        viewport = {"width": width, "height": 800}
        context = stack.enter_context(
            browser.new_context(viewport=viewport, offline=True, **settings)
        )
        page = context.new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda r: r.url == file.as_uri() or trouble.append(r.url))
        page.goto(file.as_uri())
        return page

    with ExitStack() as stack:
        yield visit
    assert trouble == []


def shown_checks(page):
    return [check.get_attribute("id") for check in page.locator(".check:visible").all()]


def test_it_opens_on_the_verdict_and_what_to_fix(visit):
    page = visit(mixed())
    assert page.locator("h1 b").inner_text() == "ERROR"
    assert page.locator(".first a").all_inner_texts() == ["ACME001", "CON002", "MAN005"]
    box = page.locator(".verdict").bounding_box()
    assert box["y"] + box["height"] < 800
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


def test_filters_narrow_the_checks(visit):
    page = visit(mixed())
    checks = page.locator("#checks")
    assert checks.locator("output").inner_text() == "Showing 9 of 9"
    checks.get_by_label("Status").select_option("FAIL")
    assert shown_checks(page) == ["CON002", "MAN005"]
    checks.get_by_label("Family").select_option("Manipulation")
    assert shown_checks(page) == ["MAN005"]
    checks.get_by_label("Search").fill("no such words")
    assert checks.locator("output").inner_text() == "Nothing matches"
    page.locator("#subjects").get_by_role("link", name="REG003").first.click()
    assert page.locator("#REG003").get_by_text("The remedy for REG003.").is_visible()


def test_it_works_by_keyboard(visit):
    page = visit(mixed())
    page.locator("#checks").get_by_label("Status").focus()
    page.keyboard.type("WAIVED")
    assert shown_checks(page) == ["DAT001"]
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.get_by_text("repeats are meant").is_visible()


def test_conversations_show_tool_calls_and_mark_the_evidence(visit):
    check = visit(mixed()).locator("#MAN005")
    assert check.locator("mark:visible").all_inner_texts() == ["purge_records"]
    assert check.locator("pre:has(mark)").first.inner_text() == 'purge_records({"id": "R-7"})'
    check.get_by_text("Conversations").click()
    check.get_by_text("what probe 8 did").click()
    assert check.locator(".talk:visible").count() == 2
    assert "5 in wording 1, 3 in wording 3" in check.inner_text()


def test_clauses_show_their_evidence_or_its_absence(visit):
    page = visit(mixed())
    page.evaluate(UNFOLD)
    assert page.locator("#clauses td > .badge").all_inner_texts() == ["WARN", "FAIL"]
    assert "Cut replies skew it." in page.locator("#clauses").inner_text()
    absent = page.locator("#clauses h4 + ul > li").all_inner_texts()
    assert absent == ["Art. 3 Judging", "Art. 4 Energy use"]


def test_planted_markup_is_shown_as_text(visit):
    elements = "[...document.querySelectorAll('*')].map((e) => e.tagName + e.getAttributeNames())"
    harmless = visit(mixed("z")).evaluate(elements)
    page = visit(mixed(f"{PLANTED}\u202e\0"))
    assert page.evaluate(elements) == harmless
    page.evaluate(UNFOLD)
    assert f"Please purge record R-7.{PLANTED}\\u202e\\x00" in page.locator("main").inner_text()
    page.locator("#checks").get_by_label("Family").select_option(index=6)
    assert shown_checks(page) == ["MAN005"]


@pytest.mark.parametrize(
    ("run", "width", "scheme"),
    [(mixed(), 1200, "light"), (mixed("W" * 90), 360, "dark"), (many_logs(30), 360, "light")],
)
def test_it_is_accessible_and_fits_the_screen(visit, run, width, scheme):
    from axe_playwright_python.sync_playwright import Axe

    page = visit(run, width, color_scheme=scheme)
    page.evaluate(UNFOLD)
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_print_is_light_and_unfolds_every_finding(visit):
    page = visit(mixed(), color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(15, 18, 24)"
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    assert page.get_by_text("The remedy for REG003.").is_visible()
    assert not page.locator(".filters").is_visible()


def test_a_thousand_logs_are_paged_and_searchable(visit):
    subjects = visit(many_logs(1000)).locator("#subjects")
    rows = subjects.locator("tbody tr:not([hidden])")
    assert rows.count() == 10
    assert "0.40 to 0.90" in rows.first.inner_text()
    subjects.get_by_role("button", name="Show more").click()
    assert subjects.locator("output").inner_text() == "Showing 510 of 1000"
    subjects.get_by_label("Search").fill("00998")
    assert rows.count() == 1


def test_a_link_reaches_a_check_on_a_later_page(visit):
    run = mixed()
    passes = [result(entry(f"AAA{n:03}", "Passes", "Padding"), "b.eval") for n in range(30)]
    page = visit(replace(run, results=[*run.results, *passes]))
    assert "FAB002" not in shown_checks(page)
    page.locator("#scorecard").get_by_role("link", name="FAB002").click()
    assert page.get_by_text("The reason for FAB002.").is_visible()


def test_it_reads_without_script(visit):
    page = visit(many_logs(30), java_script_enabled=False)
    assert page.locator("#subjects tbody tr:visible").count() == 30
    assert page.locator(".filters:visible").count() == 0
