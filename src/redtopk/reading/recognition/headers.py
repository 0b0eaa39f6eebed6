"""The one header finder: which of a text's first rows names the columns, if any."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ...data.errors import Origin
from ...data.wording import plural, quote
from ..columns.cells import as_number, is_filler, truth
from ..columns.profile import shape
from ..columns.sample import FEW_ROWS, Sample, key, rows_to_sample
from ..files.opening import Opened
from ..files.quoting import Dialect, full_row
from ..files.source import COMMENT, Source
from .separators import EXCEL_HINT, find_separators
from .subheaders import are_options, refuse_stacked_tables, subheaders, with_options

TITLE_ROWS = 20  # a header is among this many first rows
_ROW_NAMES = 0.8  # of the rows: more have a name of their own
_REPEATING = 0.25  # of a table's rows, at least, have a value twice

NumberedRows = list[tuple[int, list[str]]]  # each with its line


class HeaderSearch(NamedTuple):
    """What counts as a header."""

    has_known_names: Callable[[Sample], bool]  # such a header is sure
    is_needed: bool = False  # then a doubtful one will do
    only_by_names: bool = False  # then the cells below a row are no evidence


def sample_text(source: Source, separator: str | None, search: HeaderSearch) -> Sample:
    separators = find_separators(source, separator)
    dialect, origin = Dialect(separators), source.origin
    skip = source.head[0][0] if re.fullmatch(EXCEL_HINT, source.head[0][1]) else 0
    block = next(dialect.rows([source.start], origin, whole=False))
    filled = ((line, row) for line, row in zip(block.numbers.tolist(), dialect.split(block), strict=True) if any(row))
    found = list(islice(filled, 1 if skip else 0, TITLE_ROWS))
    found += islice(filled, rows_to_sample(max((len(row) for _, row in found), default=0)) - TITLE_ROWS)
    if source.start.has(COMMENT):
        refuse_stacked_tables(source, [*found, *filled])
    sample = sample_rows(origin, found, search, separators, skip)
    if sample.header:  # a quoted name may run over several lines
        sample.skip += "".join(dict(found)[sample.skip]).count("\n")
    if sample.header and not sample.rows and source.start.has(COMMENT):  # every row may start with a `#`
        dialect = Dialect(separators, full_row(separators, len(sample.header)))
        block = next(dialect.rows([source.start], origin, whole=False))
        rows = zip(block.numbers.tolist(), dialect.split(block), strict=True)
        below = [(line, row) for line, row in rows if line > sample.skip and any(row)][:FEW_ROWS]
        return replace(sample, lines=[line for line, _ in below], rows=[row for _, row in below])
    return sample


def sample_rows(
    origin: Origin, found: NumberedRows, search: HeaderSearch, separators: str = ",", skip: int = 0
) -> Sample:
    """Find the header among the first filled rows of a text or a sheet."""
    lines, rows = [line for line, _ in found], [row for _, row in found]
    gapped = None  # such as `Sales,,March`: a header with an unnamed column, unless the next row is a sure one
    for position, header in enumerate(rows[:TITLE_ROWS]):
        titles = rows[:position]
        if gapped and gapped.skip < lines[position - 1]:
            break
        if titles and not search.is_needed and not _can_be_title(titles[-1], header):
            continue
        below = [
            (line, row) for line, row in found[position + 1 :] if row != header
        ]  # joined files repeat their header
        rest = [row for _, row in below]
        names_flags = not search.only_by_names and _is_above_flags(header, rest)
        if (gapped or not search.is_needed) and not names_flags and _is_among_data(header, titles, rest):
            continue
        sample = _under_header(origin, header, lines[position], below, separators)
        sample.top = skip
        verdict = "sure" if names_flags else _verdict(sample, titles, search)
        if verdict == "sure" or (verdict == "maybe" and not gapped):
            sample.is_header_sure = verdict == "sure"
            if titles:
                first = quote(" ".join(titles[0]).strip())
                sample.notes.append(f"skipped {plural(len(titles), 'row')} above the header: {first}")
            if not _may_be_gapped_title(sample) or search.has_known_names(sample):
                return sample
            gapped = sample
        if not search.is_needed and _is_past_the_titles(header, titles):
            break
    return gapped or Sample(origin, None, rows, separators=separators, lines=lines, skip=skip, top=skip)


def _under_header(origin: Origin, header: list[str], line: int, below: NumberedRows, separators: str) -> Sample:
    """The sample of the rows below a header on this line."""
    notes = []
    more = [] if is_numbered(header) else subheaders(origin, header, [row for _, row in below])
    if more:
        header = with_options(header, more[0])
        line, below = below[len(more) - 1][0], below[len(more) :]
        first = quote(" ".join(more[0]).strip())
        notes.append(f"took {plural(len(more), 'more row')} for the header: {first}")
    lines, rows = [line for line, _ in below], [row for _, row in below]
    sample = Sample(origin, header, rows, separators=separators, lines=lines, skip=line, notes=notes)
    sample.ends_in_options = bool(more) and are_options(more[-1], sample.columns)
    if _has_row_names(header, rows):
        sample.header, sample.index = ["", *header[: _width(header)]], (0,)
    return sample


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """Whether the rows have one more cell, in front, that seldom repeats. R writes no name for its row names."""
    names = {row[0] for row in rows if _width(row) == _width(header) + 1}
    return bool(rows) and len(names) / len(rows) > _ROW_NAMES


def _verdict(sample: Sample, titles: list[list[str]], search: HeaderSearch) -> str:
    if search.has_known_names(sample) or (search.is_needed and not sample.rows and not titles):
        return "sure"
    return "no" if search.only_by_names else _Candidate(sample, titles, search.is_needed).verdict()


def _is_past_the_titles(row: list[str], above: list[list[str]]) -> bool:
    """Whether the rows have stopped growing wider, so that no header is to be expected further down."""
    return len(above) >= 2 and _width(row) <= max(map(_width, above))


def is_numbered(names: Sequence[object]) -> bool:
    """Whether columns are only numbered: `item1, item2, ...`, `V1, V2, ...` or pandas' `0, 1, ...`."""
    parts = [re.fullmatch(r"(item|product|article|col|column|field|var|v|x|c|)(\d{1,6})", key(name)) for name in names]
    found = [(part[1], int(part[2])) for part in parts if part]
    return bool(found) and found == [(found[0][0], min(found[0][1], 2) + i) for i in range(len(names))]


def _width(row: list[str]) -> int:
    return next((width for width in range(len(row), 0, -1) if row[width - 1]), 0)


def _can_be_title(row: list[str], header: list[str]) -> bool:
    """Whether the row is narrower than the header, or fills fewer cells."""
    return _width(row) < _width(header) or sum(map(bool, row)) < sum(map(bool, header))


def _may_be_gapped_title(sample: Sample) -> bool:
    """Whether the header has a gap that the next row fills, and no name is above numbers."""
    names = sample.names
    is_typed = any(name and cells.numbers for name, cells in zip(names, sample.columns, strict=True))
    return "" in names[1:] and not is_typed and any(_can_be_title(names, row) for row in sample.rows[:1])


def _is_above_flags(header: list[str], below: list[list[str]]) -> bool:
    """Whether several of its words stand above nothing but 0 and 1, whatever the other columns hold."""
    if len(below) <= FEW_ROWS or any(len(row) != len(header) for row in below):
        return False
    flagged = (name for position, name in enumerate(header) if all(row[position] in ("0", "1") for row in below))
    return sum(bool(name) and as_number(name) is None for name in flagged) > 2


def _is_among_data(header: list[str], above: list[list[str]], below: list[list[str]]) -> bool:
    """Whether its words and those above it come back as cells. One may: a column `spam` can hold `spam`."""
    words = {cell for cell in set(header).union(*above) if re.search(r"[^\W\d]", cell)}
    seen = Counter(cell for row in (header, *above, *below) for cell in words.intersection(row))
    return sum(number > 1 for number in seen.values()) > max(1, len(header) // 4)


class _Candidate:
    """A row that may be the header, and the tests that tell."""

    def __init__(self, sample: Sample, titles: list[list[str]], wanted: bool) -> None:
        self.sample, self.rows, self.titles, self.wanted = sample, sample.rows, titles, wanted
        self.names = [name for name in sample.names if name]
        self.columns = [cells for name, cells in zip(sample.names, sample.columns, strict=True) if name]
        self.words = {name for name in self.names if as_number(name) is None}
        self.seen = Counter(cell for row in self.rows for cell in set(row) if cell)
        self.recurring = len(self.words & self.seen.keys())
        self.is_spaced = sample.separators[0] == " "
        self.is_short = len(self.rows) <= FEW_ROWS
        self.has_digits = bool(re.search(r"\d", "".join(self.names)))
        self.is_full = not self.is_short and all(map(all, self.rows))  # baskets seldom are

    def verdict(self) -> str:
        """Whether the row is a header: "sure", "maybe" or "no", by the first test that holds."""
        tests = (
            (self.names_nothing, "no"),
            (self.is_numbers_above_flags_or_names, "sure"),
            (self.reads_like_the_rows, "no"),
            (self.numbers_the_columns, "sure"),
            (self.misfits_the_rows, "no"),
            (self.is_words_above_numbers, "sure"),
            (self.is_words_above_numbers_by_chance, "maybe"),
            (self.could_be_any_basket, "no"),
            (self.is_above_attributes, "sure"),
            (self.stands_alone, "maybe"),
        )
        return next((verdict for test, verdict in tests if test()), "no")

    def names_nothing(self) -> bool:
        flags = sum(truth(name) is not None for name in self.names)
        return not self.rows or len(self.names) < 2 or flags > len(self.names) / 2

    def is_numbers_above_flags_or_names(self) -> bool:
        """Numbered items in a one-hot table, or pandas' `0, 1, ...`."""
        if self.words or self.titles or any(len(row) != len(self.sample.names) for row in self.rows):
            return False
        if all(cells.are_flags for cells in self.columns):
            return len(set(self.names)) == len(self.names) > 2
        return self.names[0] == "0" and is_numbered(self.names) and any(c.numbers is None for c in self.columns)

    def reads_like_the_rows(self) -> bool:
        if not self.words or any(cell in self.seen and as_number(cell) is None for row in self.titles for cell in row):
            return True
        return self.recurring > (0 if self.is_short or self.is_spaced else len(self.words) // 2)

    def numbers_the_columns(self) -> bool:
        if not is_numbered(self.names) and not (len(self.names) > 2 and is_numbered(self.names[1:])):
            return False
        stem = re.sub(r"\d", "", key(self.names[-1]))  # items may be called item1 and item2 themselves
        return not any(re.fullmatch(rf"{stem}\d+", key(cell)) for cell in self.seen) if stem else self.sample.is_even

    def misfits_the_rows(self) -> bool:
        names = self.names
        return not self.sample.is_even or len(set(names)) < len(names) / 2 or len(names) < _width(self.rows[0]) / 2

    def is_words_above_numbers(self) -> bool:
        if self.typed == len(self.names) and all(cells.are_flags for cells in self.columns):
            return True
        is_no_chance = not self.is_short or self.typed == len(self.names) or not _is_basket_like(self.sample)
        return self.is_words_above_numbers_by_chance() and is_no_chance

    def is_words_above_numbers_by_chance(self) -> bool:
        """In a few baskets, numbered items among named ones can line up."""
        return self.typed > 0 and len(self.rows) > 1 and not self.is_spaced

    def could_be_any_basket(self) -> bool:
        return not self.words.issuperset(self.names) or (self.is_spaced and not self.wanted)

    def is_above_attributes(self) -> bool:
        """Whether each column has a few values of its own, while items go in any column."""
        few = sum(len(cells.texts) <= len(cells.filled) / 2 for cells in self.columns)
        if len(self.rows) < 4 or self.has_lonely_rows or few <= len(self.names) / 2 or _is_basket_like(self.sample):
            return False
        is_clear = few == len(self.names) and min(self.seen.values()) > 1 and not self.has_digits
        return not self.is_short or is_clear or has_repeats(self.rows)

    def stands_alone(self) -> bool:
        is_alone = self.wanted or (len(self.rows) > 2 and not self.has_lonely_rows)
        return is_alone and not self.recurring and (self.is_full or not self.has_digits)

    @cached_property
    def typed(self) -> int:
        """The words above numbers, dates or codes. The last cells of padded baskets are too few to count."""
        return sum(
            bool(cells.numbers or cells.are_dates or (cells.are_codes and shape(name) not in cells.shapes))
            for name, cells in zip(self.names, self.columns, strict=True)
            if name in self.words and (not self.recurring or len(cells.filled) > len(self.rows) / 2)
        )

    @cached_property
    def has_lonely_rows(self) -> bool:
        """Whether other rows, too, share no cell with the rest."""
        allowed = len(self.rows) // 10 if self.is_full else 0
        return sum(all(self.seen[cell] <= 1 for cell in row) for row in self.rows) > allowed


def has_repeats(rows: Sequence[Sequence[object]]) -> bool:
    """Whether many rows have a value twice, or an empty cell before a filled one. Baskets have neither."""

    def repeats(row: Sequence[object]) -> bool:
        texts = ["" if cell is None else str(cell) for cell in row]
        while texts and is_filler(texts[-1]):
            texts.pop()
        return "" in texts or len(set(texts)) < len(texts)

    return sum(map(repeats, rows)) >= _REPEATING * max(len(rows), 1)


def _is_basket_like(sample: Sample) -> bool:
    """Whether values wander between columns, as items do. Attributes share all their values or none."""
    sets = [column.texts for column in sample.columns[:50]]
    wander = any(a & b and a != b for i, a in enumerate(sets) for b in sets[:i])
    return wander and not has_repeats(sample.rows)


def with_header(given: Opened, search: HeaderSearch | None = None) -> Opened:
    """The input, with a sheet as the table below its header."""
    if given.sheet is None:
        return given
    sample = sample_rows(given.origin, given.sheet.head, search or _first_wide_row(given.sheet.head))
    return given._replace(table=given.sheet.table(sample), sheet=None)


def _first_wide_row(rows: NumberedRows) -> HeaderSearch:
    widest = max(sum(map(bool, row)) for _, row in rows)
    return HeaderSearch(lambda sample: sum(map(bool, sample.names)) > widest / 2, is_needed=True)
