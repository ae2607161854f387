"""Time one decision, and one whole process that opens a state directory to decide one call.

    python tests/benchmarks/bench_state.py

Figures are the least CPU time of several runs. Exits 1 if 20,000 receipts make that process more
than 1.5 times as slow as none.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from bench_ix import seconds

from ifixai.keys import create_key
from ix.gate import Guard

RECEIPTS, TARGET = 20_000, 1.5
PLAIN = 'allow * when within(args.path, "/repo")\ndeny send when called("read", prev.args.n < 0)\n'
DAILY = 'deny read when sum("read", prev.args.n, scope="all", window="1d") > 1e12\n'
SAME_PATH = 'deny read when count("read", prev.args.path == args.path) > 5\n'
# The contract, and how many sessions the receipts belong to.
CASES = {
    "history, one session": (PLAIN, 1),
    "daily sum, a session for each call": (PLAIN + DAILY, RECEIPTS),
    "equal to an earlier call, one session": (PLAIN + SAME_PATH, 1),
}
ONE_CALL = """\
import sys
from ix.gate import Guard
with Guard(sys.argv[1], state=sys.argv[2], key=sys.argv[3]) as guard:
    guard.session("s0").check("read", {"path": f"/repo/{sys.argv[4]}", "n": 1}, outcome=False)
"""


def measure(folder, title, source, sessions):
    contract, key = folder / "agent.ix", folder / "key"
    contract.write_text(source)
    with Guard(contract, state=folder / "full", key=key) as guard:
        began = time.process_time()
        for n in range(RECEIPTS):
            args = {"path": f"/repo/{n}", "n": n / 4}
            guard.session(f"s{n % sessions}").check("read", args).finish("text")
        each = (time.process_time() - began) / RECEIPTS
    command = sys.executable, "-c", ONE_CALL, contract
    pairs = [
        [seconds(*command, folder / state, key, f"new{n}") for state in ("full", f"empty{n}")]
        for n in range(7)
    ]
    full, empty = map(min, zip(*pairs, strict=True))
    print(f"{title:<48}{each * 1e3:8.2f}{full * 1e3:9.0f}{empty * 1e3:9.0f}{full / empty:7.2f}")
    shutil.rmtree(folder / "full")
    return full / empty <= TARGET


def main(root):
    print(f"{'ms':<48}{'a call':>8}{'20,000':>9}{'none':>9}{'ratio':>7}")
    met = []
    for number, (title, case) in enumerate(CASES.items()):
        (folder := root / str(number)).mkdir()
        create_key(folder / "key")
        met.append(measure(folder, title, *case))
    return 0 if all(met) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
