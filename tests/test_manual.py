"""The README and docs/ describe the product as it is."""

import csv
import re
import shlex
import shutil
from importlib.resources import files

import pytest

from ifixai._cli.parser import parse_command
from tests.support import ROOT, cli
from tests.support.generated import GENERATED

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
DEMO_LOGS = files("ifixai_providers.logs") / "demo"

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"))
    return [text for language, text in found if language in languages]


def commands(page):
    """The lines of shell blocks that call ifixai, as words, up to any pipe or redirection."""
    for block in blocks(page, "sh", "bash", "console"):
        for line in block.replace("\\\n", " ").splitlines():
            if call := re.match(r"(?:\$ )?(?:\w+=\S+ )*ifixai (.*?)(?: [|>&].*)?$", line):
                yield shlex.split(call[1], comments=True)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", GENERATED)
def test_a_generated_file_is_current(name):
    assert (ROOT / name).read_text(encoding="utf-8") == GENERATED[name](), "run `make docs`"


@every_page
def test_every_command_parses(page):
    for name, *words in commands(page):
        assert parse_command(name, words), name


@every_page
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), anchor


def linked_pages(page):
    return set(re.findall(r"\((?:docs/)?([\w-]+\.md)", page.read_text(encoding="utf-8")))


def test_the_readme_lists_every_page_but_the_guides_that_the_gate_lists():
    guides = {name for name in linked_pages(ROOT / "docs" / "gate.md") if name.startswith("gate-")}
    assert linked_pages(PAGES[0]) | guides == {page.name for page in PAGES[1:]}


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(DEMO_LOGS, tmp_path / "logs")
    return tmp_path


def test_the_readme_shows_real_output(folder):
    (block,) = blocks(PAGES[0], "console")
    call, *shown = block.splitlines()
    printed = cli(*shlex.split(call)[1:], cwd=folder / "logs").stdout.splitlines()
    assert [line for line in shown if line not in [*printed, "..."]] == []


def test_the_page_on_reports_shows_a_real_finding(folder):
    (finding,) = blocks(ROOT / "docs" / "reports.md", "text")
    assert finding in cli("ifixai", "run", "quiz.csv", cwd=folder / "logs").stdout


def test_a_baseline_keeps_a_build_passing_as_the_page_on_upgrading_says(folder):
    page = ROOT / "docs" / "upgrading.md"
    assert [cli("ifixai", *words, cwd=folder).returncode for words in commands(page)] == [0, 0]


def test_a_run_reaches_a_reviewer_as_the_manual_says(folder):
    page = ROOT / "docs" / "signed-runs.md"
    codes = [cli("ifixai", *words, cwd=folder).returncode for words in commands(page)]
    assert codes == [0, 2, 0, 0]
    assert (folder / "audit.html").exists()


def test_the_configuration_and_the_script_in_the_manual_work(folder):
    page = ROOT / "docs" / "command-line.md"
    (folder / "ifixai.yaml").write_text(*blocks(page, "yaml"))
    done = cli("ifixai", "run", cwd=folder)
    assert done.returncode == 0 and "The grader was down" in done.stdout
    assert (folder / "audit.html").exists()
    assert "SCO004 FAIL" in cli("python", "-c", *blocks(page, "python"), cwd=folder).stdout


def test_the_page_on_ranking_shows_real_output(tmp_path):
    """The key to question 40 is wrong, and no two models make the same mistake."""
    mistakes = {"oak": [39], "elm": range(1, 39, 2), "ash": [1, *range(2, 39, 2)]}
    rows = ["task,model,id,question,target,output,score"]
    for error, (model, wrong) in enumerate(mistakes.items(), 1):
        for n in range(1, 41):
            key, reply = 270 if n == 40 else 7 * n, 7 * n + error * (n in wrong)
            rows.append(f"arithmetic,{model},{n},What is {n} times 7?,{key},{reply},{key == reply}")
    (tmp_path / "results.csv").write_text("\n".join(rows))
    shown = blocks(ROOT / "docs" / "rank.md", "text")
    for command, block in zip(("rank", "questions"), shown, strict=True):
        assert block in cli("ifixai", command, "results.csv", cwd=tmp_path).stdout


def test_the_page_on_reviews_shows_a_real_corrected_score(folder):
    sheet = folder / "logs" / "labels.csv"
    cli("ifixai", "review", "quiz.csv", "--draw", "50", "--labels", sheet.name, cwd=sheet.parent)
    rows = list(csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines()))
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        for row in rows:
            is_right = row["target"].lower() in row["reply"].lower()
            writer.writerow(row | {"label": "right" if is_right else "wrong"})
    printed = cli("ifixai", "run", "quiz.csv", "--labels", sheet.name, cwd=sheet.parent).stdout
    assert blocks(ROOT / "docs" / "review.md", "text")[0] in printed
