"""What a failed request means: try again, change a setting, give up the case, or stop the run."""

import math
import random
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from ._settings import Settings

MAX_BACKOFF = 8.0

Kind = Literal["passing", "quota", "key", "url", "model", "filtered", "too long", "error"]

_QUOTA = (
    *("insufficient_quota", "billing_error", "billing_hard_limit", "billing_not_active"),
    *("credit balance is too low", "api usage limit", "spend limit", "spend_limit"),
)
_FILTERED = ("content_filter", "content filter", "invalid_prompt")
# These codes mean a block whatever the status, and also come inside a 200.
_POLICIES = ("cyber_policy", "bio_policy", "content_policy_violation", "misalignment_policy")
_TOO_LONG = ("context_length_exceeded", "prompt is too long", "exceed_context_size")
_WANTS_RESPONSES = (
    *("v1/responses", "responses api", "responses endpoint", "not a chat model"),
    "chatcompletion operation does not work",
)
_MODERATED = ("moderation", "flagged")
_BAD_KEY = ("api key not valid", "valid api key", "invalid_api_key", "incorrect api key")
_BAD_MODEL = ("model_not_found", "not a valid model", "invalid model", "invalid_model")
# Not every error has a numeric code, which matters when one comes inside a 200.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "invalid_prompt": 400,
}


@dataclass(frozen=True)
class Fault:
    """An error that a server reported. `words` is its message, type, code and parameter."""

    status: int
    message: str
    words: str
    headers: Mapping[str, str]
    delay: float | None = None

    def says(self, *phrases: str) -> bool:
        return any(phrase in self.words for phrase in phrases)

    def kind(self, model: str) -> Kind:
        if self.status == 402 or self.says(*_QUOTA):
            return "quota"
        if self.says(*_POLICIES) or (self.status == 403 and self.says(*_MODERATED)):
            return "filtered"
        if lasting := self._misconfiguration(model):
            return lasting
        if self.status == 400 and self.says(*_FILTERED):
            return "filtered"
        if self.says(*_TOO_LONG):
            return "too long"
        usual = self.status in (408, 409, 429) or self.status >= 500
        advice = self.headers.get("x-should-retry", "")
        return "passing" if {"true": True, "false": False}.get(advice, usual) else "error"

    def _misconfiguration(self, model: str) -> Kind | None:
        if self.status in (401, 403) or (self.status == 400 and self.says(*_BAD_KEY)):
            return "key"
        if self.status == 404 and self.says("support tool"):
            return "error"  # OpenRouter, for a model that exists but takes no tools.
        named = re.search(rf"(?<!\w){re.escape(model.lower())}(?!\w)", self.words)
        if self.status == 404 and (named or self.says("model", "deployment")):
            return "model"
        if self.status == 400 and self.says(*_BAD_MODEL):
            return "model"
        return "url" if self.status in (404, 405) or 300 <= self.status < 400 else None

    @property
    def wants_responses(self) -> bool:
        return self.status in (400, 404, 422) and self.says(*_WANTS_RESPONSES)

    def adapt(self, settings: Settings) -> Settings:
        """The settings without what this error objects to."""
        if self.status not in (400, 422):
            return settings
        unsupported = self.says("unsupported_parameter") and self.says("max_tokens")
        if unsupported or self.says("max_completion_tokens"):
            settings = replace(settings, cap_name="max_completion_tokens")
        if settings.responses and self.says("encrypted content", "encrypted_content", "include"):
            settings = replace(settings, asks_for_reasoning=False)
        return replace(settings, temperature=None) if self.says("temperature") else settings


def find_fault(status: int, headers: Mapping[str, str], body: Any, text: str) -> Fault | None:
    """The error in a response, which a status of 200 does not rule out."""
    if isinstance(body, list) and body:  # Gemini wraps its error in a list.
        body = body[0]
    error = _error_in(body)
    succeeded = 200 <= status < 300
    if succeeded and not error:
        return None
    error = error or body
    fields = error if isinstance(error, dict) else {"message": error}
    if succeeded:
        status = _inner_status(fields)
    message = str(fields.get("message") or fields.get("detail") or "")
    labels = (str(fields.get(name) or "") for name in ("type", "code", "param"))
    words = " ".join((message, *labels)).lower()
    # A web page is quoted, but its words say nothing about the cause.
    return Fault(status, message or text, words, headers, asked_delay(headers, fields))


def _error_in(body: Any) -> Any:
    match body:
        case {"error": error} if error:
            return error
        case {"choices": [{"error": error}, *_]}:
            return error
    return None


def _inner_status(error: Mapping[str, Any]) -> int:
    code = str(error.get("code"))
    if len(code) == 3 and code.isdecimal() and int(code) >= 400:
        return int(code)
    return _STATUS_OF_TYPE.get(code) or _STATUS_OF_TYPE.get(str(error.get("type")), 500)


def asked_delay(headers: Mapping[str, str], error: Mapping[str, Any] | None = None) -> float | None:
    """The seconds that a server asks us to wait, if it asks for something sensible."""
    after = headers.get("retry-after", "")
    hints = [_number(headers.get("retry-after-ms", "")) / 1000, _number(after), _until(after)]
    details = (error or {}).get("details")
    for detail in details if isinstance(details, list) else ():  # Gemini asks in the body.
        if isinstance(detail, dict):
            hints.append(_number(str(detail.get("retryDelay")).removesuffix("s")))
    return next((hint for hint in hints if 0 <= hint < math.inf), None)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _until(date: str) -> float:
    try:
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
    except (ValueError, OverflowError):
        return math.nan


def backoff(first: float, retries_so_far: int) -> float:
    longest = max(first, MAX_BACKOFF)
    return min(first * 2.0**retries_so_far, longest) * random.uniform(0.75, 1)
