"""The one header finder: which of a text's first rows names the columns, if any."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice

from ..data.errors import Origin
from ..data.wording import plural, quote
from .cells import as_number, is_filler, truth
from .quoting import Dialect
from .sample import Sample, key, rows_to_sample, shape
from .separators import EXCEL_HINT, find_separators
from .source import Source

TITLE_ROWS = 20  # a header is among this many first rows
_ORANGE_TYPE = r"[cdst]|continuous|discrete|string|time|text|basket"
_ORANGE_FLAG = r"([cmiw]|class|meta|ignore|weight|\S+=\S+| )*"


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
    gapped = None  # such as `Sales,,March`: a header with an unnamed column, unless the next row is a sure one
    for place, header in enumerate(rows[:TITLE_ROWS]):
        if gapped and gapped.skip < lines[place - 1]:
            break
        if place and not wants and not _can_be_title(rows[place - 1], header):
            continue
        below = [(line, row) for line, row in found[place + 1 :] if row != header]  # joined files repeat their header
        if (gapped or not wants) and _is_among_data(header, rows[:place], [row for _, row in below]):
            continue
        described = _orange_rows(header, below) if separators == "\t" else 0
        last, below = below[described - 1][0] if described else lines[place], below[described:]
        sample = Sample(origin, header, [row for _, row in below], separators=separators, skip=last, top=skip)
        sample.lines = [line for line, _ in below]
        sample.notes += ["skipped Orange's types and flags below the header"] * bool(described)
        # R writes no name for its column of row names.
        if below and 5 * len({row[0] for row in sample.rows if _width(row) == _width(header) + 1}) > 4 * len(below):
            sample.header, sample.index = ["", *header[: _width(header)]], (0,)
        verdict = "sure" if knows(sample) else _Candidate(sample, rows[:place], wants).verdict() if guess else "no"
        if verdict == "sure" or (verdict == "maybe" and not gapped):
            sample.is_header_sure = verdict == "sure"
            if place:
                sample.notes.append(
                    f"skipped {plural(place, 'row')} above the header: {quote(' '.join(rows[0]).strip())}"
                )
            if not _may_be_gapped_title(sample) or knows(sample):
                return sample
            gapped = sample
        if place >= 2 and _width(header) <= max(map(_width, rows[:place])) and not wants:
            break
    return gapped or Sample(origin, None, rows, separators=separators, lines=lines, skip=skip, top=skip)


def is_numbered(names: Sequence[object]) -> bool:
    """Whether columns are only numbered: `item1, item2, ...`, `V1, V2, ...` or pandas' `0, 1, ...`."""
    parts = [re.fullmatch(r"(item|product|article|col|column|field|var|v|x|c|)(\d{1,6})", key(name)) for name in names]
    found = [(part[1], int(part[2])) for part in parts if part]
    return bool(found) and found == [(found[0][0], min(found[0][1], 2) + i) for i in range(len(names))]


def _width(row: list[str]) -> int:
    return next((width for width in range(len(row), 0, -1) if row[width - 1]), 0)


def _can_be_title(row: list[str], header: list[str]) -> bool:
    """It is narrower than its table, or fills fewer cells."""
    return _width(row) < _width(header) or sum(map(bool, row)) < sum(map(bool, header))


def _may_be_gapped_title(sample: Sample) -> bool:
    """Whether the header has a gap that the next row fills, and no name is above numbers."""
    names = sample.names
    is_typed = any(name and cells.numbers for name, cells in zip(names, sample.columns, strict=True))
    return "" in names[1:] and not is_typed and any(_can_be_title(names, row) for row in sample.rows[:1])


def _is_among_data(header: list[str], above: list[list[str]], below: list[list[str]]) -> bool:
    """Whether its words and those above it come back as cells. One may: a column `spam` can hold `spam`."""
    words = {cell for cell in set(header).union(*above) if re.search(r"[^\W\d]", cell)}
    seen = Counter(cell for row in (header, *above, *below) for cell in words.intersection(row))
    return sum(number > 1 for number in seen.values()) > max(1, len(header) // 4)


def _orange_rows(header: list[str], below: list[tuple[int, list[str]]]) -> int:
    """How many rows describe the columns, as in Orange's `.tab`: one of types, then one of flags unless it is blank."""
    if len(below) < 3 or len(below[0][1]) != len(header):
        return 0
    (line, types), (next_line, flags) = below[:2]
    plain = [cell for cell in types if " " not in cell]  # the others list a column's values
    if not plain or not all(re.fullmatch(_ORANGE_TYPE, cell) for cell in plain):
        return 0
    if next_line > line + 1:
        return int(below[2][0] == next_line + 1)
    return 2 * (len(flags) == len(header) and all(re.fullmatch(_ORANGE_FLAG, cell) for cell in flags))


class _Candidate:
    """A row that may be the header, and the tests that tell."""

    def __init__(self, sample: Sample, titles: list[list[str]], wanted: bool) -> None:
        self.sample, self.rows, self.titles, self.wanted = sample, sample.rows, titles, wanted
        self.names = [name for name in sample.names if name]
        self.columns = [cells for name, cells in zip(sample.names, sample.columns, strict=True) if name]
        self.words = {name for name in self.names if as_number(name) is None}
        self.seen = Counter(cell for row in self.rows for cell in set(row) if cell)
        self.recurring = len(self.words & self.seen.keys())
        self.is_spaced, self.is_short = sample.separators[0] == " ", len(self.rows) < 10
        self.has_digits = bool(re.search(r"\d", "".join(self.names)))
        self.is_full = not self.is_short and all(map(all, self.rows))  # baskets seldom are

    def verdict(self) -> str:
        """That of the first test that holds."""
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
        return not self.rows or len(self.names) < 2 or 2 * flags > len(self.names)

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
        return not self.sample.is_even or 2 * len(set(names)) < len(names) or 2 * len(names) < _width(self.rows[0])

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
        """Each attribute has a few values of its own, while items go in any column."""
        few = sum(2 * len(cells.texts) <= len(cells.filled) for cells in self.columns)
        if len(self.rows) < 4 or self.has_lonely_rows or 2 * few <= len(self.names) or _is_basket_like(self.sample):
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
            if name in self.words and (not self.recurring or 2 * len(cells.filled) > len(self.rows))
        )

    @cached_property
    def has_lonely_rows(self) -> bool:
        """Whether other rows, too, share no cell with the rest."""
        return sum(all(self.seen[cell] <= 1 for cell in row) for row in self.rows) > self.is_full * len(self.rows) // 10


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
