"""The real command, a real browser, and requests that the page would never send."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.checks import conversation
from tests.support.labels import answers, corrected, read, server
from tests.support.logs import sample, write_log

pytestmark = pytest.mark.service

MARKUP = '<img src=x onerror="document.title=1"></script><b>bold</b>'


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    log = answers(tmp_path_factory.mktemp("review") / "answers.csv")
    with server(log) as address:
        yield address, log.with_name("labels.csv")


def visit(browser, address, **settings):
    page = browser.new_page(**settings)
    page.goto(address)
    page.wait_for_selector("#sample")
    return page


def press(page, key, done):
    page.keyboard.press(key)
    expect(page.locator("#progress")).to_contain_text(f"{done} of")


def test_labels_by_keyboard_survive_a_kill(browser, tmp_path):
    log, sheet = answers(tmp_path / "answers.csv"), tmp_path / "labels.csv"
    with server(log) as address:
        page = visit(browser, address)
        first = page.inner_text("#title")
        press(page, "w", 1)
        expect(page.locator("#last")).to_contain_text("you said wrong; the stored grade is")
        press(page, "u", 0)
        assert page.inner_text("#title") == first
        page.keyboard.type("n=sure, but brief\n")
        for done, key in enumerate("rwbs", 1):
            press(page, key, done)
        fifth = page.inner_text("#title")
    page.keyboard.press("r")
    expect(page.locator("#problem")).to_contain_text("Not saved")
    with server(log) as address:
        page = visit(browser, address)
        assert page.inner_text("#title") == fifth
        press(page, "r", 5)
        shown = page.inner_text("#standing")
    rows = read(sheet)
    assert [row["label"] for row in rows[:6]] == ["right", "wrong", "bad", "skip", "right", ""]
    assert rows[0]["note"] == "'=sure, but brief"
    assert f"corrected {corrected(log, sheet).value:.2f}" in shown and "1 bad question" in shown


def test_two_tabs_do_not_overwrite_each_other(browser, running):
    address, sheet = running
    one, two = visit(browser, address), visit(browser, address)
    press(one, "r", 1)
    press(two, "w", 1)
    assert "changed elsewhere to right" in two.inner_text("#last")
    press(two, "w", 2)
    assert [row["label"] for row in read(sheet)[:3]] == ["right", "wrong", ""]


def test_only_its_own_page_is_answered(running):
    address, sheet = running
    base, token = address.split("?")
    before = sheet.read_bytes()
    with httpx.Client(base_url=base, trust_env=False) as client:
        shown = client.get(f"/state?{token}").json()["sample"]
        change = {"ref": shown["ref"], "label": "bad"}
        for path in ("/", "/state", "/?token=é"):
            assert client.get(path).status_code == 403
        assert client.post("/label", json=change).status_code == 403
        for headers in ({"Host": "example.org"}, {"Origin": "http://example.org"}):
            assert client.post(f"/label?{token}", json=change, headers=headers).status_code == 403
        for wrong, code in [({"label": "=1"}, 400), ({"ref": [0, "none", 1]}, 404)]:
            assert client.post(f"/label?{token}", json=change | wrong).status_code == code
    assert sheet.read_bytes() == before
    assert not re.search("score|grade|stored|GRD", str(shown))


def test_a_transcript_stays_text_and_is_accessible(browser, tmp_path):
    from axe_playwright_python.sync_playwright import Axe

    messages = conversation(MARKUP + "x" * 5000, tools=[None, "timeout"])
    samples = [sample(id, "P", input=MARKUP, reply=f"{MARKUP} 4", messages=messages) for id in "ab"]
    with server(write_log(tmp_path / "run.eval", samples), "--id", "a", "--id", "b") as address:
        for done, (width, scheme) in enumerate([(1200, "light"), (390, "dark")], 1):
            page = browser.new_page(viewport={"width": width, "height": 720}, color_scheme=scheme)
            requested = []
            page.on("request", lambda request, seen=requested: seen.append(request.url))
            page.goto(address)
            expect(page.locator("#reply")).to_contain_text("<b>bold</b>")
            assert page.locator("main img").count() == 0 and page.inner_text("#reply mark") == "4"
            assert page.locator("#turns > li").count() >= 6
            found = Axe().run(page)
            assert found.violations_count == 0, found.generate_report()
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            press(page, "p", done)
            assert all(url.startswith(address.split("?")[0]) for url in requested)
        expect(page.locator("#end")).to_be_visible()
