"""A web server's access log, in the common or the combined format, as a row per request."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.schema import Role
from ..columns.table import Table, arrow_table, from_texts, to_numpy
from .source import Source

# Apache's vhost_combined starts with the server's host and port. A request that is no HTTP, such as "-", has no path.
_REQUEST = (
    r"^(?:[^\s:]+:\d+ )?(?P<client>\S+) \S+ .+?\[(?P<time>[^\]]+)\] "
    r'"(?:(?P<method>[A-Z]+) (?P<path>[^ ?"]+))?(?:[^"\\]|\\.)*" (?P<status>\d{3}|-)'
)


def access_table(source: Source) -> Table:
    table = arrow_table(source.origin, "access log", _requests(source))
    table.sample.is_ordered = True
    return table._replace(declared={1: Role.TIME, 3: Role.ITEM})


def _requests(source: Source) -> Iterator[tuple[np.ndarray, pa.Table]]:
    for block in source.blocks(larger=16):
        block = block.without_comments().without(rb"[ \t]*\n")
        fields = pc.extract_regex(from_texts(block.lines()), _REQUEST)
        if fields.null_count:
            line = int(block.numbers[to_numpy(fields.is_null()).argmax()])
            raise source.origin.error(line, 'expected a request, as above: address - - [time] "GET /path" status')
        yield block.numbers, pa.Table.from_struct_array(fields)
