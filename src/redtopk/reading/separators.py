"""The one separator finder."""

import re
from collections import Counter

from ..data.wording import setting
from .source import SAMPLE_ROWS, Source

BLANKS = " \t"
FIMI = " \t,"  # what fpgrowth accepts, in any mixture
NONE = "\x1f"  # each line is one cell
MARKS = "\t;|,"  # the less likely to be part of a name, the earlier
NAMES = {" ": "spaces", "\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
EXCEL_HINT = r'"?sep=([\t -~])"?[,;]*'

# A quoted name, a set in braces, or an interval of a discretised name.
_ENCLOSED = r'"[^"]*"|\{[^{}]*\}|[\[(][-\d.]+,[-\d.]+[\])]'


def describe(separators: str) -> str:
    return "in one column" if separators == NONE else f"separated by {NAMES.get(separators[0], repr(separators[0]))}"


def find_separators(source: Source, given: str | None) -> str:
    """One character, or several that start with a space and all separate items."""
    lines = [line.strip(" ") for _, line in source.head]
    if given or (given := (hint := re.fullmatch(EXCEL_HINT, lines[0])) and hint[1]):
        return BLANKS if given == " " else given
    marks = [mark for mark in MARKS if mark.encode() in source.start.data]
    if all(re.fullmatch(r"\[[^][]*\]|\{[^{}]*\}|\(['\"].*\)", line) for line in lines[len(lines) > 1 :]):
        return NONE
    if not marks:
        return FIMI
    # A file may start with many baskets of one item, so look for the marks beyond its head.
    later = source.start.without_comments().lines()[len(lines) :] if len(lines) == SAMPLE_ROWS else []
    bare = [re.sub(_ENCLOSED, "q", line) for line in lines + [line for line in later if set(line) & {*marks}][:50]]
    marked = {mark: sum(mark in line for line in bare) for mark in marks}
    if not any(marked.values()):
        quoted = [line for line in lines if '"' in line]
        return NONE if quoted and all(re.fullmatch(r'"(?:[^"]|"")*"', line) for line in quoted) else BLANKS
    # A mark that makes every line equally wide is a table's, whatever its cells hold.
    widths = {mark: Counter(line.count(mark) for line in bare).most_common(1)[0] for mark in marks}
    even = (mark for mark, (width, number) in widths.items() if width and number == len(bare) > 1)
    best = next(even, None) or next(mark for mark in marks if 2 * marked[mark] >= max(marked.values()))
    spaced = [line for line in bare if re.search(rf"[^\s{best}] +[^\s{best}]", line)]
    if not spaced:
        return best
    if all(re.fullmatch(r"[\d\s,;]*", line) for line in bare):
        return FIMI + ";"

    # The spaces may be inside names, or between them.
    are_items = marked[best] < len(bare) and words_are_items([cell for line in bare for cell in line.split(best)])
    if are_items and best == "\t":
        return FIMI
    if sum(best not in line for line in spaced) > sum(best in line for line in lines) * (1 if are_items else 20):
        line = next((number for number, line in source.head if best in line), None)
        either = " or ".join(setting(transactions_separator=mark.replace("\t", "\\t")) for mark in (" ", best))
        raise source.origin.error(
            line, f"cannot tell whether spaces or {NAMES[best]} separate the items; give {either}"
        )
    return best


def words_are_items(cells: list[str]) -> bool:
    """Whether most words turn up at both ends of cells, as items do and the parts of names do not."""
    rows = [words for words in map(str.split, cells) if words]
    words = {word for row in rows if len(row) > 1 for word in row}
    return len(words) > 2 and 2 * len(words & {row[0] for row in rows} & {row[-1] for row in rows}) > len(words)
