"""The report's charts, as SVG. They show ranks and never names, so they need no font for any script."""

import io
from base64 import b64encode
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import require

if TYPE_CHECKING:
    from ..result import Comparison, Selection

OURS, THEIRS, PALE, INK = "#1f6f8b", "#c8642d", "#c9dde5", "#24303a"
_STYLE = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa5ad",
    "axes.axisbelow": True,
    "grid.color": "#e6eaed",
    "legend.frameon": False,
    "svg.hashsalt": "redtopk",
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}


def draw(size: tuple[float, float], paint: Callable[[Any], None], file_type: str = "svg") -> bytes:
    matplotlib = require("matplotlib", "report", "Drawing")
    from matplotlib.figure import Figure

    image = io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=size, layout="constrained")
        paint(figure)
        figure.savefig(image, format=file_type, dpi=150, metadata={"Date": None} if file_type == "svg" else None)
    return image.getvalue()


def charts(selection: "Selection", comparison: "Comparison", unit: str) -> dict[str, str]:
    """Data URIs, by name."""
    drawn = {
        "gains": draw((4.8, 3.1), lambda figure: _gains(figure.subplots(), selection)),
        "coverage": draw((4.8, 3.1), lambda figure: _coverage(figure.subplots(), comparison, unit)),
        "overlaps": draw((9.6, 4.2), lambda figure: _overlaps(figure, comparison)),
    }
    return {name: "data:image/svg+xml;base64," + b64encode(svg).decode() for name, svg in drawn.items()}


def _by_rank(axis: Any, k: int) -> None:
    step = next(step for power in range(12) for base in (1, 2, 5) if k <= 12 * (step := base * 10**power))
    axis.set_ticks(sorted({1, *range(step, k + 1, step)}))


def _gains(axes: Any, selection: "Selection") -> None:
    ranks = np.arange(1, len(selection) + 1)
    gains = np.array([pick.gain for pick in selection])
    scores = np.array([pick.significance for pick in selection])
    scores[np.isinf(scores)] = gains[0]  # what an infinite score counts as
    for values, colour, label in ((scores, PALE, "significance"), (gains, OURS, "gain")):
        if len(ranks) <= 40:
            axes.bar(ranks, values, color=colour, label=label, width=0.75)
        else:
            axes.stairs(values, np.append(ranks, len(ranks) + 1) - 0.5, color=colour, label=label, fill=True)
    axes.set(xlabel="rank")
    axes.grid(axis="y")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    _by_rank(axes.xaxis, len(ranks))


def _coverage(axes: Any, comparison: "Comparison", unit: str) -> None:
    k = len(comparison.selection.covered)
    lines = ((comparison.selection, OURS, "these picks", "-"), (comparison.top_k, THEIRS, f"plain top {k}", "--"))
    for profile, colour, label, dashes in lines:
        shares = 100 * np.array(profile.covered)
        axes.plot(range(1, k + 1), shares, dashes, color=colour, label=label, marker="o" * (k <= 25), markersize=4)
    axes.set(xlabel="patterns read", ylabel=f"% of {unit}s", ylim=(0, 1.05 * axes.dataLim.ymax))
    axes.grid(axis="y")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    _by_rank(axes.xaxis, k)


def _overlaps(figure: Any, comparison: "Comparison") -> None:
    from matplotlib.colors import LinearSegmentedColormap

    colours = LinearSegmentedColormap.from_list("overlap", ["#eef4f6", OURS, "#0b2c38"]).with_extremes(bad="white")
    titles = ("These picks", f"Plain top {len(comparison.top_k.patterns)}")
    panels = figure.subplots(1, 2)
    for axes, profile, title in zip(panels, comparison, titles, strict=True):
        k = len(profile.overlaps)
        others = np.ma.masked_array(profile.overlaps, np.eye(k, dtype=bool))
        extent = (0.5, k + 0.5, k + 0.5, 0.5)
        image = axes.imshow(others, cmap=colours, vmin=0, vmax=1, extent=extent, interpolation="nearest")
        axes.set(title=title, xlabel="rank", ylabel="rank")
        axes.spines[:].set_visible(False)
        _by_rank(axes.xaxis, k)
        _by_rank(axes.yaxis, k)
    figure.colorbar(image, ax=panels, shrink=0.8, label="overlap").outline.set_visible(False)
