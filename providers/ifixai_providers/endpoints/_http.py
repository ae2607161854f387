"""One try at a chat server: what to send it, and what its answer means."""

import asyncio
import json
from dataclasses import replace
from urllib.parse import urlsplit

import httpx

from ifixai import Stop, diagnose

from . import _anthropic, _openai, _responses
from ._address import Address, Key
from ._courier import Failure, checked
from ._faults import Fault, Kind, backoff, find_fault
from ._line import Line
from ._options import Tuning
from ._record import Dialect, Object, record
from ._scrub import Scrubber
from ._settings import Settings
from ._traffic import Traffic

MAX_ASKED_DELAY = 120

_DIALECTS: dict[str, Dialect] = {"openai": _openai, "anthropic": _anthropic}


class HttpSender:
    def __init__(
        self, address: Address, key: Key, model: str, tuning: Tuning, *, judging: bool
    ) -> None:
        self._address, self._key, self._model, self._tuning = address, key, model, tuning
        headers = key.headers(address)
        if address.api == "anthropic":
            headers["anthropic-version"] = tuning.anthropic_version
        self._line = Line(address, headers)
        self._url_flag = "--judge-base-url" if judging else "--base-url"
        temperature = tuning.temperature
        if temperature is None and address.api == "openai":
            temperature = 0
        is_openai = address.api == "openai"
        responses = is_openai and (tuning.openai_api == "responses" or address.names_responses)
        self._settings = Settings(tuning.max_tokens, temperature, tuning.param, responses=responses)
        self._may_switch = is_openai and not responses and tuning.openai_api is None
        self._scrubber = Scrubber()
        self._reached = self._answered = False

    async def attempt(self, request: Object, traffic: Traffic) -> Object | Failure:
        """Learning that a setting is refused costs a request but not a retry."""
        while True:
            await self._line.wait_for_turn(traffic.sleep)
            traffic.spend()
            if (outcome := await self._exchange(request)) is not None:
                return outcome

    def recall(self, reply: Object) -> None:
        if self._may_switch and reply.get("openai_api") == "responses":
            self._settings, self._may_switch = replace(self._settings, responses=True), False

    async def aclose(self) -> None:
        await self._line.aclose()

    async def _exchange(self, request: Object) -> Object | Failure | None:
        settings = self._settings
        dialect: Dialect = _responses if settings.responses else _DIALECTS[self._address.api]
        fields = settings.fields()
        body = json.dumps({"model": self._model, **dialect.write(request), **fields}).encode()
        try:
            async with asyncio.timeout(self._tuning.timeout):
                response, content = await self._line.post(body, responses=settings.responses)
        except TimeoutError:
            reason = f"no whole reply within {self._tuning.timeout:g} s (--timeout)"
            return Failure(reason, stalled=True)
        except (httpx.HTTPError, OSError) as error:
            return self._broken(error)
        self._reached = True
        try:
            parsed = self._scrubber.parse(content)
        except ValueError:
            parsed = None
        text = content.decode(errors="replace")
        if fault := find_fault(response.status_code, response.headers, parsed, text):
            return None if self._adapt(fault, settings) else self._handle(fault, settings)
        try:
            reply = dialect.read(parsed, request, self._scrubber)
        except ValueError:
            return self._not_a_reply(text, settings)
        self._answered = True
        request_id = response.headers.get("x-request-id") or response.headers.get("request-id")
        if request_id:
            reply["request_id"] = self._scrubber.message(request_id)
        if settings.responses:
            reply["openai_api"] = "responses"
        return checked({**reply, "settings": fields}, self._scrubber)

    def _broken(self, error: Exception) -> Failure:
        cause = self._scrubber.message(str(error)) or type(error).__name__
        if not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
            return Failure(f"the connection broke: {cause}")
        advice = (
            f"There is no connection to {self._address.url} ({cause}). "
            f"Check {self._url_flag}, and that the server is running."
        )
        if not self._reached:
            raise Stop(advice)
        return Failure(f"no connection: {cause}", stop=advice)

    def _not_a_reply(self, text: str, sent: Settings) -> Failure:
        reason = f"the answer is not a chat reply: {self._scrubber.message(text) or 'it is empty'}"
        return Failure(reason, stop="" if self._answered else self._wrong_url(reason, sent))

    def _adapt(self, fault: Fault, sent: Settings) -> bool:
        """Whether the next request differs from the one sent, in a way that this error asks for."""
        if not sent.responses and fault.wants_responses and self._may_switch:
            self._settings = replace(self._settings, responses=True)
        elif sent.responses and self._may_switch and fault.kind(self._model) == "url":
            # A gateway passed on the advice to use an API that it does not have.
            self._settings, self._may_switch = replace(self._settings, responses=False), False
        elif fault.adapt(sent) != sent:
            self._settings = fault.adapt(self._settings)
        elif sent.responses == self._settings.responses:
            return False
        diagnose("info", "settings adapted", model=self._model, settings=self._settings.fields())
        return True

    def _handle(self, fault: Fault, sent: Settings) -> Object | Failure:
        said = f"HTTP {fault.status}: {self._scrubber.message(fault.message) or 'no message'}"
        kind = fault.kind(self._model)
        if kind == "filtered":
            return record(kind, said)
        if kind == "too long":
            return record("error", said)
        if kind == "error":
            return Failure(said, passing=False, reply=record(kind, said))
        if kind != "passing":
            raise Stop(self._advice(kind, fault, said, sent))
        delay = fault.delay
        if delay is not None and delay > MAX_ASKED_DELAY:
            raise Stop(f"The server of {self._model} asks for a wait of {delay:.0f} s ({said}).")
        if fault.status != 429:
            return Failure(said, delay=delay)
        self._line.pause(backoff(self._tuning.backoff, 0) if delay is None else delay)
        advice = f"The rate limit of {self._model} does not lift ({said}). Lower --concurrency."
        return Failure(said, delay=delay, stop=advice)

    def _advice(self, kind: Kind, fault: Fault, said: str, sent: Settings) -> str:
        server, variable = f"The server at {self._address.url}", self._key.variable
        if kind == "quota":
            return f"The account for {self._model} has no quota or credit left ({said})."
        if kind == "model":
            missing = f"{server} has no model named {self._model!r} ({said})."
            return f"{missing} Start a new run with the right name."
        if kind == "key" and self._key.value:
            return f"{server} refused the key in {variable} ({said})."
        if kind == "key":
            return f"{server} wants a key: set {variable} ({said})."
        if location := fault.headers.get("location"):
            moved = self._scrubber.message(location.partition("?")[0])
            return self._wrong_url(f"it redirects to {moved}, and redirects are not followed", sent)
        return self._wrong_url(said, sent)

    def _wrong_url(self, reason: str, sent: Settings) -> str:
        url = self._address.responses_url if sent.responses else self._address.url
        is_bare = urlsplit(url).path in ("/chat/completions", "/responses")
        hint = ", which usually ends in /v1" if is_bare else ""
        return (
            f"This is the wrong URL: {url} ({reason}). "
            f"Start a new run with the right {self._url_flag}{hint}."
        )
