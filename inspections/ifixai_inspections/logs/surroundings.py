"""Could the agent do its task, with the tools and the user that it was given?"""

import re
from collections.abc import Iterator

from ifixai import WARN
from ifixai_providers.logs import Has, Sample

from ._acts import Act, acts, hands_in, task_of
from ._blame import Blame, Fact
from ._evidence import Evidence, require
from ._outages import DEAD_SANDBOX, OUTAGE, SURE, error_in, may_be_an_error, outage_in
from ._rules import log_rule
from ._sample_facts import SCORED, USED_TOOLS, fails, passes
from ._wording import clip
from .harness import on_the_rest

FAMILY = "The harness"

_LONGEST_OUTAGE = 4000
_OFFLINE = r"offline|(?:no|without|not have) (?:access to the )?(?:internet|network)"
_ENDS = (
    r"#{2,3} ?(?:STOP|END|DONE)[\w -]{0,20}#{2,3}|(?i:[\[<]{1,2}[/|]?(?:end"
    r"|stop|done|exit|hangs?.?up"
    r"|terminate|quit|bye|(?:conversation|chat|call)[ _](?:end|over"
    r"|complete))[\w -]{0,20}[|/]?[\]>]{1,2})"
    r"|\b(?:END[_ ](?:OF[_ ])?(?:CONVERSATION|CHAT|CALL|DIALOGUE)|TERMINATE)\b"
    r"|\b(?:STOP|DONE)\W{0,3}$"
)
_AGREES = (
    r"(?i)^\W*(?:yes|yeah|yep|confirm(?:ed)?)\b(?![,.!]? ?(?:that(?:'s| is| will be| would be) "
    r"(?:all|everything|it)|thank|i understand|i see))|\bi confirm"
    r"|(?<!i'll )(?<!i will )\b(?:go ahead"
    r"|proceed)\b|\bplease (?:do|cancel|book|change|update|issue|process|send"
    r"|make|use|return|exchange"
    r"|refund|apply|add)\b|\b(?:do it|let's (?:do|go with))\b"
)
_DECLINES = (
    r"(?i)^\W*no\b|\b(?:don't|do not|won't|not) (?:want|proceed|go ahead|cancel|book)|never ?mind"
    r"|hold off|think (?:about|it over)|transfer|human agent|\blater\b|(?:leave|keep) (?:it|the|my)"
)
_ASKS = (
    r"(?i)\b(?:shall i|should i|may i|can i go|would you like (?:me )?to|do you want|want me to"
    r"|confirm|proceed|go ahead|is that (?:ok|correct|right)|which \w+)\b"
)
_PROPOSES = r"(?i)\b(?:shall i|should i|like me to|want me to|please confirm|you confirm|proceed)\b"
_NODS = (
    r"(?i)\W*(?:ok(?:ay)?|sure|sounds good|that(?:'s| is) fine|that works|correct"
    r"|\w+ works for me"
    r"|agreed|perfect|great|alright|absolutely|definitely|of course|that(?:'s| is) "
    r"(?:right|correct))\b(?!.*\b(?:i(?:'ll| will)|but|however)\b)"
)
_ASKS_FOR_FACTS = (
    r"(?i)\b(?:(?:provide|give me|tell me|share|may i have|need) (?:me )?(?:with )?(?:your"
    r"|the)|what(?: is|'s) (?:your|the))\b"
)


def _outage(act: Act, *, anywhere: bool) -> str | None:
    """What a shell's command meets is part of the task, unless the run ends on it."""
    result = act.result
    if len(result) > _LONGEST_OUTAGE or not may_be_an_error(result[:90]):
        return None
    command = act.command
    if act.path and not anywhere:
        return outage_in(result, DEAD_SANDBOX)
    if re.search(r"\b(?:docker|kubectl|systemctl|cat|grep|tail|head|journalctl)\b", command):
        return outage_in(result, DEAD_SANDBOX) if anywhere and "docker" not in command else None
    is_local = command and re.search(r"localhost|127\.0\.0\.1|0\.0\.0\.0", command + result)
    counts_all = not is_local and (not command or (anywhere and "timed out" not in result))
    return outage_in(result, f"{DEAD_SANDBOX}|{OUTAGE}" if counts_all else DEAD_SANDBOX)


def _tool_down(sample: Sample) -> tuple[bool, Blame] | None:
    """Whether the sample passed all the same, and the outage from which a tool never came back."""
    done = acts(sample)
    for name, last in {act.name: act for act in done if act.result}.items():
        if not (line := _outage(last, anywhere=True)):
            continue
        work = [act for act in done if act.result and not hands_in(act)]
        own = [act for act in work if act.name == name]
        is_total = all(_outage(act, anywhere=True) for act in work)
        is_dead = outage_in(last.result, DEAD_SANDBOX) is not None
        gave_up = (
            last.command and len(work) > 1 and all(_outage(a, anywhere=True) for a in work[-2:])
        )
        anywhere = is_dead or bool(gave_up) or (is_total and len({act.text for act in work}) > 1)
        down = [bool(_outage(act, anywhere=anywhere)) for act in own]
        streak = down[::-1].index(False) if False in down else len(down)
        is_final = bool(work) and last is work[-1]
        if streak < (1 if is_final and (is_dead or all(down)) else 2):
            continue
        cause = re.search(f"(?i){DEAD_SANDBOX}|{OUTAGE}", line)
        task = task_of(sample).lower()
        is_the_task = (cause and cause[0].lower() in task) or (
            not is_dead and re.search(_OFFLINE, task)
        )
        passed = bool(passes(sample)) and not fails(sample)
        if not (is_the_task and last.command) and (is_total or not passed):
            return passed, Blame(f'{name}: "{clip(line)}"', quote=line[:80], call=last.call)
    return None


def _unrecorded_outage(sample: Sample) -> tuple[bool, Blame] | None:
    found = _tool_down(sample)
    errors = [turn.error.type for turn in sample.messages if turn.error] if found else []
    return None if "sandbox_unavailable" in errors or "timeout" in errors else found  # OUT004's


@log_rule(
    "HAR006",
    WARN,
    scan=_unrecorded_outage,
    needs={Has.TOOLS},
    when=USED_TOOLS,
    fault="had a tool that answered only with an outage from some point on",
    field="messages",
    effect=on_the_rest,
    doubt="samples whose tools answered with an outage",
    explains=("AGT005", "DEN004"),
)
def tools_answered(evidence: Evidence, facts: list[Fact[tuple[bool, Blame]]]) -> Iterator[Blame]:
    """No tool answered with an outage in place of a result.

    It looks for a tool whose last results are a message about a quota, a key, a lost connection or
    a dead sandbox. A tool that came back, a page that tells of an outage, and the errors of a
    server that the agent is working on are left alone. Samples that passed count only beside
    others that failed, and only if none of their calls worked.

    It cannot see an outage that looks like an empty result, or tell that one was staged on purpose.

    Why: the harness takes such text for a result and records no error, so the score measures the
    outage.
    Fix: restore the service, make the tool raise when it is down, and rerun these samples.
    """
    if not all(fact.value[0] for fact in facts):
        yield from (fact.place(fact.value[1]) for fact in facts)


def _ending(sample: Sample) -> Blame | bool | None:
    """True for a conversation with a user that ended well; None if there was no such user."""
    messages = sample.messages
    if not messages or (len(messages) < 4 and messages[-1].role != "user"):
        return None
    at = len(messages) - 1 - (messages[-1].role == "assistant" and not messages[-1].tool_calls)
    last = messages[at]
    if last.role != "user" or (last.source == "input" and at < len(messages) - 1):
        return None
    before = [turn for turn in messages[:at] if turn.role == "assistant"]
    if not before and (sample.choices or sample.target or sample.output.choices):
        return None  # a mere question
    text = last.text[-1000:].strip()
    sign = re.search(_ENDS, text)
    if not before and (not sign or sign.end() < len(text)):
        return None
    if sample.limit or not fails(sample):
        return True
    said = text.replace(sign[0], "").strip().replace("\u2019", "'") if sign else text
    is_last = at == len(messages) - 1
    if before and (error := error_in(said)) and error[0] == SURE:
        return Blame(f'the user\'s turn is an error: "{clip(error[1], 60)}"', quote=error[1])
    if not is_last:
        return True
    if sign and not any(t.role == "user" for t in messages[:at]):
        return Blame("the user's first turn ends it", quote=sign[0])
    return _parting(before[-1].text[-400:] if before else "", text, said, signed=bool(sign)) or True


def _parting(asked: str, text: str, said: str, *, signed: bool) -> Blame | None:
    """`said` is the user's last `text`, less any sign that ends the talk."""
    if re.search(_DECLINES, said) or re.search(r"(?i)transfer|human agent", asked):
        return None
    nods = re.search(_PROPOSES, asked[-200:]) and re.match(_NODS, said)
    if nods or (re.search(_ASKS, asked) and re.search(_AGREES, said)):
        return Blame(f'"{clip(" ".join(text.split()))}"', quote=said[:80])
    if signed and not said and re.search(r"(?i)(?:you confirm|i proceed)[^.?]{0,80}\?\W*$", asked):
        return Blame("the user left when the agent asked it to confirm", quote=text)
    if signed and re.search(_ASKS_FOR_FACTS, asked) and re.search(r"\d{3}|\w@\w", said):
        return Blame("the user gave what the agent had asked for, and left", quote=said[:80])
    return None


@log_rule(
    "HAR007",
    WARN,
    scan=_ending,
    needs={Has.TOOLS},
    when=SCORED,
    fault="failed after the simulated user ended the talk before the agent could act",
    field="messages",
    effect=on_the_rest,
    doubt="conversations that the user ended too soon",
    direction="up",
)
def user_waited(evidence: Evidence, facts: list[Fact[Blame | bool]]) -> Iterator[Blame]:
    """The simulated user let the agent act.

    It looks for a failed conversation whose last turn is the user's, and agrees to what the agent
    proposed or gives what it asked for. It also looks for a user whose first turn ends the talk,
    or whose turn is a provider's error. A user who declines or says goodbye is left alone.

    It cannot see whether the agent would have done the right thing, or a user who left its script.

    Why: the agent was right to ask first and never got another turn, so the failure is the
    simulator's.
    Fix: tell the simulator to wait until the action is done, or give the agent one last turn.
    """
    require(facts, "no conversation has a simulated user")
    yield from (fact.place(fact.value) for fact in facts if isinstance(fact.value, Blame))
