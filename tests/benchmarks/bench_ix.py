"""Time `ix check` beside a bare Python, and `ix trace` on contracts ten times apart in size.

    python tests/benchmarks/bench_ix.py

Figures are the least CPU time of several runs. Exits 1 if a ratio is over its target.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from make_big_contract import SHAPES, build

IX = Path(sys.executable).with_name("ix")
CONDITIONS = """\
capability web-fetch is egress
allow read when within(args.path, "/repo")
deny @egress when called("read")
"""


def seconds(*command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(title, command, baseline, target, runs):
    pairs = [(seconds(*command), seconds(*baseline)) for _ in range(runs)]
    ours, base = map(min, zip(*pairs, strict=True))
    print(f"{title:<52}{ours * 1000:8.0f}{base * 1000:10.0f}{ours / base:7.1f}{target:8}")
    return ours / base <= target


def main(folder):
    def saved(name, text):
        (folder / name).write_text(text)
        return folder / name

    print(f"{'':<52}{'ms':>8}{'base ms':>10}{'ratio':>7}{'target':>8}")
    bare, met = (sys.executable, "-c", "pass"), []
    for name, text in ("24 statements", build(24)), ("conditions", CONDITIONS):
        check = IX, "check", saved("small.ix", text)
        met.append(compare(f"ix check ({name}) / python -c pass", check, bare, 8, runs=15))
    for shape in SHAPES:
        large, small = ((IX, "trace", saved(f"{n}.ix", build(n, shape))) for n in (20_000, 2_000))
        met.append(compare(f"ix trace ({shape}), 20,000 / 2,000", large, small, 10, runs=3))
    return 0 if all(met) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
