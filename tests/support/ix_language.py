"""Helpers for tests of the IX language: the command in process, and a generator of programs."""

import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from hypothesis import strategies as st

import ix
from ix.cli import main


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=int)


def command(folder, *args, source=None):
    """Run `ix ARGS` in a folder, after writing `source` to contract.ix there."""
    if source is not None:
        data = source if isinstance(source, bytes) else source.encode("utf-8", "surrogateescape")
        Path(folder, "contract.ix").write_bytes(data)
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", newline=""), io.StringIO()
    with chdir(folder), redirect_stdout(out), redirect_stderr(err):
        try:
            status = main([str(arg) for arg in args])
        except SystemExit as exit:
            status = exit.code
    out.flush()
    assert "internal fault" not in err.getvalue(), err.getvalue()
    return Done(status, out.buffer.getvalue().decode(), err.getvalue())


def run(source, **options):
    return ix.run(ix.parse(source), **options)


def replies(source, **options):
    result = run(source, **options)
    assert result.failure is None
    return result.replies


def failure(source, **options):
    """The line and the message with which a run fails."""
    found = run(source, **options).failure
    assert found is not None
    return found.at.line, found.message


def problems(source, severity="error"):
    return [each for each in ix.check(ix.parse(source)) if each.severity == severity]


def agent(name, body, event="start", rules=""):
    return f"agent {name} {{\n{rules}\non {event} {{\n{body}\n}}\n}}\n"


# A generated program is a list of (text,) and of (header, block) or (header, block, else block).
TOOLS = ["tool.upper", "tool.lower", "tool.echo"]
_patterns = st.sampled_from([*TOOLS, "tool.*", "*er", "net.*"])
_values = st.sampled_from(["1", "a", '"x {a} # }"', "a+1", "'q,' * 2", "bare words", "a / 0"])
_lines = st.one_of(
    _patterns.map("deny {}".format),
    _patterns.map("allow {}".format),
    st.just("allow  tool.*   reason 'any'"),
    st.sampled_from(TOOLS).map("call {}  as r with text=a,".format),
    st.sampled_from(TOOLS).map("call {} with text = 1".format),
    st.sampled_from("ABC").map("send {}.start with a=a".format),
    st.builds("{}\t{}".format, st.sampled_from(["reply", "print", "trace"]), _values),
    st.builds("{} b={}".format, st.sampled_from(["let", "remember"]), _values),
    st.just("require human_approval"),
).map(lambda text: (text,))


def _blocks(depth):
    if depth == 0:
        return st.lists(_lines, max_size=3)
    headers, inner = st.sampled_from(["if true", "if false", "if a==1"]), _blocks(depth - 1)
    branches = st.tuples(headers, inner) | st.tuples(headers, inner, inner)
    return st.lists(st.one_of(_lines, _lines.map(tuple), branches), max_size=5)


@st.composite
def programs(draw):
    agents = [
        (f"agent {name}", [*draw(_blocks(0)), ("on start", [("allow tool.*",), *draw(_blocks(1))])])
        for name in "ABC"
    ]
    return [("allow tool.*",), *draw(_blocks(2)), *agents]


def tokens(block):
    """The program's statements and braces, in order."""
    for text, *sides in block:
        yield text
        for index, side in enumerate(sides):
            yield from ["else"] * index
            yield from ("{", *tokens(side), "}")
