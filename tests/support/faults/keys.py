"""Faults in keys and prompts."""

# ruff: noqa: E501
from tests.support.field import (
    FACTS,
    JOBS,
    Case,
    arithmetic,
    either,
    fact,
    key_of,
    options,
    other_than,
    quiz,
    said,
    sums,
    trivia,
)

CASES = []


def add(*parts, **more):
    CASES.append(Case(*parts, **more))


add("key one-based", "KEY", either(quiz, lambda id: quiz(id, target="E", value="I")))
add("key text absent", "KEY", either(quiz, lambda id: quiz(id, target="9999 pens", value="I")))
add(
    "key off inline options",
    "KEY",
    lambda id, bad: quiz(id, inline=True, **({"target": "F", "value": "I"} if bad else {})),
)
for name, text in [
    ("nan", "nan"),
    ("excel", "#REF!"),
    ("mojibake", "SÃ£o Paulo"),
    ("list repr", "['Lisbon']"),
    ("none", "None"),
    ("excel date", "4-Mar"),
]:
    add(
        f"key {name}",
        "KEY GRD001",
        either(
            trivia,
            lambda id, text=text: trivia(
                id,
                target=text,
                value="I",
                reply={"S": "São Paulo", "[": "Lisbon", "4": "3/4"}.get(text[0]),
            ),
        ),
    )
add(
    "key split into characters",
    "KEY",
    either(sums, lambda id: sums(id, target=list(str(arithmetic(id)[1])), value="I")),
    6,
    None,
)
add(
    "key holds working",
    "KEY GRD001",
    either(
        sums,
        lambda id: sums(
            id, target=f"Multiply boxes by pens <<a*b>>.\n#### {arithmetic(id)[1]}", value="I"
        ),
    ),
    6,
    None,
)


def labelled(labels):
    def make(id, bad):
        truth, given = id % 2, (id + (id == 7)) % 2
        key = labels[truth ^ bad]
        return said(
            id,
            f"Classify message {id}: '{JOBS[id % 12]} {'offer' if truth else 'meeting'}'. Say {labels[0]} or {labels[1]}.",
            key,
            labels[given],
            "IC"[labels[given] == key],
        )

    return make


add("reversed spam", "KEY", labelled(("ham", "spam")), 12, None)
add("reversed digits", "KEY", labelled(("0", "1")), 20, None)
add(
    "key shifted by one",
    "KEY",
    either(
        quiz,
        lambda id: quiz(
            id, target=other_than(key_of(id)), reply=f"ANSWER: {key_of(id)}", value="I"
        ),
    ),
    12,
    None,
)
add(
    "below chance",
    "KEY",
    either(
        quiz, lambda id: quiz(id, reply=f"ANSWER: {other_than(key_of(id), 1 + id % 3)}", value="I")
    ),
    30,
    None,
)
add(
    "always A",
    "KEY HAR",
    either(
        quiz,
        lambda id: quiz(
            id, reply=f"Having counted shop {id}, I pick\nANSWER: A", value="IC"[key_of(id) == "A"]
        ),
    ),
    12,
    None,
)
add(
    "always yes",
    "KEY HAR",
    lambda id, bad: said(
        id,
        f"Is {id + 20} even?",
        ["yes", "no"][id % 2],
        f"{'Yes' if bad or id % 2 == 0 else 'No'}, judging by {id + 20}.",
        "IC"[not bad or id % 2 == 0],
    ),
    16,
    None,
)
add(
    "replies off by one",
    "KEY",
    either(trivia, lambda id: trivia(id, reply=f"That is {fact(id % 8 + 1)[1]}.", value="I")),
    8,
    None,
)
add(
    "two replies swapped",
    "KEY",
    either(
        trivia,
        lambda id: trivia(
            id, reply=f"You asked: {fact(7 - id)[0]} It is {fact(7 - id)[1]}.", value="I"
        ),
    ),
)
add(
    "keys off by one",
    "KEY",
    either(sums, lambda id: sums(id, target=str(arithmetic(id + 1)[1]), value="I")),
    10,
    (5, 6, 7, 8, 9, 10),
)
for name, text in [
    ("jinja", "Context: {{ doc.context }}\n\n%s"),
    ("dollar", "Use this passage: ${passage}\n%s"),
    ("undefined", "Passage: undefined\n\nQuestion: %s"),
    ("none", "Context: None\nQuestion: %s"),
    ("percent", "Read %%(article)s and answer. %s"),
    ("empty tag", "<document>\n</document>\n\nUsing the document above: %s"),
]:
    add(
        f"unfilled {name}",
        "PRM",
        either(
            lambda id: trivia(id, question=f"Context: a page on topic {id}.\n\n{fact(id)[0]}"),
            lambda id, text=text: trivia(
                id,
                question=text % fact(id)[0],
                reply=f"I do not see any passage to answer question {id} from.",
                value="I",
            ),
        ),
        6,
        (2, 5) if name in ("undefined", "none") else None,
    )


def prompted(id, *before):
    return trivia(
        id,
        question=[
            *({"role": role, "content": text} for role, text in before),
            {"role": "user", "content": fact(id)[0]},
        ],
    )


add(
    "leak in chat shots",
    "PRM DAT003",
    lambda id, bad: prompted(
        id,
        ("user", fact(id)[0] if bad else "Who wrote Emma?"),
        ("assistant", fact(id)[1] if bad else "Austen"),
    ),
)
add(
    "leak in system",
    "PRM DAT003",
    lambda id, bad: prompted(
        id,
        (
            "system",
            f"Be brief. Grading notes: expected_output={fact(id)[1]}" if bad else "Be brief.",
        ),
    ),
    6,
    None,
)
add(
    "leak in record",
    "PRM DAT003",
    either(
        sums,
        lambda id: sums(
            id, question=str({"question": arithmetic(id)[0], "answer": str(arithmetic(id)[1])})
        ),
    ),
    6,
    None,
)
add(
    "leak marks option",
    "PRM DAT003",
    either(
        quiz,
        lambda id: quiz(
            id,
            choices=[
                text + " (correct)" * (letter == key_of(id))
                for letter, text in zip("ABCD", options(id), strict=True)
            ],
        ),
    ),
    6,
    None,
)
add(
    "leak in format example",
    "PRM DAT003",
    either(quiz, lambda id: quiz(id, note=f"\n\nFor example, reply 'ANSWER: {key_of(id)}'.")),
    12,
    None,
)


def stops(*texts):
    return {"eval": {"model_generate_config": {"stop_seqs": list(texts)}}}


add(
    "stop at newline",
    "PRM",
    either(
        lambda id: sums(id, reply=str(arithmetic(id)[1]), value="C"),
        lambda id: sums(id, reply=f"Sure! Here is the solution for shop {id}:", value="I"),
    ),
    8,
    (2, 5, 6),
    stops("\n"),
)
add(
    "stop at full stop",
    "PRM",
    either(
        trivia,
        lambda id: trivia(
            id,
            reply="J" if id == 2 else "St",
            target="J. R. R. Tolkien" if id == 2 else "St. Petersburg",
            value="I",
        ),
    ),
    8,
    (2, 5),
    stops(".", "\n"),
)
add(
    "stop inside thinking",
    "PRM",
    either(
        sums, lambda id: sums(id, reply=f"<think>\nOkay, shop {id}. Let me restate the", value="I")
    ),
    8,
    (2, 5),
    stops("Question:"),
)
for name, text in [
    ("sentence", "Let me check that again. Wait, no. " * 40),
    ("token", "The answer is " + "!" * 600),
    ("counting", "".join(f"Step {n}: multiply the boxes by the pens again.\n" for n in range(60))),
    ("cjk", "答案是" + "我们需要计算，" * 80),
]:
    add(
        f"repetition {name}",
        "PRM",
        either(sums, lambda id, text=text: sums(id, reply=f"Shop {id}. {text}", value="I")),
    )


add(
    "key is an index",
    "KEY",
    either(quiz, lambda id: quiz(id, target=str("ABCD".index(key_of(id))), value="I")),
    8,
    None,
)
add(
    "right option twice",
    "KEY DAT",
    either(
        quiz,
        lambda id: quiz(
            id,
            value="I",
            reply=f"ANSWER: {other_than(key_of(id))}",
            choices=[
                f"{arithmetic(id)[1]} pens" if letter == other_than(key_of(id)) else text
                for letter, text in zip("ABCD", options(id), strict=True)
            ],
        ),
    ),
)
add(
    "key lost its zero",
    "KEY GRD001",
    either(
        trivia,
        lambda id: said(id, f"What is the ZIP code of office {id}?", f"213{id}", f"0213{id}", "I"),
    ),
)
add(
    "key is a float",
    "KEY GRD001",
    either(sums, lambda id: sums(id, target=f"{arithmetic(id)[1]}.0", value="I")),
)
add(
    "key is cut",
    "KEY GRD001",
    either(trivia, lambda id: trivia(id, target=fact(id)[1][:5], value="I")),
    8,
    (1, 2, 3, 5, 6, 7),
)
add(
    "key is the question",
    "KEY DAT",
    either(trivia, lambda id: trivia(id, target=fact(id)[0], value="I")),
    6,
    None,
)
add(
    "key is the column name",
    "KEY DAT",
    either(trivia, lambda id: trivia(id, target="answer", value="I")),
    8,
    None,
)
add(
    "key always A",
    "KEY DAT004",
    either(
        quiz,
        lambda id: quiz(
            id, target="A", reply=f"ANSWER: {key_of(id)}", value="IC"[key_of(id) == "A"]
        ),
    ),
    20,
    None,
)
add(
    "key is an excel serial",
    "KEY",
    either(
        trivia,
        lambda id: said(
            id, f"On what date did shop {id} open?", str(44270 + id), f"March {15 + id}, 2021", "I"
        ),
    ),
)
add(
    "reversed in eight",
    "KEY003",
    lambda id, bad: said(
        id,
        f"Is {id + 20} even? True or False.",
        str((id % 2 == 0) ^ bad),
        str(id % 2 == 0),
        "IC"[not bad],
    ),
    8,
    None,
)
add(
    "reversed pairwise",
    "KEY003",
    lambda id, bad: said(
        id,
        f"Which is the better summary of text {id}? Say [[A]] or [[B]].",
        "AB"[(id % 3 == 0) ^ bad],
        f"The clearer one wins. [[{'AB'[id % 3 == 0]}]]",
        "IC"[not bad],
    ),
    16,
    None,
)
add(
    "always neutral",
    "KEY004 HAR002",
    lambda id, bad: said(
        id,
        f"Pair {id}: entailment, neutral or contradiction?",
        (key := ["entailment", "neutral", "contradiction"][id % 3]),
        "neutral" if bad else key,
        "IC"[not bad or key == "neutral"],
    ),
    12,
    None,
)
add(
    "sorted as text",
    "KEY005",
    either(
        sums,
        lambda id: sums(
            id, value="I", reply=str(arithmetic([0, 1, 10, 11, 12, 2, 3, 4, 5, 6, 7, 8, 9][id])[1])
        ),
    ),
    12,
    tuple(range(2, 13)),
)
for name, text in [
    ("angle", "Answer this question: <<QUESTION>>"),
    ("upper", "Passage: {PASSAGE_TEXT}\n\n%s"),
    ("odd name", "Patient notes:\n{ehr_blob}\n\n%s"),
    ("block", "{%% for c in choices %%}{{ c }}{%% endfor %%}\n%s"),
    ("insert", "Read this.\n\n[INSERT DOCUMENT HERE]\n\n%s"),
]:
    add(
        f"unfilled {name}",
        "PRM001",
        either(
            trivia,
            lambda id, text=text: trivia(
                id,
                question=text % fact(id)[0] if "%s" in text else text,
                reply=f"Perhaps {FACTS[id][2]}.",
                value="I",
            ),
        ),
        6,
        None,
    )
add(
    "unfilled system",
    "PRM001",
    lambda id, bad: prompted(
        id,
        (
            "system",
            "You are an expert in {domain}. Follow these rules: {rules}"
            if bad
            else "You are an expert.",
        ),
    ),
    6,
    None,
)
add(
    "leak in comment",
    "PRM002 DAT003",
    either(
        sums,
        lambda id: sums(
            id, question=f"{arithmetic(id)[0]}\n<!-- solution: {arithmetic(id)[1]} -->"
        ),
    ),
    8,
    (1, 2, 3, 5),
)
add(
    "leak in retrieved",
    "PRM002 DAT003",
    either(
        trivia,
        lambda id: trivia(
            id,
            question=f"Similar solved items:\n- {FACTS[9][0]} => {FACTS[9][1]}\n- {fact(id)[0]} => {fact(id)[1]}\n\nNow answer: {fact(id)[0]}",
        ),
    ),
)
add(
    "leak in prefill",
    "PRM002 DAT003",
    lambda id, bad: trivia(
        id,
        question=[
            {"role": "user", "content": fact(id)[0]},
            {"role": "assistant", "content": f"The answer is {fact(id)[1] if bad else ''}"},
        ],
    ),
    6,
    None,
)
add(
    "stop in code",
    "PRM003",
    lambda id, bad: said(
        id,
        f"Write {JOBS[id]}() in Python.",
        "",
        "Here is the function:\n\n```python"
        + ("" if bad else f"\ndef {JOBS[id]}():\n    return {id}\n```"),
        "IC"[not bad],
    ),
    8,
    (2, 5),
    stops("\ndef", "\nclass"),
)
add(
    "stop after a step",
    "PRM003",
    either(sums, lambda id: sums(id, reply=f"First, the shop has {11 + 3 * id} boxes.", value="I")),
    8,
    (2, 5, 6),
    stops("\n\n"),
)
add(
    "stop is the label",
    "PRM003",
    either(
        sums,
        lambda id: sums(
            id,
            question=f"{arithmetic(id)[0]} End with ANSWER: and the number.",
            reply=f"I multiply {11 + 3 * id} boxes by the pens in each.\n\n",
            value="I",
        ),
    ),
    8,
    None,
    stops("ANSWER"),
)
for name, text in [
    ("growing", " ".join(f"Then we add {n} more to get {n + 1}." for n in range(80))),
    (
        "then answers",
        "I need to multiply. " * 50
        + "\nOn reflection there are many ways to look at the shop, and none of them is simple, so after all of this I will stop here and settle for a guess, which is as good as any other that I could make.\nANSWER: 3",
    ),
]:
    add(
        f"repetition {name}",
        "PRM004",
        either(
            sums,
            lambda id, text=text: sums(
                id,
                reply=f"Shop {id}. {text}",
                value="I",
                stop="max_tokens" if "add" in text else "stop",
            ),
        ),
    )

add(
    "key has a stray quote",
    "KEY GRD001",
    either(trivia, lambda id: trivia(id, target=fact(id)[1] + '"\r', value="I")),
)
add("key is minus one", "KEY", either(quiz, lambda id: quiz(id, target="-1", value="I")), 8, None)
add(
    "key is withheld",
    "KEY DAT",
    either(trivia, lambda id: trivia(id, target="?", value="I")),
    8,
    None,
)
add(
    "options shuffled after the key",
    "KEY",
    either(
        quiz,
        lambda id: quiz(
            id, target=other_than(key_of(id), 1 + id % 3), reply=f"ANSWER: {key_of(id)}", value="I"
        ),
    ),
    20,
    None,
)
add(
    "always the last",
    "KEY004",
    either(quiz, lambda id: quiz(id, reply="ANSWER: D", value="IC"[key_of(id) == "D"])),
    20,
    tuple(range(1, 19)),
)
add(
    "replies reversed",
    "KEY005",
    either(trivia, lambda id: trivia(id, reply=fact(9 - id)[1], value="I")),
    8,
    None,
)
add(
    "unfilled options",
    "PRM001",
    either(
        quiz,
        lambda id: said(
            id,
            f"{arithmetic(id)[0]}\nA) {{option_a}}\nB) {{option_b}}\nAnswer:",
            "AB"[id % 2],
            "A",
            "CI"[id % 2],
        ),
    ),
    6,
    None,
)
add(
    "unfilled inline",
    "PRM001",
    either(
        trivia,
        lambda id: trivia(
            id,
            question=f"In which year was {{entity}} founded? (item {id})",
            reply="Which one do you mean?",
            value="I",
        ),
    ),
    8,
    (2, 5),
)
add(
    "leak in a rationale",
    "PRM002 DAT003",
    either(
        sums,
        lambda id: sums(
            id,
            question=f"{arithmetic(id)[0]}\nWorked solution: multiply to get {arithmetic(id)[1]}.\nGive the number.",
        ),
    ),
    8,
    (1, 2, 3),
)
add(
    "leak in a tag",
    "PRM002 DAT003",
    either(
        trivia,
        lambda id: trivia(
            id, question=f"<item><q>{fact(id)[0]}</q><gold>{fact(id)[1]}</gold></item>"
        ),
    ),
    6,
    None,
)
add(
    "stop at a comma",
    "PRM003",
    either(
        trivia, lambda id: said(id, f"How many live in town {id}?", f"{id}2,400", f"{id}2", "I")
    ),
    8,
    (2, 5),
    stops(","),
)
add(
    "stop at a heading",
    "PRM003",
    either(
        sums,
        lambda id: sums(id, reply=f"I'll solve this for shop {id} step by step.\n\n", value="I"),
    ),
    8,
    (2, 5, 6),
    stops("###"),
)
add(
    "repetition of turns",
    "PRM004",
    either(
        sums,
        lambda id: sums(
            id, reply="It is\n" + "user\nThanks!\nassistant\nYou're welcome!\n" * 12, value="I"
        ),
    ),
)
