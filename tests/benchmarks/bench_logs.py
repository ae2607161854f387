"""One log, whole process against whole process: ifixai, two peers, and the floor.

    python tests/benchmarks/bench_logs.py [CASE...] [--skip-peer] [--repeat N] [--against IFIXAI]

ifixai runs every check, signs its manifest and prints the console report. One peer only calls
`read_eval_log`. The other is Inspect Scout, whose `grep_scanner` looks for one word in the messages
of an `.eval` log; it is installed in an environment of its own. The floor reads the file, hashes
it and expands its samples, and nothing else. Bytecode is warm. Each peer runs once, and the other
figures are the best of the repeats. Memory is the peak of the largest process. `--against` also
measures the `ifixai` of another environment, such as an earlier release.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from ifixai_providers.logs.formats.inspect import _zip
from tests.support import cache_dir, script

CASES = {
    "tiny": ("qa", 3, "eval"),
    "qa-2000": ("qa", 2_000, "eval"),
    "qa-5000": ("qa", 5_000, "eval"),
    "qa-20000": ("qa", 20_000, "eval"),
    "agent-300": ("agent", 300, "eval"),
    "agent-1200": ("agent", 1_200, "eval"),
    "json-qa-5000": ("qa", 5_000, "json"),
    "json-agent-300": ("agent", 300, "json"),
}

PEER = "import sys; from inspect_ai.log import read_eval_log; read_eval_log(sys.argv[1])"

SCOUT_VERSION = "0.7.1"
SCOUTED = ("tiny", "qa-2000", "agent-300")  # The larger logs take it ten minutes and more.
SCOUT = """
import os, sys
from inspect_scout import grep_scanner, scan, transcripts_from
log, results = sys.argv[1:]
scanners, cores = [grep_scanner("sorry")], os.cpu_count()
status = scan(scanners, transcripts_from(log), results, max_processes=cores, display="none")
scanned = sum(each.scans for each in status.summary.scanners.values())
sys.exit(0 if status.complete and scanned and not status.errors else 2)
"""

FLOOR = """
import hashlib, struct, sys, zstandard
with open(sys.argv[1], "rb") as file:
    hashlib.file_digest(file, "sha256")
    file.seek(0)
    expand = zstandard.ZstdDecompressor().decompress
    while (entry := file.read(30)).startswith(b"PK\\3\\4"):
        packed, size, name, extra = struct.unpack("<18xIIHH", entry)
        is_sample, data = file.read(name + extra).startswith(b"samples/"), file.read(packed)
        if is_sample:
            expand(data, size)
"""

# A child's peak memory starts from its parent's, so a bare interpreter does the measuring.
STOPWATCH = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, used = os.wait4(child, 0)
megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
wall, cpu = time.perf_counter() - start, used.ru_utime + used.ru_stime
print(os.waitstatus_to_exitcode(status), wall, cpu, megabytes)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:7.2f} {self.cpu:7.2f} {self.megabytes:6.0f}"


HEADINGS = f"{'wall s':>7} {'CPU s':>7} {'MB':>6}"


def measure(command, env=None):
    """Exit codes 0 and 1 are PASS and WARN; a run that failed would prove nothing."""
    stopwatch = [sys.executable, "-S", "-c", STOPWATCH, *map(str, command)]
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(cache_dir("bytecode"))}
    output = subprocess.check_output(stopwatch, env=os.environ | bytecode | (env or {}))
    code, *figures = output.split()
    if int(code) not in ((0,) if Path(command[0]).name.startswith("python") else (0, 1)):
        sys.exit(f"{command[0]} exited {int(code)}")
    return Cost(*map(float, figures))


def measure_audit(*arguments, env=None, program=None):
    with tempfile.TemporaryDirectory() as folder:
        command = [program or script("ifixai"), "run", *arguments, "--out", Path(folder, "run")]
        return measure(command, {"IFIXAI_HOME": str(cache_dir("bench-home"))} | (env or {}))


def measure_scout(log):
    """Scout keeps an index of each log between scans, so it gets a new home each time."""
    python = cache_dir(f"scout-{SCOUT_VERSION}") / "bin/python"
    if not python.with_name("scout").exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        pip = [python, "-m", "pip", "install", "-q", "--no-compile"]
        subprocess.run([*pip, f"inspect-scout=={SCOUT_VERSION}"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"), folder)
        return measure([python, "-c", SCOUT, log, Path(folder, "scans")], homes)


def warm_up(with_peer=False):
    """Compile everyone's bytecode and make the signing key, which happen once and not each run."""
    log = big_log(*CASES["tiny"])
    measure_audit(log, big_log(*CASES["qa-2000"]), "--jobs", 2)
    for program in (FLOOR, PEER) if with_peer else (FLOOR,):
        measure([sys.executable, "-c", program, log])
    if with_peer:
        measure_scout(log)


def best(contenders, repeat):
    """Take turns, so that a busy moment falls on all alike."""
    rounds = [{name: run() for name, run in contenders.items()} for _ in range(repeat)]
    return {
        name: Cost(*map(min, zip(*(costs[name] for costs in rounds), strict=True)))
        for name in contenders
    }


def big_log(shape, samples, form="eval", seed=0):
    path = cache_dir("logs") / f"{shape}-{samples}-{seed}.{form}"
    if not path.exists():
        draft = path.with_suffix(".part")
        if form == "json":
            _convert(big_log(shape, samples, seed=seed), draft)
        else:
            maker = Path(__file__).with_name("make_big_log.py")
            flags = [f"--shape={shape}", f"--samples={samples}", f"--seed={seed}"]
            subprocess.run([sys.executable, maker, draft, *flags], check=True, capture_output=True)
        draft.replace(path)
    return path


def _convert(archive, path):
    with archive.open("rb") as file:
        read = _zip.member_reader(file)
        members = {member.name: json.loads(read(member)) for member in _zip.list_members(file)}
    samples = [value for name, value in members.items() if name.startswith("samples/")]
    whole = members["header.json"] | {"samples": samples, "reductions": members["reductions.json"]}
    path.write_text(json.dumps(whole, indent=2, ensure_ascii=False), encoding="utf-8")


def run_case(name, repeat, with_peer, against):
    log = big_log(*CASES[name])
    contenders = {
        "floor": lambda: measure([sys.executable, "-c", FLOOR, log]),
        "ifixai --jobs 1": lambda: measure_audit(log, "--jobs", 1),
        "ifixai": lambda: measure_audit(log),
    }
    if against:
        measure_audit(big_log(*CASES["tiny"]), program=against)
        contenders["other --jobs 1"] = lambda: measure_audit(log, "--jobs", 1, program=against)
        contenders["other"] = lambda: measure_audit(log, program=against)
    costs = best(contenders, repeat)
    peer = measure([sys.executable, "-c", PEER, log]) if with_peer else None
    if peer:
        costs["read_eval_log"] = peer
    if peer and name in SCOUTED:
        costs["Scout"] = measure_scout(log)
    print(f"\n{f'{name}, {log.stat().st_size / 1e6:.1f} MB':<28}{HEADINGS}  x floor", end="")
    print("   peer / this: wall    CPU memory" if peer else "")
    for who, cost in costs.items():
        ratios = "".join(f"{a / b:7.1f}" for a, b in zip(peer, cost, strict=True)) if peer else ""
        print(f"  {who:<26}{cost} {cost.wall / costs['floor'].wall:8.1f}{'':13}{ratios}".rstrip())
    if "Scout" in costs:
        print(f"  Scout takes {costs['Scout'].wall / costs['ifixai'].wall:.1f} times as long.")
    if against:
        ratio = costs["ifixai --jobs 1"].cpu / costs["other --jobs 1"].cpu
        print(f"  It takes {ratio:.2f} times the CPU time of the other ifixai.")
    return costs["ifixai --jobs 1"]


def make_parser(description, cases):
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(cases)}")
    parser.add_argument("--repeat", type=int, default=3)
    return parser


def main():
    parser = make_parser(__doc__, CASES)
    parser.add_argument("--skip-peer", action="store_true", help="the peers take minutes")
    parser.add_argument("--against", metavar="IFIXAI", help="the path of another ifixai command")
    args = parser.parse_args()
    warm_up(not args.skip_peer)
    costs = {
        name: run_case(name, args.repeat, not args.skip_peer, args.against)
        for name in args.cases or CASES
    }
    if {"qa-2000", "qa-20000"} <= costs.keys():
        growth = costs["qa-20000"].cpu / costs["qa-2000"].cpu
        print(f"\nTen times the samples cost {growth:.1f} times the CPU time.")


if __name__ == "__main__":
    main()
