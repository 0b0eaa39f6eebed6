"""Whatever has `__arrow_c_stream__` is read as the same rows in pandas are."""

import duckdb
import polars as pl
import pyarrow as pa
import pytest

from helpers import refused
from new_rows import baskets, customers, has, meets, orders
from redtopk import mine, select


class Bare:
    """Polars gives its text as views."""

    def __init__(self, frame):
        self.__arrow_c_stream__ = pl.from_pandas(frame).__arrow_c_stream__


@pytest.fixture(params=["table", "reader", "relation", "bare"])
def stream(request):
    return {
        "table": pa.table,
        "reader": lambda frame: pa.table(frame).to_reader(max_chunksize=70),
        "relation": lambda frame: duckdb.connect().from_arrow(pa.table(frame)),
        "bare": Bare,
    }[request.param]


def test_a_table(stream):
    rows, new = customers(), customers(200, 1)
    found = mine(stream(rows), 5, target="churn=yes", validate=stream(new))
    expected = mine(rows, 5, target="churn=yes", validate=new)
    assert found.render("csv") == expected.render("csv")
    flags = found.transform(stream(new), predict=True).to_pydict()
    assert [flags[pick.pattern] for pick in found] == [meets(new, pick) for pick in found]
    assert flags["predicted"] == expected.transform(new, predict=True).predicted.tolist()
    assert len(found.transform(stream(new[:0]), predict=True)) == 0


def test_an_export_and_its_patterns(stream):
    rows, patterns = baskets(), pa.table({"items": [["tea", "milk"], ["pen", "ink"]], "freq": [60, 50]})
    found = select(stream(patterns.to_pandas()), stream(orders(rows)), 2)
    flags = {pick.pattern: [has(row, pick) for row in rows] for pick in found}
    assert len(found) == 2
    assert found.transform(stream(orders(rows))).to_pydict() == {"order_id": [f"o{i}" for i in range(400)], **flags}


def test_a_stream_of_no_rows_is_refused():
    with refused("cannot read the ChunkedArray as a table"):
        mine(pa.chunked_array([["a", "b"]]))
    with refused("no transactions"):
        mine(pa.table(orders(baskets())[:0]))
