"""Notes add up over the parts of an input."""

from redtopk.data.notes import RowsLeftOut, added_up, worded


def test_rows_add_up_by_cause_and_text_is_said_once():
    first = ["took 'n' for a weight", RowsLeftOut(999, "with no 'item'")]
    second = [RowsLeftOut(1, "as returns"), RowsLeftOut(2, "with no 'item'"), "took 'n' for a weight"]
    assert worded(added_up([first, second])) == [
        "left out 1,001 rows with no 'item'",
        "left out 1 row as returns",
        "took 'n' for a weight",
    ]
