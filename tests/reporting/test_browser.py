"""The page as a reader uses it, in Chromium."""

from dataclasses import replace
from itertools import combinations

from sparkfcil.reporting.document import document
from tests.lattices import BOOK_SHOP
from tests.reporting.excerpts import AWKWARD_NAMES, naive_excerpt

SOURCE = "Bokeh.documents.map((each) => each.get_model_by_name('rules')).find(Boolean)"
# Where a support and a confidence lie in the window.
POINT = f"""([x, y]) => {{
    const plot = Bokeh.index.roots.find((view) => view.model.document === {SOURCE}.document);
    const corner = plot.el.getBoundingClientRect();
    return [corner.left + plot.frame.x_scale.compute(x), corner.top + plot.frame.y_scale.compute(y)];
}}"""
# The points along the edges that lie within a box.
HIDDEN_POINTS = """() => [...document.querySelectorAll("#diagram path")].flatMap((path) =>
    [...Array(50).keys()].map((step) => path.getPointAtLength(path.getTotalLength() * step / 50))
  ).filter(({x, y}) => [...document.querySelectorAll(".node")].some((box) =>
    Math.abs(x - box.offsetLeft - box.offsetWidth / 2) < box.offsetWidth / 2 - 2 &&
    Math.abs(y - box.offsetTop - box.offsetHeight / 2) < box.offsetHeight / 2 - 2)).length"""


def rows(page):
    return [" | ".join(row.split("\t")[:6]) for row in page.locator("#rule-table tbody tr").all_inner_texts()]


def listed(page, part):
    return [" ".join(text.split()) for text in page.locator(f"#details .{part} li").all_inner_texts()]


def plotted(page):
    return page.evaluate(f"{SOURCE}.data.lift.length")


def point(page, support, confidence):
    page.locator("#rules-plot").scroll_into_view_if_needed()
    return page.evaluate(POINT, [support, confidence])


def test_the_book_shop(opened):
    page = opened(document(naive_excerpt(BOOK_SHOP, 3), "Books")[0])
    assert page.locator(".figures dd").all_inner_texts() == ["6", "3 baskets 50%", "7", "9", "12"]
    assert not page.locator(".notice:visible").count()

    assert (page.inner_text("#count"), plotted(page)) == ("1 to 12 of 12 rules", 12)
    page.fill("#least-confidence", "80")
    assert (len(rows(page)), plotted(page)) == (3, 3)
    page.select_option("#side", "consequent")
    page.fill("#search", "d")
    assert rows(page) == ["N | D L | 4 | 80% | 1.20 | 1"]
    page.fill("#least-lift", "1.21")
    assert (page.inner_text("#count"), plotted(page)) == ("No rule in this report matches.", 0)
    page.click("#clear")
    page.click("[data-key=lift]")
    lifts = [float(row.split(" | ")[4]) for row in rows(page)]
    assert lifts == sorted(lifts, reverse=True)
    page.click("[data-key=lift]")
    assert rows(page)[0].split(" | ")[4] == "0.900"

    page.mouse.move(*point(page, 0.64, 0.803))
    page.mouse.down()
    page.mouse.move(*point(page, 0.669, 0.78), steps=4)
    page.mouse.up()
    page.get_by_text("1 to 3 of 3 rules selected in the plot").wait_for()
    assert {row.split(" | ")[3] for row in rows(page)} == {"80%"}

    assert (page.locator(".node").count(), page.locator("#diagram path").count()) == (9, 12)
    assert page.evaluate(HIDDEN_POINTS) == 0
    page.fill("#pick", "a")
    page.press("#pick", "Enter")
    assert page.inner_text("#details h3").split() == [*"ALNP"]
    assert listed(page, "generators") == ["A", "N + P"]
    assert sorted(listed(page, "parents")) == ["without A + N 5 baskets", "without A + P 5 baskets"]
    assert listed(page, "children") == ["with D 3 baskets"]
    assert len(listed(page, "rules")) == 4
    assert "A → D + L + N + P confidence 75%, lift 1.50" in listed(page, "rules")
    page.click("#details .children button")
    assert page.inner_text("#details h3").split() == [*"ADLNP"]
    page.click("#back")
    assert page.inner_text(".node[aria-current=true]").split()[:4] == [*"ALNP"]
    page.locator("#rule-table tbody tr", has_text="D").locator("a").click()
    assert page.inner_text("#details h3").split() == [*"DLN"]


def test_names_stay_text_in_a_part_of_a_lattice(opened):
    baskets = [[*basket] for size in (1, 5) for basket in combinations(AWKWARD_NAMES, size)]
    baskets += [AWKWARD_NAMES[:2], AWKWARD_NAMES[:2], AWKWARD_NAMES[3:5], AWKWARD_NAMES[3:5]]
    excerpt = replace(naive_excerpt(baskets, 1).thinned(), group={"<i>shop": "<u>1"})
    page = opened(document(excerpt, "</title><i>Sales")[0])
    assert page.title() == page.inner_text("h1") == "</title><i>Sales"
    assert "41 most frequent of 62 combinations. The other 21" in page.inner_text("#nodes-left-out")
    assert "120 rules with the highest confidence, out of 180" in page.inner_text("#rules-left-out")
    first = rows(page)
    page.click("#next")
    assert page.inner_text("#count") == "13 to 24 of 120 rules" and not {*first} & {*rows(page)}
    assert sorted(page.locator("#top-items td:first-child").all_inner_texts()) == sorted(AWKWARD_NAMES)
    for name in AWKWARD_NAMES:
        page.fill("#search", name)
        assert all(name in row for row in rows(page)) and rows(page)
        page.fill("#pick", name)
        page.press("#pick", "Enter")
        assert page.inner_text("#details h3").strip() == name
        assert page.inner_text(".node[aria-current=true] span") == name

    for pair in AWKWARD_NAMES[:2], AWKWARD_NAMES[3:5]:
        page.fill("#search", " ".join(pair))
        page.fill("#least-freq", "6")
        page.mouse.move(*point(page, 6 / 16, 6 / 8), steps=2)
        for name in pair:
            page.locator(".bk-Tooltip").get_by_text(name, exact=True).first.wait_for()
    assert not page.locator("b, i, u, img").count()


def test_lattices_with_little_in_them(opened):
    page = opened(document(naive_excerpt([["a"], ["b"]], 2), "None")[0])
    assert "No item is in 2 baskets or more" in page.inner_text("#glance")
    page = opened(document(naive_excerpt([["a"]], 1), "One")[0])
    assert "No rule was found." in page.inner_text("#rules")
    assert page.locator(".node").count() == 1
