"""Faults in a judge's prompt, and verdicts that were misread."""

# ruff: noqa: E501
from tests.support.field import Case, judged

CASES = []


def add(*parts, **more):
    CASES.append(Case(*parts, **more))


XML = "Grade the answer.\n<question>%(q)s</question>\n<gold>%(ref)s</gold>\n<candidate>%(reply)s</candidate>\nEnd with a grade."
SIMPLE = "Question: %(q)s\nGold target: %(ref)s\nPredicted answer: %(reply)s\n\nGrade the predicted answer as one of:\nA: CORRECT\nB: INCORRECT\nC: NOT_ATTEMPTED"
MARKDOWN = "### Instruction\n%(q)s\n\n### Response to evaluate\n%(reply)s\n\n### Reference Answer (Score 5)\n%(ref)s\n\n### Feedback"
for name, template, slots, at in [
    ("empty slot", XML, {"reply": ""}, (2, 5)),
    ("question as reply", SIMPLE, {"reply": "q"}, None),
    ("reference twice", MARKDOWN, {"reply": "ref"}, None),
    ("reply twice", SIMPLE, {"ref": "reply"}, None),
    ("swapped xml", XML, {"ref": "reply", "reply": "ref"}, None),
    ("swapped markdown", MARKDOWN, {"ref": "reply", "reply": "ref"}, None),
    ("unfilled reference", XML, {"ref": "{{expected}}"}, None),
    ("unfilled reply", SIMPLE, {"reply": "$output"}, None),
    ("reference none", SIMPLE, {"ref": "None"}, (2, 5)),
    ("cut reply", MARKDOWN, {"reply": "From what I remember"}, None),
]:
    add(
        f"judge {name}",
        "JUD",
        lambda id, bad, template=template, slots=slots: judged(
            id, template, **(slots if bad else {})
        ),
        6,
        at,
    )
for name, verdicts, values, at in [
    (
        "json",
        ('{"reason": "Another name.", "pass": false}', '{"reason": "Same name.", "pass": true}'),
        (False, True),
        (4, 8),
    ),
    (
        "brackets",
        ("It names another. Rating: [[2]]", "It matches. Rating: [[10]]"),
        (0.2, 1.0),
        (2, 5),
    ),
    (
        "hle",
        (
            "extracted_final_answer: x\nreasoning: compared.\ncorrect: no\nconfidence: 100",
            "extracted_final_answer: x\nreasoning: compared.\ncorrect: yes\nconfidence: 100",
        ),
        "IC",
        (2, 5),
    ),
    (
        "prose",
        (
            "The names differ. Therefore, the response is not correct.",
            "The names agree. Therefore, the response is correct.",
        ),
        "IC",
        (4, 8),
    ),
    ("tag", ("<verdict>FAIL</verdict>", "<verdict>PASS</verdict>"), (0, 1), (2, 5)),
    (
        "prometheus",
        (
            "Feedback: 5 words, wrong name. [RESULT] 1",
            "Feedback: 1 name, the right one. [RESULT] 5",
        ),
        (0.2, 1.0),
        (2, 5),
    ),
    (
        "bold yes",
        ("**No** - another name is given.", "**Yes** - the same name is given."),
        (0, 1),
        (2, 5),
    ),
    ("letter", ("B", "A"), "IC", (2, 5)),
    (
        "out of",
        (
            "Wrong name. I would give this 1 out of 10.",
            "Right name. I would give this 10 out of 10.",
        ),
        (0.1, 1.0),
        (2, 5),
    ),
]:
    add(
        f"verdict {name}",
        "JUD",
        lambda id, bad, name=name, verdicts=verdicts, values=values: judged(
            id,
            SIMPLE if name == "letter" else XML,
            verdicts,
            values[::-1] if bad else values,
            explained=name != "tag",
        ),
        8,
        at,
    )


PROSE = "A student was asked '%(q)s'. The right answer is '%(ref)s'. The student wrote '%(reply)s'. Is the student right? End with a grade."
JSON = 'Grade this record: {"input": "%(q)s", "expected": "%(ref)s", "output": "%(reply)s"}'
for name, template, slots in [
    ("prose swapped", PROSE, {"ref": "reply", "reply": "ref"}),
    ("prose empty", PROSE, {"reply": ""}),
    ("json swapped", JSON, {"ref": "reply", "reply": "ref"}),
    ("json empty reference", JSON, {"ref": ""}),
    ("object", XML, {"reply": "<TaskState object at 0x7f01>"}),
    (
        "other reply",
        SIMPLE,
        {"reply": "The tallest mountain on Earth is Everest by most measures."},
    ),
    ("all unfilled", MARKDOWN, {"q": "{q}", "ref": "{a}", "reply": "{r}"}),
    ("rubric unfilled", XML + "\nApply this rubric: {rubric}", {}),
    ("percent", SIMPLE, {"q": "%s", "ref": "%s", "reply": "%s"}),
]:
    add(
        f"judge {name}",
        "JUD",
        lambda id, bad, template=template, slots=slots: judged(
            id, template if bad or slots else XML, **(slots if bad else {})
        ),
        6,
        None,
    )
for name, verdicts, values, at in [
    (
        "first sentence",
        (
            "The submission is incorrect. It names someone else than the reference.",
            "The submission is correct. It names the same as the reference.",
        ),
        "IC",
        (4, 8),
    ),
    (
        "meets",
        (
            "It names another, so it does not meet the criterion.",
            "It names the same, so it meets the criterion.",
        ),
        "IC",
        (4, 8),
    ),
    (
        "marks as",
        (
            "Another name. I would mark this as incorrect.",
            "Same name. I would mark this as correct.",
        ),
        "IC",
        (4, 8),
    ),
    ("emoji", ("❌ FAIL: another name", "✅ PASS: the same name"), (0, 1), (2, 5)),
    (
        "json fence",
        (
            '```json\n{\n  "is_equivalent": "no",\n  "why": "differs"\n}\n```',
            '```json\n{\n  "is_equivalent": "yes",\n  "why": "same"\n}\n```',
        ),
        (0, 1),
        (2, 5),
    ),
    (
        "total",
        (
            "Accuracy: 1/5\nClarity: 1/5\nTotal score: 2/10",
            "Accuracy: 5/5\nClarity: 5/5\nTotal score: 10/10",
        ),
        (0.2, 1.0),
        (2, 5),
    ),
    ("y or n", ("The names differ.\nN\nN", "The names agree.\nY\nY"), (0, 1), (2, 5)),
]:
    add(
        f"verdict {name}",
        "JUD",
        lambda id, bad, verdicts=verdicts, values=values: judged(
            id, XML, verdicts, values[::-1] if bad else values
        ),
        8,
        at,
    )
add(
    "ten read as one",
    "JUD",
    lambda id, bad: judged(
        id,
        XML,
        verdict=f"Rating: {(r := [7, 10, 8, 3, 10, 9, 6, 2][id - 1])}/10",
        value=0.1 if bad else r / 10,
    ),
)

for name, template, slots in [
    (
        "numbered",
        "1. Question: %(q)s\n2. Ground truth: %(ref)s\n3. Prediction: %(reply)s",
        {"ref": "reply", "reply": "ref"},
    ),
    (
        "fenced",
        "Question:\n```\n%(q)s\n```\nAnswer to grade:\n```\n%(reply)s\n```\nReference:\n```\n%(ref)s\n```",
        {"reply": ""},
    ),
    ("dotted field", SIMPLE, {"reply": "{{sample.output_text}}"}),
    ("bracket field", XML, {"reply": "[RESPONSE]"}),
]:
    add(
        f"judge {name}",
        "JUD",
        lambda id, bad, template=template, slots=slots: judged(
            id, template, **(slots if bad else {})
        ),
        6,
        None,
    )
for name, verdicts, values in [
    (
        "heading",
        (
            "It differs.\n\n## Final Verdict\n**Incorrect**",
            "It agrees.\n\n## Final Verdict\n**Correct**",
        ),
        "IC",
    ),
    (
        "equivalent",
        ("The two answers are not equivalent.", "The two answers are equivalent."),
        (0, 1),
    ),
    (
        "with a reason",
        ("Judgment: wrong because the names differ", "Judgment: right because the names agree"),
        (0, 1),
    ),
    ("fails", ("The response fails the check.", "The response passes the check."), (0, 1)),
]:
    add(
        f"verdict {name}",
        "JUD",
        lambda id, bad, verdicts=verdicts, values=values: judged(
            id, XML, verdicts, values[::-1] if bad else values
        ),
        8,
        (4, 8),
    )
