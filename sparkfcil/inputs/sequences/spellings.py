"""Deciding how a column's times are written, from what each possible reading makes of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import pyarrow as pa

from sparkfcil.errors import InputError
from sparkfcil.inputs.sequences.dates import read_dates
from sparkfcil.inputs.sequences.decimals import DIGITS, Decimals
from sparkfcil.inputs.sequences.options import DATE_ORDERS
from sparkfcil.inputs.sequences.times import misfit

# Digits that are all dates, such as 20150121, are dates: as numbers they would have the wrong gaps.
SPELLINGS = (*DATE_ORDERS, "number")


@dataclass
class Evidence:
    """What some times say of their spelling. Its size does not depend on how many they are."""

    spellings: Sequence[str] = SPELLINGS
    fitting: Counter[str] = field(default_factory=Counter)
    misfits: dict[str, str] = field(default_factory=dict)  # a text that each refuted spelling cannot read
    disputed: dict[tuple[str, str], str] = field(default_factory=dict)  # a text that two read differently
    zoned: bool = False
    places: int = 0
    digits: int = 0  # before the point

    @property
    def possible(self) -> list[str]:
        return [each for each in self.spellings if each not in self.misfits]

    @property
    def kept_places(self) -> int:
        return max(0, min(self.places, DIGITS - self.digits))

    @property
    def is_conclusive(self) -> bool:
        """Whether more times could only agree or be refused. Numbers may yet gain places."""
        return bool(self.fitting) and len(self.possible) == 1 and self.possible != ["number"]

    def see(self, texts: pa.Array) -> None:
        # A few texts refute most spellings, which then need not read the rest.
        for some in filter(len, (texts[:200], texts[200:])):
            dates = {order: read_dates(some, order) for order in self.possible if order != "number"}
            fits = {order: moments.fits for order, moments in dates.items()}
            if "number" in self.possible:
                numbers = Decimals.of(some)
                fits["number"] = numbers.fits
                self.places = max(self.places, int(numbers.places.max()))
                self.digits = max(self.digits, len(str(int(numbers.sizes.max()))))
            for spelling, fit in fits.items():
                self.fitting[spelling] += int(fit.sum())
                if not fit.all():
                    self.misfits[spelling] = some[int(fit.argmin())].as_py()
            for one, other in combinations(dates, 2):
                if (differ := dates[one].wall != dates[other].wall).any():
                    self.disputed.setdefault((one, other), some[int(differ.argmax())].as_py())
            self.zoned |= any(moments.zoned.any() for moments in dates.values())

    def add(self, later: "Evidence") -> None:
        self.fitting.update(later.fitting)
        self.misfits = later.misfits | self.misfits
        self.disputed = later.disputed | self.disputed
        self.zoned |= later.zoned
        self.places, self.digits = max(self.places, later.places), max(self.digits, later.digits)

    def spelling(self, name: str) -> str:
        """The one way to read the column `name`."""
        possible = self.possible
        if not possible:
            closest, count = self.fitting.most_common(1)[0]
            if count or len(self.spellings) == 1:
                raise misfit(name, self.misfits[closest], closest)
            raise InputError(
                f"Column {name!r} holds {self.misfits[closest][:60]!r}, which is not plainly a date or a "
                "number. Say how times are written, as in --time-format '%d/%m/%Y %H:%M'."
            )
        for pair, text in self.disputed.items():
            if set(pair) <= set(possible):
                choices = " or ".join(f"--time-format {each}" for each in possible)
                raise InputError(
                    f"The dates in column {name!r}, such as {text[:60]!r}, can be read in more than one "
                    f"way. Add {choices}."
                )
        return possible[0]
