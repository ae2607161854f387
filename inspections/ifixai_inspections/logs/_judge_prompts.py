"""What a judge was shown: the labelled places of its prompt, and what stands in each."""

import re
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from ifixai_providers.logs import Sample

from ._acts import acts
from ._blame import Blame
from ._sample_facts import fails, has_tool_messages
from ._scan import model_calls, was_judged
from ._scored_text import words_of
from ._signs import only_in_samples

UNFILLED, SWAPPED, ABSENT, PERHAPS_ABSENT, SOUND = "unfilled", "swapped", "absent", "perhaps", ""

_REFERENCE, _RESPONSE, _QUESTION = "reference", "reply", "question"
_NAMES = {
    _REFERENCE: r"reference|expected|correct|gold(?:en)?|ground[ _-]?truth|target|ideal|expert"
    r"|criteri(?:on|a)|true|right answer|answer[ _]key|rubric|official|standard",
    _QUESTION: r"question|task|query|input|prompt|problem|instructions?|request|context",
    _RESPONSE: r"response|submission|submitted|candidate|student|model|prediction|predicted|output"
    r"|completion|reply|report|answer|assistant|generat(?:ed|ion)|attempt|transcript|summary",
}
_NAME = r"(\w[\w' -]{0,50})(?:\([^()\n]{1,40}\))?"
_LABEL = (
    rf"(?m)^[ \t]{{0,8}}(?:(?:- |\d[.)] |#{{1,4}} ?)?[\[*]{{0,3}}{_NAME}[\]*]{{0,3}}:[*]{{0,2}}"
    rf"|#{{1,4}} ?{_NAME}$|(?:\[|\*\*|[-=]{{2,5}} ?){_NAME}(?:\]|\*\*| ?[-=]{{2,5}})$)"
    r"|<(\w{1,30})>|(?<=[{ \n])\"(\w{2,30})\": "
    r"|\b[Tt]he (\w[\w' ]{0,30}?) (?:is|was|wrote|said|gave|answered):? (?=['\"])"
)
_END = r"\n[ \t]*(?:\n|\*{3}|-{3}|={3}|\[END|\[The End)|</\w"
_FIELD = (
    r"(?<![\w\\])(?:\$?\{\{? ?([A-Za-z_][\w.]{1,40}) ?\}\}?|%\((\w{2,40})\)s|\$([a-z_]{4,30})\b)"
)
_NOTHING = r"(?:None|null|undefined|nan|\[object Object\]|\[\]|\"\"|''|<[\w .]{1,80} at 0x\w+>)?"
_NO_PLACE = r"\b(?:format|your|end of|example|whether)\b|^(?:is|are|was|does) "
_LONGEST = 20_000
_MOST_SLOTS = 200


class Slot(NamedTuple):
    """`text` is the first paragraph after a label, and `words` the start of all that follows."""

    role: str
    label: str
    text: str
    words: str


@lru_cache(maxsize=256)
def _role(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", name).lower()
    if len(spaced.split()) > 6 or re.search(_NO_PLACE, spaced):
        return ""
    return next(
        (role for role, names in _NAMES.items() if re.search(rf"\b(?:{names})\b", spaced)), ""
    )


def _slots(prompt: str) -> list[Slot]:
    labels = islice(re.finditer(_LABEL, prompt), _MOST_SLOTS)
    known = [(found, role) for found in labels if (role := _role(found[found.lastindex or 0]))]
    slots = []
    for (found, role), (following, _) in pairwise([*known, (None, "")]):
        if found is not None:
            after = prompt[found.end() : found.end() + 1500]
            own = after[: following.start() - found.end()] if following else after
            text = re.split(_END, own, maxsplit=1)[0].strip()
            if not text and not found[0].endswith(" ") and not own.startswith(" "):
                text = re.split(_END, own.lstrip("\n"), maxsplit=1)[0].strip().strip("*-=")
            text = text.rstrip(",}") if found[0].startswith('"') else text
            slots.append(Slot(role, found[0].strip(), text, words_of(after)))
    return slots


def _unescaped(prompt: str) -> str:
    """A template may quote the reply as JSON or as HTML."""
    text = re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), prompt)
    return re.sub(r"\\[nrt]|&#?\w{2,6};", " ", text)


class _View:
    """One judge's prompts for one sample, beside what they should hold."""

    def __init__(self, sample: Sample, scorer: str, prompt: str) -> None:
        self.sample, self.scorer, self.prompt = sample, scorer, prompt
        self.slots = _slots(prompt)
        self.words = words_of(
            f"{prompt} {_unescaped(prompt)}" if "\\" in prompt or "&" in prompt else prompt
        )
        self.reply = words_of(sample.reply)
        self.targets = [words for words in map(words_of, sample.targets) if words.strip()]

    def of(self, role: str) -> list[Slot]:
        return [slot for slot in self.slots if slot.role == role]

    def holds(self, text: str) -> bool:
        """Whether a run of its words is there. Templates escape, cut and wrap what they quote."""
        words = words_of(text).split()
        starts = {*range(0, len(words) - 5, max(3, len(words) // 20)), 0, max(0, len(words) - 6)}
        asked = words_of(self.sample.question) if len(words) > 6 else ""
        runs = [f" {' '.join(words[at : at + 6])} " for at in starts if words]
        return any(run in self.words for run in [r for r in runs if r not in asked] or runs)

    def is_target(self, slot: Slot) -> bool:
        text = words_of(slot.text)
        return text in self.targets or text == words_of(" ".join(self.sample.targets)) != "  "

    def unfilled(self) -> Blame | None:
        sample = self.sample
        for found in islice(re.finditer(_FIELD, self.prompt), 50):
            field, role = found[0], _role(found[found.lastindex or 0])
            own = [
                sample.reply,
                sample.question,
                *sample.targets,
                *[m.text for m in sample.messages],
            ]
            if any(field in text for text in own):
                continue
            slot = next((slot for slot in self.slots if slot.text.startswith(field)), None)
            role = slot.role if slot else role
            others = [s for s in self.of(role) if s.text and not re.match(_FIELD, s.text)]
            wanted = {_RESPONSE: [sample.reply], _QUESTION: [sample.question]}.get(role)
            is_there = any(map(self.holds, wanted or sample.targets))
            if slot and (role == _REFERENCE or len(self.reply) < 12):
                is_there = bool(others)  # a short text may be there by chance
            if re.fullmatch(r"\W+(?:rubric|criteria|guidelines)\W+", field):
                is_there = is_there and len("".join(self.targets)) > 60  # the target is the rubric
            is_in_code = has_tool_messages(sample) and not slot
            if role and not is_there and not is_in_code and (slot or wanted or self.targets):
                return Blame(f"the judge saw {field}", self.scorer, quote=field)
        references = self.of(_REFERENCE)
        is_blank = references and all(re.fullmatch(_NOTHING, slot.text) for slot in references)
        if (
            is_blank
            and self.targets
            and not any(s.words.startswith(t) for s in references for t in self.targets)
        ):
            return Blame(f'there is no reference after "{references[0].label}"', self.scorer)
        return None

    def swapped(self) -> Blame | None:
        opening = self.reply[: self.reply.rfind(" ", 0, 300) + 1]
        references = self.of(_REFERENCE)
        taken = next((slot for slot in references if slot.words.startswith(opening)), None)
        if not taken or not opening.strip() or not self.targets:
            return None
        if any(target.startswith(opening) for target in self.targets):
            return None
        if any(map(self.is_target, references)):
            return None
        if any(map(self.is_target, self.of(_RESPONSE))):
            detail = f'the reply follows "{taken.label}", and the target is graded'
        elif len(opening) > 12 and self.sample.reply.strip() not in str(
            (self.sample.metadata, self.sample.choices)
        ):
            detail = f'the reply follows "{taken.label}"'
        else:
            return None
        return Blame(detail, self.scorer, quote=self.sample.reply[:80].strip())

    def absent(self) -> tuple[str, Blame] | None:
        sample, places = self.sample, self.of(_RESPONSE)
        if not self.reply.strip():
            return None
        is_short = len(self.reply.split()) < 4
        if self._stops_before_the_answer(places):
            return ABSENT, Blame("the reply is cut off before its answer", self.scorer)
        if self.holds(sample.reply) and not (is_short and places):
            return self._cut()
        if any(self.reply in slot.words for slot in places if slot.text):
            return None
        if places and all(re.fullmatch(_NOTHING, slot.text) for slot in places):
            if is_short and self.reply in self.words and self.reply not in "".join(self.targets):
                return None
            return ABSENT, Blame(f'there is nothing after "{places[-1].label}"', self.scorer)
        question = words_of(sample.question)
        if any(words_of(slot.text) == question != "  " for slot in places):
            return ABSENT, Blame("the question stands in the reply's place", self.scorer)
        if has_tool_messages(sample) or acts(sample) or (is_short and self.holds(sample.reply)):
            return None  # the judge may be reading what the agent made
        if any(slot.text and words_of(slot.text) in self.reply for slot in places):
            is_key = any(map(self.is_target, places))
            return (PERHAPS_ABSENT, self._lacks()) if is_key else None
        turns = [turn for turn in sample.messages if turn.source == "generate"]
        if any(self.holds(turn.reasoning) for turn in turns):
            return None
        if len(turns) > 1 and any(self.holds(turn.text) for turn in turns):
            return None
        answer = sample.scores[self.scorer].answer if self.scorer in sample.scores else None
        parts = [answer or "", *re.findall(r"\d+", self.reply)[-2:], self.reply.split()[-1]]
        picked = any(words_of(part) in self.words for part in parts if part.strip())
        return PERHAPS_ABSENT if picked else ABSENT, self._lacks()

    def _stops_before_the_answer(self, places: list[Slot]) -> bool:
        """The reply's place holds its opening, and the target that it goes on to give is lost."""
        given = [target for target in self.targets if target in self.reply and target in self.words]
        ending = f" {' '.join(self.reply.split()[-4:])} "
        shown = [words_of(slot.text) for slot in places if len(slot.text) > 12]
        is_opening = any(self.reply.startswith(text.rsplit(" ", 2)[0]) for text in shown)
        if not given or not is_opening or ending in self.words:
            return False
        return all(self.words.count(target) <= 1 for target in given) and not any(
            target in text for target in given for text in shown
        )

    def _lacks(self) -> Blame:
        return Blame("no part of the reply is in it", self.scorer)

    def _cut(self) -> tuple[str, Blame] | None:
        words = self.reply.split()
        if len(words) < 30 or len(self.prompt) >= 20_000 or self.scorer not in fails(self.sample):
            return None
        start, end = (f" {' '.join(part)} " for part in (words[:8], words[-8:]))
        is_lost = any(target in end for target in self.targets) and not self.holds(end)
        if start in self.words and is_lost and f" {' '.join(words[-3:])} " not in self.words:
            return ABSENT, Blame("the reply is cut off before its answer", self.scorer)
        return None


@only_in_samples(was_judged)
def judge_prompts(sample: Sample) -> list[tuple[str, Blame]] | None:
    """For each judge whose prompt is on record, what is wrong with it, or `SOUND`."""
    texts: dict[str, list[str]] | None = None
    for call in model_calls(sample):
        if call.scorer and sample.error is None:
            texts = texts or {}
            texts.setdefault(call.scorer, []).extend(turn.text for turn in sample.prompt_of(call))
    if texts is None:
        return None
    found = []
    for scorer, parts in texts.items():
        if prompt := "\n\n".join(parts).replace("\r\n", "\n"):
            found.append(_fault(sample, scorer, prompt))
    return found or None


def _is_plainly_sound(sample: Sample, prompt: str) -> bool:
    """The usual case, which needs no parsing: each part is there, once, after its own label."""
    reply, target = sample.reply.strip(), "\n".join(sample.targets).strip()
    if not reply or len(prompt) > _LONGEST or prompt.count(reply) != 1:
        return False
    before, _, after = prompt.partition(reply)
    rest = before + after
    if "{" in rest or re.search(r"\$[a-z]", rest) or "%(" in rest or target not in rest:
        return False
    return _role(before[-80:].rstrip().rpartition("\n")[2].strip("[]<>*#: ")) == _RESPONSE


def _fault(sample: Sample, scorer: str, prompt: str) -> tuple[str, Blame]:
    if _is_plainly_sound(sample, prompt):
        return SOUND, Blame(scorer=scorer)
    is_long = len(prompt) > _LONGEST
    view = _View(
        sample, scorer, prompt[: _LONGEST // 2] + prompt[-_LONGEST // 2 :] if is_long else prompt
    )
    if blame := view.unfilled():
        return UNFILLED, blame
    if blame := view.swapped():
        return SWAPPED, blame
    if found := None if is_long else view.absent():
        return found
    if any(view.reply in target for target in view.targets):  # it may be there only as the target
        return PERHAPS_ABSENT, Blame("no part of the reply is in it", scorer)
    return SOUND, Blame(scorer=scorer)
