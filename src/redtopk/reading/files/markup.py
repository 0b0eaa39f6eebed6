"""The tags of XML as arrays. Expat checks the text but calls no Python, since a call for each tag is slow."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.errors import InputError, Origin
from ..columns.column import Column
from ..columns.table import from_numpy, from_texts, to_list, to_numpy
from .source import Source

_NO_TAGS = re.compile(rb"(?s)<!--.*?-->|<\?.*?\?>|<!\[CDATA\[.*?\]\]>")
_PLAIN = r'^<\w+ key="(?P<key>[^"&\t\n]*)" value="(?P<value>[^"&\t\n]*)" ?/>'  # nearly every tag of XES


class Piece(NamedTuple):
    """Well-formed text, from the start of a file or the end of a trace."""

    data: bytes
    line: int
    depth: int  # how many elements are open before it


def refusal(origin: Origin, line: int, cause: str) -> InputError:
    return origin.error(line, f"cannot read it as XES: {cause}")


def pieces(source: Source) -> Iterator[Piece]:
    """Each file's text, cut after whole traces."""
    held, line, depth, document = list[bytes](), 0, 0, None
    for data, first, starts_file in _by_file(source):
        if starts_file or document is None:
            if document:
                document.check(b"", is_last=True)
                yield Piece(b"".join(held), line, depth)
            held, line, depth, document = [], first, 0, _Document(source.origin, first)
        document.check(data)
        before, end, rest = data.rpartition(b"</trace>")
        whole = b"".join([*held, before, end]) if end else b""
        if not whole or (b"!" in whole and whole.rfind(b"<!--") > whole.rfind(b"-->")):
            held.append(data)
            continue
        yield Piece(whole, line, depth)
        held, line, depth = [rest], line + whole.count(b"\n"), 1
    assert document
    document.check(b"", is_last=True)
    yield Piece(b"".join(held), line, depth)


def _by_file(source: Source) -> Iterator[tuple[bytes, int, bool]]:
    """The blocks, cut where a file starts, each with its first line and whether a file starts there."""
    for data, numbers in source.blocks(larger=16):
        line, starts = int(numbers[0]), {before + 1 for before, _ in source.origin.parts}
        for start in sorted(start for start in starts if line < start <= numbers[-1]):
            rest = data.split(b"\n", start - line)[-1]
            yield data[: -len(rest)], line, line in starts
            data, line = rest, start
        yield data, line, line in starts


class _Document:
    """Checks that one file is well-formed. Without a DOCTYPE there are no entities to expand."""

    def __init__(self, origin: Origin, first_line: int) -> None:
        self._origin, self._above = origin, first_line - 1
        self._parser = expat.ParserCreate("utf-8")
        self._parser.StartDoctypeDeclHandler = lambda *_: self._refuse("a DOCTYPE is not allowed; remove it")

    def check(self, data: bytes, is_last: bool = False) -> None:
        try:
            self._parser.Parse(data, is_last)
        except expat.ExpatError as error:
            self._refuse(expat.ErrorString(error.code))

    def _refuse(self, cause: str) -> None:
        raise refusal(self._origin, self._above + self._parser.CurrentLineNumber, cause)


class Tag(NamedTuple):
    name: str  # empty for an end tag
    step: int  # by which the depth changes
    attributes: dict[str, str]


def _parsed(text: str) -> Tag:
    if text.startswith("</"):
        return Tag("", -1, {})
    parser, found = expat.ParserCreate(), [Tag("", 0, {})]
    parser.StartElementHandler = lambda name, attributes: found.append(Tag(name.rpartition(":")[2], 1, attributes))
    parser.EndElementHandler = lambda _: found.append(found[-1]._replace(step=0))
    with suppress(expat.ExpatError):  # one tag is no whole document
        parser.Parse(text, True)
    return found[-1]


class Tags:
    """The tags of a piece, in order. Each distinct one is parsed once: by Arrow if it is plain, or else by expat."""

    def __init__(self, piece: Piece) -> None:
        data, self._line = piece.data, piece.line
        if b"!" in data or b"?" in data:
            data = _NO_TAGS.sub(lambda match: b"\n" * match[0].count(b"\n"), data)
        self._bytes = np.frombuffer(data, np.uint8)
        self._starts = np.flatnonzero(self._bytes == ord("<"))  # XML allows it nowhere else
        buffers = [None, pa.py_buffer(np.append(self._starts, len(data))), pa.py_buffer(data)]
        codes, texts = Column.encode(pa.Array.from_buffers(pa.large_string(), len(self._starts), buffers))
        plain = pc.extract_regex(texts, _PLAIN)
        odd = np.flatnonzero(to_numpy(plain.is_null()))
        self._parsed = list(map(_parsed, to_list(texts.take(from_numpy(odd)))))
        self._n_plain, places = len(texts), np.arange(len(texts))
        places[odd] = len(texts) + np.arange(len(odd))
        self.codes = places[codes]  # of each tag, into `keys` and `values`
        self.keys, self.values = (
            pa.concat_arrays(
                [plain.field(name).cast(pa.string()), from_texts([t.attributes.get(name, "") for t in self._parsed])]
            )
            for name in ("key", "value")
        )
        steps = self._of_each([tag.step for tag in self._parsed])
        self.depths = piece.depth + np.cumsum(steps) - steps  # how many elements are open before each tag

    def _of_each(self, of_parsed: list[int]) -> np.ndarray:
        return np.append(np.zeros(self._n_plain, np.int8), np.array(of_parsed, np.int8))[self.codes]

    def named(self, name: str) -> np.ndarray:
        return self._of_each([tag.name == name for tag in self._parsed]) > 0

    def tag(self, position: int) -> Tag:
        code = self.codes[position] - self._n_plain
        return self._parsed[code] if code >= 0 else Tag("attribute", 0, {})

    def lines(self, positions: np.ndarray) -> np.ndarray:
        return self._line + np.flatnonzero(self._bytes == ord("\n")).searchsorted(self._starts[positions])
