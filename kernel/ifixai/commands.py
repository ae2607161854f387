"""What a command builds on. The built-in ones use nothing else.

A command is a module under the entry points `ifixai.commands`. Its docstring is its help, `GROUP`
its heading in `ifixai --help`, `configure(parser)` adds its flags and `main(arguments)` gives the
exit code. `configure_lazily(parser)` is called only for help, or when a flag is not yet known.
"""

from ifixai._cli.console import Exit, say
from ifixai._cli.options import add_provider_flags, declared_options, provider_options
from ifixai._cli.parser import whole_parser
from ifixai._mappings import load_mapping
from ifixai._packs import installed_packs
from ifixai._pipeline.plan import Preview, Request, preview
from ifixai._pipeline.replay import replay
from ifixai._pipeline.resume import resume
from ifixai._pipeline.runs import sign_run, start
from ifixai._pipeline.selection import known_ids
from ifixai._pipeline.workers import Means, Workload
from ifixai._plugins import PluginError, origin
from ifixai._providers import demo_targets
from ifixai._text import describe_error

# Flags and messages.
__all__ = ["add_provider_flags", "declared_options", "provider_options", "whole_parser"]
__all__ += ["Exit", "describe_error", "say"]
# Runs.
__all__ += ["Means", "Preview", "Request", "Workload"]
__all__ += ["demo_targets", "preview", "replay", "resume", "sign_run", "start"]
# What is installed.
__all__ += ["PluginError", "installed_packs", "known_ids", "load_mapping", "origin"]
