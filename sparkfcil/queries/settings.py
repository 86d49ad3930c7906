"""The options that go with queries. Each kind of query, and of source, uses its own share of them."""

from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from sparkfcil.errors import InputError
from sparkfcil.inputs.options import ReadOptions, flag
from sparkfcil.inputs.sequences.options import BASKETS_ONLY, SequenceReadOptions
from sparkfcil.queries.parsing import Origin, Query, RuleQuery
from sparkfcil.sequences.options import DURATIONS

BASKET_READING = tuple(each.name for each in fields(ReadOptions))
# A weight is among them to be refused, since passing over it would change the answer.
SEQUENCE_READING = (
    *(each.name for each in fields(SequenceReadOptions) if each.name not in BASKETS_ONLY),
    "weight",
)
SEQUENCE_SEARCH = ("kind", "max_length", *DURATIONS)
NAMES = tuple(dict.fromkeys((*BASKET_READING, *SEQUENCE_READING, *SEQUENCE_SEARCH, "group")))

# These choose among baskets and items, which a stored lattice is past.
_CHOOSING = ("where", "weight", "include", "exclude", "include_file", "exclude_file", "roll_up")


class Settings:
    """The keywords are the flags of `sparkfcil query`, and None is a flag that was not given."""

    def __init__(self, **options: Any) -> None:
        for name in options.keys() - NAMES:
            near = get_close_matches(name, NAMES, n=1)
            raise InputError(f"A query has no option {name}." + (f" Did you mean {near[0]}?" if near else ""))
        self.given = {name: value for name, value in options.items() if value is not None}

    def among(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: self.given[name] for name in names if name in self.given}

    def reading(self, query: Query) -> dict[str, Any]:
        """A bare name is a table, even where a folder is called the same."""
        names = BASKET_READING if isinstance(query, RuleQuery) else SEQUENCE_READING
        return self.among(names) | ({"format": "table"} if query.origin.is_table else {})

    def refuse_unused_by(self, query: Query) -> None:
        """For a lone query. Among several, an option may be meant for another."""
        is_rules = isinstance(query, RuleQuery)
        used = (*BASKET_READING, "group") if is_rules else (*SEQUENCE_READING, *SEQUENCE_SEARCH)
        for name in sorted(self.given.keys() - used):
            raise InputError(
                f"{flag(name)} does not apply to {'rules' if is_rules else 'sequences'}. Leave it out."
            )

    def refuse_choosing_in(self, lattice: Origin) -> None:
        for name in self.among(_CHOOSING):
            raise InputError(f"{flag(name)} applies to baskets, and {lattice} is a stored lattice.")
