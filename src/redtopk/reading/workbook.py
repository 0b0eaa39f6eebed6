"""An Excel sheet. It may hold titles, or baskets with no header, so it takes the way of CSV text."""

import io
import logging

import fastexcel
from pyarrow import csv

from ..data.errors import InputError
from ..data.wording import option, quote, quote_all, suggest
from .parameters import Name


def sheet_as_csv(path: str, wanted: Name | None, notes: list[str]) -> io.BytesIO:
    """The sheet of this name, or number from 1; by default the first with anything in it."""
    logging.getLogger("fastexcel").setLevel(logging.ERROR)
    try:
        with open(path, "rb") as file:
            book = fastexcel.read_excel(file.read())  # from bytes, so that the name's ending does not matter
        names = book.sheet_names
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        chosen = (numbered | {name.casefold(): name for name in names}).get(str(wanted).casefold())
        if wanted is not None and chosen is None:
            raise InputError(f"{path}: there is no sheet {quote(wanted)}. {suggest(str(wanted), names, 'sheets')}")
        for name in names if wanted is None else [chosen]:
            if (sheet := book.load_sheet(name or "", header_row=None, skip_rows=0, dtypes="string")).height:
                break
        text = io.BytesIO()
        if sheet.height:
            text.write(b"sep=,\n")
            csv.write_csv(sheet.to_arrow(), text, csv.WriteOptions(include_header=False))
    except fastexcel.FastExcelError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path}: cannot read it as a workbook ({cause}). If it is a zip archive, unpack it") from None
    if wanted is None and len(names) > 1:
        notes.append(f"read the sheet {quote(name)} of {quote_all(names)}; {option('sheet')} chooses another")
    text.seek(0)
    return text
