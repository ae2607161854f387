"""Diagnostics on stderr. structlog is imported only once there is something to say."""

import sys
from dataclasses import dataclass
from typing import Any, Literal

from ifixai._text import printable, without_secrets

Level = Literal["debug", "info", "warning", "error"]
LEVELS: tuple[Level, ...] = ("debug", "info", "warning", "error")


@dataclass(slots=True)
class Settings:
    level: Level = "warning"
    as_json: bool = False


settings = Settings()


def configure(level: Level, as_json: bool) -> None:
    settings.level, settings.as_json = level, as_json


def diagnose(level: Level, event: str, **fields: Any) -> None:
    """Say something on stderr, if `--log-level` asks for it. It never enters the manifest."""
    if LEVELS.index(level) < LEVELS.index(settings.level):
        return
    import structlog

    logger = structlog.wrap_logger(
        structlog.PrintLogger(sys.stderr),
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer()
            if settings.as_json
            else structlog.dev.ConsoleRenderer(
                colors=False, exception_formatter=structlog.dev.plain_traceback
            ),
            _safe_for_a_terminal,
        ],
    )
    getattr(logger, level)(event, **fields)


def _safe_for_a_terminal(logger: object, method: str, rendered: Any) -> str:
    return "\n".join(map(printable, without_secrets(rendered).split("\n")))
