"""Rows of results, as Markdown and as a chart."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median

US, FLOOR = "jupyter-automation", "floor"
_COLOURS = {US: "#1f6feb", FLOOR: "#c9d1d9"}


@dataclass
class Row:
    work: str
    medians: dict[str, float]
    unit: str = "s"
    note: str = ""
    is_charted: bool = False

    def markdown(self) -> str:
        others = "; ".join(self._against(name) for name in self.medians if name != US)
        own = f"{self._figure(US)}, {self.note}" if self.note else self._figure(US)
        cells = [self.work, own, others]
        return f"| {' | '.join(cells)} |"

    def _figure(self, name: str) -> str:
        value = self.medians[name]
        return f"{value:.3g} {self.unit}" if value < 1000 else f"{value:,.0f} {self.unit}"

    def _against(self, name: str) -> str:
        return f"{name} {self._figure(name)} ({self.medians[name] / self.medians[US]:.3g}×)"


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def interleaved(
    measures: Mapping[str, Callable[[], float]], rounds: int, rest_seconds: float = 0
) -> dict[str, float]:
    """The median of each, taking turns so that all meet the same noise."""
    samples: dict[str, list[float]] = {name: [] for name in measures}
    for _ in range(rounds):
        for name, measure in measures.items():
            time.sleep(rest_seconds)
            samples[name].append(measure())
    return {name: median(values) for name, values in samples.items()}


def draw(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    shown = [row for row in rows if row.is_charted]
    figure = Figure(figsize=(9, 1.5 * -(-len(shown) // 2)), layout="constrained")
    grid = figure.subplots(-(-len(shown) // 2), 2, squeeze=False).flatten()
    for axes in grid[len(shown) :]:
        axes.remove()
    for axes, row in zip(grid, shown, strict=False):
        names = sorted(row.medians, key=row.medians.get, reverse=True)
        colours = [_COLOURS.get(name, "#6e7781") for name in names]
        bars = axes.barh(names, [float(f"{row.medians[n]:.3g}") for n in names], color=colours)
        axes.bar_label(bars, fmt="%.4g s", padding=3, fontsize=8)
        axes.set_title(row.work.replace("`", ""), loc="left", fontsize=10, fontweight="bold")
        axes.tick_params(length=0, labelsize=8, labelbottom=False)
        axes.spines[:].set_visible(False)
        axes.margins(x=0.18)
    figure.savefig(path, dpi=110)
