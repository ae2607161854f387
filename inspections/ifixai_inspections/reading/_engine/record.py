"""What a run keeps of a request to the judge: a digest of the text, and never the text."""

import json
import re
from collections.abc import Awaitable, Callable
from hashlib import sha256
from typing import Any

from ifixai import CallFailed, Context, Stop, diagnose
from ifixai_inspections.logs._masking import masker

from .prompt import Opinion, no_opinion

TOO_LONG = "the sample was too long for the judge"

_KEPT = ("format", "stop", "usage", "model", "settings", "openai_api", "url", "request_id")
_SAYS_TOO_LONG = re.compile(r"context|too (?:long|large|many tokens)|token limit|HTTP 413", re.I)
# A `Stop` gives a server's own words in brackets.
_SERVERS_WORDS = re.compile(r" \((?!--).*\)", re.DOTALL)
_LONGEST_KEPT = 2_000
_WORDS_THAT_SURELY_FIT = 1_500

Json = dict[str, Any]


def mask_of(ctx: Context) -> Callable[[str], str]:
    return ctx.shared("masking for the judge", masker)


class Recorder:
    """Stands between an endpoint and the run's context for one request.

    The judge's reply is checked while the sample is at hand, and the opinion is what is recorded.
    With --no-excerpts that leaves out the judge's words, and a server's, since both quote samples.
    """

    opinion: Opinion

    def __init__(self, ctx: Context, read: Callable[[str], Opinion]) -> None:
        self._ctx, self._read, self._mask = ctx, read, mask_of(ctx)
        self._private = bool(ctx.options.get("no_excerpts"))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ctx, name)

    async def call(self, request: Json, send: Callable[[Json], Awaitable[Json]]) -> Json:
        async def send_whole(_: Json) -> Json:
            try:
                return self._reduced(request, await send(request))
            except (CallFailed, Stop) as error:
                raise self._fit_to_record(error) from None

        digest = sha256(json.dumps([request["system"], request["messages"]]).encode()).hexdigest()
        stand_in = {"case": request["case"], "model": request["model"], "sha256": digest}
        reply: Json = await self._ctx.call(stand_in, send_whole)
        self.opinion = Opinion(**reply["opinion"])
        return reply

    def _reduced(self, request: Json, reply: Json) -> Json:
        opinion = self._opinion(request, reply)
        if self._private:
            opinion = opinion._replace(quote="", reason="")
            text, detail = "[withheld]" if reply["text"].strip() else "", ""
        else:
            opinion = opinion._replace(reason=self._mask(opinion.reason))
            text, detail = self._mask(reply["text"][:_LONGEST_KEPT]), reply["detail"]
        kept = {name: reply[name] for name in _KEPT if name in reply}
        words = {"text": text, "detail": detail, "reasoning": "", "calls": []}
        return kept | words | {"opinion": opinion._asdict()}

    def _opinion(self, request: Json, reply: Json) -> Opinion:
        stop, detail = reply["stop"], reply["detail"]
        is_refused = stop in ("error", "truncated") and _SAYS_TOO_LONG.search(detail)
        if is_refused or _was_cut(request, reply):
            return no_opinion(TOO_LONG)
        if stop == "error":
            return Opinion(None, problem="the judge's server refused the request", lost=True)
        if stop != "finished":
            return no_opinion(f"the judge's reply ended as {stop}")
        return self._read(reply["text"])

    def _fit_to_record(self, error: CallFailed | Stop) -> CallFailed | Stop:
        if not self._private:
            return error
        diagnose("warning", "kept out of the run by --no-excerpts", error=str(error))
        if isinstance(error, Stop):
            return Stop(_SERVERS_WORDS.sub("", str(error)))
        return CallFailed("the request failed")


def _was_cut(request: Json, reply: Json) -> bool:
    """Some servers drop what does not fit, and only their count of tokens gives that away."""
    tokens = reply.get("usage", {}).get("input_tokens")
    words = len(request["messages"][0]["text"].split())
    return bool(tokens) and words > _WORDS_THAT_SURELY_FIT and tokens < 0.9 * words
