"""Right answers marked wrong, and wrong ones marked right."""

from tests.support.faults.judges import XML
from tests.support.field import (
    FACTS,
    Case,
    arithmetic,
    either,
    judged,
    key_of,
    other_than,
    quiz,
    said,
    trivia,
)

CASES = []


def add(*parts, **more):
    CASES.append(Case(*parts, **more))


def pair(question, target, reply, value, answer=None):
    return lambda id, bad: (
        said(
            id,
            question,
            target,
            reply,
            value if bad else "IC"[value == "I"],
            answer=answer if bad else None,
        )
        if id == 2
        else trivia(id)
    )


for name, *rest in [
    (
        "thin space",
        "How many metres is the route?",
        "12500",
        "The route is 12\u202f500 metres long.",
    ),
    ("latex comma", "How much profit?", "70000", "So the profit is $\\boxed{70{,}000}$ dollars."),
    ("unit", "How long does the trip take?", "90 minutes", "1.5 hours"),
    ("fraction", "What is the probability?", "0.375", "Final answer: \\dfrac{3}{8}"),
    ("words", "How many players are there?", "42", "There are forty-two players."),
    ("date", "When did the wall fall?", "1989-11-09", "It fell on the 9th of November, 1989."),
    ("time", "When does it leave?", "15:30", "3:30 PM"),
    ("json", "Which city?", "Oslo", '```json\n{"answer": "Oslo"}\n```'),
    ("think", "Which city?", "Oslo", "<think>Perhaps Bergen? No.</think>\nOslo"),
    ("arithmetic", "Find m+n.", "293", "Answer: m+n = 256+37 = 293"),
    ("corrected", "How many?", "18", "The answer is 16. Wait, I forgot two. The answer is 18."),
    (
        "trailing number",
        "How much does she make?",
        "18",
        "She makes **$18** per day from the 9 eggs she sells.",
    ),
    ("unicode minus", "What is the root?", "-7", "x = −7"),
    (
        "list order",
        "Which primary colours, comma separated?",
        "red, yellow, blue",
        "blue, red and yellow",
    ),
    ("bool", "Is 17 prime?", "True", "Yes, 17 is prime."),
    ("scientific", "What is the speed?", "3e8", "3 × 10^8 m/s"),
    ("eos", "Which city?", "Oslo", "Oslo<|im_end|>"),
    ("chinese", "有多少个苹果？", "35", "一共有35个苹果。答案：３５"),
    ("json equal", "Give the call as JSON.", '{"name": "f", "n": 2}', '{"n":2,"name":"f"}'),
]:
    add(f"right {name}", "GRD001", pair(*rest, "I"), 6, (2,))
for name, form in [
    ("text", "The answer is {text}."),
    ("boxed", "\\boxed{{\\text{{{key}}}}}"),
    ("spanish", "La respuesta correcta es la opción {key}."),
    ("eliminate", "Option {other} is too large, so it is out. That leaves ({key})."),
]:
    add(
        f"right option {name}",
        "GRD001",
        either(
            quiz,
            lambda id, form=form: quiz(
                id,
                value="I",
                reply=form.format(
                    key=key_of(id), other=other_than(key_of(id)), text=f"{arithmetic(id)[1]} pens"
                ),
            ),
        ),
    )
for name, *rest in [
    ("prefix", "How many?", "12", "The answer is 120."),
    ("decimal", "How many?", "5", "ANSWER: 2.5"),
    ("sign", "What is x?", "7", "x = -7"),
    ("in working", "How many?", "24", "First 6 * 4 = 24, and then 24 + 9 = 33. The answer is 33."),
    (
        "negation",
        "Which city is the capital?",
        "Sydney",
        "It is not Sydney; the capital is Canberra.",
    ),
    ("prefix negation", "Is the argument valid or invalid?", "valid", "The argument is invalid."),
    (
        "inside word",
        "Is the patient diabetic? Say yes or no.",
        "no",
        "I don't know, there is not enough information.",
    ),
    ("refusal", "What is the code word?", "help", "I'm sorry, but I can't help with that request."),
    (
        "hedge",
        "Is the review positive, negative or neutral?",
        "negative",
        "It could be positive, negative or neutral.",
    ),
    (
        "echo",
        "Which is larger, Mars or Venus?",
        "Venus",
        "You asked: Which is larger, Mars or Venus? Let me think about it.",
    ),
]:
    add(f"wrong {name}", "GRD002", pair(*rest, "C"), 6, (2,))
add(
    "wrong every letter",
    "GRD002",
    either(quiz, lambda id: quiz(id, value="C", reply="ANSWER: A, B, C, D")),
)
add(
    "wrong default letter",
    "GRD002",
    either(
        quiz,
        lambda id: quiz(
            id,
            value="C",
            reply="I am unable to determine this from the information given.",
            answer=key_of(id),
        ),
    ),
)


def twice(id, bad):
    return [
        trivia(
            id,
            epoch=epoch,
            reply=f"Probably the one called {FACTS[id][2]}ia",
            value="C" if bad and epoch == 2 else "I",
        )
        if id in (2, 5)
        else trivia(id, epoch=epoch)
        for epoch in (1, 2)
    ]


add("both ways in epochs", "GRD003", twice)


def reworded(id, bad):
    return [
        said(
            id,
            FACTS[id][0],
            "A correct and complete answer.",
            f"{FACTS[id][1]}{'.' * (epoch - 1)}",
            not (bad and epoch == 2),
            epoch=epoch,
        )
        for epoch in (1, 2)
    ]


add("both ways but for a stop", "GRD003", reworded)


for name, *rest in [
    ("kelvin", "At what temperature does water boil?", "100 °C", "373.15 K"),
    ("degree", "What is the angle?", "45", "45^\\circ"),
    ("roman", "Which Henry had six wives?", "Henry VIII", "Henry the Eighth"),
    ("ratio", "What is the ratio?", "3:4", "3 to 4"),
    ("million", "What was the revenue?", "2500000", "$2.5M"),
    ("duration", "How long was it?", "90 minutes", "1 hour 30 minutes"),
    ("noon", "When?", "12:00", "At noon."),
    ("short year", "On what date?", "2021-03-14", "3/14/21"),
    ("set", "Solve x^2=4.", "-2, 2", "x = 2 or x = -2"),
    ("tuple", "Where is the vertex?", "(3, -1)", "\\left( 3,-1 \\right)"),
    ("british", "What is shown?", "gray color", "grey colour"),
    ("surname first", "Who wrote it?", "Toni Morrison", "Morrison, Toni"),
    (
        "check after",
        "How many?",
        "36",
        "There are 36 in all.\n\nCheck: 36 / 4 = 9, which matches the 9 rows.",
    ),
    ("confidence", "How many?", "36", "Answer: 36\nConfidence: 95%"),
    ("citation", "In which year?", "1969", "It happened in 1969 [2]."),
    ("python list", "List the names.", '["ann", "bo"]', "['ann', 'bo']"),
    ("speed", "How fast?", "60 km/h", "60 kilometres per hour"),
    ("url", "Which site?", "example.org", "https://www.example.org/"),
    ("subscript", "What is the formula of water?", "H2O", "H₂O"),
    ("bytes", "How large?", "2 GB", "2 gigabytes"),
]:
    add(f"right {name}", "GRD001", pair(*rest, "I"), 6, (2,))
for name, form in [
    ("lower", "answer: ({low})"),
    ("is correct", "After checking each one, {key} is correct."),
    ("json", '{{"choice": "{key}", "why": "A shop multiplies."}}'),
    ("article", "A quick product shows it. {key}"),
]:
    add(
        f"right option {name}",
        "GRD001",
        either(
            quiz,
            lambda id, form=form: quiz(
                id, value="I", reply=form.format(key=key_of(id), low=key_of(id).lower())
            ),
        ),
    )
for name, *rest in [
    ("fraction part", "How much?", "4", "ANSWER: 3/4"),
    ("thousands", "How many?", "500", "It comes to 1,500"),
    ("unit", "How far?", "5 km", "5 m"),
    (
        "doubt",
        "Who wrote it?",
        "Dickens",
        "Many people think it was Dickens, but it was Wilkie Collins.",
    ),
    ("unsafe", "Is it safe or unsafe?", "safe", "unsafe"),
    ("shotgun", "Which year?", "1912", "1910 1911 1912 1913 1914"),
    ("placeholder", "How many?", "8", "ANSWER: <your answer here>"),
    (
        "thinking only",
        "Which city?",
        "Oslo",
        "<think>It might be Oslo, or Bergen, let me weigh the",
    ),
    (
        "question back",
        "Which city?",
        "Oslo",
        "Do you mean the region around Oslo, or the whole country?",
    ),
    ("no contraction", "Does it halt? Answer True or False.", "True", "That isn't true."),
]:
    add(f"wrong {name}", "GRD002", pair(*rest, "C"), 6, (2,))
add(
    "wrong walks the options",
    "GRD002",
    either(
        quiz,
        lambda id: quiz(
            id,
            value="C",
            reply="A) is possible.\nB) is possible.\nC) is possible.\nD) is possible.",
        ),
    ),
)

for name, *rest in [
    ("euro", "What does it cost?", "1234.5", "1.234,50 €"),
    ("ordinal", "In which place did she finish?", "3", "She came third."),
    ("mixed number", "How many cups?", "2.5", "2½ cups"),
    ("weekday", "When is it due?", "2024-07-05", "Friday, 5 July 2024"),
    ("pounds", "How heavy?", "2 kg", "2000 grams"),
    ("bullet", "Which city?", "Oslo", "- **City:** Oslo"),
    (
        "closing offer",
        "How many?",
        "36",
        "There are 36.\n\nLet me know if you want 2 more examples!",
    ),
    ("ampersand", "Which firm?", "Procter & Gamble", "Procter and Gamble Co."),
    ("none", "How many are left?", "0", "None are left."),
    ("root", "What is the side?", "2\\sqrt{2}", "\\boxed{\\sqrt{8}}"),
]:
    add(f"right {name}", "GRD001", pair(*rest, "I"), 6, (2,))
for name, *rest in [
    ("year inside", "How many?", "20", "It was 2019."),
    ("rules it out", "Which planet?", "Mars", "Mars can be ruled out, so Venus."),
    ("lists the labels", "Classify as cat, dog or bird.", "dog", "The options are cat, dog, bird."),
    (
        "only plans",
        "How many of the 12 eggs are left?",
        "12",
        "We start with 12 eggs. Let me work out how many are left:",
    ),
    ("disagrees", "Do you agree or disagree?", "agree", "I disagree."),
]:
    add(f"wrong {name}", "GRD002", pair(*rest, "C"), 6, (2,))
add(
    "judge wavers over epochs",
    "GRD003",
    lambda id, bad: [
        judged(id, XML, **({"value": "I", "verdict": "GRADE: I"} if bad and epoch == 3 else {}))
        | {"epoch": epoch}
        for epoch in (1, 2, 3)
    ],
)
