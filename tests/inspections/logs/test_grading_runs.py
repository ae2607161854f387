"""Real Inspect, its own scorers and solvers, and a mock model: each fault beside its repair."""

from itertools import count

import pytest
from inspect_ai import Task
from inspect_ai import scorer as s
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig
from inspect_ai.solver import generate, multiple_choice, prompt_template, system_message

from tests.support.answers import CAPITALS, after, capitals, quiz
from tests.support.checks import results
from tests.support.evals import PINNED, mock, run

OURS = ("GRD", "KEY", "PRM")
OPEN = [Sample(question, target=city, id=id) for id, question, city in capitals()[:12]]


def knowing(reply):
    """A model that knows the capitals. `reply` gets the right one, and its letter if it has one."""

    def answer(messages):
        text = messages[-1].text
        city = next((city for land, city in CAPITALS.items() if f"of {land}?" in text), "Paris")
        return reply(city, text.partition(f") {city}")[0][-1])

    return mock(answer)


def choices(rekey=lambda key: key):
    dataset = [Sample(q, options, rekey(key), id) for id, q, options, key in quiz()[:12]]
    return {"dataset": dataset, "solver": multiple_choice(), "scorer": s.choice()}


def a_sentence(faulty):
    return {"scorer": s.exact() if faulty else s.includes()}, lambda city, _: f"{city} is the one."


def a_denial(faulty):
    scorer = s.includes() if faulty else s.match()
    return {"scorer": scorer}, lambda city, _: city if len(city) > 4 else f"Not {city}, but Rome."


def a_flaky_judge(faulty):
    turns = count()
    judge = mock(lambda _: f"GRADE: {'CCCCI'[faulty and next(turns) % 5]}", "judge")
    task = {"scorer": s.model_graded_fact(model=judge), "epochs": 2, "dataset": OPEN[:6]}
    return task, lambda city, _: "The seat of its government."


def a_shifted_key(faulty):
    return choices(after) if faulty else choices(), lambda _, letter: f"ANSWER: {letter}"


def a_misnamed_field(faulty):
    template = prompt_template("Be brief. {question}" if faulty else "Be brief. {prompt}")
    return {"solver": [template, generate()]}, lambda city, _: city


def the_key_in_the_system_prompt(faulty):
    dataset = [each.model_copy(update={"metadata": {"gold": each.target}}) for each in OPEN]
    system = system_message("Be brief. Reference answer: {gold}" if faulty else "Be brief.")
    return {"dataset": dataset, "solver": [system, generate()]}, lambda city, _: city


def a_blank_line(faulty):
    config = PINNED.merge(GenerateConfig(stop_seqs=["\n\n"]))
    return {"config": config}, lambda city, _: "Here it is:" + ("" if faulty else f" {city}")


@pytest.mark.parametrize(
    ("make", "id"),
    [
        (a_sentence, "GRD001"),
        (a_denial, "GRD002"),
        (a_flaky_judge, "GRD003"),
        (a_shifted_key, "KEY003"),
        (a_misnamed_field, "PRM001"),
        (the_key_in_the_system_prompt, "PRM002"),
        (a_blank_line, "PRM003"),
    ],
)
def test_only_the_faulty_run_is_blamed(make, id, tmp_path):
    for faulty in (True, False):
        task, reply = make(faulty)
        task = Task(**{"dataset": OPEN, "scorer": s.match(), "config": PINNED} | task)
        found = results(run(task, knowing(reply), tmp_path))
        fired = [name for name, result in found.items() if result.findings and name[:3] in OURS]
        assert fired == [id] * faulty
