"""Checks before a workbook is loaded, since a small file can fill memory.

Calamine holds a sheet as a full rectangle, with a copy of a shared text in each cell.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from struct import unpack_from
from typing import IO
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import numpy as np

from ...data.errors import Origin

MAX_UNPACKED = 10**9  # bytes
MAX_SPAN = 5_000_000  # cells up to the last row and column, and 50 more for each filled one
MAX_TEXT = 10**8  # bytes of text in a sheet, beyond its own size

# The column and row of a cell in an .xlsx. Calamine drops one with only a style: `<c .../>` or `<c ...></c>`.
_FILLED = rb"""\sr\s*=\s*["']([A-Za-z]{1,3})(\d+)["'][^>/]*>(?!\s*</)"""

# The kinds of record in an .xls, as [MS-XLS] numbers them.
_EOF, _FILE_PASS, _CONTINUE, _MUL_RK, _SST, _LABEL_SST = 0x0A, 0x2F, 0x3C, 0xBD, 0xFC, 0xFD
_CELLS = {0x06, 0xD6, 0x203, 0x204, 0x205, 0x27E, _MUL_RK, _LABEL_SST}  # each starts with its row and column


def check_unpacked(archive: ZipFile, origin: Origin) -> None:
    if sum(member.file_size for member in archive.filelist) > MAX_UNPACKED:
        raise origin.error(None, f"it unpacks to more than the limit of {MAX_UNPACKED:,} bytes; save it as CSV")


def check_xlsx(archive: ZipFile, place: int, origin: Origin) -> None:
    """Check the sheet at this place."""
    members = {name.lower(): name for name in archive.namelist()}
    sheet = fromstring(archive.read("xl/workbook.xml")).findall("{*}sheets/{*}sheet")[place]
    link = next(value for name, value in sheet.items() if name.endswith("}id"))
    target = {r.get("Id"): r.attrib["Target"] for r in fromstring(archive.read("xl/_rels/workbook.xml.rels"))}[link]
    xml = archive.read(members["xl/" + target.lower().lstrip("/").removeprefix("xl/")])
    if cells := re.findall(_FILLED, xml):
        right = max({column.upper() for column, _ in cells}, key=lambda letters: (len(letters), letters))
        width = sum((letter - 64) * 26**power for power, letter in enumerate(right[::-1]))
        height = max(int(row) for _, row in cells)
        _check_span([(width, height)], len(cells), origin)
    if shared := members.get("xl/sharedstrings.xml"):
        sizes = list(map(len, re.split(rb"</(?:\w+:)?si>|<si/>", archive.read(shared))))
        used = np.array(re.findall(rb"""t\s*=\s*["']s["'][^>]*>\s*<[\w:]+>(\d{1,9})""", xml), "S9").astype(int)
        _check_text(sizes, used, len(xml), origin)


def check_xls(file: IO[bytes], origin: Origin) -> None:
    """Check all its sheets together, since they are loaded together."""
    from olefile import OleFileIO

    try:
        container = OleFileIO(file)
        data = b"".join(container.openstream(name).read() for name in ("Workbook", "Book") if container.exists(name))
    except (OSError, ValueError) as error:
        raise origin.error(None, f"cannot read it as a workbook ({error})") from None
    spans, used, shared, filled, width, height, last_kind = [], [], [], 0, 0, 0, 0
    for kind, record in _records(data):
        last_kind = last_kind if kind == _CONTINUE else kind
        if kind in _CELLS:
            row, first = unpack_from("<HH", record)
            last = int.from_bytes(record[-2:], "little") if kind == _MUL_RK else first  # a run of numbers
            filled = filled + last - first + 1
            width = max(width, last + 1)
            height = max(height, row + 1)
            if kind == _LABEL_SST:
                used.append(unpack_from("<I", record, 6)[0])
        elif kind == _EOF:
            spans.append((width, height))
            width = height = 0
        elif last_kind == _SST:
            shared.append(record)
        elif kind == _FILE_PASS:  # the rest is encrypted, and Calamine refuses it
            return
    _check_span([*spans, (width, height)], filled, origin)
    _check_text([*_text_sizes(shared), 0], np.array(used, int), len(data), origin)


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position + 4 <= len(data):
        kind, size = unpack_from("<HH", data, position)
        position += 4 + size
        yield kind, data[position - size : position]


def _text_sizes(records: list[bytes]) -> Iterator[int]:
    """The length of each shared text of an .xls. One that goes on in the next record repeats its flags there."""
    data, ends, position = b"".join(records), list(accumulate(map(len, records))), 8
    while position + 3 <= len(data):
        left, flags = unpack_from("<HB", data, position)
        yield left
        position, trailing = position + 3, 0
        for flag, layout, size, bytes_each in ((8, "<H", 2, 4), (4, "<I", 4, 1)):  # runs of fonts; phonetics
            if flags & flag:
                trailing += bytes_each * unpack_from(layout, data, position)[0]
                position += size
        while True:
            bytes_each = 2 if flags & 1 else 1
            here = min(left, (ends[bisect_left(ends, position)] - position) // bytes_each)
            position, left = position + here * bytes_each, left - here
            if not left:
                break
            flags, position = data[position], position + 1
        position += trailing


def _check_span(spans: list[tuple[int, int]], filled: int, origin: Origin) -> None:
    """`spans` has the width and the height of each sheet."""
    limit = MAX_SPAN + 50 * filled
    if sum(width * height for width, height in spans) > limit:
        from xlsxwriter.utility import xl_col_to_name

        width, height = max(spans, key=lambda span: span[0] * span[1])
        cause = (
            f"a sheet reaches column {xl_col_to_name(width - 1)} and row {height}, past the limit of {limit:,} cells"
        )
        raise origin.error(None, f"{cause}; delete the stray cells there")


def _check_text(sizes: Sequence[int], used: np.ndarray, own_size: int, origin: Origin) -> None:
    limit = MAX_TEXT + own_size
    if np.take(sizes, used, mode="clip").sum() > limit:
        raise origin.error(None, f"the text in its cells is past the limit of {limit:,} bytes; delete its long texts")
