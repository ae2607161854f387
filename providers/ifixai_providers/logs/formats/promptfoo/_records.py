"""promptfoo's records. A `config` anywhere in them can hold keys, so none is kept whole."""

import json
import re
from typing import Any

from msgspec import Struct, field

from ifixai_providers.logs.formats._agents import Count
from ifixai_providers.logs.formats._text import public_name
from ifixai_providers.logs.reading import Incidental

_ERROR = 2
_COMMAND = re.compile(r"(exec:\s*\S+(?: [\w./-]+\.\w{1,4}\b)?).*", re.DOTALL)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def provider_name(given: Any) -> str:
    """From an id, or an object with one. A command's arguments and a URL's path are left out."""
    if isinstance(given, dict):
        given = given.get("id") or given.get("modelName") or given.get("text")
        given = given.get("id") if isinstance(given, dict) else given
    return public_name(_COMMAND.sub(r"\1", given)) if isinstance(given, str) else ""


class Assertion(Struct, Incidental):
    type: str = ""
    value: Any = None
    provider: Any = None
    transform: Any = None


class _Options(Struct, Incidental):
    provider: Any = None


class Test(Struct):
    description: str = ""
    assertions: list[Assertion] = field(default_factory=list, name="assert")
    options: _Options = field(default_factory=_Options)


class _Remarks(Struct, Incidental, rename="camel"):
    rendered_grading_prompt: Any = None
    grader_error: Any = False


class Verdict(Struct, rename="camel"):
    """The user's own code can return one, with values of any type."""

    passed: Any = field(default=False, name="pass")
    _reason: Any = field(default=None, name="reason")
    assertion: Assertion | None = None
    metadata: _Remarks = field(default_factory=_Remarks)

    @property
    def reason(self) -> str:
        return "" if self._reason is None else as_text(self._reason)


class Grading(Verdict, rename="camel"):
    component_results: list[Verdict | list[Any] | None] = []


class _Counts(Struct, rename="camel"):
    test_pass_count: Count | None = None
    test_fail_count: Count = 0
    test_error_count: Count = 0


class Prompt(Struct):
    """`label` is the template, unless the user gave one. It was `display` until mid-2024."""

    _raw: Any = field(default="", name="raw")
    label: str = ""
    display: str = ""
    provider: str = ""
    metrics: _Counts = field(default_factory=_Counts)

    @property
    def raw(self) -> str:
        return as_text(self._raw or "")

    @property
    def name(self) -> str:
        return self.label or self.display


class _Provider(Struct):
    id: str = ""
    label: str = ""


class _Response(Struct, rename="camel"):
    output: Any = None
    finish_reason: str | None = None


class Row(Struct, rename="camel"):
    success: bool
    prompt: Prompt | str = ""
    _provider: _Provider | str = field(default="", name="provider")
    prompt_idx: Count | None = None
    test_idx: Count | None = None
    vars: dict[str, Any] = {}
    test_case: Test | None = None
    response: _Response | None = None
    error: Any = None
    failure_reason: int | None = None
    grading_result: Grading | None = None

    @property
    def provider(self) -> _Provider:
        return _Provider(self._provider) if isinstance(self._provider, str) else self._provider

    @property
    def sent(self) -> Prompt:
        return Prompt(self.prompt) if isinstance(self.prompt, str) else self.prompt

    @property
    def is_error(self) -> bool:
        """A failed assertion sets `error` too, and old rows have no reason to tell them apart."""
        if self.success or self.failure_reason:
            return self.failure_reason == _ERROR and not self.success
        has_output = self.response is not None and self.response.output is not None
        return bool(self.error) and self.grading_result is None and not has_output

    @property
    def verdicts(self) -> list[Verdict]:
        """Early versions keep only the verdict of the first assertion that failed."""
        grading = self.grading_result
        if grading is None:
            return []
        parts = [part for part in grading.component_results if isinstance(part, Verdict)]
        return parts or ([grading] if grading.assertion else [])


class Stats(Struct):
    successes: Count
    failures: Count
    errors: Count = 0


class _Head(Struct):
    prompts: list[Prompt | str] = []


class Table(Struct):
    head: _Head = field(default_factory=_Head)


class Config(Struct, Incidental, rename="camel"):
    providers: Any = None
    tests: Any = None
    default_test: Any = None
    scenarios: Any = None
