"""Advice on measures, and its map."""

import io
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..data.errors import UsageError, require
from ..measures.advice import Outranking, outrank
from ..measures.criteria import CRITERIA, PROFILES
from .files import write_file

_FILE_TYPES = ("png", "svg", "pdf")
OURS, THEIRS, INK, _GREY = "#1f6f8b", "#c8642d", "#24303a", "#8794a0"


class Advice(Outranking):
    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw the map of measures, with these preferences as an arrow. The extension sets the file type."""
        file_type = os.path.splitext(path)[1][1:].lower()
        if file_type not in _FILE_TYPES:
            raise UsageError(f"the map needs a file that ends in .{', .'.join(_FILE_TYPES)}")
        matplotlib, image = require("matplotlib", "report", "The map"), io.BytesIO()
        from matplotlib.figure import Figure

        with matplotlib.rc_context({"font.size": 10, "text.color": INK, "svg.hashsalt": "redtopk"}):
            figure = Figure(figsize=(10, 7.5), layout="constrained")
            _paint(figure, self)
            figure.savefig(image, format=file_type, dpi=150, metadata={"Date": None} if file_type == "svg" else None)
        write_file(path, image.getvalue())


def advise(
    tolerant: bool = True, weights: Mapping[str, float] | None = None, prefer: Mapping[str, str] | None = None
) -> Advice:
    """Rank the measures for a user who tolerates a few counter-examples, or does not.

    `weights` gives criteria a weight other than 1, and `prefer` another preferred side.
    """
    return Advice(**vars(outrank(tolerant, weights or {}, prefer or {})))


def _paint(figure: Any, advice: Advice) -> None:
    axes = figure.subplots()
    points, directions, variance = advice.plane()
    reach = np.abs(points).max()
    axes.set(xticks=[], yticks=[], aspect="equal", xlim=(-1.45 * reach, 1.45 * reach), ylim=(-1.1 * reach, 1.1 * reach))
    axes.spines[:].set_visible(False)
    axes.set_title(
        "The measures by their criteria, numbered by rank for your preferences\n"
        f"(the plane holds {variance:.1%} of the variance, so the arrow only points roughly at the best)"
    )
    axes.scatter(*points.T, color=OURS, s=24, zorder=3)

    def arrow(tip: np.ndarray, colour: str, width: float) -> None:
        style = {"arrowstyle": "-|>", "color": colour, "linewidth": width, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", tip, (0, 0), arrowprops=style)

    preference = np.array(list(advice.weights.values())) @ directions
    preference *= 0.8 * reach / max(np.linalg.norm(preference), 1e-9)
    arrow(preference, THEIRS, 2.5)
    labels: list[tuple[str, np.ndarray, dict[str, Any]]] = [
        ("your preferences", preference, {"color": THEIRS, "weight": "bold"})
    ]
    # Measures with the same criteria share a point, and a label.
    ranks = {name: rank for rank, (name, _) in enumerate(advice.ranking, 1)}
    names: dict[tuple[float, ...], list[str]] = {}
    for name, point in zip(PROFILES, points.round(6).tolist(), strict=True):
        names.setdefault(tuple(point), []).append(f"{ranks[name]}. {name}")
    for place, group in names.items():
        weight = "bold" if any(name.startswith("1. ") for name in group) else "normal"
        labels.append((", ".join(group), np.array(place), {"color": INK, "weight": weight}))
    for name, direction in zip(CRITERIA, directions * reach, strict=True):
        arrow(direction, "#c3cbd2", 1)
        labels.append((f"{name}: {advice.preferred[name]}", direction, {"color": _GREY, "style": "italic", "size": 8}))
    _place(figure, axes, labels, points)


def _place(figure: Any, axes: Any, labels: list[tuple[str, np.ndarray, dict[str, Any]]], points: np.ndarray) -> None:
    """Put each label on the first side of its point where it covers nothing."""
    from matplotlib.transforms import Bbox

    figure.draw_without_rendering()
    taken = [Bbox([spot - 4, spot + 4]) for spot in axes.transData.transform(points)]
    for text, point, style in labels:
        outward = 1 if point[0] >= 0 else -1
        label = axes.annotate(text, point, (0, 0), textcoords="offset points", va="center", **{"size": 9} | style)
        for rise, side in ((rise, side) for rise in (0, 9, -9, 18, -18) for side in (outward, -outward)):
            label.set(position=(6 * side, rise), horizontalalignment="left" if side > 0 else "right")
            if not label.get_window_extent().count_overlaps(taken):
                break
        taken.append(label.get_window_extent())
