"""A table for a terminal."""

import re
from dataclasses import replace

from rich.cells import cell_len, chop_cells

from ..data.wording import printable
from ..results.finding import in_braces
from ..results.result import Result
from . import Style, fields

_LEAST_ROOM = 20  # for the patterns
_THOUSANDS = r"\d{3}(?![^{}]*\})"  # what follows the comma of 1,134. Between braces, those are two items
_PHRASE = rf".+?(?:,(?!{_THOUSANDS}) ?| (?==> )|$)"
_WORD = r"[^ ]* |[^ ]+"


def render(result: Result, style: Style) -> str:
    texts = [*fields.opening(result, style.with_flags), *fields.headlines(result)]
    above = [line for text in texts for line in _wrap(printable(text), style.width, _WORD)]
    folded = fields.folded(result, style.folds)
    fold = [f"{fields.fold_line(result, folded)}; see -k {len(result.findings)}"] if folded else []
    below = [line for text in fold + fields.footer(result, folded) for line in _wrap(printable(text), style.width)]
    listed = replace(result, findings=[pick for pick in result.findings if pick not in folded])
    table = _table(listed, style, bool(result.findings[0].headline(result))) if listed.findings else []
    lines = [*above, *table, *below]
    if style.explain:
        compared = [("", "these picks", f"plain top {len(result.findings)}"), *fields.comparison(result)]
        lines += ["", *(f"{name:<16}{ours:>12}{theirs:>16}" for name, ours, theirs in compared)]
    return "".join(line.rstrip() + "\n" for line in lines)


def _table(result: Result, style: Style, is_one_outcome: bool) -> list[str]:
    shown = fields.shown(result)
    rows = [cells for _, *both in shown for cells in both]
    widths = {name: max(cell_len(printable(name)), *(len(row.get(name, "")) for row in rows)) + 2 for name in rows[0]}
    has_marks = any(map(fields.mark, result.findings))
    rank_width = len(str(result.findings[-1].rank)) + has_marks
    heading, patterns = "pattern", [printable(pick.pattern) for pick in result.findings]
    if is_one_outcome:  # which is said once
        heading, patterns = "group", [printable(in_braces(pick.parts[0])) for pick in result.findings]
        del widths["overall"]
    recounts = [f"  validation{fields.verdict(pick)}" if pick.validation else "" for pick in result.findings]
    longest = max(map(cell_len, [heading, *patterns, *recounts]))

    def room() -> int:
        return style.width - rank_width - 2 - sum(widths.values())

    # If the names would not fit beside the essential columns either, they wrap, and leave the expected values.
    spare = [name for name in fields.SPARE if name in widths and (name == "surprise" or name != result.measure)]
    while spare and room() < (longest if spare[0] not in ("explained", "expected") else min(_LEAST_ROOM, longest)):
        del widths[spare.pop(0)]
    for name in ("p adjusted", "confidence"):  # only if the numbers alone are too wide
        if room() < 0 and name != result.measure:
            widths.pop(name, None)
    column = min(max(room(), 0), longest)

    def entry(rank: str, label: str, cells: dict[str, str]) -> list[str]:
        numbers = "".join(_pad(cells.get(name, ""), width) + cells.get(name, "") for name, width in widths.items())
        # A name that the column would cut in two takes the whole width, and the numbers go below it.
        is_cramped = any(cell_len(phrase.rstrip()) > column for phrase in re.findall(_PHRASE, label))
        lines = _wrap(label, style.width - rank_width - 2 if is_cramped else column)
        if is_cramped and cell_len(lines[-1]) > column:
            lines.append("")
        place = -1 if is_cramped else 0
        lines[place] += _pad(lines[place], column) + numbers
        return [f"{' ' * rank_width if i else rank}  {line}" for i, line in enumerate(lines)]

    def rank(text: str) -> str:
        return (text if text.endswith(("?", "<")) or not has_marks else text + " ").rjust(rank_width)

    rule = "─" * (rank_width + 2 + column + sum(widths.values()))
    lines = [*entry(rank("#"), heading, {name: printable(name) for name in widths}), rule]
    for (pick, row, recount), pattern, label in zip(shown, patterns, recounts, strict=True):
        lines += entry(rank(fields.marked_rank(pick)), pattern, row)
        lines += entry(" " * rank_width, label, recount) if recount else []
        details = pick.details() + (fields.explanation(pick) if style.explain else [])
        details += ["tids: " + fields.tid_set(result, pick)] if style.tids else []
        for detail in details:
            margin = " " * (rank_width + 4 + len(detail) - len(detail.lstrip()))
            lines += [margin + line for line in _wrap(printable(detail.lstrip()), style.width - len(margin))]
    return [*lines, rule]


def _pad(text: str, width: int) -> str:
    return " " * (width - cell_len(text))


def _wrap(text: str, width: int, unit: str = _PHRASE) -> list[str]:
    """Break after commas and before arrows, or else after spaces. A Japanese character takes two cells."""
    width, lines = max(width, 8), [""]
    for phrase in re.findall(unit, text):
        words = [phrase] if cell_len(phrase.rstrip()) <= width else re.findall(_WORD, phrase)
        for piece in (piece for word in words for piece in chop_cells(word, width)):
            if cell_len((lines[-1] + piece).rstrip()) > width and lines[-1]:
                lines.append("")
            lines[-1] += piece
    return [line.rstrip() for line in lines]
