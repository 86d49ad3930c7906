import json
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

from sparkfcil.reporting.summary import summary_html

MANIFEST = json.loads((Path(__file__).parent.parent / "results/format-1/manifest.json").read_text())


def cells(**changes):
    page = ElementTree.fromstring(summary_html(SimpleNamespace(manifest=MANIFEST | changes)))
    return " ".join("".join(page.find("p").itertext()).split()), [
        [cell.text for cell in row] for row in page.iter("tr")
    ]


def test_the_book_shop():
    heading, rows = cells()
    assert heading == "Lattice of 6 baskets at count 3"
    assert ["closed_itemsets", "9"] in rows
    assert ["Logic Design · Networking", "5", "83.3%"] in rows


def test_names_stay_text():
    top = [{"items": ["<b>x</b>", "a&b", 7], "length": 5, "freq": 6}]
    assert cells(top_itemsets=top)[1][-1] == ["<b>x</b> · a&b · 7 and 2 more", "6", "100%"]


def test_no_baskets():
    assert cells(baskets=0, top_itemsets=[])[0] == "Lattice of 0 baskets at count 3"
