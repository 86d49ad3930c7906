"""Names and figures as a reader sees them."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

NAME_LENGTH = 120

# Control characters, which XML forbids and a browser hides, and those that reverse the text around them.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def shown_name(name: object) -> str:
    """A long name loses its middle, since names often differ only in their ends."""
    text = str(name)
    if len(text) > NAME_LENGTH:
        text = f"{text[: NAME_LENGTH - 31]}…{text[-30:]}"
    return UNPRINTABLE.sub("\ufffd", text)


def distinct_names(names: Sequence[object], labels: Sequence[object]) -> list[str]:
    """Items that would look alike gain their codes, or a number where the code is the name."""
    shown = [shown_name(name) for name in names]
    uses, seen = Counter(shown), Counter[str]()
    for place, (text, name, label) in enumerate(zip(shown, names, labels, strict=True)):
        if uses[text] > 1:
            seen[text] += 1
            shown[place] = f"{text} ({seen[text] if name == label else shown_name(label)})"
    return shown


def percent(share: float) -> str:
    """Three digits, and more where those would round up to 100%."""
    digits = 3 if not 0.9995 <= share < 1 else math.ceil(-math.log10(1 - share))
    return np.format_float_positional(100 * share, digits, fractional=False, trim="-") + "%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
