"""`redtopk apply`: saved picks and new rows in, those rows with their flags out."""

import gc
import os
import re
import sys
from collections.abc import Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from .. import api
from ..data.errors import InputError, RedtopkError, UsageError
from ..data.monitor import Monitor
from ..data.wording import Message, printable, quote, without_advice
from ..loading import check_inputs
from ..options import Run
from ..output import flagged, format_of
from ..output.files import write_file, write_for_excel
from ..reading.files.source import file_name
from ..reading.parameters import TransactionOptions
from ..saved.marking import Marked, Marker
from .flags import apply_options
from .outputs import check_output
from .progress import TerminalMonitor
from .streams import emit, tell

_NAME = r"(?i)\.(\w+?)(\.(?:gz|bz2|xz|zst))?$"
_MOST_PICKS = 5000


def write_flagged(**values: Any) -> None:
    """The messages come from the readers that `mine` uses, so they lose the advice that only it can follow."""
    flags = {flag for option in apply_options() for flag in option.opts}
    try:
        notes = _write(**values)
    except RedtopkError as error:
        raise type(error)(without_advice(error.message.neutral, flags)) from None
    for note in notes:
        tell(f"note: {Message(without_advice(note.neutral, flags)).with_flags}")


def _write(patterns: str = "-", transactions: tuple[str, ...] = (), output: str = "-", **options: Any) -> list[Message]:
    if not transactions:
        raise click.UsageError("Missing option '-t' / '--transactions'.")
    if patterns == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise click.UsageError("Give the saved picks with -i or through a pipe.")
    format, data = _format_of(output), transactions[0] if len(transactions) == 1 else list(map(Path, transactions))
    if output != "-":
        check_output("-o", output, [patterns, *transactions, *filter(None, [options.get("catalog")])])
    check_inputs(patterns, data, TransactionOptions(**options), Run())
    marker = api.load(patterns, **options)
    if len(marker.marks) > _MOST_PICKS:
        raise InputError(
            f"{file_name(patterns)} has {len(marker.marks):,} picks, and apply writes a column for at most "
            f"{_MOST_PICKS:,}; mine fewer, or for partners save them as CSV and join that to the orders"
        )
    notes = list[Message]()
    is_shown = output == "-" and sys.stdout is not None and sys.stdout.isatty()

    def parts() -> Iterator[flagged.Part]:
        for number, marked in enumerate(stream):
            if number:
                gc.collect(0)  # the command seldom does, and each part's index is a cycle
            notes[:] = marked.notes
            yield _part(marked, marker, format, file_name(data))

    progress = nullcontext(Monitor()) if is_shown else TerminalMonitor(verbose=False)
    with progress as monitor, closing(marker.mark(data, monitor, streams=True)) as stream:
        if format == "parquet":
            write_file(output, flagged.as_parquet(parts()))
        elif output != "-":
            write_for_excel(output, flagged.as_csv(parts()))
        else:
            for piece in flagged.as_csv(parts()):  # a terminal would obey an escape in a cell
                emit("\n".join(map(printable, piece.decode().split("\n"))) if is_shown else piece)
    return notes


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


def _part(marked: Marked, marker: Marker, format: str, source: str) -> flagged.Part:
    separator = ","
    if marked.rows:
        sample, batches, _ = marked.rows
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
    added = marked.flags | marker.predictions(marked.flags, names, flagged.coded)
    separator = "\t" if format == "tsv" else separator
    return flagged.Part([*names, *added], flagged.with_flags(batches, added), separator, marked.is_of_sheet)
