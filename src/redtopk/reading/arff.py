"""Weka's ARFF, through SciPy."""

import io
from html import unescape

import numpy as np
import pyarrow as pa
from scipy.io import arff

from .source import Source
from .table import Table, arrow_table


def arff_table(source: Source) -> Table:
    # SciPy keeps nominal values as ASCII bytes.
    text = b"".join(block.data for block in source.blocks()).decode().replace("&", "&amp;")
    stream = io.StringIO(text.encode("ascii", "xmlcharrefreplace").decode())
    try:
        rows, _ = arff.loadarff(stream)
    except (arff.ArffError, ValueError, NotImplementedError, IndexError, StopIteration) as error:
        line = int(source.start.numbers[0]) + stream.getvalue().count("\n", 0, max(stream.tell() - 1, 0))
        raise source.origin.error(line, f"cannot read it as ARFF: {error or 'it ends early'}") from None

    def column(cells: np.ndarray) -> pa.Array:
        if cells.dtype.kind != "S":
            return pa.array(cells, from_pandas=True)
        values, codes = np.unique(cells, return_inverse=True)
        return pa.array([unescape(value.decode()) for value in values], pa.string()).take(codes)

    columns = pa.table({unescape(name): column(rows[name]) for name in rows.dtype.names})
    source.origin.unit = "row"
    table = arrow_table(source.origin, "ARFF", [(np.arange(len(rows)) + 1, columns)])
    table.sample.is_attributes = True
    return table
