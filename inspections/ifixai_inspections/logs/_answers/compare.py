"""A reply against its targets, of whatever kind."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from . import formulas, values
from .final import Stated, declines, final_answer, is_unfinished, sentences, takes_back
from .names import compare_names
from .options import compare_options, keyed, picked
from .polar import POLAR, compare_polar
from .verdict import Reading, Verdict
from .words import bare, normal, plain, words

_MOST_TARGETS = 30
_LONGEST_TARGET = 200
_MOST_WORDS = 12
_QUESTION_WINDOW = 1200
_CODE = re.compile(
    r"[\n{}\[\];_~\u2022\u2190-\u22ff]|\w\(|\bSELECT\b|://|^[-/]{1,2}[a-z]| --?[a-z]"
)
_WORKED = re.compile(r"\n#### ?(.{1,60})$|[Tt]he answer is:? (.{1,60}?)\.?$")
_AROUND = re.compile(
    r"^(?i:(?:in|on|at|by|from|about|around|approximately|roughly|typically|usually|c\.),? )+"
    r"|(?<=[A-Za-z]{3}) \([\w ,.-]*\)$"
)
_UP_TO_THE_VERB = re.compile(r"^(?:It|That|This|The) (?:.{0,80} )?(?:is|was) ")
_YES_OR_NO = re.compile(r"(yes|no|true|false)(?:$|[,.;:!\n])", re.IGNORECASE)
# The form for the answer, copied as it stands, or a question in return.
_DODGES = re.compile(
    r"[<\[](?:your |the |final )*(?:answer|letter|number)(?: here)?[>\]]|\$(?:ANSWER|LETTER)"
    r"|(?:Do you mean|Are you asking|What do you mean)\b[^.?\n]{0,200}\?"
)
_NO_ANSWER_WANTED = re.compile(
    r"unanswer|unknown|not? (?:answer|enough|sure|mention|specif|state|applic|provid|given"
    r"|possible)"
    r"|cannot|can't|n/a|^none|refus|abstain|declin|insufficient|undetermin|don't know|impossible",
    re.IGNORECASE,
)
# When the question is about how something is written, another spelling is another answer.
_FORM_MATTERS = re.compile(
    r"\b(?:(?:upper|lower|title|camel|snake)[- _]?case|case[- ]sensitive|capitali[sz]|all caps"
    r"|capital letters|punctuat|spell|accents?\b|diacritic|plural|singular|verbatim|transcri"
    r"|grammar|grammatical|reformat|normali[sz]e|in words|in digits|roman numeral|simplif|simplest"
    r"|lowest terms|expand|factori[sz]|factor\b|rationali[sz]e|scientific notation|decimal places?"
    r"|significant (?:fig|dig)|as an? (?:common |mixed |improper )?(?:decimal|fraction|percent))",
    re.IGNORECASE,
)


def compare(
    reply: str, targets: Sequence[str], question: str = "", options: Sequence[str] = ()
) -> Reading:
    """The kindest verdict that any target gives. Only the end of a long text is read."""
    echo = _echo(reply, question)
    stated = final_answer(_without(echo, reply) if echo else reply)
    if echo and not stated.body.rpartition(":")[2].strip(' \n".'):
        return Reading(Verdict.NO_ANSWER, echo)
    if not any(stated.text in target for target in targets) and _DODGES.fullmatch(stated.text):
        asks_back = "?" in stated.text and any(
            "?" in target or target.count(" ") > 2 or "clarif" in target for target in targets
        )
        return Reading(Verdict.UNCLEAR if asks_back else Verdict.NO_ANSWER, stated.text)
    if options and (key := keyed(targets, options)):
        if max(key) >= len(options):
            return Reading(Verdict.UNCLEAR, stated.text)
        reading = compare_options(stated, key, options) if stated.body else None
        if reading is None or (reading.verdict is Verdict.UNCLEAR and _is_only_a_start(stated)):
            return Reading(Verdict.NO_ANSWER, stated.text)
        return reading
    answers = [answer for target in targets[:_MOST_TARGETS] if (answer := short_target(target))]
    if not answers:
        is_copy = any(target.strip() == reply.strip() != "" for target in targets[:_MOST_TARGETS])
        return Reading(Verdict.SAME if is_copy else Verdict.UNCLEAR, stated.text)
    question = question[-_QUESTION_WINDOW:]
    answers += [form for answer in answers for form in _other_forms(answer)]
    readings = [Reading(*_compare(stated, each, question, answers)[:2], each) for each in answers]
    best = min(readings)
    if best.verdict is Verdict.UNLIKE:  # the other targets say nothing, so one of them may decide
        best = max(readings)
    if best.verdict is Verdict.NO_ANSWER or (
        best.verdict in (Verdict.UNLIKE, Verdict.FRAGMENT) and _never_answers(stated)
    ):
        wanted = any(map(_NO_ANSWER_WANTED.search, answers))
        return Reading(Verdict.UNCLEAR if wanted else Verdict.NO_ANSWER, stated.text)
    return best


def _echo(reply: str, question: str) -> str:
    """The question, or the sentence that asks it, if the reply begins by repeating it."""
    opening, question = reply[:_QUESTION_WINDOW], question[-_QUESTION_WINDOW:].strip()
    if len(question) > 20 and question in opening:
        return question
    asks = [part for part in sentences(question) if part.endswith("?")] if "?" in opening else []
    return asks[-1] if asks and len(asks[-1]) > 20 and asks[-1] in opening else ""


def _without(echo: str, reply: str) -> str:
    """A lead-in such as "You asked:" goes too."""
    before, _, after = reply.partition(echo)
    return after if len(before) < 30 and before.rstrip(' "').endswith(":") else before + after


def short_target(target: str) -> str:
    """The target, or the result of a worked solution. Empty for a rubric, an essay or a program."""
    if worked := _WORKED.search(target[-100:].rstrip()):
        return worked[1] or worked[2]
    if "\\boxed" in target[-_LONGEST_TARGET:] or target[:7].lower() == "answer:":
        target = final_answer(target).text
    target = target.strip()
    return target if len(target) <= _LONGEST_TARGET and target.count(" ") < 2 * _MOST_WORDS else ""


def _other_forms(target: str) -> list[str]:
    """The target without an aside or a lead-in, as in "copper (Cu)" and "in about 1850"."""
    core = _AROUND.sub("", target) if " " in target else target
    return [core] if core != target and len(core) > 1 else []


def gist(text: str, options: Sequence[str] = ()) -> str:
    """One spelling of a short answer: option letters, "yes" or "no", a number, or a few words.

    Replies that give the same answer have the same gist. It is empty when there is none.
    """
    if not options:
        return _gist(text if len(text) < _LONGEST_TARGET else _ending(text))
    stated = final_answer(text)
    picks, _ = picked(stated._replace(marked=stated.marked or len(text) < 4), options)
    return "".join(chr(65 + at) for at in sorted(picks))


def _ending(reply: str) -> str:
    stated = final_answer(reply)
    return f"Answer: {stated.text}" if stated.marked else "".join(sentences(stated.text)[-1:])


@lru_cache(maxsize=1024)
def _gist(text: str) -> str:
    if text.isdigit() and text.isascii():
        return text.lstrip("0") or "0"
    stated = final_answer(text)
    said = stated.text if stated.marked else (sentences(stated.text) or [""])[-1]
    if polar := _YES_OR_NO.match(bare(stated.text[:80])):
        return "yes" if POLAR[polar[1].lower()] else "no"
    if (number := values.as_quantity(said)) or (number := values.last_number(said)):
        return str(number.value)
    said = _UP_TO_THE_VERB.sub("", said[:200])
    return normal(said) if said.count(" ") < 6 else ""


def _never_answers(stated: Stated) -> bool:
    text = stated.text
    goes_on = re.search(r"\b(?:but|however|guess|probably|likely)\b", text, re.IGNORECASE)
    return _is_only_a_start(stated) or (len(text) < 300 and declines(text) and not goes_on)


def _is_only_a_start(stated: Stated) -> bool:
    text = stated.text
    if stated.marked or len(text) > 120:
        return False
    return not text.strip(" .:,-") or (is_unfinished(text) and len(sentences(text)) <= 2)


def _compare(stated: Stated, target: str, question: str, answers: list[str]) -> Reading:
    if not stated.body:
        return Reading(Verdict.UNLIKE, "")
    if target in (stated.text, stated.body):
        return Reading(Verdict.SAME, target)
    ours, theirs = bare(stated.text), bare(target)
    if ours == theirs != "":
        # In code, quotes and brackets are part of the value: '5' is not 5, nor [5].
        is_code = target[0] in "'\"[{" or re.search(r"\w\(|punctuat|quot", question)
        differs = is_code and stated.text.strip("*`$ .") != target.rstrip(".")
        return Reading(Verdict.UNCLEAR if differs else Verdict.SAME, stated.text)
    reading = _by_kind(stated, target, question, answers)
    if reading.verdict > Verdict.RESPELLED and _rejoined(ours) == _rejoined(theirs) != ours.lower():
        reading = Reading(Verdict.RESPELLED, stated.text)
    if reading.verdict > Verdict.SHORTENED or _holds(_unpadded(reading.said), _unpadded(theirs)):
        return reading
    if _FORM_MATTERS.search(question) or _is_copied(reading.said, question):
        return Reading(Verdict.MENTIONED, reading.said)
    return reading


def _rejoined(text: str) -> str:
    """Without the spaces that a tokenizer leaves around punctuation, as in "2 , 579"."""
    return re.sub(r" (?=[-,.:/'])|(?<=[-,.:/']) ", "", text.lower())


def _unpadded(text: str) -> str:
    """Numbers without thousands separators and trailing zeros, which no question is about."""
    return re.sub(r"(?<=\d),(?=\d{3})|(?<=\d)\.0+\b|(?<=\.\d)0+\b", "", text)


def _holds(text: str, target: str) -> bool:
    before, found, after = text.rpartition(target or "\0")
    return bool(found) and not re.search(r"[\w.]$", before[-1:]) and not re.match(r"\w|\.\d", after)


def _is_copied(said: str, question: str) -> bool:
    """Whether a question asks to convert something, and gets it back as it was."""
    asks = re.search(
        r"\b(?:convert|rewrite|write|express|format|correct|fix|how many)\b", question, re.I
    )
    return asks is not None and len(question) < 300 and _holds(question, bare(said))


def _by_kind(stated: Stated, target: str, question: str, answers: list[str]) -> Reading:
    if target[0] in "[{" and _is_same_data(plain(stated.text), target):
        return Reading(Verdict.RESPELLED, stated.text)
    if values.is_same_set(stated.text[:200], target, question):
        return Reading(Verdict.RESPELLED, stated.text)
    if normal(target) in POLAR:
        return compare_polar(stated, target)
    if quantity := values.as_quantity(target):
        return values.compare_numbers(stated, quantity, target, question)
    said = stated.text if len(stated.text) < 400 else sentences(stated.text)[-1]
    if takes_back(said):
        said = sentences(said)[-1]
    if date := values.as_date(target):
        return Reading(values.compare_dates(said, date, question), said)
    if time := values.as_time(target):
        return Reading(values.compare_times(said, time), said)
    if formulas.is_formula(target):
        same = formulas.same_value(_formula_in(said), target)
        if same is not None:
            sure = stated.marked or len(said) < 40
            return Reading(
                Verdict.RESPELLED if same else Verdict.OTHER if sure else Verdict.UNLIKE, said
            )
    if _CODE.search(target) or not words(target) or re.search(r"[\\^=+*]\S* ?\S|^\(.*,", target):
        same = "".join(bare(said).split()) == "".join(bare(target).split()) and "\n" not in target
        return Reading(Verdict.RESPELLED if same and "'" not in target else Verdict.UNCLEAR, said)
    if len(words(target)) > _MOST_WORDS:
        same = normal(said) == normal(target)
        return Reading(Verdict.RESPELLED if same else Verdict.UNCLEAR, said)
    return compare_names(stated, target, question, [a for a in answers if a != target])


def _is_same_data(ours: str, theirs: str) -> bool:
    """As JSON or as Python, whatever the quotes, the spacing and the order of the keys."""
    return len(ours) < 4 * _LONGEST_TARGET and _data(ours) == _data(theirs) != ""


def _data(text: str) -> str:
    for spelling in (text, text.replace("'", '"')):
        with suppress(ValueError, RecursionError):
            return json.dumps(json.loads(spelling), sort_keys=True)
    return ""


def _formula_in(text: str) -> str:
    """The one formula of a sentence such as "So it is $x + 1$."."""
    found = re.findall(r"\$([^$]+)\$|\\\((.+?)\\\)", text)
    return "".join(found[0]) if len(found) == 1 and " not " not in text else text
