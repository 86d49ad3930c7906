"""What the first lines of a basket-a-line file settle, and what they leave for the user to say."""

import re
from collections import Counter

from sparkfcil.errors import InputError
from sparkfcil.inputs.text.head import SEPARATORS, Head

_NUMBERS = re.compile(r"[-\d \t]*")


def is_spmf(head: Head) -> bool:
    """Numbers between spaces, and perhaps lines of metadata. FIMI files are of this kind too."""
    lines = [line for line in head.lines() if line[0] not in "@#%"]
    return bool(lines) and all(map(_NUMBERS.fullmatch, lines)) and head.dialect.separator in ("", " ")


def separator_of(head: Head) -> str:
    if head.dialect.separator:
        return head.dialect.separator
    lines = head.unquoted_lines()
    if is_spmf(head) and any(" " in line.strip() for line in lines if line[0] not in "@#%"):
        return " "
    extensions = head.files.extensions()
    counts = Counter(sign for line in lines for sign in SEPARATORS if sign in line).most_common()
    spaced = any(" " in line.strip() for line in lines)
    if "tsv" in extensions and ("\t" in dict(counts) or not counts):
        return "\t"
    if not counts and ("csv" in extensions or (head.options.format or "").lower() == "csv"):
        return ","
    if not counts and ("dat" in extensions or is_spmf(head) or (head.complete and not spaced)):
        return " "
    # Beside spaces, a sign that few lines hold may as well be part of an item.
    if counts and (
        "csv" in extensions or not spaced or ("dat" not in extensions and 2 * counts[0][1] > len(lines))
    ):
        if len(counts) == 1 or counts[0][1] >= 4 * counts[1][1]:
            return counts[0][0]
        even = [sign for sign, _ in counts if len({line.count(sign) for line in lines}) == 1]
        if len(even) == 1:
            return even[0]
    signs = [{"\t": "tab"}.get(sign, repr(sign)) for sign, _ in counts] + ["space"] * spaced
    raise InputError(
        f"It is not plain what separates the items in {head.name}:{head.shown()}"
        f"Add --separator with one of {', '.join(signs if counts else ['space', 'comma'])}."
    )


def refuse_title(head: Head) -> None:
    """Any line may be a basket, so one that looks like a title is neither read nor dropped on a guess."""
    lines = head.text.split("\n")
    blank = [not line.strip(head.dialect.separator + ' \t"') for line in lines]
    first = lines[0].rstrip(head.dialect.separator + " \t")
    remarks = next(at for at, line in enumerate(lines) if not line.startswith("# "))
    is_phrase = " " in first and head.dialect.separator not in first and head.text.count(first) == 1
    is_set_apart = len(lines) > 3 and blank[1] and not blank[2] and (not blank[3] or all(blank[3:]))
    if remarks or (is_phrase and is_set_apart):
        remedy = "put its first item in quotes" if remarks else "remove the empty line below it"
        raise InputError(
            f"{head.name} seems to start with a title:{head.shown()}"
            f"Add --skip-lines {head.options.skip_lines + (remarks or 1)}, or if that is a basket, {remedy}."
        )
