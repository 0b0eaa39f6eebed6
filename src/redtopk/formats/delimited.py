"""Text with separators and quotes."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

import numpy as np

from ..errors import Origin, plural
from .source import MAX_LINE, Block, Source
from .table import Batch, Table

NAMES = {" ": "spaces", "\t": "tabs", ",": "commas", ";": "semicolons"}


def describe(separators: str) -> str:
    return f"separated by {NAMES.get(separators[0], repr(separators[0]))}"


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _double_quotes(line: str) -> str:
    """R's write.table escapes a quote with a backslash. That is what it is if the other quotes then pair up."""
    return line if (line.count('"') - line.count('\\"')) % 2 else line.replace('\\"', '""')


def _prepare(text: str, separators: str) -> str:
    marks = re.escape(separators)
    if '\\"' in text:
        text = "\n".join(map(_double_quotes, text.split("\n")))
    if any(other in text for other in separators[1:]):  # outside quotes, make a mixture all of one kind
        quoted = rf'(?<![^{marks}\n])"(?:[^"]|"")*+"'
        text = re.sub(f"({quoted})|[{re.escape(separators[1:])}]", lambda match: match[1] or " ", text)
    return re.sub("(?<! ) ++\n", "\n", text) if separators[0] == " " and " \n" in text else text


def split_line(line: str, separators: str) -> list[str]:
    """The trimmed cells of one line, for recognising a layout: bad quoting is left for `rows` to report."""
    if '"' not in line:
        if separators[0] == " ":
            return re.findall(f"[^{separators}]+", line)
        return [cell.strip() for cell in line.split(separators)]
    cells = next(_reader([_prepare(line + "\n", separators)], separators[0], strict=False))
    return [cell.strip() for cell in cells]


def rows(blocks: Iterator[Block], separators: str, origin: Origin) -> Iterator[tuple[np.ndarray, list[list[str]]]]:
    """The rows of each block, with the line where each starts."""
    for block in blocks:
        while True:
            found: list[list[str]] = []
            try:
                found.extend(_reader(io.StringIO(_prepare(block.text, separators)), separators[0], strict=True))
                break
            except csv.Error as error:
                # A quoted cell may run on into the next block. Doubling keeps the retries linear.
                size = len(block.text)
                while "end of data" in str(error) and len(block.text) < 2 * size and (more := next(blocks, None)):
                    block = Block(block.text + more.text, np.concatenate([block.numbers, more.numbers]))
                if len(block.text) == size:
                    line = int(block.numbers[sum(map(_height, found))])
                    cause = "a quote is not closed, or text follows the closing quote"
                    raise origin.error(line, f'{cause}; write a quote inside a quoted cell as ""') from None
        if len(found) == len(block.numbers):
            yield block.numbers, found
        else:
            heights = np.array(list(map(_height, found)))
            yield block.numbers[np.cumsum(heights) - heights], found


def _height(row: list[str]) -> int:
    return 1 + sum(cell.count("\n") for cell in row)


def _filled_width(row: list[str]) -> int:
    return next((width for width in range(len(row), 0, -1) if row[width - 1]), 0)


class TextTable(Table):
    """The table whose header is on line `header_line`."""

    def __init__(
        self,
        source: Source,
        separators: str,
        header_line: int,
        header: list[str],
        sample: Sequence[list[str]],
    ) -> None:
        # R writes no name for its column of row names.
        width = _filled_width(header)
        names = [row[0] for row in sample if _filled_width(row) == width + 1]
        self.has_index = len(set(names)) > 0.8 * len(sample)
        super().__init__(source.origin, ["", *header[:width]] if self.has_index else header, sample)
        self.description = f"table {describe(separators)}"
        self.decimal_comma = separators == ";"
        self.header_line = header_line
        self._source = source
        self._separators = separators
        self._written_header = header

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        width = len(self.header)
        for lines, found in rows(self._source.blocks(self.header_line), self._separators, self.origin):
            # The parts of a folder, and files joined with `cat`, repeat the header.
            if set(map(len, found)) != {width} or self._written_header in found:
                kept = [i for i, row in enumerate(found) if self._is_data(row, int(lines[i]), max(columns))]
                lines, found = lines[kept], [found[i] for i in kept]
            yield lines, [list(map(itemgetter(column), found)) for column in columns]

    def _is_data(self, row: list[str], line: int, last_needed: int) -> bool:
        if row == self._written_header or not "".join(row).strip():
            return False
        width = len(self.header)
        if "".join(row[width:]).strip() or len(row) <= last_needed:
            hint = "; a name with the separator in it needs quotes" if len(row) > width else ""
            raise self.origin.error(line, f"{plural(len(row), 'cell')}, where the table has {width}{hint}")
        return True
