"""The one separator finder."""

import re

from ...data.wording import setting
from ..columns.sample import SAMPLE_ROWS
from ..files.quoting import BLANKS, FIMI, MARKS, NAMES, NONE
from ..files.source import Source

EXCEL_HINT = r'"?sep=([\t -~])"?[,;]*'

# A quoted name, a set in braces, or an interval of a discretised name.
_ENCLOSED = r'"[^"]*"|\{[^{}]*\}|[\[(][-\d.]+,[-\d.]+[\])]'
_LONE_NAMES = 20  # lines that may be one name with a space in it, for each line that has the mark


def find_separators(source: Source, given: str | None) -> str:
    """One character, or several that start with a space and all separate items."""
    head = [line.strip(" ") for _, line in source.head]
    if named := given or _named_by_excel(head[0]):
        return BLANKS if named == " " else named
    if _are_collections(head[1:] or head):
        return NONE
    marks = [mark for mark in MARKS if mark.encode() in source.start.data]
    if not marks:
        return FIMI
    lines = [re.sub(_ENCLOSED, "q", line) for line in head + _later_lines_with(marks, source)]
    if not any(mark in line for mark in marks for line in lines):
        return NONE if _are_quoted_whole(head) else BLANKS
    mark = _even_mark(marks, lines) or _common_mark(marks, lines)
    return _with_or_without_spaces(mark, lines, source)


def _named_by_excel(line: str) -> str | None:
    hint = re.fullmatch(EXCEL_HINT, line)
    return hint[1] if hint else None


def _are_collections(lines: list[str]) -> bool:
    """Whether each line is a list, a set or a tuple, as Python prints it."""
    return all(re.fullmatch(r"\[[^][]*\]|\{[^{}]*\}|\(['\"].*\)", line) for line in lines)


def _later_lines_with(marks: list[str], source: Source) -> list[str]:
    """Some from beyond the head, since a file may start with many baskets of one item."""
    if len(source.head) < SAMPLE_ROWS:
        return []
    later = source.start.without_comments().lines()[SAMPLE_ROWS:]
    return [line for line in later if any(mark in line for mark in marks)][:50]


def _are_quoted_whole(lines: list[str]) -> bool:
    """Whether some lines have quotes, and each of those is one quoted cell."""
    quoted = [line for line in lines if '"' in line]
    return bool(quoted) and all(re.fullmatch(r'"(?:[^"]|"")*"', line) for line in quoted)


def _even_mark(marks: list[str], lines: list[str]) -> str | None:
    """A mark that makes every line equally wide is a table's, whatever its cells hold."""
    if len(lines) < 2:
        return None
    return next((mark for mark in marks if mark in lines[0] and len({line.count(mark) for line in lines}) == 1), None)


def _common_mark(marks: list[str], lines: list[str]) -> str:
    """The first that is in half as many lines as the commonest, or more."""
    marked = {mark: sum(mark in line for line in lines) for mark in marks}
    return next(mark for mark in marks if marked[mark] >= max(marked.values()) / 2)


def _with_or_without_spaces(mark: str, lines: list[str], source: Source) -> str:
    """The separators of lines that have this mark. Their spaces may be inside names, or between them."""
    spaced = [line for line in lines if re.search(rf"[^\s{mark}] +[^\s{mark}]", line)]
    if not spaced:
        return mark
    if all(re.fullmatch(r"[\d\s,;]*", line) for line in lines):
        return FIMI + ";"
    cells = [cell for line in lines for cell in line.split(mark)]
    are_items = any(mark not in line for line in lines) and words_are_items(cells)
    if are_items and mark == "\t":
        return FIMI
    marked = [number for number, line in source.head if mark in line]
    allowed = len(marked) if are_items else _LONE_NAMES * len(marked)
    if sum(mark not in line for line in spaced) > allowed:
        either = " or ".join(setting(transactions_separator=one.replace("\t", "\\t")) for one in (" ", mark))
        cause = f"cannot tell whether spaces or {NAMES[mark]} separate the items; give {either}"
        raise source.origin.error(marked[0] if marked else None, cause)
    return mark


def words_are_items(cells: list[str]) -> bool:
    """Whether most words turn up at both ends of cells, as items do and the parts of names do not."""
    rows = [words for words in map(str.split, cells) if words]
    words = {word for row in rows if len(row) > 1 for word in row}
    at_both_ends = words & {row[0] for row in rows} & {row[-1] for row in rows}
    return len(words) > 2 and len(at_both_ends) > len(words) / 2
