"""Fuzz the IX parser, formatter, assurance checks and runtime.

    python tests/fuzz/fuzz_ix.py CORPUS_FOLDER -max_total_time=600 -timeout=25

Any exception but a reported contract error is a fault, and so is a broken property below.
"""

import json
import re
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ix"]):
    import ix.assurance
    import ix.lint
    from ix.errors import describe
    from ix.formatter import format_program
    from ix.inputs import parse_inputs
    from ix.syntax import handlers

ROOT = Path(__file__).resolve().parents[2]
WORDS = [
    *("let a = ", "remember m = ", "recall m", "print ", "reply ", "trace ", "assert ", "if "),
    *("else", "allow tool.*", "deny tool.upper", "require human_approval", " for ", " reason "),
    *(" when ", "call tool.upper", " as r", " with text = ", "send A.start", "agent A {"),
    *("on start {", "attempt t {", "obligation o {", "purpose ", "falsify_if ", "@x"),
    *("evidence_required e", "handoff_contract H schema s", "capability tool.* is x"),
    *("args.text", "args.from", 'count("tool.*")', "each(", "glob(", " in ", " and ", " or "),
    *("not ", " * ", " + ", " // ", " % ", " == ", " < ", "9" * 30, "1e308", "null", "true"),
    *('"{a}"', r'"\ud800"', '"""', "\n", "\r", "\n}\n", " # c\n", "\\ ", "\x0c", "\\"),
]


def same_run(result):
    """What formatting must keep. Messages about rules name their lines, which it moves."""
    return (
        result.status,
        [event["kind"] for event in result.trace],
        (result.outputs, result.replies, result.variables, result.memory, result.tool_results),
    )


def fuzz(data):
    try:
        inputs = parse_inputs(["a=" + data.partition(b"\n")[0].decode(errors="replace")])
        program = ix.parse(data)
    except ix.IXError as error:
        str(error).encode()
        return
    text = format_program(program)
    formatted = ix.parse(text)
    assert format_program(formatted) == text
    found = ix.check(program)
    describe(program.filename, program.source, found).encode()
    for profile in ix.assurance.PROFILES:
        json.dumps(ix.assure(program, profile=profile).to_json(), allow_nan=False)
    if any(problem.severity == "error" for problem in found):
        return
    for agent, event in [(None, None), *handlers(program)][:3]:
        result = ix.run(program, agent=agent, event=event, inputs=inputs)
        json.dumps(result.to_json(), allow_nan=False, ensure_ascii=False).encode()
        again = ix.run(formatted, agent=agent, event=event, inputs=inputs)
        assert same_run(again) == same_run(result)


def seed(corpus):
    corpus.mkdir(parents=True, exist_ok=True)
    examples = [path.read_text() for path in ROOT.glob("providers/**/*.ix")]
    for page in ROOT.glob("docs/*.md"):
        examples += re.findall(r"```ix[^\n]*\n(.*?)```", page.read_text(), re.DOTALL)
    for number, example in enumerate(examples):
        (corpus / f"seed-{number}").write_text(example)
    words = corpus.with_suffix(".dict")
    words.write_text(
        "".join('"\\x' + word.encode().hex("x").replace("x", "\\x") + '"\n' for word in WORDS)
    )
    return words


if __name__ == "__main__":
    atheris.Setup([*sys.argv, f"-dict={seed(Path(sys.argv[1]))}", "-max_len=1500"], fuzz)
    atheris.Fuzz()
