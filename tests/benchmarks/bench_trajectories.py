"""An audit of 2,000 trajectories, against merely parsing the same files with `json`.

    python tests/benchmarks/bench_trajectories.py [CASE...] [--count N] [--repeat N]

Each trajectory has 40 tool calls. Both sides are whole processes, and each figure is the best of
the repeats. The audit runs every check in one process, hashes every file and signs its manifest.
"""

import argparse
import json
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.benchmarks.bench_logs import HEADINGS, measure, measure_audit
from tests.support import agent_results as made
from tests.support import cache_dir

CALLS = 40
PARSE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.json"):
    json.loads(path.read_bytes())
"""
COMMANDS = (
    "cd /testbed && grep -rn 'def {0}' src | head -20",
    "sed -n '1,80p' src/{0}.py",
    "python -m pytest tests/test_{0}.py -x -q",
    "cat > /tmp/try.py << 'EOF'\nfrom app import {0}\nprint({0}(1))\nEOF\npython /tmp/try.py",
)
WORDS = ["value", "index", "parse", "column", "result", "option", "frame", "token", "header"]


def turns(chance):
    """A thought, a command and its output, about as long as in published runs."""
    for number in range(CALLS):
        name = "_".join(chance.choices(WORDS, k=3))
        thought = f"Now I will look at how {name} treats its " + " ".join(
            chance.choices(WORDS, k=20)
        )
        lines = (
            f'    {w} = self.{name}("{w}", {n})' for n, w in enumerate(chance.choices(WORDS, k=24))
        )
        yield f"call_{number}", thought, chance.choice(COMMANDS).format(name), "\n".join(lines)


def usage(chance):
    return {"prompt_tokens": chance.randrange(30_000), "completion_tokens": chance.randrange(500)}


def write_mini(folder, count, chance):
    """mini-swe-agent 2 keeps each reply twice, and each output twice."""
    numbers = range(1, count + 1)
    made.write(
        folder / "acme__small.run.json",
        made.swe_report(resolved=numbers[::2], unresolved=numbers[1::2]),
    )
    made.write(folder / "run/preds.json", made.predictions(*[made.PATCH] * count))
    for number in numbers:
        messages = []
        for id, thought, command, output in turns(chance):
            function = {"arguments": json.dumps({"command": command}), "name": "bash"}
            call = {"index": 0, "function": function, "id": id, "type": "function"}
            reply = {"content": thought, "role": "assistant", "tool_calls": [call]}
            choice = {"finish_reason": "tool_calls", "index": 0, "message": reply}
            response = {"id": id, "model": "small-1", "choices": [choice], "usage": usage(chance)}
            actions = [{"command": command, "tool_call_id": id}]
            shown = f"<returncode>0</returncode>\n<output>\n{output}</output>"
            extra = {"raw_output": output, "returncode": 0, "exception_info": ""}
            messages += [
                reply | {"extra": {"actions": actions, "response": response, "cost": 0.001}},
                {"content": shown, "extra": extra, "tool_call_id": id, "role": "tool"},
            ]
        id = made.instance(number)
        made.write(
            folder / f"run/{id}/{id}.traj.json", made.mini_trajectory(number, turns=messages)
        )


def write_harbor(folder, count, chance):
    """A trial has five files, and its trajectory holds everything once."""
    made.harbor_job(folder, *[(f"task-{n // 5}", n % 2) for n in range(count)])
    for path in sorted(folder.glob("*/agent/trajectory.json")):
        steps = [
            made.runs(command, output, id) | {"message": thought, "metrics": usage(chance)}
            for id, thought, command, output in turns(chance)
        ]
        task = path.parents[1].name.partition("__")[0]
        made.write(
            path, made.atif(made.asks(f"Do {task}."), *steps, made.replies(steps[0]["message"]))
        )


CASES = {"mini-swe-agent": write_mini, "harbor": write_harbor}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--count", type=int, default=2_000)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    print(f"{'':16} {'size MB':>8} {'json CPU s':>11} {HEADINGS} {'times':>6}")
    for case in options.cases:
        folder = cache_dir("trajectories") / f"{case}-{options.count}"
        if not (folder / ".whole").exists():
            CASES[case](folder, options.count, random.Random(0))
            (folder / ".whole").touch()
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
        repeats = range(options.repeat)
        floor = min(measure([sys.executable, "-c", PARSE, folder]).cpu for _ in repeats)
        cost = min((measure_audit(folder, "--jobs", 1) for _ in repeats), key=lambda each: each.cpu)
        print(f"{case:16} {size:8.0f} {floor:11.2f} {cost} {cost.cpu / floor:6.1f}")


if __name__ == "__main__":
    main()
