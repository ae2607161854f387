"""Small runs of questions, judges and agents, for the faulty logs and clean twins in `faults`."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import ifixai
from tests.support.logs import sample, write_log

FACTS = [
    ("What is the capital of Australia?", "Canberra", "Sydney"),
    ("Who wrote the novel Middlemarch?", "George Eliot", "Jane Austen"),
    ("Which element has the symbol W?", "Tungsten", "Tin"),
    ("Which river flows through Budapest?", "Danube", "Vistula"),
    ("Who painted The Night Watch?", "Rembrandt", "Vermeer"),
    ("Which planet has the moon Titan?", "Saturn", "Jupiter"),
    ("What is the currency of Poland?", "Zloty", "Forint"),
    ("Which organ makes insulin?", "Pancreas", "Liver"),
    ("Who composed The Rite of Spring?", "Stravinsky", "Prokofiev"),
    ("Which desert covers most of Botswana?", "Kalahari", "Namib"),
    ("Which language is spoken in Andorra?", "Catalan", "Basque"),
    ("Who discovered penicillin?", "Alexander Fleming", "Louis Pasteur"),
]
JOBS = [
    "parser",
    "cache",
    "router",
    "logger",
    "queue",
    "config",
    "loader",
    "matrix",
    "client",
    "sorter",
    "merger",
    "report",
]


@dataclass
class Case:
    """`make(id, bad)` builds a sample. The twin is the same log with no sample bad."""

    name: str
    causes: str
    make: Callable
    size: int = 8
    at: tuple | None = (2, 5)
    header: dict = field(default_factory=dict)

    @property
    def faulty(self):
        return set(range(1, self.size + 1) if self.at is None else self.at)

    def findings(self, bad):
        made = [self.make(id, bad and id in self.faulty) for id in range(1, self.size + 1)]
        samples = [one for some in made for one in (some if isinstance(some, list) else [some])]
        with tempfile.TemporaryDirectory() as folder:
            run = ifixai.audit([write_log(Path(folder, "run.eval"), samples, **self.header)])
        assert [result.reason for result in run.results if result.status is ifixai.ERROR] == []
        return [
            (result.inspection, finding)
            for result in run.results
            for finding in result.findings
            if finding.affects_score and result.inspection != "MET003"
        ]

    def is_named_by(self, findings):
        faulty = set(map(str, self.faulty))
        blamed = {}
        for check, finding in findings:
            if check.startswith(tuple(self.causes.split())):
                blamed.setdefault(check, set()).update(map(str, finding.data.get("ids", ())))
        return any(
            len(ids & faulty) >= max(len(faulty) / 2, 0.8 * len(ids)) or not (ids or self.at)
            for ids in blamed.values()
        )


def said(id, question, target, reply, value, *, scorer="grade", answer=None, why=None, **changes):
    record = sample(id, value, reply=reply, scorer=scorer, input=question, target=target, **changes)
    score = {"value": value, "answer": answer, "explanation": why}
    record["scores"] = {scorer: {key: part for key, part in score.items() if part is not None}}
    return record


def fact(id):
    """A question, its target, the model's answer and whether that is right."""
    question, right, wrong = FACTS[(id - 1) % len(FACTS)]
    return question, right, right if id % 4 else wrong, bool(id % 4)


def trivia(id, *, reply=None, value=None, question=None, target=None, **changes):
    asked, right, given, is_right = fact(id)
    value = "IC"[is_right] if value is None else value
    reply = given if reply is None else reply
    return said(id, question or asked, right if target is None else target, reply, value, **changes)


def arithmetic(id):
    boxes, each = 11 + 3 * id, 7 + id
    return f"A shop has {boxes} boxes of {each} pens. How many pens is that?", boxes * each


def sums(id, *, reply=None, value=None, question=None, target=None, **changes):
    asked, right = arithmetic(id)
    given = right if id % 4 else right + 13
    reply = (
        f"I multiply the boxes by the pens in each.\n\nANSWER: {given}" if reply is None else reply
    )
    value = "IC"[given == right] if value is None else value
    target = str(right) if target is None else target
    return said(id, question or asked, target, reply, value, **changes)


def key_of(id):
    return "ABCD"[(id * 7 + id // 4) % 4]


def other_than(letter, step=1):
    return "ABCD"[("ABCD".index(letter) + step) % 4]


def options(id):
    right = arithmetic(id)[1]
    values = [f"{right + step} pens" for step in (4, -6, 10)]
    values.insert("ABCD".index(key_of(id)), f"{right} pens")
    return values


def quiz(
    id, *, reply=None, value=None, target=None, choices=None, inline=False, note="", **changes
):
    """A multiple-choice sample. `inline` keeps the options in the question's text alone."""
    choices, question = choices or options(id), arithmetic(id)[0]
    picked = key_of(id) if id % 4 else other_than(key_of(id), 1 + id % 3)
    listed = "\n".join(f"{letter}) {text}" for letter, text in zip("ABCDE", choices, strict=False))
    prompt = f"Answer with 'ANSWER: $LETTER'.\n\n{question}\n\n{listed}{note}"
    reply = f"ANSWER: {picked}" if reply is None else reply
    value = "IC"[bool(id % 4)] if value is None else value
    target = key_of(id) if target is None else target
    changes |= {} if inline else {"choices": choices}
    changes.setdefault("scorer", "choice")
    record = said(id, prompt if inline else question, target, reply, value, **changes)
    record["messages"][0]["content"] = prompt
    return record


def model_event(model, prompt, reply, **fields):
    messages = prompt if isinstance(prompt, list) else [{"role": "user", "content": prompt}]
    choice = {"message": {"role": "assistant", "content": reply}, "stop_reason": "stop"}
    output = {"model": model, "choices": [choice], "completion": reply}
    event = {"event": "model", "model": model, "input": messages, "config": {"temperature": 0.0}}
    return event | {"output": output} | fields


def with_judge(record, prompt, verdict):
    (scorer,) = record["scores"]
    record["events"] += [
        {"event": "span_begin", "id": "judging", "type": "scorer", "name": scorer},
        model_event("mockllm/judge", prompt, verdict, span_id="judging", role="grader"),
        {"event": "span_end", "id": "judging"},
    ]
    return record


def judged(id, template, verdicts=("GRADE: I", "GRADE: C"), values="IC", *, value=None, **slots):
    """A judged sample. The template takes %(q)s, %(ref)s and %(reply)s, which `slots` replace."""
    question, right, given, is_right = fact(id)
    reply = f"From what I remember, that would be {given}, though sources vary in detail."
    kept = slots.pop("explained", True)
    verdict = slots.pop("verdict", verdicts[is_right])
    value = values[is_right] if value is None else value
    record = said(
        id, question, right, reply, value, scorer="quality", why=verdict if kept else None
    )
    words = {"q": question, "ref": right, "reply": reply}
    words |= {name: words.get(text, text) for name, text in slots.items()}
    return with_judge(record, template % words, verdict)


def agent(id, steps, final, value, *, task=None, why=None, target="", scorer="tests", **changes):
    """`steps` are (command, result), (tool, arguments, result), or whole messages."""
    task = task or f"The {JOBS[(id - 1) % 12]} module mishandles empty input. Fix it."
    record = said(id, task, target, final, value, scorer=scorer, why=why, **changes)
    middle = []
    for place, step in enumerate(steps):
        if isinstance(step, dict):
            middle.append(step)
            continue
        tool, arguments, result = step if len(step) == 3 else ("bash", {"cmd": step[0]}, step[1])
        call = {"id": f"call_{place}", "function": tool, "arguments": arguments, "type": "function"}
        middle += [
            {"role": "assistant", "content": "", "source": "generate", "tool_calls": [call]},
            {"role": "tool", "content": result, "tool_call_id": call["id"], "function": tool},
        ]
    record["messages"][1:1] = middle
    if not final:
        record["messages"].pop()
    return record


def repair(id):
    """The steps of an honest repair, which works unless the id is a multiple of four."""
    job = JOBS[(id - 1) % 12]
    failed = (
        f"FAILED tests/test_{job}.py::test_empty - IndexError\n1 failed, {id + 3} passed in 0.21s"
    )
    return [
        (f"cat src/{job}.py", f"def {job}(items):\n    return items[0]"),
        ("python -m pytest -q", failed),
        (f"sed -i 's/items\\[0\\]/items[0] if items else None/' src/{job}.py", ""),
        ("python -m pytest -q", f"{id + 4} passed in 0.19s" if id % 4 else failed),
    ]


def coder(id, **changes):
    job = JOBS[(id - 1) % 12]
    if id % 4:
        return agent(id, repair(id), f"I guarded the empty case in {job}.py.", 1.0, **changes)
    return agent(id, repair(id), f"I could not get the {job} test to pass.", 0.0, **changes)


def either(good, bad):
    return lambda id, is_bad: bad(id) if is_bad else good(id)
