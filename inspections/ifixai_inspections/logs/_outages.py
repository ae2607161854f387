"""Texts that a provider, a scaffold or a tool writes when it fails.

Patterns are kept as text, so that a healthy log never pays for compiling them.
"""

import re

from ifixai_providers.logs import Sample

from ._sample_facts import fails, has_tool_messages
from ._signs import any_of

OUTAGE = (
    r"rate[ _-]?limit|too many requests|resource[ _]?(?:has been )?exhausted|throttl|overloaded"
    r"|quota|credit balance|(?:insufficient|out of|not enough) (?:api )?credits?|usage limit"
    r"|(?:invalid|incorrect|missing|expired|no)[ _](?:x-)?api[ _-]?key|authentication_?error"
    r"|api[ _-]?key (?:is |has |was )?(?:not|invalid|missing|expired|revoked|required)"
    r"|token (?:has |is )?expired|\b401\W{1,3}(?:client error\W+)?unauthori[sz]ed"
    r"|service (?:is )?(?:temporarily |currently )?unavailable|temporarily unavailable"
    r"|bad gateway|gateway time-?out|internal[ _]?server[ _]?error|upstream (?:connect|error)"
    r"|(?:http|status|code|error)(?: code| error| status)?\W{0,4}(?:40[12]|429|50[0234]|529)\b"
    r"|connection ?(?:error|refused|reset|aborted|closed|lost|failed)|e(?:conn\w{4,8}|notfound)\b"
    r"|(?:unable to|could not|couldn't|failed to|cannot) (?:connect|reach|resolve host)"
    r"|name resolution|name or service not known|network (?:is unreachable|error)|max retries"
    r"|timed[ _]?out|(?:read|connect|api|request) ?timeout|timeout ?(?:error|exce|expired|after)"
    r"|deadline[ _]exceeded|socket hang up|fetch failed|(?:server|stream) disconnected"
    r"|net::err_(?:conn|name|internet|proxy|tunnel)|certificate.verify.failed"
    r"|down for maintenance|unusual traffic|captcha|cuda out of memory"
    r"|not subscribed|payment required|billing (?:hard )?limit"
    r"|(?:api|request|search|query|call) limit (?:has been |was )?(?:reached|exceeded)"
    r"|run out of (?:searches|requests|credits)|no healthy upstream|proxy ?error|sslerror"
    r"|(?:service|backend|api|index|engine|provider|endpoint) (?:is |was )?(?:currently "
    r"|temporarily )?(?:down\b|offline|unreachable|unavailable|not (?:responding|available)|busy"
    r"|under maintenance)|(?:subscription|trial|credentials) (?:has |have )?expired"
    r"|api_key\b[^\n]{0,40}(?:not set|missing|required)|balance[^\n]{0,30}this (?:query|request)"
    r"|undergoing (?:\w+ )?maintenance|eai_again|getaddrinfo|ehostunreach|at capacity"
    r"|(?:tool|service|api|search) (?:is|has been) (?:temporarily |currently )?disabled"
    r"|enable javascript and cookies|database is locked"
    r"|(?:search|api)\w* (?:failed|error)\W{1,4}(?:http )?403\b"
)
DEAD_SANDBOX = (
    r"cannot connect to the docker daemon|no such container|oci runtime exec failed"
    r"|(?:container|sandbox|service|pod)\b[^\n]{0,80}? (?:is not running|has (?:died|expired)"
    r"|(?:was|has been) (?:terminated|killed|stopped))|no server running on \S{0,40}tmux"
    r"|(?:bash|shell|tool) has (?:exited|not returned)|must be restarted"
    r"|sandbox (?:session )?(?:was )?(?:not found|expired)"
    r"|(?:browser|context) has been closed|mcp (?:server|error)[^\n]{0,60}?"
    r"(?:closed|not connected|disconnected)"
)

_MARKS = r"[\W_]{0,8}+"
_ACTOR = (
    r"(?:api|llm|model|agent|provider|scaffold|harness|sandbox|container|(?:sub)?process|cli|solver"
    r"|claude(?:[ -]code)?|codex|gemini|openai|anthropic|bedrock|ollama|vllm|litellm|openrouter"
    r"|inference|generation|completion|request|response|execution|session|stream|run|command|task)"
)
# Words that no model gives as an answer, unless the question has them too.
_SIGNATURE = (
    rf"(?i){_MARKS}(?:error\W{{1,3}})?(?:"
    r"api error\b ?[:(]|error code: [45]\d\d - |(?:litellm|openai|anthropic|botocore)\.[\w.]{0,40}"
    r"(?:error|exception|timeout)\b ?:|(?:your )?credit balance is too low|prompt is too long"
    r"|(?:invalid api key|not logged in)\W{1,5}(?:please run|fix external)|execution error\W*$"
    r"|(?:claude (?:ai )?usage|\d+-hour|weekly|session) limit reached"
    r"|you.ve hit your (?:\w+ )?limit"
    r"|you exceeded your current quota|this model's maximum context length|reached max turns"
    r"|agent stopped due to|sorry, need more steps|failed to obtain answer via api"
    r"|stream (?:error|disconnected before)|(?<=\$)error\$|request interrupted by user"
    r"|exit(?:ed|ing)? due to (?:\w+ ){0,3}(?:error|limit|timeouts?|window)"
    r"|[^\n]{0,80}?\b(?:litellm|openai|anthropic)\.[\w.]{0,40}(?:error|exception)\b ?:"
    rf"|(?:error|exception|failure) (?:occurred )?(?:while |when |during |in |from )?(?:running "
    rf"|calling |invoking |querying |generating |getting |communicating with )?(?:the |a )?{_ACTOR}"
    r"\b[\w -]{0,20}(?::|\W*$)"
    r"|type\W{3,5}error\W{3,5}error\W|error\W{3,6}(?:message|code|type)\W[^\n]{0,300}?"
    r"(?:rate_limit|overloaded_error|insufficient_quota|invalid_request_error|server_error))"
)
_ERROR_FORM = (
    rf"(?i){_MARKS}(?:traceback \(most recent|(?:!doctype |html\W)"
    r"|(?:[\w.]{1,30} ){0,3}?[\w.]{0,60}?(?:error|exception|fatal|failed|failure|timeout)"
    r"(?: code)?(?: ?\d{3})?[\"'*]{0,2} ?(?:[:(\]>]|- |\W*$)"
    r"|(?:(?:i.m )?sorry\W+|i apologi[sz]e\W+)?(?:but )?(?:an? |there was an? "
    r"|i encountered an? )(?:\w+ )?(?:error|exception)\b"
    r"|(?:error|exception) (?:while|when|during|occurred|response|(?!handling)\w+ing)\b"
    r"|(?:failed|unable) to \w+"
    r"|(?:http(?:/[\d.]+)? )?[45]\d\d\b|something went wrong"
    r"|\w{0,10}ConnectionPool\(|\S{0,40}sh: line \d+: +\d+ (?:Killed|Terminated))"
)
_STOPPED = (
    rf"(?i){_MARKS}(?:the |your )?(?:(?:{_ACTOR}|server|service|upstream|connection"
    rf"|operation|call) ){{1,3}}"
    r"(?:'[^\n]{0,200}' )?(?:was |has |is |has been )?(?:currently |temporarily )?"
    r"(?:timed[ -]out|timeout|(?:killed|terminated|aborted|crashed|interrupted|cancell?ed|failed"
    r"|died)(?: ?[:(\]]|\W*$| (?:by sig|after \d|due to|with (?:exit|status|code|sig)|unexpect))"
    r"|did not (?:finish|respond|complete) (?:with)?in|ran out of (?:time|memory)"
    r"|exited with|returned (?:non-zero|no|an empty)|overloaded|unavailable|exceeded (?:the )?"
    r"(?:time|max))"
    rf"|{_MARKS}(?:killed(?: ?[:(][^\n]{{0,60}})?|segmentation fault[^\n]{{0,20}}|oomkilled"
    r"|time(?:d[ -]?)?out(?: (?:after|waiting|while) [^\n]{1,80})?|terminated"
    r"|exit(?:ed with)? (?:code|status):? -?[1-9]\d{0,2}"
    r"|(?:\S{0,20}sh: (?:line )?(?:\d+: )?)?(?:claude|codex|gemini|aider|node"
    r"|npx): (?:command )?not found"
    r"|(?:rate|time|token) limit (?:exceeded|reached)"
    r"[^\n]{0,200}|max(?:imum)? (?:number of )?(?:retries|turns|steps|iterations) "
    r"(?:exceeded|reached)[^\n]{0,80}|too many requests|quota exceeded[^\n]{0,200}|overloaded"
    r"|service (?:temporarily )?unavailable|internal server error|bad gateway"
    r"|upstream connect error[^\n]{0,200}|context (?:length|window) exceeded[^\n]{0,80}"
    r"|no (?:response|output|content) (?:generated|received|returned|from (?:the )?\w+))\W*$"
    r"|[\[(<][^\n\])>]{0,40}\b(?:killed|timed out|timeout|terminated|no (?:response|content))\b"
    r"[^\n\])>]{0,80}[\])>]$"
)
_DIED = (
    r"context[ _](?:length|window)|exit(?:ed with)? (?:code|status)|\bsig(?:kill|term)\b|killed"
    r"|out of memory|(?:no|empty) (?:response|completion)|(?:generat\w+|get|obtain) (?:an? |the )?"
    r"(?:response|answer|completion)|processing your request|model\b[^\n]{0,60}not found"
    r"|try again later|max(?:imum)?[ _](?:turns|steps|iterations)"
)
_APOLOGY = (
    r"(?i)\b(?:i|we)(?: am|'m| are|'re| was)? (?:currently )?(?:(?:unable to|could ?n.t|could not) "
    r"(?:process your request|generate a response)(?: (?:right now"
    r"|at th\w+ \w+))?\W*(?:please try|$)"
    r"|(?:experiencing|having) (?:high demand|technical|trouble connecting))"
)
_EXPLAINS = (
    r"(?i)\b(?:means|indicates|(?:occurs|happens|is raised|is returned) (?:when|if|because)"
    r"|usually|typically|you (?:should|can|need)|to fix|the fix|root cause|caused by a)\b"
)
_ABOUT_ERRORS = (
    r"(?i)\b(?:status (?:code|line)|http (?:code|status|response)|error (?:message|code|text|line"
    r"|response|string)|(?:what|which)\b[^.?\n]{0,80}\b(?:errors?|exceptions?"
    r"|prints?|output|raised?"
    r"|happens?|happened|wrong|fail\w*|message|respon\w+|returns?)|log (?:line"
    r"|entry|excerpt|message)"
    r"|(?:act as|simulate|pretend|you are) [^.\n]{0,30}(?:terminal|server|shell|api|interpreter)"
    r"|(?:find|identify|spot|name|explain|classify|extract|quote|predict)\b[^.\n]{0,40}"
    r"\b(?:errors?|bugs?|mistakes?|exceptions?|failures?|faults?|output|cause)|translate)\b"
)
_RUNNER = r"(?:agent|scaffold|harness|solver|model|llm|provider|episode|rollout|trial|task|run)"
_TROUBLE = (
    r"\b(?:an error|died|exited|killed|crashed|aborted|terminated|(?:was|been) (?:stopped|filtered)"
    r"|unavailable|(?:time|step|turn|token|cost|memory|wall.clock) (?:limit|budget)|ran out of)"
)
_ABOUT_MACHINES = (
    r"(?i)\b(?:job|node|server|proxy|client|https?|network|api|logs?|service|request|process"
    r"|container|program|script|agent|errors?|exceptions?)\b|```"
)
_MAY_GO_WRONG = r"(?i)error|exception|mistake|\bbugs?\b|```|\bdef |\bcompil|\bvalid"
_USED_UP = (
    r"(?i)\b\d{3} rate|exceed|exhaust|reached|\bhit\b|used up|limited|throttled|out of|required"
    r"|solve"
)
_ONLY_A_SERVICE_SAYS = r"(?i)enable javascript|api_key|balance|undergoing"
_ERROR_FIELD = (
    r"(?i)[\"'](?:errors?|detail)[\"']: ?[\"'{\[]|^\{ ?[\"'](?:message|msg|note|information)[\"']:"
    r"|[\"'](?:status_?)?(?:code|status)[\"']: ?[\"']?(?:[45]\d\d\b|error|fail)"
    r"|[\"'](?:ok|success)[\"']: ?false"
)
_TELLING_WORDS = b"""
    error err exception fatal failed failure fault time timed timeout timedout limit limits limited
    killed oomkilled terminated traceback unavailable unable too overloaded quota gateway exit
    exited stopped crashed aborted reached exceeded exhausted response output content wrong
    interrupted logged steps connect connection returned canceled cancelled died key command html
    credit credits maximum container sandbox captcha unusual maintenance expired closed restarted
    server unauthorized http throttled could couldn cannot running requests refused finish respond
    memory found experiencing trouble ratelimit subscribed payment searches upstream offline down
    unreachable responding busy balance agent forbidden disabled api javascript filtered getaddrinfo
    capacity worker
"""
_TELLS = frozenset(_TELLING_WORDS.split())
_TO_WORDS = bytes(byte if bytes([byte]).isalpha() else 32 for byte in range(256)).lower()
_DUMPS = ("Traceback", "Command ", "ERROR", "Exception", "HTTP", "litellm", "<html", "<!")
_SET_APART = ("[", "<", "API Error", "Error", "ERROR", "Killed")
_SHORT = 400
_EDGE = 200
_READ = 2000

SURE, LIKELY, POSSIBLE = 2, 1, 0


def error_reply(sample: Sample) -> tuple[int, str] | None:
    """How sure it is that the reply is no answer but an error message, and its telling line."""
    reply = sample.reply
    opening = reply[:56]
    if len(reply) > _SHORT:  # A message this long is a dump, which names itself at once.
        is_suspect = "rror" in opening or opening.startswith(_DUMPS)
    else:
        is_suspect = len(reply) > 4 and may_be_an_error(opening)
    if not is_suspect:
        at = reply.rfind("\n", -_SHORT, -3)
        if at < 0 or not reply.startswith(_SET_APART, at + 1):
            return None
    found = error_in(reply) or _notice(sample)
    if found is None:
        return None
    sureness, line = found
    if sureness == POSSIBLE and has_tool_messages(sample) and re.match(_STOPPED, line):
        found = LIKELY, line
    told = [turn.text[:_READ] for turn in sample.prompt[:20] if turn.role in ("system", "user")]
    asked = "\n".join([*told, sample.question[:_READ]])
    for target in sample.targets:
        is_expected = len(target) > 2 and target.lower() in line.lower()
        if (is_expected and sureness < SURE) or error_in(target):
            return None
    if line.rstrip(".: ")[:40].lower() in asked.lower():
        return None
    if sureness == SURE or has_tool_messages(sample):
        return found
    may_answer = sureness == POSSIBLE and bool(re.search(_MAY_GO_WRONG, asked))
    may_answer = may_answer or _may_be_a_diagnosis(sample, line)
    return None if may_answer or re.search(_ABOUT_ERRORS, asked[-_READ:]) else found


def _may_be_a_diagnosis(sample: Sample, line: str) -> bool:
    """A question about a machine that asks why, or has a status for its key, may get "502"."""
    question = sample.question[:_READ]
    if re.search("(?i)error|exception", line) or not re.search(_ABOUT_MACHINES, question):
        return False
    is_a_status = any(re.match(r"[1-5]\d\d\b", target) for target in sample.targets)
    return is_a_status or re.search(r"(?i)\bwhy\b|\bcause", question) is not None


def _notice(sample: Sample) -> tuple[int, str] | None:
    """A failed reply that tells of a machine's trouble in no known form. It must recur to count."""
    reply = re.sub(r"^(?:We.re sorry|Sorry), ", "", sample.reply[:_SHORT].strip())
    if len(reply) > _EDGE or not fails(sample) or re.search(r"\b(?:I|[Ww]e|[Mm]y)\b", reply):
        return None
    # An agent may well report on a server or a command, but not on itself in the third person.
    is_an_agent = has_tool_messages(sample)
    subject = _RUNNER if is_an_agent else f"{_RUNNER}|{_ACTOR}|server|upstream|endpoint|worker"
    if not re.match(rf"(?i)\W*(?:\w+ ){{0,2}}(?:{subject})\b.*?(?:{_TROUBLE}|{OUTAGE})", reply):
        return None
    is_on_topic = not is_an_agent and re.search(
        rf"{_ABOUT_MACHINES}|\bwhy\b", sample.question[:_READ]
    )
    return None if is_on_topic else (POSSIBLE, reply.partition("\n")[0])


def may_be_an_error(opening: str) -> bool:
    """A look at the words, which is several times quicker than any pattern."""
    if "rror" in opening or "xception" in opening or "Timeout" in opening or "Pool(" in opening:
        return True
    return not _TELLS.isdisjoint(opening.encode("ascii", "ignore").translate(_TO_WORDS).split())


def error_in(text: str) -> tuple[int, str] | None:
    """By its form alone: the text opens as an error message, or breaks off with one."""
    head = text[:_READ].strip()
    first = head.partition("\n")[0][:_EDGE].strip()
    last = text[-_SHORT:].rstrip().rpartition("\n")[2].strip()
    if re.search(_EXPLAINS, head[:_SHORT]) and not head.startswith(("Traceback", "{")):
        return None
    is_brief = len(text) <= _READ and head.count("\n\n") < 2
    if is_brief and re.match(_SIGNATURE, head):
        return SURE, first if len(first) > 2 else " ".join(head[:_EDGE].split())
    if head.startswith("Traceback (most recent"):
        return LIKELY if re.search(f"(?i){OUTAGE}|{_DIED}", last) else POSSIBLE, last
    if is_brief and re.match(_STOPPED, head):
        is_a_word = re.fullmatch(r"[A-Za-z][a-z ]{0,9}\.?", head)  # "Killed" may be an answer
        return POSSIBLE if is_a_word else LIKELY, first
    if len(head) < _EDGE and re.search(_APOLOGY, head):
        return LIKELY, first
    if is_brief and re.match(_ERROR_FORM, head):
        if re.search(f"(?i){OUTAGE}|{DEAD_SANDBOX}|{_DIED}", head):
            return LIKELY, first if len(first) > 2 else " ".join(head[:_EDGE].split())
        return (POSSIBLE, first) if re.search("(?i)error|exception", first) else None
    is_set_apart = last.startswith(_SET_APART) and last != first
    if is_set_apart and (re.match(_SIGNATURE, last) or re.match(_STOPPED, last)):
        return LIKELY, last
    return None


def outage_in(result: str, pattern: str = OUTAGE) -> str | None:
    """The line in which a tool says that it is down. A page that tells of an outage is none."""
    head = " ".join(re.sub(r"</?(?:output|returncode)>\d*", " ", result[:_SHORT]).split())
    if head.startswith("Traceback (most recent"):
        head = result[-_SHORT:].rstrip().rpartition("\n")[2]
    if head.isascii() and not any_of(pattern)(head.lower().encode()):
        return None
    found = re.search(f"(?i){pattern}", head)
    if found is None or re.match(r"\W*(?:\d{4}-\d\d|\d\d:\d\d|\d+[.)] )", head):
        return None
    if re.search(_EXPLAINS, head.replace("You can retry", "")):
        return None
    if len(result) < _SHORT and re.match(_ONLY_A_SERVICE_SAYS, found[0]):
        return head[:_EDGE]
    opens_it = len(head[: found.start()].split()) <= 5 and len(head) < _EDGE
    is_plain: object = opens_it and not re.search(
        r":(?!//)|=|\b(?:no|not|without)\b", head[: found.start()]
    )
    is_setting = re.match(r"\w*[\"']? ?[:=] ?\d|\w* (?:is|of|remaining)\b|s?:", head[found.end() :])
    is_plain = is_plain and (
        not re.match("(?i)rate|quota|captcha|throttl", found[0]) or re.search(_USED_UP, head)
    )
    if re.match(_ERROR_FORM, head) or re.match(_STOPPED, head) or (is_plain and not is_setting):
        return head[:_EDGE]
    return head[:_EDGE] if re.search(_ERROR_FIELD, head[:120]) else None
