import pytest

from ifixai import UsageError, audit, catalogue
from tests.support import cli
from tests.support.toy import command, statuses, toy


def check(id):
    return (
        f'@inspection("{id}", worst=FAIL)\ndef {id.lower()}(s):\n    "Title."\n    yield from ()\n'
    )


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("import absent_library", "ModuleNotFoundError"),
        ("def broken(:", "SyntaxError"),
        ("sys.exit(0)", "SystemExit"),
        ("assert False", "AssertionError"),
        ("x = 1", "holds no inspection"),
        (check("lower001"), "must be capitals"),
        (check("BAD001").replace('"Title."', "pass"), "docstring"),
        (check("BAD001").replace("FAIL", "PASS"), "WARN or FAIL"),
        (check("IFX001"), "the kernel"),
    ],
)
def test_a_broken_pack_is_an_error_that_names_it(site, source, said):
    site.pack(check("TOY001"))
    site.pack(source, "toy_broken", "2.5")
    run = audit([toy("a.toy")])
    assert (run.status, statuses(run)) == ("ERROR", {"TOY001": "PASS", "IFX003": "ERROR"})
    assert "toy_broken 2.5" in run.results[-1].reason
    assert said in run.results[-1].reason
    with pytest.raises(UsageError, match="toy_broken"):
        catalogue("toy")


def test_an_id_that_two_packs_claim_goes_to_neither(site):
    site.pack(check("TOY001") + check("TOY002"))
    site.pack(check("TOY001"), "toy_rival")
    run = audit([toy("a.toy")])
    assert statuses(run) == {"TOY002": "PASS", "IFX003": "ERROR"}
    assert "toy_pack" in run.results[-1].reason and "toy_rival" in run.results[-1].reason


def test_a_provider_name_that_two_packages_claim_is_an_error(site):
    site.pack(check("TOY001"))
    site.install("toy_rival", "provider = None", providers={"toy": "provider"})
    (result,) = audit([toy("a.toy")]).results
    assert result.status == "ERROR"
    assert "toy_rival" in result.reason and "toy_provider" in result.reason


def test_a_pack_without_a_kind_is_not_silently_unused(site):
    site.pack(check("TOY001"))
    site.install("toy_lost", "", inspections={"lost": ""})
    assert "<kind>.<pack>" in audit([toy("a.toy")]).results[-1].reason


def test_a_broken_reporter_is_named_and_leaves_the_run_and_the_other_reports(site):
    site.pack(check("TOY001") + "def report(run, out): sys.exit(0)", reporters={"bad": "report"})
    ended = command("run", toy("a.toy"), "--out", "run", "--report", "bad=x", "--report", "json")
    assert (ended.code, ended.json["status"]) == (3, "PASS")
    assert "bad report" in ended.err and "SystemExit" in ended.err
    assert command("verify", "run").code == 0


def test_list_gives_origin_and_version_and_fails_on_a_broken_plugin(site):
    site.pack(check("TOY001"), version="3.1")
    rows = command("list", "inspections", "--json").json["inspections"]
    (row,) = (row for row in rows if row["id"] == "TOY001")
    assert (row["origin"], row["version"], row["kinds"]) == ("toy_pack", "3.1", ["toy"])
    site.install("toy_broken", "1 / 0", judges={"bad": "judge"})
    ended = command("list", "judges")
    assert ended.code == 3 and "ZeroDivisionError" in ended.err


def test_a_log_run_imports_only_what_it_needs(tmp_path):
    code = (
        "import sys; from ifixai._cli.main import main; main(['run', 'absent.eval']);"
        "print(*sys.modules, file=sys.stderr)"
    )
    loaded = set(cli("python", "-c", code, cwd=tmp_path).stderr.split())
    assert "ifixai_inspections.logs" in loaded
    heavy = "inspect_ai pydantic httpx structlog jsonschema yaml fsspec asyncio jinja2 tqdm"
    assert not loaded & {*heavy.split(), "ifixai_inspections.live", "multiprocessing"}


def test_a_pack_for_a_kind_that_nothing_opens_is_an_error(site):
    site.pack(check("TOY001"))
    site.install("toy_typo", "", inspections={"toys.typo": ""})
    run = audit([toy("a.toy")])
    assert run.status == "ERROR" and "Did you mean toy?" in run.results[-1].reason
    assert command("list", "inspections").code == 3


def test_an_entry_point_may_name_one_inspection(site):
    source = "from ifixai import *\n" + check("TOY001") + check("TOY002")
    site.install("toy_one", source, inspections={"toy.one": "toy002"})
    assert statuses(audit([toy("a.toy")])) == {"TOY002": "PASS"}


def test_an_interrupted_report_says_where_the_run_is(site):
    source = check("TOY001") + "def report(run, out): raise KeyboardInterrupt"
    site.pack(source, reporters={"slow": "report"})
    ended = command("run", toy("a.toy"), "--out", "my run", "--report", "slow")
    assert ended.code == 3 and "ifixai report 'my run'" in ended.err


MADE_FROM_OPTIONS = """
def inspections_for(options):
    def body(toy):
        yield Finding("too " + options["flavour"])
    if "flavour" in options:
        yield Inspection(Entry(options["flavour"], "It is mild"), body)

@inspection("TOY001", worst=WARN)
def plain(toy):
    "It is plain."
    yield from ()
"""


def test_a_pack_may_make_inspections_from_a_runs_options(site):
    site.pack(MADE_FROM_OPTIONS)
    toy("a.toy", "x")
    assert command("run", "a.toy", "--flavour", "HOT001", "--select", "HOT", "--out", "r").code == 2
    assert "IFX004" not in command("replay", "r").out
    assert command("run", "a.toy").code == 0
    assert "TOY001 is taken" in command("run", "a.toy", "--flavour", "TOY001").err
