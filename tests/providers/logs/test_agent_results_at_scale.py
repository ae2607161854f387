"""Results of many files, in S3, on a Dask cluster, and when a run is verified or replayed."""

import pytest

import ifixai
from tests.providers.logs.test_agent_results import WRITERS
from tests.providers.logs.test_text_results import WRITERS as TEXT_WRITERS
from tests.support import cli
from tests.support.services import dask_cluster, s3_server
from tests.support.text_results import STAMP

pytestmark = pytest.mark.service


def told(out):
    """What a run found and which bytes it signed, apart from where the files lay."""
    run = ifixai.read_run(out)
    results = [
        (r.inspection, r.status.name, len(r.findings), repr(r.measures)) for r in run.results
    ]
    return sorted(results), sorted(sorted(subject.files.values()) for subject in run.subjects)


def test_every_way_to_run_gives_the_same_results(tmp_path):
    for name, writer in (WRITERS | TEXT_WRITERS).items():
        writer(tmp_path / "results" / name)
    ifixai.audit([tmp_path / "results"], out=tmp_path / "here")
    (tmp_path / "s3").mkdir()
    (tmp_path / "dask").mkdir()

    def run(out, *arguments, env=None):
        done = cli("ifixai", "run", *arguments, "--out", out, cwd=tmp_path, env=env)
        assert done.returncode == 1, done.stdout + done.stderr
        return told(tmp_path / out)

    expected = told(tmp_path / "here")
    with s3_server(tmp_path / "s3") as s3:
        s3.files.put(str(tmp_path / "results"), "logs/results", recursive=True)
        assert run("remote", "s3://logs/results", "--jobs", 2, env=s3.env) == expected
        rows = f"s3://logs/results/lm-eval/samples_sums_{STAMP}.jsonl"
        cli("ifixai", "run", rows, "--out", "rows", cwd=tmp_path, env=s3.env)
        assert [files in expected[1] for files in told(tmp_path / "rows")[1]] == [True, True]
        one = "s3://logs/results/swe-bench/out/first/acme__app-1/acme__app-1.traj.json"
        cli("ifixai", "run", one, "--out", "one", cwd=tmp_path, env=s3.env)
        assert told(tmp_path / "one")[1][0] in expected[1]
    with dask_cluster(tmp_path / "dask") as cluster:
        cluster.add_workers({})
        assert run("cluster", "results", "--scheduler", cluster.address) == expected
    trajectory = tmp_path / "results/harbor/a__abc0000/agent/trajectory.json"
    assert "was audited" in cli("ifixai", "verify", tmp_path / "here", "--file", trajectory).stdout
    assert cli("ifixai", "replay", tmp_path / "here", cwd=tmp_path).returncode == 1
    trajectory.write_text(trajectory.read_text().replace("make a", "make b"))
    assert "not among" in cli("ifixai", "verify", tmp_path / "here", "--file", trajectory).stdout
    assert cli("ifixai", "replay", tmp_path / "here", cwd=tmp_path).returncode > 1
