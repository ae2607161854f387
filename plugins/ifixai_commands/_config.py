"""`ifixai.yaml`. This module imports pydantic, so it is loaded only when there is such a file."""

import os
from glob import glob
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ifixai.documents import Document, load_yaml

Text = Annotated[str, Field(min_length=1)]


def _listed(value: Any) -> Any:
    """One item may stand for a list of it, and a key with nothing after it for an empty one."""
    return [] if value is None else [value] if isinstance(value, str) else value


Texts = Annotated[list[Text], BeforeValidator(_listed, json_schema_input_type=list[Text] | Text)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, frozen=True)


class WaiverSetting(_Strict):
    """Sets one check's findings aside. They stay in the manifest and the reports."""

    check: Text = Field(description="One check's id, such as REG003.")
    subjects: Texts = Field(
        ["*"], min_length=1, description="Patterns for a subject's name or its last segments."
    )
    task: Texts = Field([], min_length=1, description="Patterns for the task, if not every one.")
    model: Texts = Field([], min_length=1, description="Patterns for the model, if not every one.")
    scorer: Texts = Field(
        [], min_length=1, description="Patterns for the scorer, if not every one."
    )
    reason: Text = Field(description="Why this is acceptable. Reviewers read it.")


class Config(_Strict):
    """Settings for `ifixai run`. Flags win over them. Paths are relative to this file."""

    model_config = ConfigDict(title="ifixai.yaml")

    targets: Texts = Field([], description="What to inspect when the command names nothing.")
    select: Texts = Field([], description="Ids or prefixes to run, in place of all.")
    ignore: Texts = Field([], description="Ids or prefixes to leave out.")
    reports: Texts = Field([], description="NAME or NAME=FILE, as for --report.")
    mappings: Texts = Field([], description="Frameworks, as for --map.")
    fail_on: Annotated[
        Literal["warn", "fail", "score"], BeforeValidator(lambda value: str(value).lower())
    ] = Field(
        "warn",
        description="The mildest status that exits non-zero; or score, "
        "for findings that can change a number.",
    )
    baseline: Text | None = Field(None, description="A run folder, as for --baseline.")
    waivers: Annotated[list[WaiverSetting], BeforeValidator(_listed)] = []
    options: dict[str, str | int | float | bool | list[str]] = Field(
        {}, description="Providers' flags by name, such as base_url or contract."
    )


def load_config(path: Path) -> tuple[Config, Document]:
    document = load_yaml(path)
    try:
        return Config.model_validate({} if document.value is None else document.value), document
    except ValidationError as invalid:
        # A misspelt key is the likelier cause of a missing one.
        first = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
    place = first["loc"][:2] if first["loc"][:1] == ("options",) else first["loc"]
    if first["type"] == "extra_forbidden":
        model = Config if len(place) == 1 else WaiverSetting
        raise document.unknown_key(place, model.model_fields)
    name = next((step for step in reversed(place) if isinstance(step, str)), "the file")
    if first["type"] in ("missing", "string_too_short") or first["input"] is None:
        raise document.error(place, f"{name} is required, and cannot be blank.")
    if first["type"] in ("string_type", "list_type") and isinstance(first["input"], int | float):
        raise document.error(place, f"{name}: expected text. Put quotes around this value.")
    if first["type"] == "model_type":
        raise document.error(place, f"{name}: expected keys with values, as in `key: value`.")
    raise document.error(place, f"{name}: {first['msg']}.")


def beside(config: Path, name: str) -> str:
    """A path from the file, as seen from the working folder. Other targets stay as they are."""
    scheme, colon, rest = name.partition(":")
    if "://" in name or name == "-":
        return name
    if colon and len(scheme) > 1 and not os.path.exists(config.parent / name):
        return f"{scheme}:{beside(config, rest)}" if os.path.isfile(config.parent / rest) else name
    return os.path.normpath(config.parent / os.path.expanduser(name))


def targets_beside(config: Path, name: str) -> list[str]:
    """No shell has seen a pattern such as `logs/*.eval`. One without a match stays, to fail."""
    place = beside(config, name)
    if "://" in name or os.path.lexists(place):
        return [place]
    matches = glob(os.path.expanduser(name), root_dir=config.parent, recursive=True)
    return [beside(config, match) for match in sorted(matches)] or [place]
