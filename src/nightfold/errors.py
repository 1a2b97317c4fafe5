"""Failures that a person can act on."""


class NightfoldError(Exception):
    """What went wrong, and in `hint`, what to do next. Each is one sentence."""

    def __init__(self, message: str, *, hint: str) -> None:
        super().__init__(f"{message} {hint}")
        self.message = message
        self.hint = hint


class BadInput(NightfoldError):
    """A store, a setting or an argument cannot be used as it is."""


class Refused(NightfoldError):
    """The request is sound, but carrying it out now would not be safe. Nothing was changed."""


class Forbidden(Refused):
    """The fence does not let this caller do that."""


class NotFound(BadInput):
    """What was named does not exist, or belongs to another team."""


class Unavailable(NightfoldError):
    """Something that Nightfold depends on is down, full or damaged. Trying again may work."""


def extra_hint(extra: str) -> str:
    """Say how to get an extra. Naming it alone to `uv tool install` would drop the others."""
    return f'Install nightfold[{extra}]: in the clone, run `uv tool install ".[all]"`.'
