"""A table with a count on each row."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest

from helpers import prepared, refused
from redtopk import mine

CHURN = "plan,churned,count\nbasic,yes,80\nbasic,no,20\npro,yes,10\npro,no,290\n"


def weights_of(text, **keywords):
    weights = prepared(io.StringIO(text), **keywords)[0].weights
    return None if weights is None else weights.tolist()


def test_a_count_beside_each_combination_is_its_weight(run, write):
    status, out, err = run("mine", "-t", write(CHURN, "a.csv"), "--target", "churned", "--format", "table")
    assert status == 0 and "22.5% overall" in out and "--column count=attribute" in err
    assert weights_of(CHURN, column="count=attribute") is None


def test_an_ignored_column_still_tells_the_rows_apart():
    rows = "".join(f"{a},{b},{c},{n}\n" for n, (a, b, c) in enumerate(product("pq", "rs", "uv")))
    assert weights_of("one,two,three,Freq\n" + rows, ignore_column="two") == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("text", [CHURN + "pro,no,5\n", CHURN.replace("count", "weight")])
def test_a_doubtful_count_gets_advice_that_works(text):
    name = text.split()[0].split(",")[-1]
    transactions, provenance = prepared(io.StringIO(text), target="churned")
    assert transactions.weights is None
    assert any("each row counts once" in str(note) for note in provenance.notes)
    assert weights_of(text, column=f"{name}=weight")[:4] == [80, 20, 10, 290]


def test_a_measurement_named_like_a_count_is_none():
    rng = np.random.default_rng(0)
    rows = "".join(f"{rng.integers(300)},{rng.integers(900)},{rng.choice(['a', 'b'])},{n % 9}\n" for n in range(100))
    assert weights_of("recency,spend,kind,frequency\n" + rows) is None


def test_fractions_and_the_wrong_role_are_refused():
    with refused("line 2.*whole number.*count=attribute"):
        weights_of(CHURN.replace("80", "0.8"), target="churned")
    assert weights_of(CHURN.replace("80", "0.8"), target="churned", column="count=attribute") is None
    with refused("give --column count=weight"):
        weights_of(CHURN, column="count=quantity")


@pytest.mark.parametrize("cell", ["", "n/a", "#DIV/0!", "-20"])
def test_a_bad_count_in_a_tally_is_refused_and_not_passed_over(cell):
    with refused("line 3.*'count'"):
        weights_of(CHURN.replace("20", cell), target="churned")


def tallied(seed):
    """The counts lean to the old, so that percentiles of the rows are not those of the people."""
    rng, n = np.random.default_rng(seed), 120
    age, plan = rng.integers(18, 90, n), rng.choice(["basic", "pro", "team"], n)
    churned = rng.random(n) < 0.1 + 0.5 * (age > 60) + 0.3 * (plan == "pro")
    table = {
        "town": [f"town {chr(65 + i % 26)}{chr(97 + i // 26)}" for i in rng.integers(0, 100, n)],
        "age": age,
        "plan": plan,
        "debt": np.where(age > 65, 0, rng.integers(1, 500, n)),
        "device": np.where(rng.random(n) < 0.2, None, np.where((plan == "pro") ^ (rng.random(n) < 0.1), "mac", "pc")),
        "reason": np.where(churned & (rng.random(n) < 0.15), "price", None),
        "spend": (rng.normal(50, 10, n) + 20 * (plan == "team")).round(1),
        "churned": np.where(churned, "yes", "no"),
        "people": rng.integers(0, 4, n) + (age > 65) * rng.integers(0, 30, n),
    }
    owners = [{}, {"shop_id": rng.integers(0, 30, n)}, {"customer_id": rng.integers(1000, 1300, n)}]
    return pd.DataFrame(table | owners[seed % 3])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "keywords", [{}, {"target": "churned"}, {"target": "spend", "adjust": "plan"}, {"method": "mms", "max_size": 2}]
)
def test_a_table_with_counts_gives_the_picks_of_its_rows_written_out(seed, keywords):
    table = tallied(seed)
    written_out = table.loc[table.index.repeat(table.people)].drop(columns="people").reset_index(drop=True)
    keywords = {"transactions_format": "table", **keywords}
    found = mine(table, k=4, column="people=weight", **keywords).to_frame()
    assert len(found)
    pd.testing.assert_frame_equal(found, mine(written_out, k=4, **keywords).to_frame(), rtol=1e-4)
