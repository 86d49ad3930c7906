"""Failures that users can act on. Each message names the cause and the remedy."""


class SparkfcilError(Exception):
    """A failure whose message is all that a user needs to see."""

    exit_status = 1


class InputError(SparkfcilError, ValueError):
    """Bad arguments or input. Nothing was changed."""

    exit_status = 2


class LimitError(SparkfcilError):
    """The result would pass a limit. Nothing was published."""

    exit_status = 3


class IntegrityError(SparkfcilError):
    """A result failed its own checks. Nothing was published."""
