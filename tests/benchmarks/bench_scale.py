"""Many logs: two processes against one, ten times the logs, S3, and what a Dask client spends.

    python tests/benchmarks/bench_scale.py [CASE...] [--repeat N]

Every run is a whole process with all checks, signing and the console report. `jobs` needs two
idle cores, and `s3` needs micromamba, to install SeaweedFS. LOGS=5000,1000000 sets the sizes of
the `client` case, and PER_TASK=20 how many of its logs share a task and its questions.
"""

import os
import random
import sys
import tempfile
from functools import partial
from pathlib import Path

from bench_logs import HEADINGS, best, make_parser, measure, measure_audit, warm_up
from make_big_log import Source, write_log

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.support import cache_dir
from tests.support.services import Relay, aws_variables, dask_cluster, s3_server


def folder_of_logs(count, samples):
    """Runs of one task, each with other questions and ids."""
    folder = cache_dir("logs") / f"folder-{count}x{samples}"
    if not folder.exists():
        draft = folder.with_suffix(".part")
        draft.mkdir(exist_ok=True)
        source = Source(0)
        for seed in range(count):
            source.rng = random.Random(seed)
            with open(draft / f"{seed:05}.eval", "wb") as out:
                write_log(out, samples, "qa", "zstd", source)
        draft.rename(folder)
    return folder


def show(title, costs):
    print(f"\n{title:<36}{HEADINGS}")
    for name, cost in costs.items():
        print(f"  {name:<34}{cost}")
    return costs.values()


def jobs(repeat):
    folder = folder_of_logs(100, 400)
    runs = {f"--jobs {n}": lambda n=n: measure_audit(folder, "--jobs", n) for n in (1, 2)}
    one, two = show("100 logs of 400 samples", best(runs, repeat))
    print(f"Two processes are {one.wall / two.wall:.2f} times as fast.")


def many(repeat):
    folders = {f"{count:,} logs": folder_of_logs(count, 5) for count in (1_000, 10_000)}
    runs = {name: lambda f=f: measure_audit(f, "--jobs", 1) for name, f in folders.items()}
    few, more = show("Logs of 5 samples, --jobs 1", best(runs, repeat))
    print(f"Ten times the logs cost {more.cpu / few.cpu:.1f} times the CPU time.")


def s3(repeat):
    folder = folder_of_logs(200, 200)
    size = sum(path.stat().st_size for path in folder.iterdir())
    with tempfile.TemporaryDirectory() as data, s3_server(Path(data)) as server:
        server.files.put(f"{folder}/", "logs/bench/", recursive=True)
        runs = {
            "from disk": lambda: measure_audit(folder),
            "from S3 on loopback": lambda: measure_audit("s3://logs/bench", env=server.env),
        }
        show("200 logs of 200 samples", best(runs, repeat))
        with Relay(server.port) as relay:
            measure_audit("s3://logs/bench", env=aws_variables(relay.port))
    print(f"S3 sent {relay.received / size:.3f} times the logs' {size / 1e6:.0f} MB.")


def dask(repeat):
    """The cluster's processes are not children of the client, so its cost is its own.

    Every run has over 1,000 logs, since a smaller one is kept and reported in another way.
    """
    with tempfile.TemporaryDirectory() as data, dask_cluster(Path(data)) as cluster:
        cluster.add_workers({})
        for samples, counts in {5: (2_100, 4_100), 400: (1_100, 2_600)}.items():
            log = next(folder_of_logs(1, samples).iterdir())
            runs = {
                f"{count:,} logs": partial(
                    measure_audit, links_to(log, count), "--scheduler", cluster.address
                )
                for count in counts
            }
            few, more = show(f"A Dask client, {samples} samples a log", best(runs, repeat))
            each = (more.cpu - few.cpu) * 1000 / (counts[1] - counts[0])
            print(f"Each further log costs the client {each:.2f} ms of CPU.")


def links_to(log, count):
    folder = cache_dir("logs") / f"links-{count}-{log.parent.name}"
    folder.mkdir(exist_ok=True)
    for number in range(len(os.listdir(folder)), count):
        (folder / f"{number:05}.eval").hardlink_to(log)
    return folder


def client(repeat):
    """Workers are stood in for, so that a run far beyond this machine can be signed and shown."""
    counts = list(map(int, os.environ.get("LOGS", "5000,25000").split(",")))
    for per_task in map(int, os.environ.get("PER_TASK", "20,1").split(",")):
        costs, sizes = zip(*(replayed(count, per_task) for count in counts), strict=True)
        named = {f"{count:,} logs": cost for count, cost in zip(counts, costs, strict=True)}
        show(f"Signing alone, {per_task} logs a task", named)
        further = counts[-1] - counts[0]
        cpu, held = ((costs[-1][at] - costs[0][at]) * 1000 / further for at in (1, 2))
        disk = (sizes[-1] - sizes[0]) / 1000 / further
        print(f"Each further log: {cpu:.2f} ms of CPU, {held:.2f} KB held, {disk:.1f} KB of disk.")


def replayed(count, per_task):
    """The cost of a run over logs of 400 samples, and the bytes of the blocks that it takes."""
    log = next(folder_of_logs(1, 400).iterdir())
    with tempfile.TemporaryDirectory() as folder:
        logs, run = Path(folder, "logs"), Path(folder, "run")
        for number in range(count):
            (logs / f"{number // 1000}").mkdir(parents=True, exist_ok=True)
            (logs / f"{number // 1000}" / f"2026-01-05T09-00-00_task_{number:022}.eval").touch()
        command = [sys.executable, Path(__file__).with_name("replayed_workers.py")]
        cost = measure([*command, log, logs, run, per_task], {"IFIXAI_HOME": folder})
        return cost, sum(path.stat().st_blocks * 512 for path in run.rglob("*"))


CASES = {"jobs": jobs, "many": many, "s3": s3, "dask": dask, "client": client}

if __name__ == "__main__":
    args = make_parser(__doc__, CASES).parse_args()
    warm_up()
    for case in args.cases or CASES:
        CASES[case](args.repeat)
