"""A file, a folder of parts or a stream, as blocks of numbered lines."""

import os
import re
import stat
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from itertools import chain, islice
from typing import IO, Any, NamedTuple

import numpy as np

from ..errors import InputError, Origin
from ..monitor import Monitor

MAX_LINE = 10_000_000  # characters
BLOCK = 1 << 17
HEAD_LINES = 200
TITLE_ROWS = 20  # a header is among this many first lines
PLAIN = (".dat", ".txt", ".csv", ".tsv")  # never compressed, so spared xopen's import: a tenth of a short run

_COMMENT = re.compile(r"^#(?:[ #]|$)", re.MULTILINE)


class Block(NamedTuple):
    text: str  # whole lines, each ending in "\n"
    numbers: np.ndarray

    def lines(self) -> list[str]:
        return self.text.split("\n")[:-1]

    def keep(self, wanted: Sequence[bool]) -> "Block":
        text = "".join(line + "\n" for line, keep in zip(self.lines(), wanted, strict=True) if keep)
        return Block(text, self.numbers[np.array(wanted, bool)])


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_file(value: object) -> bool:
    return is_path(value) or hasattr(value, "readline")


def file_name(file: Any) -> str:
    if not is_path(file):
        return str(getattr(file, "name", "stream"))
    return "standard input" if os.fspath(file) == "-" else os.fspath(file)


def parts_of(file: Any) -> list[Any]:
    """The file itself, or a folder's data files: not Spark's `_SUCCESS` or `.crc`."""
    if not is_path(file) or os.fspath(file) == "-":
        return [file]
    try:
        if not stat.S_ISDIR(os.stat(file).st_mode):
            return [file]
    except OSError as error:
        raise InputError(f"cannot read {file_name(file)}: {error.strerror}") from None
    parts = []
    for folder, subfolders, names in os.walk(file):
        subfolders[:] = [name for name in subfolders if name[0] not in "._"]
        parts += [os.path.join(folder, name) for name in names if name[0] not in "._"]
    if not parts or not all(re.search(r"(?i)(^part[-._]|\.parquet$)", os.path.basename(part)) for part in parts):
        raise InputError(f"{file_name(file)} is a folder, and not one of part-* or Parquet files")
    return sorted(parts)


class Source:
    """Reads once, front to back, so that a pipe will do. Comments are gone, and every line ends in a newline."""

    def __init__(self, file: Any, encoding: str, monitor: Monitor, encoding_flag: str = "--encoding") -> None:
        self.origin = Origin(file_name(file))
        self._encoding = encoding
        self._encoding_flag = encoding_flag
        self._monitor = monitor
        self._line = 0
        self._blocks = self._read(parts_of(file))
        self._peeked: list[Block] = []

    def close(self) -> None:
        self._blocks.close()

    @cached_property
    def start(self) -> Block:
        """The first block with anything in it."""
        for block in self._blocks:
            self._peeked.append(block)
            if block.text.strip():
                return block
        raise self.origin.error(None, "the file is empty")

    @cached_property
    def head(self) -> list[tuple[int, str]]:
        """The first lines that are not blank, with their numbers."""
        lines = zip(self.start.numbers, (line[0][:-1] for line in re.finditer(".*\n", self.start.text)), strict=True)
        return list(islice(((int(number), line) for number, line in lines if line.strip()), HEAD_LINES))

    def blocks(self, after: int = 0) -> Iterator[Block]:
        """Everything below line `after`."""
        for block in chain(self._peeked, self._blocks):
            if len(block.numbers) and block.numbers[0] <= after:
                block = block.keep((block.numbers > after).tolist())
            if block.text:
                yield block

    def _read(self, parts: list[Any]) -> Generator[Block, None, None]:
        for part in parts:
            self.origin.parts.append((self._line, file_name(part)))
            self._monitor.progress(f"Reading {self.origin.name}", self._line)
            for text in self._texts(part):
                yield self._check(text)
                self._monitor.progress(f"Reading {self.origin.name}", self._line)

    def _texts(self, part: Any) -> Iterator[str]:
        try:
            with self._open(part) as stream:
                text = stream.read(BLOCK).removeprefix("\ufeff")
                while text:
                    yield text + stream.readline(MAX_LINE + 1)
                    text = stream.read(BLOCK)
        except UnicodeError:
            raise self._undecodable(None) from None
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            raise InputError(f"cannot read {file_name(part)}: {getattr(error, 'strerror', None) or error}") from None

    def _open(self, part: Any) -> AbstractContextManager[IO[str]]:
        if hasattr(part, "encoding"):
            return nullcontext(part)
        # Bytes that do not decode are kept as surrogates, so that `_check` can name their line.
        if is_path(part) and os.fspath(part).endswith(PLAIN):
            return open(part, encoding=self._encoding, errors="surrogateescape")
        from xopen import xopen

        return xopen(part, "rt", threads=0, encoding=self._encoding, errors="surrogateescape")

    def _check(self, text: str) -> Block:
        def line_at(position: int) -> int:
            return self._line + text.count("\n", 0, position) + 1

        if "\r" in text:  # from a stream that the caller opened
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if not text.endswith("\n"):
            text += "\n"
        if "\0" in text:
            cause = f"a NUL byte: this is a binary file, or UTF-16 text that needs {self._encoding_flag} utf-16"
            if text.startswith("PK\x03\x04"):
                cause = "this is a zip archive or a workbook; unpack it, or save the sheet as CSV"
            elif text.startswith("PAR1"):
                cause = "Parquet cannot be read from a pipe; give its path"
            raise self.origin.error(line_at(text.index("\0")), cause)
        last = text.rfind("\n", 0, -1) + 1
        if len(text) - last - 1 > MAX_LINE:
            raise self.origin.error(line_at(last), f"the line is longer than the limit of {MAX_LINE:,} characters")
        try:
            data = text.encode()
        except UnicodeEncodeError as error:
            raise self._undecodable(line_at(error.start)) from None
        count = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        # Files that were joined with `cat` have a byte-order mark at each seam.
        block = Block(text.replace("\n\ufeff", "\n") if "\ufeff" in text else text, self._line + 1 + np.arange(count))
        self._line += int(count)
        if "#" in text and (text[0] == "#" or "\n#" in text) and _COMMENT.search(text):
            return block.keep([not _COMMENT.match(line) for line in block.lines()])
        return block

    def _undecodable(self, line: int | None) -> InputError:
        return self.origin.error(
            line,
            f"this is not {self._encoding.upper()} text. Name its encoding, "
            f"such as {self._encoding_flag} cp1252, cp932 or utf-16",
        )
