"""What a report or a graph file is asked to be. All that can be refused without Spark is refused here."""

import os
from typing import Any

from sparkfcil.errors import InputError
from sparkfcil.redaction import redacted
from sparkfcil.results.store import AnyPath
from sparkfcil.rules.options import OPTION_NAMES, RuleOptions, requested_rules

PAGE_ENDINGS = (".html", ".htm")
GRAPH_ENDINGS = (".dot", ".gv", ".graphml")

TITLE = "What goes together"
LEAST_CONFIDENCE = "10%"
# One rule for each generator and edge at most, however long the itemsets are. Nearly all have one item
# as their consequent, and none repeats what a simpler rule says.
USUAL_RULES = RuleOptions.of(min_confidence=LEAST_CONFIDENCE, basis="reduced", productive=True)


def ending_of(path: AnyPath, endings: tuple[str, ...]) -> str:
    ending = os.path.splitext(path)[1].lower()
    if ending not in endings:
        raise InputError(f"Name a file that ends in {' or '.join(endings)}, not {redacted(os.fspath(path))}.")
    return ending


def asked_rules(options: dict[str, Any], *, has_rules: bool) -> RuleOptions | None:
    """The rules that `options` ask for, if any. `has_rules` is whether `--rules` was given."""
    if unknown := options.keys() - OPTION_NAMES:
        raise InputError(f"A report has no option {min(unknown)}. docs/report.md lists the options.")
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    if given and has_rules:
        flag = "--" + next(iter(given)).replace("_", "-")
        raise InputError(
            f"--rules names finished rules, and {flag} would derive others. Give one of the two."
        )
    return requested_rules({"min_confidence": LEAST_CONFIDENCE} | given) if given else None
