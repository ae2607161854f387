"""The ways in which a condition ends without an answer."""


class ConditionError(Exception):
    """A wrong type, an unsafe value or a missing field. A deny or require then applies."""


class MissingField(ConditionError):
    """The one error that `has()` turns into false."""


class OutOfSteps(Exception):
    """The conditions took more work than a decision may. The call is denied."""
