"""The options that say how to read an input. Their names are the command line's flags."""

import codecs
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from sparkfcil.errors import InputError, one_of

LAYOUTS = ("baskets", "long", "array", "onehot", "table")

_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_LISTS = ("basket", "ignore_column", "include", "exclude")
_PATHS = ("include_file", "exclude_file", "lookup")
_LAYOUTS_OF = {
    "basket": ("long",),
    "item": ("long",),
    "items_col": ("array",),
    "item_separator": ("array",),
    "ignore_column": ("baskets", "array", "onehot", "table"),
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """See docs/inputs.md. A lone value may stand where a list is meant, and None means the default."""

    layout: str | None = None
    basket: Sequence[str] = ()
    item: str | None = None
    items_col: str | None = None
    item_separator: str | None = None
    weight: str | None = None
    where: str | None = None
    ignore_column: Sequence[str] = ()
    format: str | None = None
    option: Mapping[str, str] = field(default_factory=dict, repr=False)  # may hold passwords
    separator: str | None = None
    encoding: str = "utf-8"
    header: bool | None = None  # None: every layout has one but `baskets`
    skip_lines: int = 0
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    include_file: str | None = None
    exclude_file: str | None = None
    lookup: Any = None  # a path, a table's name or a DataFrame
    lookup_key: str | None = None
    lookup_name: str | None = None
    roll_up: str | None = None

    def __post_init__(self) -> None:
        for each in fields(self):
            object.__setattr__(self, each.name, _normalised(each.name, getattr(self, each.name)))
        if self.layout is not None:
            one_of(self.layout, LAYOUTS, "--layout")
        self._settle_layout()
        if self.lookup is None:
            if self.lookup_key or self.lookup_name or self.roll_up:
                raise InputError("--lookup-key, --lookup-name and --roll-up need a table: add --lookup.")
        elif not self.lookup_key or bool(self.lookup_name) == bool(self.roll_up):
            raise InputError("--lookup needs --lookup-key COL and either --lookup-name COL or --roll-up COL.")

    def _settle_layout(self) -> None:
        if self.layout is None and (self.basket or self.item):
            object.__setattr__(self, "layout", "long")
        elif self.layout is None and (self.items_col or self.item_separator):
            object.__setattr__(self, "layout", "array")
        for name, layouts in _LAYOUTS_OF.items():
            if getattr(self, name) and self.layout not in (None, *layouts):
                raise InputError(f"{flag(name)} does not apply to the {self.layout} layout. Leave it out.")
        if self.layout == "long" and not (self.basket and self.item):
            raise InputError("The long layout needs both --basket COL and --item COL.")

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {
            name: list(value) if name in _LISTS else value
            for name, value in values.items()
            if value != _normalised(name, None)
        }


def texts_of(name: str, value: Any) -> tuple[str, ...]:
    """The distinct values of a repeatable option."""
    values = () if value is None else [value] if isinstance(value, str | int) else value
    if isinstance(values, float | Mapping):
        raise InputError(f"{flag(name)} takes text or a list, not {value!r}.")
    return tuple(dict.fromkeys(map(str, values)))


def _normalised(name: str, value: Any) -> Any:
    if name in _LISTS:
        return texts_of(name, value)
    if name == "option":
        return _source_options({} if value is None else value)
    if value is None:
        return {"encoding": "utf-8", "skip_lines": 0}.get(name)
    if name == "header":
        if not isinstance(value, bool):
            raise InputError(f"--header is true or false, not {value!r}.")
        return value
    if name == "skip_lines":
        if type(value) is not int or value < 0:
            raise InputError(f"--skip-lines must be a whole number from 0, not {value!r}.")
        return value
    if name in _PATHS and isinstance(value, os.PathLike):
        return os.fspath(value)
    if name == "lookup":
        return value
    if name == "weight" and type(value) is int:
        return str(value)
    if not isinstance(value, str) or not value:
        raise InputError(f"{flag(name)} takes some text, not {value!r}.")
    if name in ("separator", "item_separator"):
        return _SEPARATOR_WORDS.get(value.lower(), value)
    if name == "encoding":
        return _encoding(value)
    return value.lower() if name == "layout" else value


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise InputError(f"--encoding {name} is unknown. Try cp1252, latin-1 or utf-16.") from None
    return codecs.lookup(name).name.removesuffix("-sig")


def _source_options(given: Any) -> dict[str, str]:
    if isinstance(given, Mapping):
        return {str(k): str(v).lower() if isinstance(v, bool) else str(v) for k, v in given.items()}
    pairs = [str(text).partition("=") for text in (given if isinstance(given, list | tuple) else [given])]
    if not all(key and equals for key, equals, _ in pairs):
        raise InputError("--option takes KEY=VALUE.")
    return {key: value for key, _, value in pairs}
