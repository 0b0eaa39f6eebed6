"""Whether a column holds ids, times or measurements."""

import io

import numpy as np
import pandas as pd
import pytest

import redtopk
from helpers import refused


def roles(picks):
    return {column.name: column.role for column in picks.schema}


def as_file(frame):
    return io.StringIO(frame.to_csv(index=False))


def scattered(name):
    rng = np.random.default_rng(0)
    numbers = rng.choice(10**6, 400, replace=False)
    y = rng.random(400) < np.where(numbers > 5 * 10**5, 0.7, 0.1)
    return pd.DataFrame({"plan": rng.choice(list("abc"), 400), name: numbers, "y": y})


@pytest.mark.parametrize("name", ["amount_paid", "bid", "amount_due"])
def test_a_name_that_merely_ends_in_id_is_no_id(name):
    [pick] = redtopk.mine(as_file(scattered(name)), 1, target="y=True")
    assert [condition.column for condition in pick.conditions] == [name]


@pytest.mark.parametrize("name", ["payment_id", "PaymentID", "orderid", "Invoice No", "uuid"])
def test_distinct_numbers_that_are_named_as_ids_are_left_out(name):
    assert roles(redtopk.mine(as_file(scattered(name)), 1, target="y=True"))[name] == "id"


def users(name, seed):
    """An A/A test in which each user has many rows, and a rate of their own."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame({name: rng.choice(10**6, 200, replace=False), "rate": rng.beta(1, 3, 200)})
    people = people.assign(arm=rng.choice(["A", "B"], 200), country=rng.choice(list("uvwxyz"), 200))
    rows = people.sample(6000, replace=True, random_state=seed)
    return rows.assign(page=rng.choice(list("pqr"), 6000), y=rng.random(6000) < rows.rate).drop(columns="rate")


@pytest.mark.parametrize("name", ["uid", "account"])
@pytest.mark.parametrize("seed", range(3))
def test_ids_within_which_the_labels_are_constant_are_customers(name, seed):
    picks, named = (redtopk.mine(users(title, seed), 3, target="y=True") for title in (name, "user_id"))
    assert roles(picks)[name] == "customer"
    assert picks.picks == named.picks


def test_a_number_with_its_own_bands_is_no_customer():
    rng = np.random.default_rng(0)
    age = rng.integers(18, 90, 3000)
    frame = pd.DataFrame({"age": age, "band": (age // 10).astype(str) + "0s", "y": rng.random(3000) < age / 100})
    assert roles(redtopk.mine(frame, 1, target="y=True"))["age"] == "attribute"


@pytest.mark.parametrize("decimals", [0, 2])
def test_a_table_of_counts_has_no_fine_measurement(decimals):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"recency": rng.integers(365, size=1500), "frequency": rng.geometric(0.6, 1500)})
    frame["monetary"] = rng.gamma(2, 300, 1500).round(decimals)
    frame["churned"] = rng.random(1500) < 0.6 / frame.frequency
    picks = redtopk.mine(as_file(frame.drop_duplicates(["recency", "monetary"])), 1, target="churned=True")
    assert roles(picks)["frequency"] == "attribute"
    assert picks[0].overall_rate == pytest.approx(frame.churned.mean(), abs=0.01)


@pytest.mark.parametrize("size", [3, 4])
def test_one_price_throughout_is_no_amount(size):
    lines = pd.DataFrame({"Beleg": np.arange(600) // size, "Artikel": np.resize(list("abcdefgh"), 600)})
    lines = lines.assign(Menge=np.arange(600) % 4 + 1, Einzelpreis=2.5)
    with refused("'Einzelpreis' looks like a unit price.*--column Menge=quantity"):
        redtopk.mine(as_file(lines), id_column="Beleg", item_column="Artikel", value_column="Einzelpreis")


def test_the_order_of_ambiguous_dates_can_be_given():
    rng = np.random.default_rng(0)
    days = rng.integers(3, 11, 800)
    frame = pd.DataFrame({"sent": [f"7/{day}/2020" for day in days], "plan": rng.choice(list("ab"), 800)})
    frame["y"] = rng.random(800) < np.where(days > 7, 0.8, 0.1)
    with refused("give --column sent=month-first or --column sent=day-first"):
        redtopk.mine(as_file(frame), target="y=True")
    for order in ("month-first", "day-first"):
        picks = redtopk.mine(as_file(frame), 1, target="y=True", column=f"sent={order}")
        assert picks[0].conditions[0].value == "2020-07-07"
        assert picks.transform(frame).sum().tolist() == [picks[0].rows]
    kept = redtopk.mine(as_file(frame), 1, target="y=True", column="sent=day-first", where="sent>=2020-07-01")
    assert kept.n_transactions == np.count_nonzero(days >= 7)
