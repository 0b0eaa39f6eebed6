"""The one grammar of quoted cells. Rows leave in standard CSV quoting, for the tokeniser and for Arrow."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

import numpy as np

from ...data.errors import Origin
from .source import COMMENT, MAX_LINE, Block

BLANKS = " \t"
FIMI = " \t,"  # what fpgrowth accepts, in any mixture
NONE = "\x1f"  # each line is one cell
MARKS = "\t;|,"  # the less likely to be part of a name, the earlier
NAMES = {" ": "spaces", "\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}

_QUOTED = rb'"(?:[^"]|"")*+"'
_SWALLOWED = 3  # whole lines inside one cell, from which on they may be rows
_AS_WIDE = 0.9  # of those lines
_UNCLOSED = 'a quote is not closed, or text follows the closing quote; write a quote inside a quoted cell as ""'


def describe(separators: str) -> str:
    return "in one column" if separators == NONE else f"separated by {NAMES.get(separators[0], repr(separators[0]))}"


def unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell.startswith('"') else cell


def outside_quotes(octets: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.flatnonzero(octets == ord('"')), positions) & 1 == 0


def full_row(separators: str, width: int) -> bytes:
    """The expression for a row with so many cells."""
    marks = re.escape(separators).encode()
    cell = rb'(?: *"[^"]*")*+[^%s\n]*+' % marks
    return rb"%s(?:[%s]%s){%d}[%s]*\n" % (cell, marks, cell, width - 1, marks)


class Dialect:
    """`separators` is one character, or several that start with a space and all separate cells."""

    def __init__(self, separators: str, row: bytes = b"", are_items: bool = False) -> None:
        """A line that starts like a comment is none if it matches `row`."""
        self.separators, self._are_items = separators, are_items
        self._marks = re.escape(separators).encode()
        self._comment = b"(?=#)(?!%s)%s" % (row, COMMENT) if row else COMMENT

    def rows(self, blocks: Iterable[Block], origin: Origin, whole: bool = True) -> Iterator[Block]:
        """Blocks of whole rows without comments, numbered by the line where each row starts."""
        open_row = None
        for block in blocks:
            block, open_row = open_row.join(block) if open_row else block, None
            if b'"' not in block.data:
                yield block.without(self._comment) if b"#" in block.data else block
            elif (starts := self._row_starts(block)) is not None:
                self._check_long_rows(block, block.numbers[starts], origin)
                yield Block(block.data, block.numbers[starts])
            else:
                rows, open_row = self._standardise(block, origin)
                self._check_long_rows(block, rows.numbers, origin)
                yield rows
        if open_row and whole:
            raise origin.error(int(open_row.numbers[0]), _UNCLOSED)

    def split(self, block: Block) -> Iterator[list[str]]:
        """The trimmed cells of each row. This makes Python objects, so it is for samples and for odd rows."""
        marks, row, is_spaced = self._marks.decode(), [], self.separators[0] == " "
        if b'"' not in block.data:
            for line in io.StringIO(block.data.decode(), newline="\n"):
                yield [cell.strip() for cell in re.split(f"[{marks}]", line[:-1]) if cell or not is_spaced]
            return
        for cell in re.finditer(rf'({_QUOTED.decode()}|[^{marks}\n"]*)([{marks}\n])', block.data.decode()):
            if cell[1] or not is_spaced:
                row.append(unquote(cell[1]).strip())
            if cell[2] == "\n":
                yield row
                row = []

    def _check_long_rows(self, block: Block, starts: np.ndarray, origin: Origin) -> None:
        """Refuse a stray quote that another closes by chance, as `pizza 12"` does, so that rows would vanish."""
        if len(block.numbers) - len(starts) < _SWALLOWED:
            return
        edges = np.append(block.numbers.searchsorted(starts), len(block.numbers))
        long_rows = np.flatnonzero(np.diff(edges) > _SWALLOWED).tolist()
        lines = block.data.split(b"\n") if long_rows else []
        for row in long_rows:
            first, *rest = lines[edges[row] : edges[row + 1]]
            inside = list(takewhile(lambda line: b'"' not in line, rest))
            if first.count(b'"') % 2 and _SWALLOWED <= len(inside) < len(rest) and self._are_rows(inside, first):
                cause = f"a quote opens here and closes only {len(inside) + 1:,} lines below, with rows in between"
                raise origin.error(int(starts[row]), f"{cause}; close it on this line, or remove it")

    def _are_rows(self, lines: list[bytes], like: bytes) -> bool:
        """Whether the lines inside a cell are baskets, or as wide as this row. In prose a space follows a comma."""
        width, *widths = (len(re.findall(b"[%s](?! )" % self._marks, line)) for line in (like, *lines))
        return self._are_items or (width > 0 and widths.count(width) >= _AS_WIDE * len(widths))

    def _join(self, cells: Iterable[str]) -> bytes:
        return (self.separators[0].join('"' + cell.replace('"', '""') + '"' for cell in cells) + "\n").encode()

    def _row_starts(self, block: Block) -> np.ndarray | None:
        """Which lines start a row, if the quoting is standard: every quote opens a cell, closes it, or is doubled."""
        octets = np.frombuffer(block.data, np.uint8)
        quotes = np.flatnonzero(octets == ord('"'))
        is_edge = np.zeros(256, bool)
        is_edge[list(f'{self.separators}"\n'.encode())] = True
        neighbours = np.concatenate([octets[quotes[::2] - 1], octets[quotes[1::2] + 1]])
        if len(quotes) % 2 or not is_edge[neighbours].all() or (b"#" in block.data and block.has(self._comment)):
            return None
        if np.minimum.reduceat(octets, quotes)[::2].min() > ord("\n"):  # no quoted cell spans lines
            return np.ones(len(block.numbers), bool)
        return np.append(True, np.searchsorted(quotes, np.flatnonzero(octets == ord("\n"))[:-1]) & 1 == 0)

    def _standardise(self, block: Block, origin: Origin) -> tuple[Block, Block | None]:
        """The rows rewritten, and the last one apart if its quote is still open."""
        data, marks = block.data, self._marks
        cell = rb'(?:"(?:[^"\n]|"")*+"|[^%s\n"]*+)' % marks
        standard = re.compile(rb'(?:(?!%s)(?:[^"\n]*+|%s(?:[%s]%s)*+)\n)*+' % (self._comment, cell, marks, cell))
        rows, numbers, position, line = [], [block.numbers[:0]], 0, 0
        while position < len(data):
            end = standard.match(data, position).end()  # type: ignore[union-attr]
            if end > position:
                rows.append(data[position:end])
                numbers.append(block.numbers[line : line + rows[-1].count(b"\n")])
            elif re.compile(self._comment).match(data, position):
                end = data.index(b"\n", position) + 1
            else:
                cells, end = self._odd_row(data, position)
                if cells is None and end == len(data) and end - position <= MAX_LINE:
                    return Block(b"".join(rows), np.concatenate(numbers)), Block(data[position:], block.numbers[line:])
                if cells is None:
                    raise origin.error(int(block.numbers[line]), _UNCLOSED)
                rows.append(self._join(cells))
                numbers.append(block.numbers[line : line + 1])
            line += data.count(b"\n", position, end)
            position = end
        return Block(b"".join(rows), np.concatenate(numbers)), None

    def _odd_row(self, data: bytes, position: int) -> tuple[list[str] | None, int]:
        """The cells of a row in another dialect, or of several lines, and where reading it stopped."""
        marks, spaced = self._marks, self.separators[0] == " "
        end = data.index(b"\n", position) + 1
        line = data[position:end]
        # R's write.table escapes a quote with a backslash.
        if b'\\"' in line and (cells := self._loose_row(line.replace(b'\\"', b'""'), 0)[0]):
            return cells, end
        # arules quotes every item of a basket, and escapes nothing.
        items = re.split(b'"[%s]"' % marks, line[1:-2])
        is_split = not re.search(b'[%s]"' % marks if spaced else b'[%s]"|"[%s]' % (marks, marks), b"\n".join(items))
        if re.fullmatch(rb'".+"\n', line) and is_split and (len(items) > 1 or b'"' in items[0].replace(b'""', b"")):
            return [item.decode() for item in items], end
        return self._loose_row(data, position)

    def _loose_row(self, data: bytes, position: int) -> tuple[list[str] | None, int]:
        """Spaces may surround a quoted cell, and a quote inside an unquoted one is text, as in `12"`."""
        marks, pad = self._marks, b"" if self.separators[0] == " " else b" *"
        cell = re.compile(rb'(?:%s(%s)%s|(?!%s")([^%s\n]*))([%s\n])' % (pad, _QUOTED, pad, pad, marks, marks))
        cells = []
        while match := cell.match(data, position):
            if match[1] or match[2] or pad:
                cells.append(unquote(match[1].decode()) if match[1] else match[2].decode())
            position = match.end()
            if match[3] == b"\n":
                return cells, position
        return None, re.compile(rb' *"(?:[^"]|"")*+').match(data, position).end()  # type: ignore[union-attr]
