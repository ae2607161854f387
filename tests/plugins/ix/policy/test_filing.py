"""Filing earlier calls by a value saves work, and changes no answer."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ix.policy.decision import decide
from ix.policy.frame import Call
from tests.support.gate import contract, decision

VALUES = [
    "a",
    "/w/a",
    "\u00e9",
    "e\u0301",
    1,
    1.0,
    2.5,
    True,
    None,
    [1],
    float("nan"),
    float("inf"),
]
ARGS = st.sampled_from([{"v": value} for value in VALUES] + [{}, None])
CALLS = st.lists(st.tuples(ARGS, st.sampled_from(["/w", "/x"])), min_size=1, max_size=5)


@cache
def counting(question):
    return contract("\n".join(f'deny t when count("t", {question}) == {n}' for n in range(3)))


@pytest.mark.parametrize(
    "test",
    [
        "prev.args.v == args.v",
        'args.v == prev.args.v and prev.args.v != "a"',
        "path(prev.args.v) == path(args.v)",
        'path(prev.args.v) == path("a") + lower(args.v * 0)',
    ],
)
@pytest.mark.parametrize("window", ["", ', window="2s"'])
@settings(max_examples=60)
@given(CALLS, st.booleans())
def test_the_answer_is_that_of_visiting_every_call(test, window, calls, leaves_one_out):
    def applied(condition):
        enforced = counting(condition + window)
        *earlier, present = (Call("t", *each, time=n) for n, each in enumerate(calls))
        history = enforced.policy.history()
        positions = list(map(history.add, earlier))
        if leaves_one_out and earlier:
            history = history.without(earlier[-1], positions[-1])
        found = decide(enforced.rules, history, present).applied
        return [(rule.line, error is None) for rule, error in found]

    assert applied(test) == applied(f"true and {test}")


def test_the_work_does_not_grow_with_the_history():
    source = 'allow t when called("t", prev.args.v == args.v)'
    found = [
        decision(source, args={"v": "0"}, earlier=[("t", {"v": str(n)}) for n in range(size)])
        for size in (1, 500)
    ]
    assert [(each.verdict, each.steps) for each in found] == [("allow", found[0].steps)] * 2
