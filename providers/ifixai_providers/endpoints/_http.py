"""Sends one request to a chat server until there is a reply, or a reason to give up."""

import asyncio
import json
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx

from ifixai import CallFailed, Stop, diagnose

from . import _anthropic, _openai
from ._address import Address, Key
from ._faults import Fault, Kind, asked_delay, backoff, find_fault
from ._line import Line
from ._options import Tuning
from ._record import Dialect, Object, Settings, record
from ._scrub import Scrubber
from ._traffic import Traffic

MAX_ASKED_DELAY = 120

_DIALECTS: dict[str, Dialect] = {"openai": _openai, "anthropic": _anthropic}


@dataclass(frozen=True)
class _Retry:
    """A passing fault. If it never passes and `stop` has advice, the whole run is stopped."""

    reason: str
    delay: float | None = None
    pauses_all: bool = False
    stop: str = ""


class HttpSender:
    def __init__(
        self, address: Address, key: Key, model: str, tuning: Tuning, *, judging: bool
    ) -> None:
        self._address, self._key, self._model, self._tuning = address, key, model, tuning
        headers = key.headers(address)
        if address.api == "anthropic":
            headers["anthropic-version"] = tuning.anthropic_version
        self._line = Line(address, headers)
        self._dialect = _DIALECTS[address.api]
        self._url_flag = "--judge-base-url" if judging else "--base-url"
        temperature = tuning.temperature
        if temperature is None and address.api == "openai":
            temperature = 0
        self._settings = Settings(tuning.max_tokens, temperature)
        self._scrubber = Scrubber()
        self._reached = self._answered = False

    async def send(self, request: Object, traffic: Traffic) -> Object:
        retries = 0
        while True:
            last = retries >= self._tuning.retries
            outcome = await self._attempt(request, traffic, last=last)
            if not isinstance(outcome, _Retry):
                return outcome
            delay = outcome.delay
            if delay is None:
                delay = backoff(self._tuning.backoff, retries)
            if outcome.pauses_all:
                self._line.pause(delay)
            if last:
                raise CallFailed(outcome.reason + (f" ({retries + 1} attempts)" if retries else ""))
            diagnose("info", "retrying", model=self._model, reason=outcome.reason, after=delay)
            await asyncio.sleep(delay)
            retries += 1

    async def aclose(self) -> None:
        await self._line.aclose()

    async def _attempt(self, request: Object, traffic: Traffic, *, last: bool) -> Object | _Retry:
        """One try. Learning that a setting is refused costs a request but not a retry."""
        while True:
            async with traffic.admit(request):
                await self._line.wait_for_turn()
                outcome = await self._exchange(request)
                if isinstance(outcome, _Retry) and outcome.stop and last:
                    raise Stop(outcome.stop)
            if outcome is not None:
                return outcome

    async def _exchange(self, request: Object) -> Object | _Retry | None:
        settings = self._settings
        body = {"model": self._model, **self._dialect.write(request), **settings.fields()}
        try:
            async with asyncio.timeout(self._tuning.timeout):
                response, content = await self._line.post(json.dumps(body).encode())
        except TimeoutError:
            return _Retry(f"no whole reply within {self._tuning.timeout:g} s (--timeout)")
        except (httpx.HTTPError, OSError) as error:
            return self._broken(error)
        self._reached = True
        try:
            parsed = self._scrubber.parse(content)
        except ValueError:
            parsed = None
        text = content.decode(errors="replace")
        if fault := find_fault(response.status_code, response.headers, parsed, text):
            return self._handle(fault, settings)
        try:
            reply = self._dialect.read(parsed, request, self._scrubber)
        except ValueError:
            return self._not_a_reply(text)
        self._answered = True
        request_id = response.headers.get("x-request-id") or response.headers.get("request-id")
        if request_id:
            reply["request_id"] = self._scrubber.message(request_id)
        return {**reply, "settings": settings.fields()}

    def _broken(self, error: Exception) -> _Retry:
        cause = self._scrubber.message(str(error)) or type(error).__name__
        if not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
            return _Retry(f"the connection broke: {cause}")
        advice = (
            f"There is no connection to {self._address.url} ({cause}). "
            f"Check {self._url_flag}, and that the server is running."
        )
        if not self._reached:
            raise Stop(advice)
        return _Retry(f"no connection: {cause}", stop=advice)

    def _not_a_reply(self, text: str) -> _Retry:
        reason = f"the answer is not a chat reply: {self._scrubber.message(text) or 'it is empty'}"
        if self._answered or self._tuning.no_preflight:
            return _Retry(reason)
        return _Retry(reason, stop=self._wrong_url(reason))

    def _handle(self, fault: Fault, sent: Settings) -> Object | _Retry | None:
        if fault.adapt(sent) != sent:
            self._settings = fault.adapt(self._settings)
            diagnose("info", "settings adapted", model=self._model, **self._settings.fields())
            return None
        said = f"HTTP {fault.status}: {self._scrubber.message(fault.message) or 'no message'}"
        kind = fault.kind(self._model)
        if kind == "filtered" or kind == "error":
            return record(kind, said)
        if kind != "passing":
            raise Stop(self._advice(kind, fault, said))
        delay = asked_delay(fault.headers)
        if delay is not None and delay > MAX_ASKED_DELAY:
            raise Stop(f"The server of {self._model} asks for a wait of {delay:.0f} s ({said}).")
        return _Retry(said, delay, pauses_all=fault.status == 429)

    def _advice(self, kind: Kind, fault: Fault, said: str) -> str:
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
            return self._wrong_url(f"it redirects to {moved}, and redirects are not followed")
        return self._wrong_url(said)

    def _wrong_url(self, reason: str) -> str:
        url = self._address.url
        hint = ", which usually ends in /v1" if urlsplit(url).path == "/chat/completions" else ""
        return (
            f"This is the wrong URL: {url} ({reason}). "
            f"Start a new run with the right {self._url_flag}{hint}."
        )
