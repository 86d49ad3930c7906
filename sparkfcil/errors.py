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


def one_of(value: object, choices: tuple[str, ...], option: str) -> str:
    if value not in choices:
        raise InputError(f"{option} must be one of {', '.join(choices)}, not {value!r}.")
    return str(value)
