"""From an excerpt to the bytes of its page. No Spark is needed here."""

from dataclasses import dataclass
from importlib.resources import files

from sparkfcil import __version__
from sparkfcil.reporting.excerpt import MOST_ITEMS, TOP, Excerpt
from sparkfcil.reporting.plots import library_scripts, plots_of
from sparkfcil.reporting.rendering import rendered

MAX_BYTES = 5_000_000

_SCRIPTS = ("common.js", "diagram.js", "details.js", "rules.js")


@dataclass(frozen=True)
class Contents:
    """What a report holds."""

    closed_itemsets: int
    rules: int
    has_all_rules: bool
    size: int  # in bytes


def document(excerpt: Excerpt, title: str) -> tuple[bytes, Contents]:
    """Long names or itemsets leave room for fewer nodes and rules."""
    static = files("sparkfcil.reporting") / "static"
    fixed = {
        "title": title,
        "version": __version__,
        "style": (static / "report.css").read_text("utf-8"),
        "scripts": [(static / name).read_text("utf-8") for name in _SCRIPTS],
        "plot_scripts": [*library_scripts(), (static / "plots.js").read_text("utf-8")],
        "plots": plots_of(excerpt),
        "top": TOP,
        "most_items": MOST_ITEMS,
    }
    while len(page := rendered("report.html", excerpt=excerpt, **fixed).encode()) >= MAX_BYTES:
        excerpt = excerpt.thinned()
    rules = len(excerpt.choice.rules)
    return page, Contents(len(excerpt.nodes), rules, rules == excerpt.choice.total, len(page))
