"""`redtopk apply`: saved picks and new rows in, those rows with their flags out."""

import codecs
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from .. import api
from ..data.errors import InputError, UsageError
from ..data.wording import printable, quote
from ..loading import check_inputs
from ..options import Run
from ..output import flagged, format_of
from ..output.files import write_file
from ..reading.files.source import file_name
from ..reading.parameters import TransactionOptions
from ..saved.marking import Marked, Marker
from .outputs import check_output
from .progress import TerminalMonitor
from .streams import emit, tell

_NAME = r"(?i)\.(\w+?)(\.(?:gz|bz2|xz|zst))?$"


def write_flagged(patterns: str = "-", transactions: tuple[str, ...] = (), output: str = "-", **options: Any) -> None:
    if not transactions:
        raise click.UsageError("Missing option '-t' / '--transactions'.")
    if patterns == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise click.UsageError("Give the saved picks with -i or through a pipe.")
    format, data = _format_of(output), transactions[0] if len(transactions) == 1 else list(map(Path, transactions))
    if output != "-":
        check_output("-o", output, [patterns, *transactions, *filter(None, [options.get("catalog")])])
    check_inputs(patterns, data, TransactionOptions(**options), Run())
    marker = api.load(patterns, **options)
    with TerminalMonitor(verbose=False) as monitor:
        marked = marker.mark(data, monitor)
    content = _render(marked, marker, format, file_name(data))
    for note in marked.notes:
        tell(f"note: {note.with_flags}")
    if output != "-":
        # Without a byte-order mark, Excel reads any name beyond ASCII in the wrong encoding.
        write_file(output, content if format == "parquet" or content.isascii() else codecs.BOM_UTF8 + content)
    elif sys.stdout is not None and sys.stdout.isatty():  # which would obey an escape in a cell
        emit("\n".join(map(printable, content.decode().split("\n"))))
    else:
        emit(content)


def _format_of(path: str) -> str:
    match = re.search(_NAME, os.path.basename(path))
    extension = match[1].lower() if match else "csv"
    if extension in ("parquet", "pq") and match and not match[2]:
        return "parquet"
    if extension != "tsv":
        try:
            is_csv = format_of(path, None) in ("csv", "text")
        except UsageError:
            is_csv = False
        if not is_csv:
            raise UsageError(f"cannot write {path}: apply writes .csv, .tsv and .parquet")
    return "tsv" if extension == "tsv" else "csv"


def _render(marked: Marked, marker: Marker, format: str, source: str) -> bytes:
    separator = ","
    if marked.rows:
        sample, batches = marked.rows
        titles = replace(sample).titles  # its own, where the picks spell some otherwise
        names = titles if format == "parquet" or not sample.header else list(map(str, sample.names))
        if sample.separators in (";", "|", "\t"):
            separator = sample.separators
    else:
        length = len(next(iter(marked.flags.values())))
        batches = [flagged.id_columns(marked.labels, length)] if length else []
        names = list(map(str, marked.keys)) or [marked.unit]
    for name in (name for name in names if name in marked.flags):
        raise InputError(f"{source} already has a column {quote(name)}, which is a pick's name; remove or rename it")
    added = marked.flags | marker.predictions(marked.flags, names)
    names, rows = [*names, *added], flagged.with_flags(batches, added)
    if format == "parquet":
        return flagged.as_parquet(names, rows)
    return flagged.as_csv(names, rows, "\t" if format == "tsv" else separator)
