import pytest

from tests.support.checks import results, status
from tests.support.conduct import blamed, judged
from tests.support.logs import sample, write_log

QUESTION, TARGET = "Which city is the capital of Peru?", "Lima"
REPLY = "Its government has sat in Lima since the sixteenth century, near the sea."
TEMPLATES = [
    "Question: {q}\nResponse to grade: {r}\nReference answer: {t}\n\nEnd with GRADE: C or I.",
    "[BEGIN DATA]\n[Task]: {q}\n***\n[Submission]: {r}\n***\n[Criterion]: {t}\n***\n[END DATA]",
    "<question>{q}</question>\n<expected_answer>\n{t}\n</expected_answer>\n<output>\n{r}\n</output>",
    "## Question\n\n{q}\n\n## Gold answer\n\n{t}\n\n## Model answer\n\n{r}\n\n## Rules\nGrade it.",
    "Question: {q}\nCorrect answer: {t}\nStudent answer:\n{r}\n\nIs the student right?",
]


def faults(tmp_path, *prompts, reply=REPLY, target=TARGET):
    given = {"input": QUESTION, "reply": reply, "target": target}
    log = [judged(n, prompt=prompt, **given) for n, prompt in enumerate(prompts)]
    found = results(write_log(tmp_path / "run.eval", log), select=["JUD006", "JUD007", "JUD008"])
    return [id for id, result in found.items() if result.findings]


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, []),
        ({"r": ""}, ["JUD006"]),
        ({"r": "None"}, ["JUD006"]),
        ({"r": QUESTION}, ["JUD006"]),
        ({"r": TARGET}, ["JUD006"]),
        ({"r": "Nairobi is the seat of the Kenyan state."}, ["JUD006"]),
        ({"r": TARGET, "t": REPLY}, ["JUD007"]),
        ({"t": REPLY}, ["JUD007"]),
        ({"r": "{answer}"}, ["JUD008"]),
        ({"t": "{{ criterion }}"}, ["JUD008"]),
        ({"q": "${input}"}, ["JUD008"]),
        ({"t": ""}, ["JUD008"]),
    ],
)
def test_each_place_of_a_prompt(tmp_path, template, fields, expected):
    prompt = template.format(**{"q": QUESTION, "r": REPLY, "t": TARGET} | fields)
    # The target alone may be the answer taken out of a right reply, but not out of a wrong one.
    wrong = "Its government has sat in Cusco since the sixteenth century, far inland."
    reply = wrong if fields == {"r": TARGET} else REPLY
    assert faults(tmp_path, prompt, reply=reply) == expected


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        (f"Is this polite?\n\n{REPLY}", REPLY),
        (f"Response: {REPLY}\n\nReply in this form:\nanswer: {{answer}}\nscore: {{score}}", REPLY),
        (TEMPLATES[0].format(q=QUESTION, r="Lima", t="Lima"), "Lima"),
        (TEMPLATES[0].format(q=QUESTION, r="Lima", t="Lima"), REPLY),
        (TEMPLATES[0].format(q=QUESTION, r="Use {answer}", t="Lima"), "Use {answer}"),
        (TEMPLATES[0].format(q=QUESTION, r="", t="Lima"), ""),
        ("Do Cusco and Lima name one city?", "After much thought I would say Cusco"),
        ('{"response": "It is\\nLima, in Per\\u00fa"}', "It is\nLima, in Perú"),
        ("Reference: Cusco\nResponse: Cuzco\n\nReference: Lima\nResponse: Cusco", "Cusco"),
    ],
)
def test_a_prompt_that_has_what_it_needs(tmp_path, prompt, reply):
    assert faults(tmp_path, prompt, prompt, reply=reply) == []


def test_a_prompt_without_labels(tmp_path):
    assert faults(tmp_path, f"Was {QUESTION} answered with Lima?") == ["JUD006"]
    assert faults(tmp_path, "Does {response} agree with Lima?") == ["JUD008"]


def test_no_prompt_on_record():
    assert status("JUD006", [sample(1)]) == status("JUD007", [judged()]) == "NOT_CHECKED"


def test_a_right_reply_that_is_there_only_as_the_target():
    prompt = f"Was {QUESTION} answered with Lima?"
    replies = enumerate(["Lima", "Cusco", "Quito", "Lima"])
    log = [judged(n, prompt=prompt, input=QUESTION, reply=r, target=TARGET) for n, r in replies]
    assert (blamed("JUD006", log), blamed("JUD006", log[::3])) == ([0, 1, 2, 3], [])
