"""The released home of the `ix` command, which lives above the providers in `ix_commands`."""

from ix_commands.cli import main

__all__ = ["main"]
