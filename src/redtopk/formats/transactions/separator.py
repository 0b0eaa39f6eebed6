"""Which character separates the cells of a transaction file."""

import re

from ..delimited import NAMES, split_line
from ..source import HEAD_LINES, Source

BLANKS = " \t"
FIMI = " \t,"  # what fpgrowth accepts, in any mixture
_ENCLOSED = r'"[^"]*"|[\[(][-\d.]+,[-\d.]+[\])]'  # a quoted name, or an interval of a discretised one
_MARKS = "\t;,"  # the less likely to be part of a name, the earlier


def find_separators(source: Source) -> str:
    """One character, or several that start with a space and all separate items."""
    lines = [line for _, line in source.head]
    if declared := re.fullmatch(r'"?sep=([\t -~])"?[,;]*', lines[0]):
        return declared[1]
    marks = [mark for mark in _MARKS if mark in source.start.text]
    if not marks:
        return FIMI
    # A file may start with many baskets of one item, so look for the marks beyond its head.
    lines += [line for line in source.start.lines()[HEAD_LINES:] if any(m in line for m in marks)][: HEAD_LINES // 4]
    bare = [re.sub(_ENCLOSED, "q", line).strip() for line in lines]
    marked = {mark: sum(mark in line for line in bare) for mark in marks}
    if not any(marked.values()):
        return BLANKS
    best = next(mark for mark in marks if 2 * marked[mark] >= max(marked.values()))
    spaced = [line for line in bare if re.search(rf"[^\s{best}] +[^\s{best}]", line)]
    if not spaced:
        return best
    if all(re.fullmatch(r"[\d\s,;]*", line) for line in bare):
        return FIMI + ";"

    # The spaces may be inside names, or between them.
    are_items = _words_are_items({cell for line in bare for cell in split_line(line, best)})
    if are_items and best == "\t":
        return FIMI
    with_mark = sum(best in line for line in bare[: len(source.head)])
    if sum(best not in line for line in spaced) > with_mark * (1 if are_items else 20):
        line = next((number for number, line in source.head if best in line), None)
        raise source.origin.error(
            line,
            f"cannot tell whether spaces or {NAMES[best]} separate the items; "
            f"say so with --transactions-separator ' ' or {best!r}",
        )
    return best


def _words_are_items(cells: set[str]) -> bool:
    """Whether most words turn up at both ends of cells, as items do and the parts of names do not."""
    rows = [words for words in map(str.split, cells) if words]
    words = {word for row in rows if len(row) > 1 for word in row}
    return len(words) > 2 and 2 * len(words & {row[0] for row in rows} & {row[-1] for row in rows}) > len(words)
