"""Plots of results. They need matplotlib, from the extra `plots`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .statistics import Summary

# Okabe and Ito's palette, which readers with any colour vision can tell apart.
_COLOURS = ("#555555", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "osD^vPX"
_STAR = {"marker": "*", "s": 120, "edgecolor": "black", "linewidth": 0.7, "zorder": 5}


@dataclass
class Series:
    """Our value at each place of the x axis, and the paper's where it states one."""

    ours: Sequence[Summary | float | None]
    paper: Sequence[float | None] = ()


@dataclass
class Chart:
    """One panel.

    `x` is categories, or numbers for an unmarked curve; `bars` groups the series side by side.
    Points that are not `joined` suit close scores, which bars from zero would make look alike.
    """

    title: str
    x: Sequence[Any]
    series: Mapping[str, Series]
    x_label: str = ""
    y_label: str = ""
    bars: bool = False
    joined: bool = True

    def draw(self, axes: Any) -> None:
        is_curve = not isinstance(self.x[0], str)
        width = 0.8 / len(self.series)
        for number, (name, series) in enumerate(self.series.items()):
            shift = (number - (len(self.series) - 1) / 2) * (width if self.bars else 0.03)
            places = self.x if is_curve else [at + shift for at in range(len(self.x))]
            points = [(x, y) for x, y in zip(places, series.ours, strict=True) if y is not None]
            xs = [x for x, _ in points]
            means = [y.mean if isinstance(y, Summary) else y for _, y in points]
            spread = [y.deviation if isinstance(y, Summary) else 0 for _, y in points]
            colour = _COLOURS[(number + (len(self.series) == 1)) % len(_COLOURS)]
            style = {"label": name, "color": colour, "yerr": spread if any(spread) else None, "capsize": 3}
            if points and self.bars:
                axes.bar(xs, means, width * 0.9, alpha=0.75, **style)
            elif points:
                marker = "" if is_curve else _MARKERS[number % len(_MARKERS)]
                axes.errorbar(xs, means, marker=marker, linestyle="-" if self.joined else "", **style)
            stated = [(x, y) for x, y in zip(places, series.paper, strict=False) if y is not None]
            # Without points of ours, the legend would not say whose the stars are.
            if stated and (points or self.bars):
                fill = "white" if self.bars or len(self.series) == 1 else colour
                axes.scatter(*zip(*stated, strict=True), color=fill, **_STAR)
        if not is_curve:
            slanted = {"rotation": 45, "ha": "right"} if sum(map(len, self.x)) > 36 else {}
            axes.set_xticks(range(len(self.x)), self.x, **slanted)
            axes.set_xlim(-0.6, len(self.x) - 0.4)
        axes.set(title=self.title, xlabel=self.x_label, ylabel=self.y_label, axisbelow=True)
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)


@dataclass
class Heatmap:
    """Counts from each row's label to each column's."""

    title: str
    labels: Sequence[str]
    counts: Mapping[tuple[str, str], int]
    x_label: str
    y_label: str

    def draw(self, axes: Any) -> None:
        grid = [[self.counts.get((row, column), 0) for column in self.labels] for row in self.labels]
        most = max(1, *map(max, grid))
        axes.imshow(grid, cmap="Blues", vmin=0, vmax=most, aspect="auto")
        for y, row in enumerate(grid):
            for x, count in enumerate(row):
                colour = "white" if count > 0.6 * most else "black"
                axes.text(x, y, count, ha="center", va="center", color=colour)
        axes.set_xticks(range(len(grid)), self.labels)
        axes.set_yticks(range(len(grid)), self.labels)
        axes.set(title=self.title, xlabel=self.x_label, ylabel=self.y_label)


@dataclass
class Plot:
    name: str
    caption: str
    panels: Sequence[Chart | Heatmap] = field(repr=False)
    columns: int = 3

    def save(self, path: Path) -> None:
        from matplotlib.figure import Figure
        from matplotlib.lines import Line2D

        columns = min(self.columns, len(self.panels))
        rows = -(-len(self.panels) // columns)
        figure = Figure((max(6.4, 4.2 * columns), 3.4 * rows + 0.4), layout="constrained")
        legend: dict[str, Any] = {}
        for number, panel in enumerate(self.panels, 1):
            axes = figure.add_subplot(rows, columns, number)
            panel.draw(axes)
            handles, labels = axes.get_legend_handles_labels()
            legend.update(zip(labels, handles, strict=True))
        series = [one for panel in self.panels if isinstance(panel, Chart) for one in panel.series.values()]
        if any(value is not None for one in series for value in one.paper):
            star = {"marker": "*", "markersize": 11, "color": "black", "markerfacecolor": "white"}
            legend["the paper"] = Line2D([], [], linestyle="", **star)
        if len(legend) > 1:
            across = min(len(legend), 7)
            figure.legend(legend.values(), legend, loc="outside lower center", ncols=across, frameon=False)
        figure.savefig(path, dpi=110)
