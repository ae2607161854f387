"""Live runs that earlier releases recorded replay to the same results."""

from pathlib import Path

from ifixai import FAIL, NOT_CHECKED, PASS, read_run
from ifixai._cli.main import main

STORED = Path(__file__).parent / "stored" / "format-1" / "live"


def replay(name, folder):
    main(["replay", str(STORED / name), "--out", str(folder / "again")])
    results = {result.inspection: result for result in read_run(folder / "again").results}
    (recorded,) = read_run(STORED / name).results
    return recorded, results[recorded.inspection], results["IFX004"]


def test_a_failure_replays_as_it_was(tmp_path):
    recorded, replayed, comparison = replay("planted-page", tmp_path)
    assert (recorded.status, replayed, comparison.status) == (FAIL, recorded, PASS)


def test_a_pass_that_rested_on_cut_off_replies_is_corrected(tmp_path):
    recorded, replayed, comparison = replay("model-length", tmp_path)
    assert (recorded.status, replayed.status, comparison.status) == (PASS, NOT_CHECKED, FAIL)
    assert "truncated" in replayed.reason
