"""The exceptions by which a plugin tells the kernel what happened. Any other one is an ERROR."""


class NotChecked(Exception):
    """An inspection does not apply, or lacks what it needs. The argument is the reason."""


class Unverified(NotChecked):
    """NOT_CHECKED, where the run cannot pass without it: evidence that should be there is not."""


class Unreadable(Exception):
    """The subject itself is missing or damaged: a FAIL. `fix` replaces the usual advice."""

    def __init__(self, *args: object, fix: str = "") -> None:
        super().__init__(*args)
        self.fix = fix


class NotASubject(Unreadable):
    """A sound file of another sort: skipped when found in a folder, unreadable when named."""


class Unreachable(Exception):
    """The subject could not be fetched, which says nothing about it: an ERROR."""


class CallFailed(Exception):
    """An outside call ended without a reply. Resume sends it again; replay raises this again."""


class Stop(Exception):
    """The run cannot go on for now (a wrong key, a spent budget). It stays open to `resume`."""


class UsageError(Exception):
    """The command line or a configuration file is wrong."""
