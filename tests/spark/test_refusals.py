"""What `mine` cannot do on Spark is refused before Spark starts, so these need no Spark."""

import sys

import pytest

from helpers import ROOT


@pytest.mark.parametrize(
    ("arguments", "cause", "advice"),
    [
        ("--target Product=bread", "--target does not work on Spark", "a sample on one machine"),
        ("-m mms", "on Spark, mine has only --method conditional", "FPGrowth"),
        ("--measure support", "on Spark, mine has only --method conditional", "FPGrowth"),
        ("--rules --rhs bread", "does not work on Spark", "--per-item with --rhs"),
        ("--adjust Quantity", "--adjust does not work on Spark", "--where"),
        ("--value-column UnitPrice", "--value-column does not work on Spark", "leave it out"),
    ],
)
def test_refused_with_advice(run, monkeypatch, arguments, cause, advice):
    monkeypatch.setitem(sys.modules, "pyspark.sql", None)  # starting Spark would be another error
    status, out, err = run("mine", "-t", ROOT / "data/orders.csv", "--spark", "local", *arguments.split())
    assert (status, out) == (2, "")
    assert cause in err
    assert advice in err
