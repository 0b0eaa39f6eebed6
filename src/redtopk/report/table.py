"""A table for a terminal."""

import re
from typing import TYPE_CHECKING

from rich.cells import cell_len, chop_cells

from ..vocabulary import printable
from . import Style, fields

if TYPE_CHECKING:
    from ..result import Selection

_VALIDATION = "validation"


def render(selection: "Selection", style: Style) -> str:
    shown = fields.shown(selection)
    rows = [cells for _, *both in shown for cells in both]
    widths = {name: max(len(name), *(len(row.get(name, "")) for row in rows)) for name in rows[0]}
    indent = len(str(len(selection))) + 2
    patterns = [printable(pick.pattern) for pick in selection]
    longest = max(*map(cell_len, patterns), len(_VALIDATION) + 2 if selection.n_validation else len("pattern"))
    # Numbers stand beside the patterns when that leaves the patterns room, and below them when not.
    room = style.width - indent - sum(width + 2 for width in widths.values())
    beside = min(room, longest) if room >= min(longest, 28) else 0

    def entry(rank: str, label: str, cells: dict[str, str]) -> list[str]:
        lines = _wrap(label, beside or style.width - indent)
        if beside:
            lines[0] += " " * (beside - cell_len(lines[0])) + "".join(
                cells.get(n, "").rjust(w + 2) for n, w in widths.items()
            )
        else:
            lines += _pack([cells.get(name, "").rjust(width) for name, width in widths.items()], style.width - indent)
        return [rank.rjust(indent - 2) + "  " + lines[0], *(" " * indent + line for line in lines[1:])]

    lines = entry("#", "pattern", {name: name for name in widths})
    rule = "─" * min(max(max(map(cell_len, lines)), indent + longest), style.width)
    lines.append(rule)
    for (pick, row, recount), pattern in zip(shown, patterns, strict=True):
        lines += entry(str(pick.rank), pattern, row)
        if recount:
            lines += entry("", f"  {_VALIDATION}", recount)
        details = fields.neighbourhood(pick) if style.explain else []
        details += ["tids: " + fields.tid_set(selection, pick)] if style.tids else []
        for detail in details:
            margin = " " * (indent + 2 + len(detail) - len(detail.lstrip()))
            lines += [margin + line for line in _wrap(printable(detail.lstrip()), style.width - len(margin))]
    lines += [rule, *_wrap(printable(fields.summary(selection)), style.width)]
    if style.explain:
        compared = [("", "these picks", f"plain top {len(selection)}"), *fields.comparison(selection)]
        lines += ["", *(f"{name:<16}{ours:>12}{theirs:>16}" for name, ours, theirs in compared)]
    return "".join(line.rstrip() + "\n" for line in lines)


def _wrap(text: str, width: int) -> list[str]:
    """Break after commas and spaces where possible, by terminal cells: a Japanese character takes two."""
    width = max(width, 8)
    words = [piece for word in re.findall(r"[^, ]*[, ]|[^, ]+", text) for piece in chop_cells(word, width)]
    return _join(words, "", width)


def _pack(cells: list[str], width: int) -> list[str]:
    for gap in ("  ", " "):
        if len(lines := _join(cells, gap, width)) == 1:
            break
    return lines


def _join(words: list[str], gap: str, width: int) -> list[str]:
    lines: list[str] = []
    for word in words:
        if lines and cell_len(lines[-1] + gap + word) <= width:
            lines[-1] += gap + word
        else:
            lines.append(word)
    return lines
