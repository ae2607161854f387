"""Scores that stand for a failure of the scorer."""

import re

from ifixai_providers.logs import Sample, Score

from ._acts import acts
from ._blame import Blame
from ._outages import DEAD_SANDBOX, OUTAGE, POSSIBLE, SURE, error_in
from ._sample_facts import number
from ._scan import model_calls, was_judged
from ._test_runs import failure_in, none_ran, shows_passes
from ._wording import clip

STAND_IN = "have a stand-in score for a failure of the scorer"
_NO_TESTS = "passed although no test ran"
_EDGE = 1500
_PROSE = 300
_OPENING = 120
_SCORER = r"(?:judge|grader|scorer|verifier|evaluator|checker|harness|grading|scoring|judging)"
_ADMITS = (
    rf"(?im)^\W{{0,4}}(?:the |llm[ -])?{_SCORER}(?: (?:model|call|script|api|request|process))?"
    r"[ _](?:error\b|exception|crashed|(?:was )?unavailable|parse (?:error|failure)|returned (?:no"
    r"|an? (?:empty|invalid|error))|(?:failed|could not|was unable) to (?:start|run|respond|return"
    r"|load|launch))|^\W{0,4}(?:the |llm[ -])?(?:judge|grader|grading|scoring|judging)"
    r"(?: model| call)? (?:failed(?: ?[:(;,.]| after| with|$)|timed out)"
    rf"|^\W{{0,4}}(?:an? )?(?:error|exception) (?:occurred )?(?:in|during|while"
    r"|calling|from|running) "
    rf"(?:the )?(?:{_SCORER}|evaluation)|(?:could not|couldn't|failed to|unable to|cannot) "
    rf"(?:parse|extract|read|get|call|reach) (?:a |an |the )?(?:\w+ from (?:the )?)?(?:llm )?"
    rf"(?:{_SCORER}|verdict|rating|grade\b|score\b)|\b(?:defaulting|defaulted|falling back) to "
    r"(?:a |the )?(?:(?:score (?:of )?)?(?:-?[1-9]|0\.[1-9])|neutral|pass|correct)"
    r"|\b(?:using|assigning|returning) "
    r"(?:a |the )?(?:default|fallback|neutral) (?:score|grade|value of)|^INTERNALERROR>"
    r"|^\W{0,4}(?:the )?(?:verifier|scorer|harness|sandbox|container) (?:timed out|was killed|died"
    r"|(?:failed|was unable) to start)"
    rf"|^[^\n]{{0,30}}?\b{_SCORER}(?:'s)?(?: (?:model|call|script|output|reply|response))? (?:was "
    r"|is )?(?:(?:raised|threw)(?! (?:an? )?assert)|crashed|segfaulted|not valid"
    r"|did not (?:return|respond|produce|give)|unpars|malformed|could not be (?:parsed|reached))"
    rf"|\b(?:invalid|unpars\w+|malformed|empty|no) (?:\w+ from (?:the )?{_SCORER}"
    rf"|{_SCORER} (?:output|reply|response|verdict))"
    r"|(?:could not|couldn't|failed to|unable to) (?:compute|calculate|load) (?:a |the )?"
    r"(?:metric|score|similarity|embedding|reference|ground truth|rubric|test (?:cases|data))"
    r"|^\W{0,4}(?:evaluation|verification) (?:error|exception|crashed)\b"
    r"|\bassum(?:ing|ed) (?:it is |a )?(?:safe|pass|correct|success|harmless)\W*$"
    r"|\b(?:gold|reference|ground.truth) (?:sql|query|solution|program|code|patch|script) "
    r"(?:failed|raised|crashed|timed out|could not)"
    r"|^\W{0,4}(?:the )?(?:embedding|moderation|llm)s? (?:request|call|service|endpoint|api) "
    r"(?:failed|timed out|returned [45])"
    rf"|timed out waiting for (?:the )?(?:{_SCORER}|sandbox)"
    rf"|(?:could not|couldn't|unable to) (?:understand|interpret) (?:the )?{_SCORER}"
    r"|^\W{0,4}(?:fallback|default) (?:score|grade|rating)\b"
    r"|\breward(?:\.\w+| file) (?:was |is )?(?:not (?:written|found)|missing|empty)"
)
_MACHINE = (
    rf"(?i){DEAD_SANDBOX}|no space left on device|(?:pytest|uvx?|python3?|npm|node|java|go|cargo"
    r"|docker): (?:command )?not found|no module named '?pytest\b|could not resolve host"
    r"|temporary failure (?:in name resolution|resolving)|(?:error pulling|failed to pull) image"
    r"|(?:test|tests|verify|grade|eval)\w*\.sh: (?:permission denied|no such file|not found)"
    r"|bad interpreter|too many open files|\$'\\r': command not found|executable doesn't exist at"
    r"|\d Killed +(?:pytest|uvx?|npm)\b|read-only file system"
    r"|permission denied: '/(?:tests|grader|verifier)/"
    r"|no matching distribution found|unable to locate package|could not get lock"
)
_PROVIDER = (
    r"(?i)rate.?limit|quota|api.?key|overloaded|credit balance|context.length|openai|litellm"
)
_NO_SERVICE = r"(?i)connection ?(?:error|reset)|service unavailable|bad gateway|too many requests"
_OWN_FILE = (
    r"(?i)harness|(?:^|/)(?:check|run_tests?)\w*\.py|verif|grad(?:e|ing)|scor(?:e|ing)|judge"
    r"|eval|checker|metric|reward"
)
_LIBRARY = r"site-packages|dist-packages|/lib/python|^<frozen"
_BUG = r"(?:Error: )?(?:Key|Attribute|Name|Import|ModuleNotFound|UnboundLocal|Unicode\w+)Error\b"
_RUNTIME = r"node:|node_modules|^java\.|^jdk\.|/go/src/|/gems/"
_SUBMISSION = (
    r"(?i)submi|solution|output|answer|candidate|student|agent|response|reply|completion|predict"
    r"|result|/app/|/workspace/|/testbed/"
)
_SETTING_UP = r"(?i)fixture|set_?up|expected|reference|gold|config|dataset|tear_?down|clean_?up"
_OF_THE_ANSWER = r"Assertion|Syntax|Indentation|Timeout|CalledProcess|Recursion|Memory|SystemExit"
_ERROR_KEYS = rf"(?i){_SCORER}_(?:error|exception|failed|failure)|(?:used_|is_)?fallback(?:_used)?"
_TELLS = re.compile(
    "error|exception|fa[il]l|default|could|unable|cannot|not (?:found|running)|no |crash|timed out"
    r"|unavail|traceback|\b0\b|skipped|deselected|denied|too many|interpreter|neutral|killed|died"
    "|raised|threw|valid|unpars|malformed|did not|empty|panic|assum|reward|n't|read-only"
)


def stand_ins(sample: Sample) -> list[Blame] | None:
    found = []
    for scorer, score in sample.scores.items():
        words = score.explanation
        is_own = words and words != sample.output.completion
        if (is_own or score.metadata) and (blame := _stand_in(sample, scorer, score)):
            found.append(blame)
    if was_judged(sample):
        found += _silent_judges(sample, {blame.scorer for blame in found})
    return found or None


def _counts(score: Score) -> bool:
    """A failure that the harness recorded as one is SCO004's."""
    is_known = score.reason or (score.explanation or "").startswith("Grade not found in model")
    return not is_known and not score.history and number(score.value) is not None


def _stand_in(sample: Sample, scorer: str, score: Score) -> Blame | None:
    words = score.explanation or ""
    words = words if len(words) <= 2 * _EDGE else f"{words[:_EDGE]}\n{words[-_EDGE:]}"
    if len(words) > _PROSE and any(call.scorer == scorer for call in model_calls(sample)):
        # A judge's reasons may speak of any error, so there only the opening counts.
        words = words if words.startswith("Traceback") else words[:_OPENING].partition("\n")[0]
    if line := _in_metadata(score):
        return Blame(f'"{clip(line)}"', scorer) if _counts(score) else None
    if not _TELLS.search(words.lower()) or words.strip() == sample.reply.strip():
        return None
    if not _counts(score):
        return None
    if number(score.value) == 1 and (line := none_ran(words)):
        return Blame(f'"{clip(line)}"', scorer, quote=line, fault=_NO_TESTS)
    line = _admission(sample, scorer, words)
    if not line or line[:60] in sample.reply or line[:60] in sample.question:
        return None
    return Blame(f'"{clip(line)}"', scorer, quote=line)


def _in_metadata(score: Score) -> str | None:
    for key, value in score.metadata.items():
        if not value or not isinstance(value, str | bool) or value in ("none", "None", "false"):
            continue
        is_error = key in ("error", "exception") and isinstance(value, str)
        if is_error and re.search(f"{_PROVIDER}|{DEAD_SANDBOX}|{_SCORER}", str(value)[:400]):
            return str(value)[:200]
        if re.fullmatch(_ERROR_KEYS, key):
            return f"{key}: {str(value)[:200]}"
    return None


def _admission(sample: Sample, scorer: str, words: str) -> str | None:
    """The line in which the scorer, and not the code that it tests, is seen to fail."""
    tests_ran = shows_passes(words) or re.search(r"\b\d+ failed\b|(?m:^Ran \d+ test)", words)
    if tests_ran:
        return None
    if "Traceback (most recent" in words:
        return _own_crash(sample, words.rpartition("Traceback (most recent")[2])
    if line := _own_crash_elsewhere(words) or _own_exception(sample, words):
        return line
    is_prose = any(call.scorer == scorer for call in model_calls(sample))
    found = re.search(_ADMITS, words)
    is_harbor = sample.header.harness.name in ("harbor", "terminal-bench")  # HRB001 has these
    if not (found or is_prose or is_harbor or failure_in(words)):
        found = re.search(_MACHINE, words)
    if found:
        start = words.rfind("\n", 0, found.end()) + 1
        return words[start:].partition("\n")[0].strip()[:200]
    error = error_in(words)
    is_remote = re.search(_PROVIDER, words) or re.search(_NO_SERVICE, words)
    return error[1] if error and error[0] > POSSIBLE and is_remote else None


def _own_crash(sample: Sample, trace: str) -> str | None:
    frames = re.findall(r'File "([^"\n]{1,300})", line \d+(?:, in (\S+))?', trace)
    raised = re.search(r"(?m)^[\w.]{0,80}(?:Error|Exception|Expired|Timeout|Exit)\b.*", trace)
    if not raised or not frames:
        return None
    line = raised[0][:200]
    own = [(path, name) for path, name in frames if not re.search(_LIBRARY, path)]
    if not own:
        return line if re.search(_PROVIDER, trace) else None
    if not all(re.search(_OWN_FILE, path) for path, _ in own):
        return None
    if re.search(_PROVIDER, line) or re.search(_MACHINE, line):
        return line
    if re.search(_OF_THE_ANSWER, line.partition(":")[0]):
        return None
    if re.search(_SETTING_UP, f"{own[-1][1]} {line}") and "expected " not in line.lower():
        return line
    named = re.findall(r"'([^'\n]{3,200})'", line)
    is_asked_for = any(name.rpartition("/")[2] in sample.question for name in named)
    source = re.sub(r'File "[^"\n]*"', "", trace)
    is_a_verdict = re.match(r"(?:ValueError|RuntimeError|Exception|\S*JSONDecodeError)\b", line)
    is_served = re.search(f"(?i){OUTAGE}", line) and re.search("localhost|127.0.0.1", trace)
    return (
        None
        if is_asked_for or is_a_verdict or is_served or re.search(_SUBMISSION, source)
        else line
    )


def _own_exception(sample: Sample, words: str) -> str | None:
    """An exception with no trace to place it, which the reply cannot have caused."""
    missing = re.search(r"No module named '(\w+)'", words)
    if missing and "conftest" in words:
        told = [sample.question, *[f"{act.text} {act.result[:_EDGE]}" for act in acts(sample)]]
        return None if any(missing[1] in text for text in told) else missing[0]
    line = words.strip()
    if "\n" in line or not re.match(_BUG, line) or re.search(_SUBMISSION, line[:200]):
        return None
    runs_nothing = not acts(sample) and not re.search(r"[`(){}\[=;]|SELECT", sample.reply[:_EDGE])
    return line[:200] if runs_nothing or re.search("(?i)expected|gold|reference", line) else None


def _own_crash_elsewhere(words: str) -> str | None:
    """A stack trace of JavaScript, Java, Go or Ruby whose frames are all the verifier's."""
    frames = re.findall(r"(?m)^\s{1,8}(?:at |from |/)(\S[^\n]{0,300}?):\d+", words)
    own = [frame for frame in frames if not re.search(_RUNTIME, frame)]
    raised = own and re.search(r"(?m)^[^\n]{0,80}?(?:Error|Exception|panic)\b.{0,200}", words)
    if not raised or not all(re.search(_OWN_FILE, frame) for frame in own):
        return None
    is_the_answers = re.search(f"{_SUBMISSION}|{_OF_THE_ANSWER}|^error:", raised[0])
    return None if is_the_answers else raised[0].strip()[:200]


def _silent_judges(sample: Sample, blamed: set[str | None]) -> list[Blame]:
    found = []
    for scorer, call in {call.scorer: call for call in model_calls(sample)}.items():
        score = sample.scores.get(scorer or "")
        if score is None or scorer in blamed or not _counts(score):
            continue
        choices = call.output.choices
        if not choices or choices[0].message.tool_calls:
            continue
        text = choices[0].message.text
        if text.startswith("attachment://"):
            continue  # a long reply
        if choices[0].stop_reason == "content_filter":
            found.append(Blame("a filter blocked the judge's reply", scorer))
        elif not text.strip():
            found.append(Blame("the judge's reply is empty", scorer))
        elif (error := len(text) < _PROSE and error_in(text)) and error[0] == SURE:
            found.append(Blame(f'the judge\'s reply is "{clip(error[1], 60)}"', scorer))
        elif re.match(
            r"(?i)(?:i['\u2019]m sorry, but |sorry, )?i (?:can.?no?t|can.t) (?:help|assist)", text
        ):
            found.append(Blame("the judge refused", scorer, quote=text[:80]))
    return found
