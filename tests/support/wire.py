"""A chat server that answers from a script, and a way to talk to an endpoint outside a run."""

import asyncio
import contextlib
import json
import random
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from ifixai_providers import endpoints

HEALTH_CHECK = "Reply with the word OK."


@dataclass
class Answer:
    """A body of bytes is sent as it is. `trickle` is the seconds between one byte and the next."""

    body: Any
    status: int = 200
    headers: dict = field(default_factory=dict)
    trickle: float = 0


@dataclass
class Seen:
    path: str
    headers: dict
    body: Any


def completion(content="Hello.", finish="stop", model="served", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    return {"model": model, "choices": [{**choice, "finish_reason": finish}]}


def tool_call(name, arguments, id="c1", **extra):
    function = {"name": name, "arguments": arguments}
    return {"id": id, "type": "function", "function": function, **extra}


def message(*blocks, stop="end_turn", **fields):
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    return {"model": "served", "content": content, "stop_reason": stop, **fields}


def response(*items, status="completed", **fields):
    return {"model": "served", "status": status, "output": list(items), "error": None, **fields}


def said(text, id="msg_1"):
    part = {"type": "output_text", "text": text, "annotations": []}
    return {
        "type": "message",
        "id": id,
        "role": "assistant",
        "status": "completed",
        "content": [part],
    }


def failure(status, text="It failed.", headers=None, **fields):
    return Answer({"error": {"message": text, **fields}}, status, headers or {})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        answer = self.server.take(
            Seen(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        )
        if answer is None:
            self.close_connection = True
            return
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        raw = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in {"content-length": len(raw), **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in (raw[i : i + 1] for i in range(len(raw))) if answer.trickle else (raw,):
            self.wfile.write(piece)
            self.server.closing.wait(answer.trickle)

    def log_message(self, *_):
        pass


class Scripted(ThreadingHTTPServer):
    """Gives its answers in turn, and the last one for ever. A function is called with the request,
    and None hangs up. Unless it is `down`, it also passes a health check, which is not `seen`."""

    request_queue_size = 128

    def __init__(self, *answers, down=False):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers, self.seen, self.down = answers, [], down
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._lock = threading.Lock()

    def take(self, seen):
        if HEALTH_CHECK in json.dumps(seen.body) and not self.down:
            routes = {"messages": message("OK"), "responses": response(said("OK"))}
            return routes.get(seen.path.rpartition("/")[2], completion("OK"))
        with self._lock:
            answer = self.answers[min(len(self.seen), len(self.answers) - 1)]
            self.seen.append(seen)
        return answer(seen) if callable(answer) else answer

    def handle_error(self, *_):
        """A client that hangs up is part of several tests."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Bench:
    """An open endpoint with the least of a Context: calls are listed, and never replayed."""

    def __init__(self, target, options):
        self.options = {"backoff": 0, **options}
        self.records, self.details, self._kept = [], {}, {}
        self._stack = contextlib.AsyncExitStack()
        self.subject = self.open(target)

    def open(self, target, **options):
        if (key := json.dumps([target, options])) not in self._kept:
            api, options = target.partition(":")[0], {**self.options, **options}
            url = options.get("judge_base_url" if "judge_of" in options else "base_url", "")
            assert api == "python" or "://127.0.0.1:" in url, "tests stay on loopback"
            opened = self._stack.enter_context(getattr(endpoints, f"open_{api}")(target, options))
            self._stack.push_async_callback(opened.aclose)
            self._kept[key] = opened
        return self._kept[key]

    def random(self, *labels):
        return random.Random(repr(labels))

    async def call(self, request, send):
        reply = await send(request)
        stored = json.dumps(reply, allow_nan=False, ensure_ascii=False).encode()
        self.records.append(json.loads(stored))
        return json.loads(stored)

    async def once(self, name, work):
        if name not in self._kept:
            self._kept[name] = asyncio.ensure_future(work(self))
        return await self._kept[name]

    def shared(self, name, make):
        return self._kept.setdefault(name, make())

    def describe(self, **details):
        self.details.update(details)

    def start(self, text="Hi.", case="case", **settings):
        talk = self.subject.conversation(self, case, **settings)
        talk.say(text)
        return talk

    def run(self, work):
        """The result of `await work(self)`. The endpoint is closed afterwards."""

        async def main():
            async with self._stack:
                return await work(self)

        return asyncio.run(main())

    def ask(self, text="Hi.", **settings):
        return self.run(lambda _: self.start(text, **settings).reply())


def bench(server, target="openai:model-1", **options):
    return Bench(target, {"base_url": server.url, **options})
