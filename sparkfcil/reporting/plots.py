"""The report's Bokeh plots. None holds a name, which Bokeh could take for a formula."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from bokeh.core.property.vectorization import Field
from bokeh.embed import json_item
from bokeh.models import (
    BasicTicker,
    ColorMapper,
    ColumnDataSource,
    FixedTicker,
    LinearColorMapper,
    LogColorMapper,
    NumeralTickFormatter,
    TapTool,
)
from bokeh.models.annotations.legends import ColorBar
from bokeh.palettes import interp_palette
from bokeh.plotting import figure
from bokeh.resources import Resources
from bokeh.themes import Theme

from sparkfcil.reporting.excerpt import LONGEST_COUNTED, Excerpt
from sparkfcil.reporting.wording import percent

FONT = "system-ui, sans-serif"
INK, GRID, ACCENT = "#56616d", "#e8ebee", "#1f6f8b"
# Past this many columns, a cell is too narrow for its number.
MOST_LABELLED = 12


def _lettering(*parts: str) -> dict[str, str]:
    look = {"font": FONT, "font_style": "normal", "font_size": "12px", "color": INK}
    return {f"{part}_text_{name}": value for part in parts for name, value in look.items()}


THEME = Theme(
    json={
        "attrs": {
            "Plot": {"outline_line_color": None},
            "Grid": {"grid_line_color": GRID},
            "Axis": {f"{part}_line_color": None for part in ("axis", "major_tick", "minor_tick")}
            | _lettering("axis_label", "major_label"),
            "BaseColorBar": _lettering("title", "major_label"),
        }
    }
)


def library_scripts() -> list[str]:
    return Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw


def plots_of(excerpt: Excerpt) -> dict[str, Any]:
    """By the id of the element that each one fills."""
    plots: dict[str, figure] = {}
    if excerpt.spread.cells:
        plots |= {"sizes-plot": _sizes(excerpt), "spread-plot": _spread(excerpt)}
    if excerpt.choice.rules:
        plots["rules-plot"] = _rules(excerpt)
    return {target: json_item(plot, theme=THEME) for target, plot in plots.items()}


def _sizes(excerpt: Excerpt) -> figure:
    counts = Counter[int]()
    for size, _, count in excerpt.spread.cells:
        counts[size] += count
    plot = _by_size(excerpt, "Combinations", y_range=(0, 1.15 * max(counts.values())))
    source = _counts([*counts], [*counts.values()])
    plot.hover.renderers = [plot.vbar(x="size", top="count", width=0.75, color=ACCENT, source=source)]
    if _has_few(counts):
        _label(plot, source, y="count", y_offset=-9, text_color=INK)
    plot.yaxis.formatter, plot.yaxis.ticker = NumeralTickFormatter(format="0,0"), BasicTicker(min_interval=1)
    return plot


def _spread(excerpt: Excerpt) -> figure:
    # Unlike a rounded share, the count makes every band's name unique.
    bands = [f"{percent(floor / excerpt.baskets)} ({floor:,})" for floor in excerpt.spread.floors]
    sizes, its_bands, counts = zip(*excerpt.spread.cells, strict=True)
    most = max(*counts, 2)
    source = _counts(
        sizes,
        counts,
        band=[bands[band] for band in its_bands],
        ink=["white" if math.log(count, most) > 0.6 else "black" for count in counts],
    )
    plot = _by_size(excerpt, "Support (baskets), from", y_range=bands)
    shades = LogColorMapper(palette=interp_palette(("#e3f0f4", "#15566d"), 64), low=1, high=most)
    fill = Field("count", shades)
    cells = plot.rect(
        x="size", y="band", width=1, height=1, fill_color=fill, line_color="white", source=source
    )
    plot.hover.renderers = [cells]
    if _has_few(sizes):
        _label(plot, source, y="band", text_color="ink")
    else:
        powers = FixedTicker(ticks=[10**power for power in range(12)])
        _add_key(plot, shades, "Combinations", ticker=powers, formatter=NumeralTickFormatter(format="0,0"))
    plot.grid.visible = False
    return plot


def _rules(excerpt: Excerpt) -> figure:
    """plots.js fills the source with the rules that pass the table's filters."""
    rules, baskets = excerpt.choice.rules, excerpt.baskets
    lifts = sorted(rule.freq * baskets / (rule.antecedent_freq * rule.consequent_freq) for rule in rules)
    least, most = (extreme(rule.freq for rule in rules) / baskets for extreme in (min, max))
    low_confidence, high_confidence = (
        extreme(rule.freq / rule.antecedent_freq for rule in rules) for extreme in (min, max)
    )
    margin = max((most / least) ** 0.05, 1.02), max((high_confidence - low_confidence) * 0.05, 0.005)
    columns = ("support", "confidence", "lift", "antecedent", "consequent", "figures")
    source = ColumnDataSource({name: [] for name in columns}, name="rules")
    plot = _figure(
        "Support: share of all baskets",
        "Confidence",
        x_axis_type="log" if most > 10 * least else "linear",
        # Fixed ranges keep a point in its place while the filters change.
        x_range=(least / margin[0], most * margin[0]),
        y_range=(low_confidence - margin[1], high_confidence + margin[1]),
        tools="box_select,box_zoom,reset",
        active_drag="box_select",
        tooltips=[("If", "@antecedent"), ("Then", "@consequent"), ("", "@figures")],
    )
    # A few extreme lifts would leave all other points one colour.
    low, high = lifts[len(lifts) // 50], lifts[-1 - len(lifts) // 50]
    palette = interp_palette(("#f0c35a", "#e0703a", "#a82b5c", "#3d1a68"), 64)
    shades = LinearColorMapper(palette=palette, low=low, high=max(high, low + 0.001))
    fill = Field("lift", shades)
    points = plot.scatter(
        "support", "confidence", size=8 if len(rules) > 200 else 12, color=fill, alpha=0.75, source=source
    )
    plot.hover.renderers, plot.hover.limit = [points], 3
    plot.add_tools(TapTool(renderers=[points]))
    ring = ColumnDataSource({"x": [], "y": []}, name="ring")
    plot.scatter("x", "y", size=20, fill_color=None, line_color="#1c2630", line_width=2, source=ring)
    _add_key(plot, shades, "Lift")
    if most > 10 * least:
        plot.xaxis.ticker = [step * 10.0**power for power in range(-12, 1) for step in (1, 3)]
    plot.axis.formatter = NumeralTickFormatter(format="0[.][0000]%")
    plot.toolbar_location = "above"
    return plot


def _figure(x_label: str, y_label: str, *, tools: str = "", **options: Any) -> figure:
    plot = figure(tools=tools, toolbar_location=None, sizing_mode="stretch_both", **options)
    plot.toolbar.logo, plot.hover.visible = None, False
    plot.xaxis.axis_label, plot.yaxis.axis_label = x_label, y_label
    return plot


def _label(plot: figure, source: ColumnDataSource, **options: Any) -> None:
    font: dict[str, Any] = {"text_font": {"value": FONT}, "text_font_size": "11px"}
    plot.text(
        x="size", text="text", text_align="center", text_baseline="middle", source=source, **font, **options
    )


def _by_size(excerpt: Excerpt, y_label: str, **options: Any) -> figure:
    sizes = [size for size, _, _ in excerpt.spread.cells]
    plot = _figure(
        "Items in the combination",
        y_label,
        x_range=(min(sizes) - 0.5, max(sizes) + 0.5),
        tooltips=[("Items", "@items"), ("Combinations", "@count{0,0}")],
        **options,
    )
    plot.xaxis.ticker = [*range(0, max(sizes) + 1, 1 if _has_few(sizes) else 5)]
    plot.xaxis.major_label_overrides = {LONGEST_COUNTED: f"{LONGEST_COUNTED}+"}
    plot.xgrid.visible = False
    return plot


def _has_few(sizes: Collection[int]) -> bool:
    return max(sizes) - min(sizes) < MOST_LABELLED


def _counts(sizes: Sequence[int], counts: Sequence[int], **more: list[str]) -> ColumnDataSource:
    items = [f"{size}{' or more' * (size == LONGEST_COUNTED)}" for size in sizes]
    return ColumnDataSource(
        {"size": sizes, "items": items, "count": counts, "text": [*map(_short, counts)], **more}
    )


def _add_key(plot: figure, shades: ColorMapper, title: str, **options: Any) -> None:
    plot.add_layout(ColorBar(color_mapper=shades, title=title, width=10, **options), "right")


def _short(count: int) -> str:
    return (
        f"{count / 1e6:.1f}M"
        if count >= 999_500
        else f"{count / 1e3:.0f}k"
        if count >= 10_000
        else f"{count:,}"
    )
