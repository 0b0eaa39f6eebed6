"""Files, folders, zip archives or a stream, as blocks of numbered lines."""

import io
import os
import re
import stat
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from itertools import chain, compress, islice, pairwise
from typing import IO, Any, NamedTuple

import numpy as np

from ...data.errors import EmptyInputError, InputError, Origin
from ...data.monitor import Monitor
from ...data.wording import option, quote, quote_all, setting
from ..columns.sample import SAMPLE_ROWS

MAX_LINE = 10_000_000  # characters
BLOCK = 1 << 17
PLAIN = (".dat", ".txt", ".csv", ".tsv")  # never compressed, so spared xopen's import: a tenth of a short run
COMMENT = rb"#[ #\n]"
JSON = r'\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:|\[\s*(\[\s*)?")|\s*\[\s*(\[|\]\s*($|\[))'

_DOCUMENT = rf"{JSON}|\s*<(\?xml|log\b)"  # on one line, these are ordinary files
_XML_ENCODING = r"""<\?xml[^>]*encoding=["'](?!(?i:utf))([\w.-]+)"""
_CONTENT = re.compile(rb"\n(?!%s)[^\S\n]*\S" % COMMENT)
_PART = r"(?i)(.*[/\\])?part[-._][^/\\]*$"
_DATA = r".*\.(parquet|[ct]sv(\.\w+)?)$"
_NO_DATA = r"(^|/)(_(?![^/]*\.[ct]sv$)|\.[^./])|/$"  # in a zip archive: `__MACOSX/`, `_SUCCESS`, `.DS_Store`
# `# of visits,region`, above rows that are as wide and start with a number.
_COUNT_HEADER = re.compile(rb'(# [^\W\d][^,;\t"\n]*)(([,;\t])[^\d\s].*\n)(?=(\d[\d.]*\3.*\n))')
_DATABASES = {  # how the file starts, and the command that prints a query as CSV
    "SQLite": ("SQLite format 3\0", "sqlite3 -csv -header"),
    "DuckDB": ("(?s).{1,8}DUCK.{1,2}\0\0", "duckdb -csv"),
}
VERSIONED = (
    "its files also hold deleted rows. Export its current rows as Parquet, "
    "or load it with its own reader and give redtopk the data frame"
)


class Block(NamedTuple):
    data: bytes  # whole lines of UTF-8, each ending in "\n"
    numbers: np.ndarray

    def lines(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]

    def join(self, other: "Block") -> "Block":
        return Block(self.data + other.data, np.concatenate([self.numbers, other.numbers]))

    def has(self, start: bytes) -> bool:
        """Whether some line starts with a match of this expression."""
        return bool(re.match(start, self.data) or re.search(b"\n(?:%s)" % start, self.data))

    def without(self, start: bytes) -> "Block":
        if not self.has(start):
            return self
        lines = self.data.splitlines(keepends=True)
        kept = [not match for match in map(re.compile(start).match, lines)]
        return Block(b"".join(compress(lines, kept)), self.numbers[kept])

    def without_comments(self) -> "Block":
        return self.without(COMMENT) if b"#" in self.data else self


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def each_given(inputs: list[Any]) -> list[Any]:
    """The inputs, with each of several files on its own."""
    return [file for value in inputs for file in (value if are_paths(value) else [value])]


def are_paths(value: object) -> bool:
    """Whether it lists files, and not baskets."""
    if not isinstance(value, list | tuple) or not value or not all(map(is_path, value)):
        return False
    return any(isinstance(path, os.PathLike) for path in value) or all(map(os.path.isfile, value))


def is_file(value: object) -> bool:
    return is_path(value) or hasattr(value, "readline") or are_paths(value)


def file_name(file: Any, default: str = "stream") -> str:
    if are_paths(file):
        return f"{file_name(file[0])} and {len(file) - 1} more" if len(file) > 1 else file_name(file[0])
    if not is_path(file):
        return str(getattr(file, "name", default)) if is_file(file) else default
    return "standard input" if os.fspath(file) == "-" else os.fspath(file)


def parts_of(file: Any) -> list[Any]:
    """The files themselves, or a folder's data files: not Spark's `_SUCCESS` or `.crc`."""
    if are_paths(file):
        return [part for path in file for part in parts_of(path)]
    if not is_path(file) or os.fspath(file) == "-":
        return [file]
    try:
        if not stat.S_ISDIR(os.stat(file).st_mode):
            return [file]
    except OSError as error:
        raise InputError(f"cannot read {file_name(file)}: {error.strerror}") from None
    parts = []
    for folder, subfolders, names in os.walk(file):
        if {"_delta_log", ".hoodie"} & {*subfolders} or any(name.endswith(".metadata.json") for name in names):
            raise InputError(f"{file_name(file)} holds a Delta, Hudi or Iceberg table, and {VERSIONED}")
        subfolders[:] = [name for name in subfolders if name[0] not in "._"]
        parts += [os.path.join(folder, name) for name in names if name[0] not in "._"]
    if not parts or not all(re.match(f"{_PART}|{_DATA}", part) for part in parts):
        raise InputError(f"{file_name(file)} is a folder, and not one of only CSV, Parquet or part-* files")
    return sorted(parts)


def notes_on_skipped(file: Any) -> list[str]:
    """A note on the files in a folder that hold data by their ending, and that `parts_of` passes over."""
    folders = [path for path in each_given([file]) if is_path(path)]
    names = [name for folder in folders for _, _, names in os.walk(folder) for name in names]
    skipped = sorted(name for name in names if re.match(f"_{_DATA}", name))
    return [f"skipped {quote_all(skipped)}; to read a file in a folder, drop the _ from its name"] if skipped else []


def zipped(part: Any) -> list[str]:
    """The data files in a zip archive. A workbook is none."""
    if not is_path(part) or os.fspath(part).endswith(PLAIN) or not os.path.isfile(part):
        return []
    from zipfile import BadZipFile, ZipFile

    with suppress(BadZipFile, OSError), ZipFile(part) as archive:
        if not {"[Content_Types].xml", "mimetype"} & {*archive.namelist()}:
            names = sorted(name for name in archive.namelist() if not re.search(_NO_DATA, name))
            if len({os.path.splitext(name)[1].lower() for name in names}) != 1:
                raise InputError(f"{file_name(part)} needs to hold files of one kind; unpack it, and name the data")
            return names
    return []


class Source:
    """Reads once, front to back, so that a pipe will do."""

    def __init__(self, parts: list[Any], origin: Origin, encoding: str, monitor: Monitor, option: str) -> None:
        """`option` is the one that names the encoding."""
        self.origin = origin
        self.blank_on_top = 0  # blank lines above `start`, which are not kept
        self.is_terminated = True  # whether the last line read had its newline
        self._encoding = encoding
        self._option = option
        self._monitor = monitor
        self._line = 0
        self._size = BLOCK
        self._held: list[Block] = []  # read, but no part of `start`
        self._blocks = self._read(parts)

    def close(self) -> None:
        self._blocks.close()

    @cached_property
    def start(self) -> Block:
        """The first block with anything in it, lengthened if its lines are few."""
        for start in self._blocks:
            if not start.data.isspace() and _CONTENT.search(b"\n" + start.data):
                while len(start.numbers) < 30 and len(start.data) < MAX_LINE and (more := next(self._blocks, None)):
                    name = dict(self.origin.parts).get(int(more.numbers[0]) - 1, "part-")
                    if not re.match(_PART, name) and not start.data.startswith(more.data.partition(b"\n")[0]):
                        self._held.append(more)  # another file's header would pass for a row
                        break
                    start = start.join(more)
                top = _COUNT_HEADER.match(start.data)
                if top and top[2].count(top[3]) == top[4].count(top[3]):
                    return Block(b'"%s"' % top[1] + start.data[top.end(1) :], start.numbers)
                return start
            self.blank_on_top += len(start.without_comments().numbers)
        raise EmptyInputError(f"{self.origin.name}: the file is empty")

    @cached_property
    def head(self) -> list[tuple[int, str]]:
        """The first lines that are not blank or comments, with their numbers."""
        start = self.start.without_comments()
        lines = zip(start.numbers, io.BytesIO(start.data), strict=True)
        return list(islice(((int(number), line[:-1].decode()) for number, line in lines if line.strip()), SAMPLE_ROWS))

    def read_ahead(self) -> list[Block]:
        """Everything below `start`, which `blocks` will still give."""
        self._held += self._blocks
        return self._held

    def blocks(self, after: int = 0, larger: int = 1) -> Iterator[Block]:
        """Everything below line `after`, in blocks so many times `larger` than usual."""
        skipped = int(np.searchsorted(self.start.numbers, after, "right"))
        self._size = BLOCK * larger
        first = Block(self.start.data.split(b"\n", skipped)[-1], self.start.numbers[skipped:])
        blocks = chain([first] if first.data else [], self._held, self._blocks)
        header = self.start.data.split(b"\n", skipped)[skipped - 1].decode()
        return (rest for block in blocks if (rest := self._below(header, block)).data) if skipped else blocks

    def _below(self, header: str, block: Block) -> Block:
        """The block less the titles and header of each file that starts in it. Only a `part-*` file may have none."""
        first, names = int(block.numbers[0]) - 1, _names(header)
        starts = [(n - first, name) for n, name in dict(self.origin.parts).items() if first <= n < block.numbers[-1]]
        if not starts:
            return block
        lines = block.data.splitlines(keepends=True)
        kept = np.ones(len(block.numbers), bool)
        for (start, name), (stop, _) in pairwise([*starts, (len(lines), "")]):
            top = [_names(line.decode()) for line in lines[start:stop][:50]]
            if names in top:
                kept[start : start + top.index(names) + 1] = False
            elif any(top) and (not re.match(_PART, name) or {*names[::2]} & {*top[0]} - {""}):
                cause = f"files that are read as one need the same header, in the same order: {quote(header)}"
                raise self.origin.error(first + start + 1, cause)
        return Block(b"".join(compress(lines, kept)), block.numbers[kept])

    def _read(self, parts: list[Any]) -> Generator[Block, None, None]:
        members = [(file, member) for file in parts for member in zipped(file) or [""]]
        separate = [file for file, member in members if not re.match(_PART, member or file_name(file))]
        self.origin.has_separate_files = len(separate) > 1
        for part, member in members:
            name = file_name(part, self.origin.name)
            self.origin.parts.append((self._line, f"{name}/{member}" if member else name))
            self._monitor.progress(f"Reading {self.origin.name}", self._line)
            for text, rest in self._texts(part, member):
                yield self._check(text + rest, len(rest))
                self._monitor.progress(f"Reading {self.origin.name}", self._line)

    def _texts(self, part: Any, member: str) -> Iterator[tuple[str, str]]:
        """Pieces of text, each with the rest of its last line."""
        try:
            with self._open(part, member) as stream:
                text = stream.read(self._size).removeprefix("\ufeff")
                limit = -1 if re.match(_DOCUMENT, text) else MAX_LINE + 1
                is_default = self._encoding == "utf-8" and not hasattr(part, "encoding")
                declared = re.match(_XML_ENCODING, text) if is_default else None
                while text:
                    rest = stream.readline(limit)
                    if declared:
                        text = (text + rest).encode("utf-8", "surrogateescape").decode(declared[1])
                        rest = ""
                    yield text, rest
                    text = stream.read(self._size)
        except UnicodeError:
            raise self._undecodable(None) from None
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            raise InputError(f"cannot read {file_name(part)}: {getattr(error, 'strerror', None) or error}") from None

    def _open(self, part: Any, member: str) -> AbstractContextManager[IO[str]]:
        if hasattr(part, "encoding"):
            return nullcontext(part)
        # Bytes that do not decode are kept as surrogates, so that `_check` can name their line.
        if member:
            from zipfile import ZipFile

            with ZipFile(part) as archive:
                return io.TextIOWrapper(archive.open(member), self._encoding, "surrogateescape")
        if is_path(part) and os.fspath(part).endswith(PLAIN):
            return open(part, encoding=self._encoding, errors="surrogateescape")
        from xopen import xopen

        part = part if is_path(part) else io.BufferedReader(_Borrowed(part))
        return xopen(part, "rt", threads=0, encoding=self._encoding, errors="surrogateescape")

    def _check(self, text: str, overrun: int) -> Block:
        def line_at(position: int) -> int:
            return self._line + text.count("\n", 0, position) + 1

        if "\r" in text:  # from a stream that the caller opened
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.is_terminated = text.endswith("\n")
        if not self.is_terminated:
            text += "\n"
        if "\0" in text:
            for name, (start, client) in _DATABASES.items():
                if re.match(start, text):
                    query = f"{client} FILE 'SELECT * FROM orders' | redtopk ... -t -"
                    raise self.origin.error(None, f"this is a {name} database; pipe a query in, as in {query}")
            cause = (
                f"a NUL byte: this is a binary file, or UTF-16 text that needs {setting(**{self._option: 'utf-16'})}"
            )
            if text.startswith(("PK\x03\x04", "PAR1", "\udcd0\udccf")):
                cause = "a workbook or Parquet cannot be piped, compressed or among other files; give its path"
            raise self.origin.error(line_at(text.index("\0")), cause)
        last = text.rfind("\n", 0, -1) + 1
        if len(text) - last - 1 > MAX_LINE and overrun <= MAX_LINE + 1 and not re.match(_DOCUMENT, text):
            raise self.origin.error(line_at(last), f"the line is longer than the limit of {MAX_LINE:,} characters")
        try:
            # Files that were joined with `cat` have a byte-order mark at each seam.
            data = (text.replace("\n\ufeff", "\n") if "\ufeff" in text else text).encode()
        except UnicodeEncodeError as error:
            raise self._undecodable(line_at(error.start)) from None
        first = self._line + 1
        self._line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
        return Block(data, np.arange(first, self._line + 1))

    def _undecodable(self, line: int | None) -> InputError:
        cause = f"this is not {self._encoding.upper()} text. Find out which encoding it was saved in, and name that "
        cause += f"with {option(self._option)}: a wrong one can garble the names without an error"
        return self.origin.error(line, cause)


def _names(header: str) -> list[str]:
    return re.split(r" *([,;|\t]) *", header.replace('"', "").strip().rstrip(",;")) if header.strip() else []


class _Borrowed(io.RawIOBase):
    """A caller's binary stream, which stays open and is known by its content, not its name."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
