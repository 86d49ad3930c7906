"""The first lines of a text input, and what they plainly say about how it is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pyspark.sql import DataFrame

from sparkfcil.errors import InputError
from sparkfcil.inputs.files import Files, file_name
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.text.cells import Dialect, split
from sparkfcil.inputs.text.lines import LineReader, as_utf8, scan_lines

SEPARATORS = (",", ";", "\t", "|")
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?$', re.IGNORECASE)  # Excel's
HEAD_ROWS = 200

_FIRST_BYTES, _MOST_BYTES = 1 << 15, 1 << 25
_QUOTED = re.compile(r'(?:^|(?<=[,;\t| ]))"(?:[^"]|"")*"', re.MULTILINE)


@dataclass(frozen=True)
class Head:
    files: Files
    options: ReadOptions
    text: str  # whole lines, after --skip-lines
    complete: bool  # whether that is all of the first file
    dialect: Dialect  # its separator is empty until it is known
    unsplit: bool

    @property
    def name(self) -> str:
        files = self.files
        return f"{file_name(files.uris[0])} in {files.label}" if len(files.uris) > 1 else files.label

    def lines(self) -> list[str]:
        return [line for line in self.text.split("\n") if line.strip()]

    def unquoted_lines(self) -> list[str]:
        return [line for line in _QUOTED.sub("q", self.text).split("\n") if line.strip()]

    def with_separator(self, separator: str) -> "Head":
        return replace(self, dialect=replace(self.dialect, separator=separator))

    def rows(self) -> list[list[str]]:
        return split(self.text.encode(), self.dialect, self.name)[0].first(HEAD_ROWS)

    def shown(self) -> str:
        return "".join(f"\n    {line[:100]}" for line in self.lines()[:3]) + "\n"

    def scan(self) -> tuple[DataFrame, LineReader]:
        # A task that began inside a cell with a line break would misread it. Where the head shows no such
        # cell, files are split all the same: the task before that one would meet an open quote and stop.
        broken = bool(self.dialect.quote) and any("\n" in cell for cell in _QUOTED.findall(self.text))
        options = self.options
        return scan_lines(self.files, options.encoding, options.skip_lines, unsplit=self.unsplit or broken)

    def refuse_quoted_lines(self) -> None:
        """A spreadsheet that did not know the separator saves each line as one quoted cell."""
        signs: Sequence[str] = self.dialect.separator or SEPARATORS
        if not self.dialect.quote or any(sign in line for line in self.unquoted_lines() for sign in signs):
            return
        if any(sign in cell for cell in _QUOTED.findall(self.text) for sign in signs):
            raise InputError(
                f"Every line of {self.name} is one quoted cell:{self.shown()}"
                "Remove the quotes, or split the text into columns and save it again."
            )


def read_head(files: Files, options: ReadOptions) -> Head:
    text, complete = _first_lines(files, options)
    if not text.strip() and len(files.uris) == 1 and complete:
        raise InputError(f"{files.label} has no lines to read.")
    if text.lstrip().startswith("```"):
        raise InputError(f"{files.label} starts with a Markdown fence. Remove the ``` lines.")
    given = {key.lower(): value for key, value in options.option.items() if key not in files.options}
    quote, unsplit = given.pop("quote", '"'), given.pop("multiline", "").lower() == "true"
    escape = given.pop("escape", quote)
    if given:
        raise InputError(
            f"--option {next(iter(given))} does not apply to text files. They take quote, escape and "
            "multiLine, and the flags --separator, --encoding, --header and --skip-lines."
        )
    separator = options.separator or ("\t" if (options.format or "").lower() == "tsv" else "")
    if not separator and (stated := SEPARATOR_LINE.match(text.partition("\n")[0])):
        separator = stated[1]
    if not all(re.fullmatch("[!-~]?", sign) for sign in (quote, escape)):
        raise InputError("--option quote and escape take one ASCII character, or none.")
    if set("\r\n" + quote) & set(separator):
        raise InputError("--separator cannot hold a quote or a line end.")
    return Head(files, options, text, complete, Dialect(separator, quote, escape), unsplit)


def _first_lines(files: Files, options: ReadOptions) -> tuple[str, bool]:
    """Some lines of data, however long they are and however many SPMF `@` lines come before them."""
    encoding = options.encoding
    size, newline = _FIRST_BYTES, "\n".encode(options.encoding)
    while True:
        data, complete = files.head(size)
        if len(newline) == 1 and data.count(0) > len(data) // 4:
            raise InputError(
                f"{files.label} is not {options.encoding} text. Try --encoding utf-16, or --format."
            )
        if not complete:  # the last character may be cut
            narrow = data[: max(data.rfind(b"\n"), data.rfind(b"\r")) + 1]
            data = narrow if len(newline) == 1 else data.decode(encoding, "ignore").encode(encoding)
        lines = as_utf8(data, options.encoding, files.label).decode().split("\n")
        lines = lines[options.skip_lines : None if complete else -1]
        if complete or size >= _MOST_BYTES or sum(line[:1] not in "@" for line in lines) >= 10:
            return "\n".join([*lines, ""]), complete
        size *= 4
