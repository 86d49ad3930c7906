"""Times that are plain numbers, read from their decimal digits so that no float decides a gap."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparkfcil.inputs.sequences.clock import MOST_TICKS

DIGITS = 18  # that an int64 always holds

_NUMBER = r"^[-+]?\d{0,19}(?:\.(?P<fraction>\d{0,19}?)0{0,19})?(?:[eE](?:\+|(?P<minus>-))?(?P<power>\d\d?))?$"
_MOST_PLACES = 38  # a number with more is 0 in the places that are kept


@dataclass(frozen=True)
class Decimals:
    """Texts as numbers. Where one does not `fit`, it stands as 0."""

    texts: pa.Array
    fits: np.ndarray
    places: np.ndarray  # after the point, without trailing zeros
    sizes: np.ndarray  # absolute values, as floats

    @classmethod
    def of(cls, texts: pa.Array) -> "Decimals":
        parts = pc.extract_regex(texts, _NUMBER)
        fraction, minus, power = (column.fill_null("") for column in parts.flatten())
        shift = pc.utf8_lpad(power, 1, "0").cast(pa.int64()).to_numpy()
        places = pc.binary_length(fraction).to_numpy() + np.where(pc.equal(minus, "-"), shift, -shift)
        has_digit = pc.match_substring_regex(texts, r"^[-+]?\.?\d")
        fits = pc.and_(parts.is_valid(), has_digit).to_numpy(False)
        sizes = np.abs(pc.if_else(fits, texts, "0").cast(pa.float64()).to_numpy())
        fits &= sizes < MOST_TICKS
        return cls(
            pc.if_else(fits & (places <= _MOST_PLACES), texts, "0"), fits, places.clip(0) * fits, sizes * fits
        )

    def scaled(self, places: int) -> tuple[np.ndarray, np.ndarray]:
        """Which fit, and the numbers in units of 10 ** -places. Further places are cut off."""
        fits = self.fits & (self.sizes * 10.0**places < MOST_TICKS)
        exact = pc.if_else(fits, self.texts, "0").cast(pa.decimal256(76, places), safe=False)
        return fits, np.frombuffer(exact.buffers()[1], np.int64, 4 * len(exact))[::4]
