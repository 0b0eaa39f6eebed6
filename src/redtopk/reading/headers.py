"""The one header finder: which of a text's first rows names the columns, if any."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice

from ..data.errors import Origin
from ..data.wording import plural, quote
from .cells import as_number, is_filler, truth
from .quoting import Dialect
from .sample import Cells, Sample, key, rows_to_sample, shape
from .separators import EXCEL_HINT, find_separators
from .source import Source

TITLE_ROWS = 20  # a header is among this many first rows


def sample_text(
    source: Source, separator: str | None, knows: Callable[[Sample], bool], wants: bool = False, guess: bool = True
) -> Sample:
    """`knows` says whether a header has names that the caller looks for. Without `guess`, no other counts.

    With `wants`, a doubtful one will do.
    """
    separators = find_separators(source, separator)
    dialect, origin = Dialect(separators), source.origin
    skip = source.head[0][0] if re.fullmatch(EXCEL_HINT, source.head[0][1]) else 0
    block = next(dialect.rows([source.start], origin, whole=False))
    filled = ((line, row) for line, row in zip(block.numbers.tolist(), dialect.split(block), strict=True) if any(row))
    found = list(islice(filled, bool(skip), TITLE_ROWS))
    found += islice(filled, rows_to_sample(max((len(row) for _, row in found), default=0)) - TITLE_ROWS)
    return sample_rows(origin, found, knows, wants, guess, separators, skip)


def sample_rows(
    origin: Origin,
    found: list[tuple[int, list[str]]],
    knows: Callable[[Sample], bool],
    wants: bool = False,
    guess: bool = True,
    separators: str = ",",
    skip: int = 0,
) -> Sample:
    """From the first filled rows of a text or a sheet, each with its line."""
    lines, rows = [line for line, _ in found], [row for _, row in found]
    for place, header in enumerate(rows[:TITLE_ROWS]):
        if place and (_width(rows[place - 1]) >= _width(header) and not wants):
            continue  # a title is narrower than its table
        below = [(line, row) for line, row in found[place + 1 :] if row != header]  # joined files repeat their header
        if not wants and _is_among_data(header, rows[:place], [row for _, row in below]):
            continue
        sample = Sample(origin, header, [row for _, row in below], separators=separators, skip=lines[place], top=skip)
        sample.lines = [line for line, _ in below]
        # R writes no name for its column of row names.
        if below and 5 * len({row[0] for row in sample.rows if _width(row) == _width(header) + 1}) > 4 * len(below):
            sample.header, sample.index = ["", *header[: _width(header)]], (0,)
        if knows(sample) or (guess and _is_header(sample, rows[:place], wants)):
            if place:
                sample.notes.append(
                    f"skipped {plural(place, 'row')} above the header: {quote(' '.join(rows[0]).strip())}"
                )
            return sample
        if place >= 2 and _width(header) <= max(map(_width, rows[:place])) and not wants:
            break
    return Sample(origin, None, rows, separators=separators, lines=lines, skip=skip, top=skip)


def is_numbered(names: Sequence[object]) -> bool:
    """Whether columns are only numbered: `item1, item2, ...`, `V1, V2, ...` or pandas' `0, 1, ...`."""
    parts = [re.fullmatch(r"(item|product|article|col|column|field|var|v|x|c|)(\d{1,6})", key(name)) for name in names]
    found = [(part[1], int(part[2])) for part in parts if part]
    return bool(found) and found == [(found[0][0], min(found[0][1], 2) + i) for i in range(len(names))]


def _width(row: list[str]) -> int:
    return next((width for width in range(len(row), 0, -1) if row[width - 1]), 0)


def _is_among_data(header: list[str], above: list[list[str]], below: list[list[str]]) -> bool:
    """Whether its words and those above it come back as cells. One may: a column `spam` can hold `spam`."""
    words = {cell for cell in set(header).union(*above) if re.search(r"[^\W\d]", cell)}
    seen = Counter(cell for row in (header, *above, *below) for cell in words.intersection(row))
    return sum(number > 1 for number in seen.values()) > max(1, len(header) // 4)


def _is_header(sample: Sample, titles: list[list[str]], wanted: bool) -> bool:
    """Whether the header is unlike the rows below it. If it only may be, this marks it as unsure."""
    names, rows = [name for name in sample.names if name], sample.rows
    words = [name for name in names if as_number(name) is None]
    if not rows or len(names) < 2 or 2 * sum(truth(name) is not None for name in names) > len(names):
        return False
    if not words:
        return not titles and _is_header_of_numbers(sample, names)

    seen = Counter(cell for row in rows for cell in set(row) if cell)
    recurring = sum(word in seen for word in words)
    if any(word in seen for row in titles for word in row if as_number(word) is None):
        return False
    if recurring and (len(rows) < 10 or 2 * recurring > len(words) or sample.separators[0] == " "):
        return False
    if is_numbered(names) or (len(names) > 2 and is_numbered(names[1:])):
        stem = re.sub(r"\d", "", key(names[-1]))  # items may be called item1 and item2 themselves
        if not stem or not any(re.fullmatch(rf"{stem}\d+", key(cell)) for cell in seen):
            return bool(stem) or sample.is_even
    if not sample.is_even or len(set(names)) < len(names) / 2 or 2 * len(names) < _width(rows[0]):
        return False

    named = [(name, column) for name, column in zip(sample.names, sample.columns, strict=True) if name]
    typed = [column for name, column in named if name in words and _is_unlike(name, column)]
    if recurring:  # the last cells of padded baskets are few, and may all be numbers by chance
        typed = [column for column in typed if 2 * len(column.filled) > len(rows)]
    if len(rows) > 1 and typed and sample.separators[0] != " ":
        # Numbered items among named ones can line up by chance, and then the columns are alike.
        sample.is_header_sure = len(rows) > 9 or len(typed) == len(named) or not _is_basket_like(sample)
        return True
    if len(typed) == len(named) and all(column.are_flags for column in typed):
        return True
    if len(words) < len(names) or (sample.separators[0] == " " and not wanted):
        return False

    # Each attribute has a few values of its own, while items go in any column.
    has_digits = bool(re.search(r"\d", "".join(names)))
    lonely = sum(all(seen[cell] <= 1 for cell in row) for row in rows)  # as the header is
    is_full = len(rows) > 9 and all(map(all, rows))  # baskets seldom are
    is_lonely = lonely > is_full * len(rows) // 10
    few = sum(2 * len(column.texts) <= len(column.filled) for _, column in named)
    sample.is_header_sure = len(rows) > 3 and not is_lonely and 2 * few > len(named) and not _is_basket_like(sample)
    if len(rows) < 10 and (few < len(named) or min(seen.values()) < 2 or has_digits):
        sample.is_header_sure &= has_repeats(rows)
    is_possible = (is_full or not has_digits) and not recurring and (wanted or (len(rows) > 2 and not is_lonely))
    return sample.is_header_sure or is_possible


def _is_header_of_numbers(sample: Sample, names: list[str]) -> bool:
    """Numbered items above flags, or pandas' `0, 1, ...` above names."""
    if not all(len(row) == len(sample.names) for row in sample.rows):
        return False
    columns = [column for name, column in zip(sample.names, sample.columns, strict=True) if name]
    if all(column.are_flags for column in columns):
        return len(set(names)) == len(names) > 2
    return names[0] == "0" and is_numbered(names) and any(column.numbers is None for column in columns)


def _is_unlike(name: str, column: Cells) -> bool:
    return bool(column.numbers) or column.are_dates or (column.are_codes and shape(name) not in column.shapes)


def has_repeats(rows: Sequence[Sequence[object]]) -> bool:
    """Whether many rows have a value twice, or an empty cell before a filled one. Baskets have neither."""

    def repeats(row: Sequence[object]) -> bool:
        texts = ["" if cell is None else str(cell) for cell in row]
        while texts and is_filler(texts[-1]):
            texts.pop()
        return "" in texts or len(set(texts)) < len(texts)

    return 4 * sum(map(repeats, rows)) >= max(len(rows), 1)


def _is_basket_like(sample: Sample) -> bool:
    """Whether values wander between columns, as items do. Attributes share all their values or none."""
    sets = [column.texts for column in sample.columns[:50]]
    wander = any(a & b and a != b for i, a in enumerate(sets) for b in sets[:i])
    return wander and not has_repeats(sample.rows)
