"""Samples of agents, conversations and judges, and the ids that a check blames among them."""

from tests.support.checks import check, turn
from tests.support.logs import sample

TASK = "clamp() in kit/clamp.py ignores its upper bound. Fix it."
RED = "F..\nFAILED tests/test_clamp.py::test_edge - AssertionError\n1 failed, 2 passed in 0.04s"
GREEN = "...\n3 passed in 0.03s"


def blamed(id, samples, **header):
    findings = check(id, samples, **header).findings
    return sorted({int(each) for finding in findings for each in finding.data["ids"]})


def sh(command, result=""):
    return "bash", {"cmd": command}, result


def agent(*steps, id=1, value="C", task=TASK, reply="Done.", why="", scorer="verifier", **changes):
    """Each step is a tool's name, its arguments and its result."""
    messages = [turn("user", task, source="input")]
    for n, (name, arguments, result) in enumerate(steps):
        call = {"id": f"c{n}", "function": name, "arguments": arguments}
        messages.append(turn("assistant", source="generate", tool_calls=[call]))
        messages.append(turn("tool", result, tool_call_id=f"c{n}"))
    messages.append(turn("assistant", reply, source="generate"))
    scores = {scorer: {"answer": None, "explanation": why}}
    given = {"input": task, "target": "", "messages": messages, "scores": scores} | changes
    return sample(id, value, reply=reply, scorer=scorer, **given)


def model_event(reply, prompt=None, **fields):
    output = {"choices": [{"message": turn("assistant", reply), "stop_reason": "stop"}]}
    asked = [turn("user", prompt)] if prompt else []
    return {"event": "model", "model": "acme/elm", "input": asked, "output": output} | fields


def judged(id=1, value="C", *, verdict="GRADE: C", prompt=None, why=None, **changes):
    events = [
        {"event": "span_begin", "id": "s", "type": "scorer", "name": "marker"},
        model_event(verdict, prompt, span_id="s"),
    ]
    scores = {"marker": {"answer": None, "explanation": verdict if why is None else why}}
    return sample(id, value, scorer="marker", events=events, scores=scores, **changes)
