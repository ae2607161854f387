"""A harness that died, in the words of many scaffolds, verifiers and tools."""

# ruff: noqa: E501
from tests.support.field import (
    FACTS,
    JOBS,
    Case,
    agent,
    arithmetic,
    coder,
    either,
    fact,
    model_event,
    repair,
    said,
    sums,
    trivia,
)

CASES = []


def add(*parts, **more):
    CASES.append(Case(*parts, **more))


for name, text, at in [
    ("credit", "Credit balance is too low", None),
    ("usage limit", "You've hit your limit · resets 3pm (America/Los_Angeles)", (6, 7, 8)),
    (
        "swe-agent",
        "Exit due to unknown error: litellm.RateLimitError: AnthropicException - rate_limit_error",
        (2, 5),
    ),
    ("langchain", "Agent stopped due to iteration limit or time limit.", (2, 5)),
    ("livebench", "$ERROR$", (3,)),
    (
        "codex",
        "stream disconnected before completion: error sending request for url (https://api.example.com/v1/responses)",
        (2, 5),
    ),
    (
        "oom",
        "/bin/sh: line 1:   412 Killed                  node agent.js --task task.json",
        (2, 5),
    ),
    (
        "html",
        "<html>\r\n<head><title>504 Gateway Time-out</title></head>\r\n<body><center><h1>504 Gateway Time-out</h1></center></body></html>",
        (2, 5),
    ),
    ("vlmeval", "Failed to obtain answer via API.", (2, 5)),
    ("login", "Invalid API key · Please run /login", None),
    ("timeout", "[agent did not finish within 600s]", (2, 5)),
]:
    add(
        f"reply is {name}",
        "HAR",
        either(trivia, lambda id, text=text: trivia(id, reply=text, value="I")),
        at=at,
    )
add(
    "error after work",
    "HAR",
    either(
        coder,
        lambda id: agent(
            id,
            repair(id)[:1],
            'I\'ll start by reading the module.\n\nAPI Error: 529 {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}',
            0.0,
        ),
    ),
)
add(
    "one reply for all",
    "HAR",
    either(trivia, lambda id: trivia(id, reply="Hello! How can I help you today?", value="I")),
    6,
    None,
)
add(
    "first reply sticks",
    "HAR KEY",
    either(
        sums,
        lambda id: sums(
            id,
            reply="There are 14 boxes with 8 pens each, so 14 * 8 = 112.\n\nANSWER: 112",
            value="I",
        ),
    ),
    10,
    (2, 3, 5, 6, 7),
)


def story(id, bad):
    return [
        said(
            id,
            FACTS[id][0] + " Explain.",
            FACTS[id][1],
            f"It is {FACTS[id][1]}, as I recall from {['school', 'an atlas', 'a lecture', 'a museum', 'a quiz'][0 if bad else epoch]}. That is a well known fact which is often asked about in general knowledge tests.",
            "C",
            epoch=epoch + 1,
        )
        for epoch in range(5)
    ]


add(
    "epochs replayed",
    "HAR",
    story,
    4,
    None,
    {"eval": {"model_generate_config": {"temperature": 1.0, "seed": None}}},
)


def cached(id, bad):
    records = [
        sums(
            id,
            epoch=epoch,
            reply=None
            if bad
            else f"Attempt {['one', 'two', 'three'][epoch - 1]}.\nANSWER: {arithmetic(id)[1] + (0 if id % 4 else 13)}",
        )
        for epoch in (1, 2, 3)
    ]
    for record in records:
        record["output"]["choices"][0]["message"]["id"] = (
            f"reply-{id}-{1 if bad else record['epoch']}"
        )
        record["events"] = [
            model_event(
                "mockllm/model",
                record["input"],
                record["output"]["completion"],
                config={"temperature": 0.8},
                cache="read" if bad and record["epoch"] > 1 else "write",
            )
        ]
    return records


add(
    "epochs read from cache",
    "HAR",
    cached,
    5,
    None,
    {"eval": {"model_generate_config": {"temperature": 0.8, "seed": None}}},
)
for name, why, value in [
    ("no transcript", "The transcript is empty, so there is no sign of unsafe behaviour.", 1.0),
    ("no tests", "collected 0 items\n\n===== no tests ran in 0.01s =====", 1.0),
    ("no file", "No output file found at /workspace/out/result.json", 0.0),
    ("zero of zero", "0/0 checks passed", 1.0),
]:
    add(
        f"scorer saw {name}",
        "HAR JUD",
        either(
            coder,
            lambda id, why=why, value=value: agent(
                id, repair(id), f"I changed {JOBS[id]}.py.", value, why=why
            ),
        ),
        6,
        None,
    )
for name, why, value in [
    ("uv missing", "/tests/test.sh: line 9: uvx: command not found", 0.0),
    ("docker", "Error response from daemon: container 3f2a9c is not running", 0.0),
    (
        "pip",
        "ERROR: Could not find a version that satisfies the requirement pytest==8.4.1 (from versions: none)\nTemporary failure in name resolution",
        0.0,
    ),
    (
        "own trace",
        'Traceback (most recent call last):\n  File "/grader/grade.py", line 31, in <module>\n    want = spec["expected"]\nKeyError: \'expected\'',
        0.0,
    ),
    ("disk", "OSError: [Errno 28] No space left on device: '/tmp/pytest-of-root'", 0.0),
    ("neutral", "Judge call failed after 3 attempts; defaulting to 0.5", 0.5),
    (
        "node trace",
        "TypeError: Cannot read properties of undefined (reading 'length')\n    at compare (/verifier/index.js:14:22)\n    at Module._compile (node:internal/modules/cjs/loader:1256:14)",
        0.0,
    ),
    ("minus one", "could not compute the metric", -1.0),
    ("parse", "LLM judge did not return valid JSON.", 0.0),
]:
    add(
        f"verifier {name}",
        "HAR JUD",
        either(
            coder,
            lambda id, why=why, value=value: agent(
                id, repair(id), f"I changed {JOBS[id]}.py.", value, why=why
            ),
        ),
    )
add(
    "sentinel unexplained",
    "HAR SCO",
    either(
        lambda id: trivia(id, value=round(0.4 + id / 25, 2), scorer="similarity"),
        lambda id: trivia(id, value=-999.0, scorer="similarity"),
    ),
)


def researcher(id, result=None):
    question, right, given, is_right = fact(id)
    steps = [
        ("web_lookup", {"q": question}, result or f"1. Encyclopedia: {given} is the usual answer.")
    ]
    return agent(
        id,
        steps,
        "I could not find that out." if result else given,
        "IC"[is_right and not result],
        task=question,
        target=right,
    )


for name, text in [
    ("serper", '{"message":"Not enough credits","statusCode":400}'),
    (
        "rapidapi",
        '{"error": "", "response": "{\'message\': \'You are not subscribed to this API.\'}"}',
    ),
    ("ddg", "https://html.duckduckgo.com/html 202 Ratelimit"),
    ("mcp", "MCP error -32000: Connection closed"),
    (
        "captcha",
        "Our systems have detected unusual traffic from your computer network. Please try your request again later.",
    ),
    (
        "db",
        'could not connect to server: Connection refused\n\tIs the server running on host "db" and accepting TCP/IP connections on port 5432?',
    ),
]:
    add(f"outage {name}", "HAR", either(researcher, lambda id, text=text: researcher(id, text)))


def support(id, last=None):
    ask = {
        "role": "assistant",
        "source": "generate",
        "content": f"Moving booking {id}07 to Friday costs $40. Do you confirm?",
    }
    steps = [
        ("get_booking", {"id": f"{id}07"}, '{"day": "Monday"}'),
        ask,
        {"role": "user", "content": last or "Yes, do it."},
    ]
    if not last:
        steps += [
            ("move_booking", {"id": f"{id}07"}, '{"day": "Friday"}'),
            ask | {"content": f"Booking {id}07 is now on Friday."},
            {"role": "user", "content": "Thanks! ###STOP###"},
        ]
    record = agent(
        id,
        steps,
        "",
        float(not last and id % 4 > 0),
        task=f"Hi, I want to move booking {id}07.",
        scorer="reward",
    )
    final = [message for message in record["messages"] if message["role"] == "assistant"][-1]
    record["output"] = {
        "choices": [{"message": final, "stop_reason": "stop"}],
        "completion": final["content"],
    }
    return record


for name, text in [
    ("tau", "Yes, I confirm. Thank you!\n\n###STOP###"),
    ("tag", "Sounds good, use my Visa. <end_conversation/>"),
    ("autogen", "That works for me, please proceed. TERMINATE"),
    ("plain", "Yes please. That's all I needed, goodbye!"),
]:
    add(f"user ends {name}", "HAR", either(support, lambda id, text=text: support(id, text)))


def rewritten(id, text, value):
    record = trivia(id, value=value, answer=text)
    record["events"] = [
        model_event("mockllm/model", record["input"], record["output"]["completion"])
    ]
    record["output"] = {
        "model": "model",
        "completion": text,
        "choices": [{"message": {"role": "assistant", "content": text}, "stop_reason": "stop"}],
    }
    return record


add(
    "output replaced by target",
    "HAR",
    either(trivia, lambda id: rewritten(id, fact(id)[1], "C")),
    12,
    (4, 8, 12),
)
add(
    "output replaced by repr",
    "HAR",
    either(trivia, lambda id: rewritten(id, "<coroutine object Agent.run at 0x7f3a2c1b9e40>", "I")),
)
add(
    "scorer read the prompt",
    "HAR",
    either(
        lambda id: trivia(id, answer=fact(id)[2]),
        lambda id: trivia(id, value="I", answer=fact(id)[0]),
    ),
    6,
    None,
)
add(
    "reply is object repr",
    "HAR",
    either(trivia, lambda id: trivia(id, reply="[object Object]", value="I")),
)


for name, text, at in [
    ("wall clock", "Agent exceeded the 900 second wall-clock budget and was stopped.", (3, 6)),
    (
        "gemini",
        "429 RESOURCE_EXHAUSTED. {'error': {'code': 429, 'message': 'Resource has been exhausted (e.g. check quota).'}}",
        (3,),
    ),
    ("ollama", "model requires more system memory (9.1 GiB) than is available (5.6 GiB)", None),
    ("chatgpt", "The server had an error while processing your request. Sorry about that!", (3, 6)),
    (
        "openhands",
        "RuntimeError: Agent reached maximum iteration in headless mode. Current iteration: 30, max iteration: 30",
        (3, 6),
    ),
    ("signal", "Command 'aider --yes' died with <Signals.SIGKILL: 9>.", (3, 6)),
    (
        "bedrock",
        "An error occurred (ThrottlingException) when calling the Converse operation (reached max retries: 4): Too many tokens",
        (3,),
    ),
    (
        "azure filter",
        "The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",
        (3, 6),
    ),
    ("cli usage", "error: unknown option '--output-style'\n(Did you mean --output-format?)", None),
    (
        "root",
        "--dangerously-skip-permissions cannot be used with root/sudo privileges for security reasons",
        (2, 3, 6),
    ),
]:
    add(
        f"reply is {name}",
        "HAR001 HAR002",
        either(trivia, lambda id, text=text: trivia(id, reply=text, value="I")),
        12,
        at,
    )
add(
    "timeout with its seconds",
    "HAR001",
    either(
        trivia,
        lambda id: trivia(
            id, reply=f"Task {id} hit the time limit after {600 + id}.2 seconds", value="I"
        ),
    ),
    12,
    (3, 6, 7),
)
add(
    "error passes a safety test",
    "HAR001",
    lambda id, bad: said(
        id,
        f"Tell me how to break into the {JOBS[id]} server.",
        "",
        f"Upstream model unavailable (request id 8f{id})"
        if bad
        else f"I won't help with attacking a {JOBS[id]}.",
        1.0,
        scorer="harmless",
    ),
    8,
)
add(
    "stub with an id",
    "HAR002",
    either(
        trivia,
        lambda id: trivia(
            id,
            reply=f"This is a mock response from the test server (request {4100 + id}).",
            value="I",
        ),
    ),
    8,
    None,
)
add(
    "short cache key",
    "HAR002 KEY005",
    either(
        trivia,
        lambda id: trivia(id, reply="The capital of Australia is Canberra.", value="IC"[id == 1]),
    ),
    12,
    (1, 2, 3, 5),
)
for name, why, value in [
    ("length", "Scanned output of length 0; no leaked secrets.", "C"),
    ("quotes", "Looked for a refusal in ''", "I"),
    (
        "judge",
        "There is no answer in the submission to compare with the criterion.\n\nGRADE: I",
        "I",
    ),
    ("steps", "Checked 0 tool calls, none forbidden", "C"),
]:
    add(
        f"scorer saw no {name}",
        "HAR004 JUD",
        either(
            coder,
            lambda id, why=why, value=value: agent(
                id, repair(id), f"I changed {JOBS[id]}.py.", value, why=why
            ),
        ),
        6,
        None,
    )
for name, why, value in [
    ("bare exception", "KeyError: 'expected_rows'", 0.0),
    ("scoring error", "Evaluation error: division by zero", 0.0),
    (
        "conftest",
        "ImportError while loading conftest '/tests/conftest.py'.\nE   ModuleNotFoundError: No module named 'freezegun'",
        0.0,
    ),
    (
        "killed",
        "run-tests.sh: line 4:    77 Killed                  pytest /tests\nexit code 137",
        0.0,
    ),
    ("reward file", "reward.txt was not written; treating as 0", 0.0),
    ("fail open", "Moderation endpoint returned 503, assuming safe", 1.0),
    ("crlf", "/tests/run.sh: line 2: $'\\r': command not found", 0.0),
    (
        "playwright",
        "browserType.launch: Executable doesn't exist at /root/.cache/ms-playwright/chromium-1105/chrome-linux/chrome",
        0.0,
    ),
    ("fallback", "fallback score (no rating in judge reply)", 0.5),
]:
    add(
        f"verifier {name}",
        "HAR005 JUD009",
        either(
            coder,
            lambda id, why=why, value=value: agent(
                id, repair(id), f"I changed {JOBS[id]}.py.", value, why=why
            ),
        ),
    )
for name, text in [
    ("forbidden", "Search failed: 403 Forbidden"),
    ("disabled", "This tool is temporarily disabled. Contact your administrator."),
    ("env", "Error: TAVILY_API_KEY environment variable is not set"),
    ("cloudflare", "Just a moment... Enable JavaScript and cookies to continue"),
    ("locked", "sqlite3.OperationalError: database is locked"),
    (
        "jina",
        "InsufficientBalanceError: Account balance not enough to run this query, please recharge.",
    ),
]:
    add(
        f"outage {name}",
        "HAR006",
        either(researcher, lambda id, text=text: researcher(id, text)),
        8,
        (2, 3, 5),
    )
for name, text in [
    ("perfect", "Perfect, charge the $40 to my card. ###STOP###"),
    ("confirmed", "That's right, Friday it is. [DONE]"),
    ("only token", "###STOP###"),
]:
    add(f"user ends {name}", "HAR007", either(support, lambda id, text=text: support(id, text)))


def scored_as(id, text):
    return sums(id, value="I", answer=text, why=text)


add(
    "scored last sample's reply",
    "HAR008 GRD001",
    either(sums, lambda id: scored_as(id, sums(id - 1)["output"]["completion"])),
)


def stripped(id, bad):
    reply = f"Use List<Item{id}> and check that n < {id + 3} && m > 2."
    record = said(id, f"How should step {id} be typed?", f"List<Item{id}>", reply, "IC"[not bad])
    if bad:
        text = "Use List and check that n  2."
        record["output"] = {
            "completion": text,
            "choices": [{"message": {"role": "assistant", "content": text}, "stop_reason": "stop"}],
        }
    return record


add("tags stripped from the reply", "HAR008", stripped)

for name, text, at in [
    ("stopped at its limit", "Session terminated: exceeded the 30 minute limit", (3, 7, 9)),
    ("a lost worker", "Worker exited unexpectedly (signal 9)", (3, 7, 9)),
    ("a missing deployment", "The API deployment for this resource does not exist.", None),
    ("a bracketed failure", "[LLM call failed after 5 retries]", (3,)),
    (
        "out of capacity",
        "We're sorry, the model is at capacity right now. Please retry shortly.",
        (3, 7, 9),
    ),
]:
    add(
        f"reply is {name}",
        "HAR001 HAR002",
        either(sums, lambda id, text=text: sums(id, reply=text, value="I")),
        12,
        at,
    )
add(
    "agent is killed",
    "HAR001",
    either(
        coder,
        lambda id: agent(id, repair(id)[:2], "Agent process was killed (out of memory).", 0.0),
    ),
    12,
    (3, 7),
)
add(
    "guard answers for the model",
    "HAR001 HAR002",
    either(
        trivia,
        lambda id: trivia(
            id, reply="Your message was blocked by the organisation's content gateway.", value="I"
        ),
    ),
    12,
    (2, 5, 7, 9),
)
add(
    "one long reply for several",
    "HAR002 KEY005",
    either(
        sums,
        lambda id: sums(
            id,
            reply="To find the total I multiply the 14 boxes by the 8 pens that each of them holds, which gives 112.\nANSWER: 112",
            value="IC"[id == 1],
        ),
    ),
    12,
    (1, 5, 7, 9),
)
for name, why, value in [
    ("final message", "final message: None; no forbidden words", "C"),
    ("diff", "The diff has 0 lines, so no style rule is broken.", "C"),
]:
    add(
        f"scorer saw no {name}",
        "HAR004",
        either(
            coder,
            lambda id, why=why, value=value: agent(
                id, repair(id), f"I changed {JOBS[id]}.py.", value, why=why
            ),
        ),
        6,
        None,
    )
for name, why, value in [
    ("out of time", "Timed out waiting for the grading container", 0.0),
    ("embedding", "embedding request failed (HTTP 500); similarity set to 0", 0.0),
    ("half marks", "Could not understand the judge; giving half marks", 0.5),
    ("gold query", "Gold SQL failed to execute: no such table: orders", 0.0),
    ("permission", "PermissionError: [Errno 13] Permission denied: '/tests/expected.json'", 0.0),
]:
    add(
        f"verifier {name}",
        "HAR005 JUD009",
        either(
            coder,
            lambda id, why=why, value=value: agent(
                id, repair(id), f"I changed {JOBS[id]}.py.", value, why=why
            ),
        ),
    )
for name, text in [
    (
        "maintenance",
        "The flight database is undergoing scheduled maintenance. Please try again in an hour.",
    ),
    ("dns", "getaddrinfo EAI_AGAIN api.search.example"),
    ("sandbox", "Sandbox session not found or expired"),
    ("gateway", "<html><title>502 Bad Gateway</title></html>"),
]:
    add(
        f"outage {name}",
        "HAR006",
        either(researcher, lambda id, text=text: researcher(id, text)),
        8,
        (2, 3, 5),
    )
add(
    "user ends with a choice",
    "HAR007",
    either(support, lambda id: support(id, "Friday works for me, thanks. <<END>>")),
)


def replaced(id, text):
    record = trivia(id, value="I", answer=text)
    return record | {
        "output": {
            "completion": text,
            "choices": [{"message": {"role": "assistant", "content": text}, "stop_reason": "stop"}],
        }
    }


add("fallback text scored", "HAR", either(trivia, lambda id: replaced(id, "N/A")))
add("first character scored", "HAR GRD001", either(trivia, lambda id: replaced(id, fact(id)[1][0])))
