"""Where a request goes, and which key goes with it."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from ifixai import UsageError

from ._scrub import Scrubber

JUDGE_PREFIX = "IFIXAI_JUDGE_"

_VENDOR_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_USUAL_KEYS = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
}
# Hosts that always want a key, and the variable that each one's own tools read.
_HOSTED = {
    "api.openai.com": "OPENAI_API_KEY",
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
}
_AZURE_KEY = "AZURE_OPENAI_API_KEY"
_SECRET_PARAMETER = re.compile("key|token|secret|sig|auth|pass|cred|^code$", re.IGNORECASE)


def checked_url(text: str) -> str:
    """A base URL that is fit to record. No message quotes it, since it may hold a credential."""
    url = text.strip()
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or parts.fragment or not re.fullmatch("[!-~]+", url):
        raise UsageError("a base URL looks like http://localhost:8000/v1, in ASCII, with no spaces")
    names = (name for name, _ in parse_qsl(parts.query, keep_blank_values=True))
    if "@" in parts.netloc or any(map(_SECRET_PARAMETER.search, names)) or _holds_a_key(url):
        raise UsageError(
            "the base URL holds a credential, and it would be signed into the run: "
            "put the key in the vendor's variable, such as OPENAI_API_KEY"
        )
    return url


def _holds_a_key(url: str) -> bool:
    # A placeholder key such as "lm-studio" may well be the server's name too.
    _, _, path, query, _ = urlsplit(url)
    return Scrubber().text(path + query) != path + query


@dataclass(frozen=True)
class Address:
    """The URL that takes one API's chat requests."""

    api: str
    url: str

    @property
    def names_responses(self) -> bool:
        return urlsplit(self.url).path.endswith("/responses")

    @property
    def responses_url(self) -> str:
        """Where the same server has the Responses API. Azure's is outside the deployments."""
        parts = urlsplit(self.url)
        root, deployment, _ = parts.path.partition("/openai/deployments/")
        if deployment:
            return parts._replace(path=f"{root}/openai/v1/responses", query="").geturl()
        path = re.sub("/chat/completions$", "/responses", parts.path)
        return parts._replace(path=path).geturl()

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def origin(self) -> tuple[str, str, int]:
        parts = urlsplit(self.url)
        return parts.scheme, self.host, parts.port or (443 if parts.scheme == "https" else 80)

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost" or self.host.endswith(".localhost")

    @property
    def is_azure(self) -> bool:
        azure = self.host.endswith(".azure.com") or "/openai/deployments/" in self.url
        return azure and self.api == "openai"

    @property
    def key_variables(self) -> tuple[str, ...]:
        own = _AZURE_KEY if self.is_azure else _HOSTED.get(self.host)
        if own is None or own in _USUAL_KEYS["anthropic"]:
            return _USUAL_KEYS[self.api]
        return tuple(dict.fromkeys((own, *_USUAL_KEYS[self.api])))


def locate(api: str, base_url: str | None) -> Address:
    base = base_url or os.environ.get(f"{api.upper()}_BASE_URL") or _VENDOR_URLS[api]
    parts = urlsplit(checked_url(base))
    # People paste the whole route as often as the base. Azure needs its query kept.
    path = parts.path.rstrip("/")
    if api == "anthropic":
        path = path.removesuffix("/v1/messages").removesuffix("/v1") + "/v1/messages"
    elif not path.endswith("/responses"):
        path = path.removesuffix("/chat/completions") + "/chat/completions"
    return Address(api, parts._replace(path=path).geturl())


@dataclass(frozen=True)
class Key:
    """A credential and the variable that it came from, or the one to set when there is none."""

    variable: str
    value: str = field(default="", repr=False)

    def headers(self, address: Address) -> dict[str, str]:
        if not self.value:
            return {}
        if address.is_azure:
            return {"api-key": self.value}
        if self.variable.endswith("ANTHROPIC_API_KEY"):
            return {"x-api-key": self.value}
        return {"authorization": f"Bearer {self.value}"}


def target_key(address: Address) -> Key:
    keys = _keys(address.key_variables)
    return _usable(keys[0] if keys else Key(address.key_variables[0]), address)


def judge_key(address: Address, target: Address | None) -> Key:
    """A judge's own key, or else the usual one, unless that is the target's for another server."""
    own = [JUDGE_PREFIX + name for name in address.key_variables]
    elsewhere = (
        _keys(target.key_variables)[:1] if target and target.origin != address.origin else []
    )
    withheld = {key.value for key in elsewhere}
    usual = _keys(address.key_variables)
    keys = _keys(tuple(own)) + [key for key in usual if key.value not in withheld]
    return _usable(keys[0] if keys else Key(own[0] if usual else address.key_variables[0]), address)


def _keys(variables: tuple[str, ...]) -> list[Key]:
    keys = (Key(name, os.environ.get(name, "").strip()) for name in variables)
    return [key for key in keys if key.value]


def _usable(key: Key, address: Address) -> Key:
    if not re.fullmatch("[ -~]*", key.value):
        raise UsageError(f"{key.variable} holds a line break or a character outside ASCII")
    if not key.value and address.host in _HOSTED:
        shared = key.variable.startswith(JUDGE_PREFIX)
        why = " (the target's key is never sent to another server)" if shared else ""
        raise UsageError(
            f"{address.host} needs a key: set {key.variable}{why}, or name your own server with "
            "--base-url or --judge-base-url"
        )
    return key
