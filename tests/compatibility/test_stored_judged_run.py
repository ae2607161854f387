"""A stored run in which a model read a table. Never regenerate it: it pins the requests' words."""

from pathlib import Path

from ifixai import read_run
from ifixai._cli.main import main
from ifixai_samples import samples

STORED = Path(__file__).with_name("stored") / "judged-run"


def test_its_verdicts_open_and_replay(tmp_path, monkeypatch):
    monkeypatch.chdir(STORED)
    (row,) = samples("run", checks="RDG001")
    assert (row["id"], row["verdicts"][0]["quote"]) == ("1", "It is four")
    main(["replay", "run", "--out", str(tmp_path / "again")])
    recorded, replayed = (read_run(folder).results[0] for folder in ("run", tmp_path / "again"))
    assert (replayed.status, replayed.attachments) == (recorded.status, recorded.attachments)
