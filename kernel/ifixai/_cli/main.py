"""The entry point: it picks the command, and turns every way of ending into an exit code."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from ifixai import _diagnostics, _plugins
from ifixai._cli.console import Exit, say, silence
from ifixai._cli.parser import overview, parse_command
from ifixai._errors import Stop, Unreachable, Unreadable, UsageError
from ifixai._text import describe_error, suggest
from ifixai._version import __version__


def main(argv: Sequence[str] | None = None) -> int:
    # Decoded items hold no cycles, so frequent collections, and the one at exit, only cost time.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
    for closed in (name for name in ("stdout", "stderr") if getattr(sys, name) is None):
        setattr(sys, closed, open(os.devnull, "w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    code: int = Exit.NO_VERDICT
    try:
        code = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except UsageError as error:
        say(error)
        return Exit.USAGE
    except (Stop, Unreadable, Unreachable, _plugins.PluginError) as error:
        say(error)
    except KeyboardInterrupt:
        say("Interrupted.")
    except BrokenPipeError:
        silence(sys.stdout)
    except Exception as error:
        _diagnostics.diagnose("debug", "unexpected error", exc_info=True)
        say(f"{describe_error(error)}\n`--log-level debug` shows where this happened.")
        return Exit.NO_VERDICT
    return code


def _dispatch(words: Sequence[str]) -> int:
    if len(words) == 2 and words[0] == "help":
        words = [words[1], "--help"]
    name = words[0] if words else "--help"
    if name == "--version":
        print(f"ifixai {__version__}")
        return Exit.OK
    if name in ("-h", "--help", "help"):
        print(overview())
        return Exit.OK if words else Exit.USAGE
    if name not in (known := _plugins.names("commands")):
        hint = f" Did you mean `ifixai run {name}`?" if os.path.exists(name) else ""
        if name.startswith("-"):
            hint = " Flags go after the command."
        raise UsageError(
            f"{name} is not a command.{hint or suggest(name, known)}\nSee `ifixai --help`."
        )
    arguments = parse_command(name, words[1:])
    _diagnostics.configure(arguments.log_level, arguments.log_json)
    code: int = _plugins.load("commands", name).main(arguments)
    return code
