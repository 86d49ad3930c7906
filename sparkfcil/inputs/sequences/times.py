"""From a column of times, of any type, to ticks. No setting of Spark has a say in how they are parsed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.errors import InputError
from sparkfcil.inputs.sequences.clock import DAY, MICROSECONDS, MOST_TICKS, Clock
from sparkfcil.inputs.sequences.dates import Moments, read_by_pattern, read_dates
from sparkfcil.inputs.sequences.decimals import Decimals
from sparkfcil.inputs.sequences.options import DATE_ORDERS, EPOCH_PLACES

_MISSING = pa.array(["", "null", "none", "nan", "nat", "na", "n/a", "#n/a", "\\n"])  # as exports write null
_FIRST_MONDAY, _YEAR_10000 = 4 * DAY, 2_932_897 * DAY


def distinct_texts(column: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The distinct times as trimmed text, and each row's position among them: null if it has no time."""
    coded = pc.dictionary_encode(column)
    texts = pc.utf8_trim_whitespace(coded.dictionary.cast(pa.string()))
    stated = ~pc.is_in(pc.ascii_lower(texts), _MISSING).to_numpy(False)
    return texts.filter(stated), pa.array(np.cumsum(stated) - 1, mask=~stated).take(coded.indices)


@dataclass(frozen=True, kw_only=True)
class TimeReader:
    name: str  # of the column
    spelling: str  # a --time-format, or `integer` or `temporal` where the column's type says it all
    places: int = 0  # of a `number`
    zoned: bool = False  # whether the texts state their offsets
    zone: str | None = None
    period: str | None = None

    @property
    def clock(self) -> Clock:
        return Clock("number", self.places) if self.spelling in ("number", "integer") else Clock("time")

    def ticks(self, column: pa.Array) -> pa.Array:
        """Null where a row has no time."""
        if self.spelling == "integer":
            numbers = column.cast(pa.int64())
            self._require(np.abs(numbers.fill_null(0).to_numpy().astype(float)) < MOST_TICKS, numbers)
            return numbers
        if self.spelling == "temporal":
            return pa.array(self._settled(_moments_of(column)), mask=column.is_null().to_numpy(False))
        texts, rows = distinct_texts(column)
        return pa.array(self._of_texts(texts) if len(texts) else [], pa.int64()).take(rows)

    def _of_texts(self, texts: pa.Array) -> np.ndarray:
        if self.spelling == "number" or self.spelling in EPOCH_PLACES:
            fits, numbers = Decimals.of(texts).scaled(EPOCH_PLACES.get(self.spelling, self.places))
            if self.spelling == "number":
                self._require(fits, texts)
                return numbers
            self._require(fits & (np.abs(numbers) < _YEAR_10000), texts)  # or the unit is another
            return self._settled(_in_utc(numbers))
        if self.spelling not in DATE_ORDERS:
            moments = read_by_pattern(texts, self.spelling)
            self._require(moments.fits, texts)
            return self._settled(moments)
        moments = read_dates(texts, self.spelling)
        self._require(moments.fits, texts)
        if not self.zone and (unlike := moments.zoned != self.zoned).any():
            raise InputError(
                f"Some times in column {self.name!r} state their zone and some do not, such as "
                f"{texts[int(unlike.argmax())].as_py()!r}. Give --time-zone for those that do not."
            )
        return self._settled(moments)

    def _settled(self, moments: Moments) -> np.ndarray:
        """Instants, or with a period its start on the local clock, where days are all of one length."""
        wall, zoned = moments.wall.copy(), moments.zoned
        if self.period:
            if self.zone:
                instants = pa.array((wall - moments.offset)[zoned], pa.timestamp("us", self.zone))
                wall[zoned] = pc.local_timestamp(instants).cast(pa.int64())
            return wall - (wall - _FIRST_MONDAY) % MICROSECONDS[self.period]
        if self.zone and not zoned.all():
            local = pa.array(wall[~zoned], pa.timestamp("us"))
            try:
                wall[~zoned] = pc.assume_timezone(local, self.zone, ambiguous="earliest").cast(pa.int64())
            except pa.ArrowInvalid as error:
                cause = str(error).replace("\n", " ")[:120]
                raise InputError(f"Column {self.name!r} does not fit --time-zone. {cause}") from None
        return wall - moments.offset

    def _require(self, fits: np.ndarray, values: pa.Array) -> None:
        if not fits.all():
            raise misfit(self.name, str(values[int(fits.argmin())]), self.spelling)


def misfit(name: str, text: str, spelling: str) -> InputError:
    kinds = {order: f"a date with the {order.replace('-', ' ')}" for order in DATE_ORDERS}
    kinds |= dict.fromkeys(("number", "integer"), "a number of up to 18 digits")
    kind = kinds.get(spelling, f"a time in {spelling!r}")
    return InputError(
        f"Column {name!r} holds {text[:60]!r}, which is not {kind}. "
        "Write all its times alike, leave such rows out with --where, or give their --time-format."
    )


def _moments_of(column: pa.Array) -> Moments:
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("us"))
    elif pa.types.is_time(column.type):
        column = column.cast(pa.time64("us"), safe=False)
    microseconds = column.cast(pa.int64()).fill_null(0).to_numpy()
    return _in_utc(microseconds) if getattr(column.type, "tz", None) else Moments.without_zone(microseconds)


def _in_utc(instants: np.ndarray) -> Moments:
    everywhere = np.ones(len(instants), bool)
    return Moments(everywhere, instants, everywhere, np.zeros_like(instants))
