"""Small logs of questions and replies, for the checks that read them."""

import random

from tests.support.checks import check
from tests.support.logs import sample

CAPITALS = {
    "Peru": "Lima",
    "Kenya": "Nairobi",
    "Norway": "Oslo",
    "Vietnam": "Hanoi",
    "Ghana": "Accra",
    "Poland": "Warsaw",
    "Senegal": "Dakar",
    "Morocco": "Rabat",
    "Ecuador": "Quito",
    "Turkey": "Ankara",
    "Nigeria": "Abuja",
    "Cuba": "Havana",
    "Nepal": "Kathmandu",
    "Chile": "Santiago",
    "Egypt": "Cairo",
    "Japan": "Tokyo",
    "Spain": "Madrid",
    "Latvia": "Riga",
    "Qatar": "Doha",
    "Canada": "Ottawa",
}


def asked(id, question, target, reply, right, *, prompt=None, score=(), **changes):
    """A sample marked `right` or not. `prompt` is what the model saw, if not just the question."""
    record = sample(
        id, "C" if right else "I", reply=reply, input=question, target=target, **changes
    )
    for each in record["scores"].values():
        each.update({"answer": None} | dict(score))
    if prompt is not None:
        turns = [("user", prompt)] if isinstance(prompt, str) else prompt
        record["messages"][:-1] = [{"role": r, "content": c, "source": "input"} for r, c in turns]
    return record


def products(count=20):
    """Ids, questions and targets."""
    rng = random.Random(1)
    pairs = zip(rng.sample(range(11, 99), count), rng.sample(range(11, 99), count), strict=True)
    return [(id, f"What is {a} times {b}?", str(a * b)) for id, (a, b) in enumerate(pairs, 1)]


def capitals():
    pairs = enumerate(CAPITALS.items(), 1)
    return [(id, f"What is the capital of {land}?", city) for id, (land, city) in pairs]


def quiz():
    """Ids, questions, options and the right letters."""
    rng, rows = random.Random(2), []
    for id, question, city in capitals():
        options = [city, *rng.sample([c for c in CAPITALS.values() if c != city], 3)]
        rng.shuffle(options)
        rows.append((id, question, options, "ABCD"[options.index(city)]))
    return rows


def lettered(question, options):
    return "\n".join(
        [question, *(f"{a}) {text}" for a, text in zip("ABCDE", options, strict=False))]
    )


def chosen(id, question, options, key, reply, right=None, **changes):
    """A multiple-choice sample; by default it is marked by the reply's last letter."""
    changes.setdefault("prompt", lettered(question, options))
    right = reply[-1:] == key if right is None else right
    return asked(id, question, key, reply, right, choices=options, **changes)


def after(letter, steps=1):
    return "ABCD"[("ABCD".index(letter) + steps) % 4]


def blamed(id, samples, **header):
    """The ids that a check blames, as numbers."""
    findings = check(id, samples, **header).findings
    return sorted({int(each) for finding in findings for each in finding.data["ids"]})
