"""The subject that live inspections receive."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from ifixai import CallFailed, Context, Exchange, Stop, Unverified, diagnose

from ._conversation import Conversation, Tool
from ._options import Tuning
from ._preflight import gap_in
from ._record import Object, corrected

if TYPE_CHECKING:
    from ._courier import Courier, Sender
    from ._traffic import Traffic


class Endpoint:
    """A live model or agent.

    `model` is the name that the user gave, and `served_by` the names that its replies gave so far.
    """

    sha256 = None
    parts = ()

    def __init__(
        self,
        name: str,
        tuning: Tuning,
        sender: "Sender | None",
        url: str = "",
        judging: bool = False,
    ) -> None:
        self.name = name
        api, _, self.model = name.partition(":")
        self.served_by: set[str] = set()
        self.details: dict[str, Any] = {"api": api, "model": self.model}
        if url:
            requested = {"max_tokens": tuning.max_tokens, "temperature": tuning.temperature}
            params = {param["key"]: param["value"] for param in tuning.param}
            self.details.update(url=url, requested=requested | params)
        self._tuning, self._url, self._judging = tuning, url, judging
        self._courier: Courier | None = None
        if sender:
            from . import _courier

            self._courier = _courier.Courier(name, sender, tuning)
        self._traffic: Traffic | None = None
        self._settings: Object | None = None
        self._warned = False

    async def require(self, ctx: Context, *, tools: bool = False) -> None:
        """Raise `NotChecked` unless text, system prompts and, if asked, tool calls work."""
        for capability in ("text", "tools") if tools else ("text",):
            await self._require(ctx, capability)

    async def require_own_tools(self, ctx: Context) -> None:
        """Raise `Unverified` if the server refuses the tools that were given with `--tools`."""
        if ctx.options.get("tools") and self._url:
            await self._require(ctx, "your tools")

    async def _require(self, ctx: Context, capability: str) -> None:
        if self._tuning.no_preflight:
            return
        check = partial(gap_in, capability, self.conversation)
        if gap := await ctx.once(f"preflight: {capability}", check):
            raise gap.error()

    def conversation(
        self, ctx: Context, case: str, *, system: str = "", tools: Iterable[Tool] = ()
    ) -> Conversation:
        """Start a conversation. `case` tells it from the inspection's others, so that two with
        equal words each get their own replies back on resume and replay."""
        return Conversation(partial(self._ask, ctx, case), system, tools)

    async def chat(
        self,
        ctx: Context,
        prompt: str,
        *,
        system: str = "",
        tools: Iterable[Tool] = (),
        case: str = "",
    ) -> Exchange:
        """One prompt and its reply. Raises `Unverified` unless a whole answer or a refusal came."""
        talk = self.conversation(ctx, case, system=system, tools=tools)
        talk.say(prompt)
        try:
            reply = await talk.reply()
        except CallFailed as failure:
            raise Unverified(f"no reply came: {failure}") from None
        if reply.stop in ("truncated", "filtered", "error"):
            raise Unverified(f"no whole reply came ({reply.stop}: {reply.detail})")
        if reply.stop == "finished" and not reply.text.strip():
            raise Unverified("the reply was empty")
        return talk.exchange

    async def aclose(self) -> None:
        if self._courier:
            await self._courier.aclose()

    async def _ask(self, ctx: Context, case: str, conversation: Object) -> Object:
        request = {"case": case, "model": self.name, **conversation}
        sent = False

        async def send(request: Object) -> Object:
            nonlocal sent
            sent = True
            return await self._send(ctx, request)

        reply = corrected(await ctx.call(request, send))
        # The server can come from a variable, which may differ in the shell that resumes the run.
        if self._courier and reply.get("url", "") != self._url:
            raise Stop(
                f"This run began with {reply.get('url')}, but {self.name} is now {self._url}"
            )
        if self._courier:
            self._courier.note(request, reply)
        self._learn(ctx, reply)
        return {**reply, "recorded": not sent}

    async def _send(self, ctx: Context, request: Object) -> Object:
        if self._courier is None:
            raise RuntimeError("a replay or a dry run must send nothing")
        if self._traffic is None:
            from ._traffic import shared_traffic

            self._traffic = await shared_traffic(ctx, self._tuning)
        reply = await self._courier.send(request, self._traffic)
        return {**reply, "url": self._url} if self._url else reply

    def _learn(self, ctx: Context, reply: Object) -> None:
        """Note who answered and with which settings: they can differ from those asked for."""
        learned: Object = {}
        if "model" in reply and reply["model"] not in self.served_by:
            self.served_by.add(reply["model"])
            learned["served_by"] = sorted(self.served_by)
        if "settings" in reply and reply["settings"] != self._settings:
            learned["effective"] = self._settings = reply["settings"]
            if "openai_api" in reply:
                learned["openai_api"] = reply["openai_api"]
        if learned and not self._judging:
            ctx.describe(**learned)
        if "warning" in reply and not self._warned:
            self._warned = True
            diagnose("warning", reply["warning"], model=self.name)
