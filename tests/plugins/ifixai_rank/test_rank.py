import json
import shlex

import pytest

import ifixai
from ifixai import UsageError
from ifixai._cli.main import main
from ifixai_rank import rank
from tests.support.boards import scored, write_table
from tests.support.browser import chromium
from tests.support.logs import sample, write_log

THREE = {"elm": "10" * 20, "oak": "1" * 38 + "00", "ash": "01" * 19 + "00"}


@pytest.fixture(autouse=True)
def _work_here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ranked(tmp_path, rows, **settings):
    return rank(write_table(tmp_path / "results.csv", rows), **settings)


def places(task):
    return [(m["model"], m["best_rank"], m["worst_rank"]) for m in task["models"]]


def test_models_come_best_first_with_the_ranks_they_could_hold(tmp_path):
    result = ranked(tmp_path, scored(THREE))
    (task,) = result["tasks"]
    assert places(task) == [("oak", 1, 1), ("elm", 2, 3), ("ash", 2, 3)]
    assert (task["n"], task["models"][0]["score"], result["not_comparable"]) == (40, 0.95, [])
    (close,) = task["neighbours"]
    assert (close["a"], close["b"], close["epochs_help"]) == ("elm", "ash", None)
    assert close["questions_needed"] > 10_000 and 0.3 < task["smallest_difference"] < 0.6


@pytest.mark.parametrize(("second", "helps"), [("10" * 20, False), ("01" * 20, True)])
def test_epochs_are_averaged_first_and_help_only_against_luck(tmp_path, second, helps):
    other = "1100" * 10 if not helps else "1001" * 10
    rows = scored({"oak": "10" * 20, "elm": "1100" * 10}, epoch=1)
    (task,) = ranked(tmp_path, rows + scored({"oak": second, "elm": other}, epoch=2))["tasks"]
    assert (task["n"], task["neighbours"][0]["epochs_help"]) == (40, helps)


def test_a_lead_that_comes_from_one_group_is_not_shown(tmp_path):
    rows = scored({"oak": "1" * 60, "elm": "0" * 10 + "1" * 50})
    assert places(ranked(tmp_path, rows)["tasks"][0])[0] == ("oak", 1, 1)
    grouped = [row | {"group": f"topic {int(row['id'][1:]) // 10}"} for row in rows]
    (task,) = ranked(tmp_path, grouped)["tasks"]
    assert (places(task)[0], task["unit"], task["units"]) == (("oak", 1, 2), "group", 6)
    assert task["groups"][0] == {"group": "topic 0", "n": 10, "scores": {"oak": 1, "elm": 0}}


def test_lost_scores_are_said_and_do_not_win_a_place(tmp_path):
    result = ranked(
        tmp_path, scored({"oak": "1" * 20 + " " * 10, "elm": "1" * 19 + "0" + "1" * 10})
    )
    assert "Only 20 of 30 questions" in result["not_comparable"][0]
    assert result["tasks"][0]["doubts"] == [
        "elm could pass oak (0.950 to 0.967 against 0.667 to 1.000)"
    ]


def test_a_short_run_is_left_out_and_does_not_shrink_the_test(tmp_path):
    result = ranked(tmp_path, scored(THREE | {"fir": "111"}))
    assert result["tasks"][0]["n"] == 40 and "fir is left out" in result["not_comparable"][0]


def test_shuffled_questions_are_paired_by_their_text(tmp_path):
    def rows(model, order):
        return [{"model": model, "input": f"Is {n} odd?", "score": n % 2} for n in order]

    result = ranked(tmp_path, rows("oak", range(20)) + rows("elm", range(19, -1, -1)))
    (task,) = result["tasks"]
    assert (task["n"], task["neighbours"][0]["smallest_difference"]) == (20, None)
    assert result["not_comparable"] == []


def test_a_question_that_changed_is_left_out(tmp_path):
    rows = [row | {"input": f"What is {row['id']}?"} for row in scored(THREE)]
    rows[-1]["input"] = "Something else?"
    result = ranked(tmp_path, rows)
    assert result["tasks"][0]["n"] == 39
    assert "ash: 1 of its ids stand for other questions" in result["not_comparable"][0]


def test_tasks_count_alike_in_the_overall_order(tmp_path):
    rows = scored({"oak": "1" * 10, "elm": "0" * 8 + "11"}, task="small")
    rows += scored({"oak": "10" * 50, "elm": "1110" * 25}, task="large")
    overall = ranked(tmp_path, rows + scored({"oak": "11"}, task="alone"))["overall"]
    assert [(m["model"], m["score"]) for m in overall["models"]] == [("oak", 0.75), ("elm", 0.475)]
    assert (overall["tasks"], overall["tasks_left_out"]) == (["small", "large"], ["alone"])


def test_inspect_logs_with_a_retry_other_settings_and_damage(tmp_path, capsys):
    def log(name, model, values, created="2026-01-05T10:00:00Z", **run):
        samples = [sample(n, value) for n, value in enumerate(values)]
        run |= {"model": model, "task_id": model, "created": created}
        write_log(tmp_path / "logs" / name, samples, eval=run)

    log("a-first.eval", "oak", "IIII", "2026-01-05T09:00:00Z")
    log("a.eval", "oak", "CCCC")
    log("b.eval", "elm", "CCCC", model_generate_config={"temperature": 1.0})
    result = rank(tmp_path / "logs")
    assert [m["score"] for m in result["tasks"][0]["models"]] == [1, 1]
    assert "elm: XRN002" in result["not_comparable"][0] and main(["rank", "logs"]) == 1
    (tmp_path / "logs" / "c.eval").write_bytes(b"PK")
    capsys.readouterr()
    assert main(["rank", "logs"]) == 3
    assert capsys.readouterr().out.startswith("Some results are missing.\n  - logs/c.eval cannot")


def test_tables_that_name_no_model_go_by_their_files(tmp_path):
    for name, scores in (("oak.csv", "111"), ("elm.csv", "100")):
        (tmp_path / name).write_text("\n".join(["score", *scores]))
    assert places(rank(["oak.csv", "elm.csv"])["tasks"][0]) == [
        ("oak.csv", 1, 2),
        ("elm.csv", 1, 2),
    ]
    with pytest.raises(UsageError, match="two models on one task"):
        rank("oak.csv")
    with pytest.raises(UsageError, match="no score scor"):
        rank(["oak.csv", "elm.csv"], score="scor")


@pytest.mark.parametrize(("command", "name"), [("rank", "ranking"), ("questions", "questions")])
def test_a_signed_run_holds_the_result_and_the_files_digest(tmp_path, capsys, command, name):
    write_table(tmp_path / "results.csv", scored(THREE))
    assert main([command, "results.csv", "--json", "--out", "run"]) == 0
    printed, run = json.loads(capsys.readouterr().out), ifixai.read_run("run")
    assert run.attachment(run.results[0], name) == printed
    assert main(["verify", "run", "--file", "results.csv"]) == 0


def test_a_report_never_overwrites_a_result(tmp_path):
    before = write_table(tmp_path / "results.csv", scored(THREE)).read_bytes()
    assert main(["rank", "results.csv", "--report", "html=results.csv"]) == 4
    assert (tmp_path / "results.csv").read_bytes() == before


HOSTILE = "<img src=x> [a](http://b) @all |\x1b[2J"


def test_names_stay_text_in_a_terminal_and_in_markdown(tmp_path, capsys):
    from markdown_it import MarkdownIt

    write_table(tmp_path / "results.csv", scored(THREE | {HOSTILE: "1" * 40}))
    main(["rank", "results.csv", "--report", "console", "--report", "markdown=rank.md"])
    assert "\x1b" not in capsys.readouterr().out
    page = MarkdownIt().enable("table").render((tmp_path / "rank.md").read_text("utf-8"))
    assert page.count("<td>") == 4 * 5 and not any(x in page for x in ("<img", "<a ", "@all"))


@pytest.mark.service
def test_the_pages_pass_axe_on_a_phone_in_the_dark(tmp_path):
    from axe_playwright_python.sync_playwright import Axe

    write_table(tmp_path / "results.csv", scored(THREE | {HOSTILE: "1" * 39 + " "}))
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 720}, color_scheme="dark")
        for command, marks in (("rank", "circle"), ("questions", ".bars rect")):
            main([command, "results.csv", "--report", f"html={command}.html"])
            page.goto((tmp_path / f"{command}.html").as_uri())
            assert page.locator(marks).count() >= 4 and not page.locator("img").count()
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
            assert Axe().run(page).response["violations"] == []


def test_a_model_that_lacks_questions_is_named(tmp_path):
    said = json.dumps(ranked(tmp_path, scored(THREE | {"elm": "10" * 19})))
    assert "Some are missing for elm" in said
    assert "its stored" not in said


def test_the_command_that_shows_the_doubtful_samples_runs_as_printed(tmp_path, capsys):
    models = {"oak": "1" * 22 + "0" * 18, "elm": "1" * 20 + "0" * 20}
    rows = [
        row | {"question": f"What is {n} + 100?", "target": n + 100}
        for n, row in zip([*range(40)] * 2, scored(models), strict=True)
    ]
    for row in rows:
        is_right = row["score"] == "1" or row["model"] == "elm"
        row["said"] = f"**{row['target']}**" if is_right else "7"
    write_table(tmp_path / "my results.csv", rows)
    main(["rank", "my results.csv", "--columns", "output=said"])
    _, command = capsys.readouterr().err.split("To see the doubtful samples: ifixai ")
    assert main([*shlex.split(command), "--ids"]) == 0
    assert capsys.readouterr().out.strip().split(",") == [f"q{n}" for n in range(20, 40)]
