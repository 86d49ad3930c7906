"""`--config job.toml`: any argument of a command as a key, with flags taking precedence."""

import argparse
import tomllib
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from sparkfcil.errors import InputError

# A flag for one of these replaces the file's choice of the other.
_THRESHOLDS = {"min_support", "min_count"}
# These hold KEY=VALUE pairs. The file gives them as a table, and flags add to it.
_PAIRS = {"spark_conf", "option"}


def parse_with_config(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> argparse.Namespace:
    parser.usage = parser.usage or parser.format_usage().removeprefix("usage: ").replace("%", "%%")
    actions = {action.dest: action for action in parser._actions if action.dest != "help"}
    defaults = {name: action.default for name, action in actions.items()}
    required = [name for name, action in actions.items() if action.required]
    for action in actions.values():
        action.default, action.required = None, False
    parsed = vars(parser.parse_intermixed_args(arguments))
    flags = {name: value for name, value in parsed.items() if value is not None and value != []}
    from_file = _read(flags["config"], actions) if "config" in flags else {}
    if flags.keys() & _THRESHOLDS:
        from_file = {name: value for name, value in from_file.items() if name not in _THRESHOLDS}
    for name in _PAIRS & flags.keys() & from_file.keys():
        flags[name] = from_file[name] + flags[name]
    values = defaults | from_file | flags
    for name in required:
        if values[name] is None:
            parser.error(f"{'/'.join(actions[name].option_strings) or actions[name].metavar} is missing")
    return argparse.Namespace(**values)


def _read(path: str, actions: dict[str, argparse.Action]) -> dict[str, Any]:
    try:
        # Numbers stay as they were written, so that no float decides a threshold.
        table = tomllib.loads(Path(path).read_text("utf-8-sig"), parse_float=str)
    except OSError as error:
        raise InputError(f"Cannot read the --config file {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}. Text needs quotes.") from None
    known = [name.replace("_", "-") for name in actions if name != "config"]
    values = {}
    for key, value in table.items():
        if key.replace("_", "-") not in known:
            near = get_close_matches(key, known, n=1)
            remedy = f"Did you mean {near[0]}?" if near else "The keys are the command's flags without --."
            raise InputError(f"{path} has the unknown key {key}. {remedy}")
        try:
            values[key.replace("-", "_")] = _value_for(actions[key.replace("-", "_")], value)
        except (ValueError, argparse.ArgumentTypeError) as error:
            raise InputError(f"In {path}, {key} {error}.") from None
    return values


def _value_for(action: argparse.Action, value: Any) -> Any:
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise ValueError("takes true or false")
        return value
    if action.dest in _PAIRS and isinstance(value, dict):
        return _pairs(value)
    if isinstance(action, argparse._AppendAction) or action.nargs in ("*", "+"):
        return [_single(action, each) for each in (value if isinstance(value, list) else [value])]
    return _single(action, value)


def _single(action: argparse.Action, value: Any) -> Any:
    if isinstance(value, bool | list | dict):
        raise ValueError("takes one text or number")
    converted = action.type(str(value)) if callable(action.type) else str(value)
    if action.choices and converted not in action.choices:
        raise ValueError(f"takes one of {', '.join(action.choices)}")
    return converted


def _pairs(table: dict[str, Any], prefix: str = "") -> list[str]:
    """TOML reads an unquoted spark.driver.memory as nested tables."""
    pairs = []
    for key, value in table.items():
        if isinstance(value, dict):
            pairs += _pairs(value, f"{prefix}{key}.")
        else:
            pairs.append(f"{prefix}{key}={str(value).lower() if isinstance(value, bool) else value}")
    return pairs
