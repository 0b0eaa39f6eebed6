"""Periods, against pandas."""

import numpy as np
import pandas as pd
import pytest

from redtopk.data.calendar import Period

EPOCH = pd.Timestamp("1970-01-01")


def ends(period):
    return (period.start_time - EPOCH).days, (period.end_time - EPOCH).days


@pytest.mark.parametrize(
    ("frequency", "spelling"), [("Y", "%Y"), ("Q", "%Y-Q{quarter}"), ("M", "%Y-%m"), ("W", "%G-W%V"), ("D", "%Y-%m-%d")]
)
def test_a_period_and_the_one_before_it(frequency, spelling):
    for day in EPOCH + pd.to_timedelta(np.random.default_rng(0).integers(-3000, 30_000, 100), "D"):
        text, theirs = day.strftime(spelling.format(quarter=day.quarter)), day.to_period(frequency)
        period = Period.parse(text)
        assert (period[:2], period.before()[:2], str(period)) == (ends(theirs), ends(theirs - 1), text)


def test_a_range_follows_as_many_days():
    assert str(Period.parse("2024-03-01..2024-03-03").before()) == "2024-02-27..2024-02-29"


@pytest.mark.parametrize("text", ["2024-13", "2024-Q5", "2024-Q0", "2023-W53", "2024-04-13..2024-04-10", "April"])
def test_what_is_no_period(text):
    assert Period.parse(text) is None
