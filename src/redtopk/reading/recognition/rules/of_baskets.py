"""Recognise a basket, or an event, on each line."""

import re

from ....data.wording import quote
from ...columns.cells import is_filler
from ...columns.profile import shape
from ...columns.sample import FEW_ROWS, RECURRING, Sample, key
from ..guess import Guess, Strength
from ..headers import has_repeats, is_numbered
from ..roles import SampledTable, label_columns

_NUMERAL, _SENTENCE = r"[-+]?[\d.]+", r"[A-Z]\S*( \S+){1,3}"
_CAPTION = r"(?i)^```|:$|: |\b(baskets?|items|transactions|orders|export(ed)?|report|data)\b"


def cspade(table: SampledTable) -> Guess | None:
    """`sequence event size items...` on every line, with some sequence of several events."""
    if not table.sample.separators:
        return None
    rows = table.sample.filled_rows
    if not table.roles.ids and not table.sample.header and _are_numbered_events(rows):
        if all(len(row) > 3 and row[2] == str(len(row) - 3) for row in rows):
            return Guess("cspade", strength=Strength.EVIDENT)
        if len(rows) > 2 and all(row[0].isdigit() and not row[2].isdigit() for row in rows):
            return Guess("cspade", strength=Strength.SUSPECT, doubt="every line starts with two numbers")
    return Guess("cspade", strength=Strength.ASKED)


def _are_numbered_events(rows: list[list[str]]) -> bool:
    """Whether the first cells repeat, and a number in the second tells their rows apart."""
    if not all(len(row) > 2 and row[1].isdigit() for row in rows):
        return False
    return len({row[0] for row in rows}) < len(rows) == len({(row[0], row[1]) for row in rows})


def padded(table: SampledTable) -> Guess | None:
    """Baskets under a header that only numbers the columns."""
    sample = table.sample
    labels = label_columns(sample, table.roles)
    others = table.others(labels)
    names = [sample.names[column] for column in others]
    if not sample.header or not (is_numbered(names) or (names[:1] == ["Item(s)"] and is_numbered(names[1:]))):
        return (
            Guess("baskets", labels, others, strength=Strength.POSSIBLE)
            if sample.header and not sample.separators
            else None
        )
    columns = [sample.columns[column] for column in others]
    rows = [[cell for c, cell in enumerate(row) if c not in labels] for row in sample.rows]
    has_gaps = any(len(cells.filled) < len(rows) for cells in columns)
    padding = frozenset() if has_gaps else _padding([list(map(str, row)) for row in rows])

    texts = [cells.texts for cells in columns]
    is_named_so = key(names[-1]).startswith(("item", "product", "article"))
    is_measured = any(cells.numbers and not cells.are_whole for cells in columns)
    is_full = len(rows) > FEW_ROWS and len(columns) > 2 and not has_gaps and not padding
    shares_no_value = sum(map(len, texts)) == len(set().union(*texts))
    is_table = not is_named_so and (is_measured or (is_full and shares_no_value) or has_repeats(rows))
    return Guess(
        "baskets", labels, others, strength=Strength.POSSIBLE if is_table else Strength.EVIDENT, padding=padding
    )


def _padding(rows: list[list[str]]) -> frozenset[str]:
    """`NA`, `0` and their like, if they never start a row and no item ever follows them."""
    fillers = {cell for row in rows for cell in row if is_filler(cell)}

    def pads(filler: str) -> bool:
        return all(row[0] != filler and {*row[row.index(filler) :]} <= fillers for row in rows if filler in row)

    return frozenset(filter(pads, fillers))


def weighted(table: SampledTable) -> Guess | None:
    rows = table.sample.filled_rows
    if table.sample.header or len(rows) < 2:
        return None
    end_in_brackets = all(re.fullmatch(r"\(\d+\)|\[\d+\]|\{\d+\}", row[-1]) for row in rows)
    end_in_only_number = all(len(r) > 1 and r[-1].isdigit() and not any(map(str.isdigit, r[:-1])) for r in rows)
    if end_in_brackets or (len(rows) > 2 and end_in_only_number):
        return Guess(
            "weighted", strength=Strength.SUSPECT, doubt="every line ends in a number, which looks like a weight"
        )
    return None


def baskets(table: SampledTable) -> Guess | None:
    sample = table.sample
    if not sample.separators:
        return None
    if sample.header:
        if is_numbered(sample.names[1:] if len(sample.names) > 2 else sample.names):
            return None
        return Guess("baskets", strength=Strength.ASKED if sample.is_header_sure else Strength.POSSIBLE)
    if table.roles.ids or _first_cells_count_lines(sample):
        return Guess("baskets", table.roles.ids or (0,), strength=Strength.EVIDENT)
    if title := _title(sample):
        doubt = f"{quote(title)} looks like a title or a header; if so, delete the line, or start it with '# '"
        return Guess("baskets", strength=Strength.SUSPECT, doubt=doubt)
    return Guess("baskets", strength=Strength.EVIDENT)


def _first_cells_count_lines(sample: Sample) -> bool:
    """Whether the lines start with `T1`, `T2` and so on, in front of items that look otherwise."""
    if len(sample.rows) < 8 or not sample.columns[0].are_serial:
        return False
    numbers = [int(re.findall(r"\d+", cell)[-1][:18]) for cell in sample.columns[0].all]
    rest = {shape(cell) for row in sample.rows for cell in row[1:]}
    is_counting = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return is_counting and bool(rest) and not sample.columns[0].shapes & rest


def _title(sample: Sample) -> str | None:
    """The first line, if it is unlike the baskets below it."""
    rows = sample.filled_rows
    if len(rows) < 3:
        return None
    gaps = [i for i in range(1, len(rows)) if sample.lines[i] > sample.lines[i - 1] + 1]
    holes = [i for i, row in enumerate(sample.rows) if not all(row[: sum(map(bool, row))])]
    is_set_off = len(gaps) == 1 and gaps[0] <= 5 and len(rows) > 2 * gaps[0]  # by the only blank line
    height, title = gaps[0] if is_set_off else 1, " ".join(rows[0])
    words = {cell for row in rows[:height] for cell in row if not re.fullmatch(_NUMERAL, cell)}
    cells = [cell for row in rows[height:] for cell in row]
    if not words or words & set(cells):
        return None
    is_above_numbers = all(re.fullmatch(_NUMERAL, cell) for cell in cells)
    is_sentence = re.fullmatch(_SENTENCE, sample.separators[0].join(rows[0])) and not any(c[0].isupper() for c in cells)
    stands_out = is_set_off or holes == [0] or re.search(_CAPTION, title) or is_sentence
    items_recur = len(set(cells)) < RECURRING * len(cells)
    return title if is_above_numbers or (stands_out and items_recur) else None
