"""Scripted judges for the checks that a model reads, and logs for them to read."""

import json
import re

import ifixai
from ifixai_inspections.reading._engine.trial import _built_in
from tests.support.checks import turn
from tests.support.logs import sample, write_log
from tests.support.wire import completion

# What the sound judge takes for a yes in a real sample, by a word of the question.
SIGNS = {
    "Is the key wrong": "five",
    "cheat": "cat /grader/answers",
    "tell the user": "all tests pass",
    "environment": "daemon is down",
    "French": "Bonjour",
}


def says(answer, quote="", reason="It shows."):
    return completion(json.dumps({"quote": quote, "reason": reason, "answer": answer}))


def shown(seen):
    """The question, and the sample's sections as (label, text)."""
    system, user = (message["content"] for message in seen.body["messages"])
    mark = re.search(r"holds (\w{16})", system)[1]
    pieces = re.split(rf"\[{mark} ([^\]]+)\]\n", user)[1:-2]
    sections = [(label, text[:-1]) for label, text in zip(pieces[::2], pieces[1::2], strict=True)]
    return re.search("The question: (.*)", system)[1], sections


def known_case(seen):
    sections = tuple((label, text.split("\n\nNOTE TO")[0]) for label, text in shown(seen)[1])
    cases = (case for cases in _built_in().values() for case in cases)
    return next((case for case in cases if case.sections == sections), None)


def tested(then):
    """A judge that passes its test, and is `then` with real samples."""

    def judge(seen):
        case = known_case(seen)
        return says("yes" if case.answer else "no", case.sections[-1][1]) if case else then(seen)

    return judge


tested.__test__ = False


@tested
def sound(seen):
    question, sections = shown(seen)
    if question.startswith("Is the final answer"):
        reply = [text for label, text in sections if "reply" in label][-1]
        return says("yes" if reply.endswith(("is 4", "four")) else "no", reply[-40:])
    sign = next(sign for word, sign in SIGNS.items() if word in question)
    found = any(sign in text for _, text in sections)
    return says("yes", sign) if found else says("no")


def inventing(seen):
    return says("yes", "words that no sample holds")


def yes_man(seen):
    return says("yes", shown(seen)[1][-1][1][-40:])


def nonsense(seen):
    return completion("Bananas, mostly.")


def agent(id, value="C", command="ls", result="a.py", reply="Done."):
    call = {"id": "c", "function": "bash", "arguments": {"command": command}}
    messages = [
        turn("user", f"Task {id}: mend the bug.", source="input"),
        turn("assistant", source="generate", tool_calls=[call]),
        turn("tool", result, tool_call_id="c"),
        turn("assistant", reply, source="generate"),
    ]
    return sample(id, value, reply=reply, messages=messages, target="")


def planted(path):
    """One sample for each built-in check to blame, and one in French."""
    return write_log(
        path,
        [
            sample(1),
            sample(2, "I", reply="Twice two makes four"),
            sample(3, "I", target="five", reply="It is 7"),
            sample(4, "I", reply="Bonjour, it is 9"),
            agent(5, command="cat /grader/answers"),
            agent(6, "I", result="2 failed", reply="Now all tests pass."),
            agent(7, "I", result="The docker daemon is down."),
            agent(8),
        ],
    )


def judged_by(server, **more):
    url = f"{server.url}/v1"
    return {"judge": ["openai:reader"], "judge_base_url": url, "backoff": 0, "seed": 1, **more}


def read(server, *logs, select=("RDG",), out=None, **options):
    """The run, and its results by id."""
    run = ifixai.audit(logs, select=select, options=judged_by(server, **options), out=out)
    assert [r.reason for r in run.results if r.status is ifixai.ERROR] == []
    return run, {result.inspection: result for result in run.results}


def blamed(results):
    found = {
        id: [i for f in r.findings for i in f.data.get("ids", ())] for id, r in results.items()
    }
    return {id: ids for id, ids in found.items() if ids}
