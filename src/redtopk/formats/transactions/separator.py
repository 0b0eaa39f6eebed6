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
    if spaced and all(re.fullmatch(r"[\d\s,;]*", line) for line in bare) and 2 * len(spaced) > len(bare):
        return FIMI + ";"

    # Spaces may be inside names or between them. The wrong reading makes many more distinct items.
    by_mark, by_space = (len({c for line in lines for c in split_line(line, s)}) for s in (best, BLANKS))
    is_rare = marked[best] < sum(best not in line for line in spaced)
    if spaced and by_mark > (by_space if is_rare else 2 * by_space):
        if best == "\t" or all(re.fullmatch(r"[\d\s,]*", line) for line in bare):
            return FIMI
        line = next((number for number, line in source.head if best in line), None)
        raise source.origin.error(
            line,
            f"cannot tell whether spaces or {NAMES[best]} separate the items; "
            f"say so with --transactions-separator ' ' or '{best}'",
        )
    return best
