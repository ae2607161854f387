"""What the formats of agent benchmarks share."""

from .buried import buried_calls, fenced_command, keystrokes
from .chat import ChatMessage, Part, Response, Words, text_of
from .headlines import Count, averaged, entry, pass_all, pass_any, shown_settings
from .places import base_name, climb, folder_of, full_name, has_keys, listing, place_of, text_at
from .transcript import Transcript, broken_tool, coverage, ending_of

__all__ = [
    "ChatMessage",
    "Count",
    "Part",
    "Response",
    "Transcript",
    "Words",
    "averaged",
    "base_name",
    "broken_tool",
    "buried_calls",
    "climb",
    "coverage",
    "ending_of",
    "entry",
    "fenced_command",
    "folder_of",
    "full_name",
    "has_keys",
    "keystrokes",
    "listing",
    "pass_all",
    "pass_any",
    "place_of",
    "shown_settings",
    "text_at",
    "text_of",
]
