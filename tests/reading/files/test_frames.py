import numpy as np
import pandas as pd
import polars as pl
import pytest

import oracle
import redtopk
from helpers import refused
from oracle import BASKETS, PATTERNS

NUMBERED = [[10 + "abcde".index(item) for item in basket] for basket in BASKETS]
ONEHOT = {item: [item in basket for basket in BASKETS] for item in "abcde"}
LONG = {"order_id": [i for i, b in enumerate(BASKETS) for _ in b], "item": [item for b in BASKETS for item in b]}


def padded(baskets):
    return pd.DataFrame([(basket + [np.nan] * 2)[:4] for basket in baskets])


@pytest.mark.parametrize(
    "transactions",
    [
        *(library.DataFrame(columns) for library in (pd, pl) for columns in (ONEHOT, LONG, {"basket": BASKETS})),
        padded(BASKETS),
        pd.DataFrame(ONEHOT).astype(pd.SparseDtype(bool, False)),
        pd.DataFrame(ONEHOT).astype("boolean").replace(False, pd.NA),
        pd.DataFrame(LONG).astype("category").set_index("order_id"),
        pd.DataFrame(LONG).assign(n=2.0).pivot(index="order_id", columns="item", values="n"),
        pd.DataFrame(LONG).groupby("order_id")["item"].apply(list),
        padded(BASKETS).to_numpy(),
        pl.DataFrame(LONG).lazy(),
        pl.Series(BASKETS),
        [set(basket) for basket in BASKETS],
    ],
    ids=lambda value: type(value).__name__,
)
def test_transactions(transactions):
    selection = redtopk.select(PATTERNS, transactions)
    assert selection.picks == redtopk.select(PATTERNS, BASKETS).picks
    assert selection.transaction_ids(selection[0]) == sorted(oracle.tidset(BASKETS, "bc"))


@pytest.mark.parametrize(
    "transactions",
    [
        NUMBERED,
        padded(NUMBERED),
        padded(NUMBERED).to_numpy(),
        pl.DataFrame({"items": NUMBERED}),
        pd.DataFrame(ONEHOT).set_axis(range(10, 15), axis=1),
    ],
    ids=lambda value: type(value).__name__,
)
def test_integers_stay_integers_and_nan_is_no_item(transactions):
    selection = redtopk.mine(transactions, k=1, include=11)
    assert [(item, type(item)) for item in selection[0].items] == [(11, int), (12, int)]
    assert (selection.n_items, selection.n_transactions) == (5, 10)


def test_the_users_own_rows_come_back():
    frame = pd.DataFrame(
        {"support": [s for _, s in PATTERNS], "itemsets": [frozenset(i) for i, _ in PATTERNS], "count": "mine"},
        index=pd.Index(range(200, 100, -10), name="id"),
    )
    picked = redtopk.select(frame, BASKETS, k=3).to_frame()
    pd.testing.assert_frame_equal(picked[frame.columns], frame.loc[[200, 140, 110]])
    assert picked["gain"].tolist() == pytest.approx([0.6, 0.3, 0.275])
    assert list(frame.columns) == ["support", "itemsets", "count"]

    polars = pl.DataFrame({"items": [items for items, _ in PATTERNS], "freq": [s for _, s in PATTERNS], "n": range(10)})
    assert redtopk.select(polars, BASKETS, k=3).to_frame()["n"].to_list() == [0, 6, 9]


def test_rules_as_mlxtend_gives_them():
    rules = oracle.rules_of(oracle.all_itemsets(BASKETS), 2)
    frame = pd.DataFrame([map(frozenset, rule) for rule in rules], columns=["antecedents", "consequents"])
    picked = redtopk.select(
        frame.assign(support=0.1, lift=np.inf), pd.DataFrame(ONEHOT), k=4, measure="leverage"
    ).to_frame()
    assert [rules[i] for i in picked.index] == oracle.select_rules(BASKETS, rules, 4)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_of_mined_picks_reads_back(library):
    selection = redtopk.mine(BASKETS, 3, "mms", rules=True)
    assert redtopk.select(selection.to_frame(library), BASKETS).picks == redtopk.select(selection, BASKETS).picks
    assert redtopk.select(selection, BASKETS).picks == selection.picks


@pytest.mark.parametrize(
    ("transactions", "message"),
    [
        (["a b", "b c"], "position 0: expected a list of items, not 'a b'"),
        (np.eye(3, dtype=bool), "'True' is not an item"),
        (pd.DataFrame(), "no transactions"),
        ([], "no transactions"),
        (5, "must be a path, a list or a data frame"),
    ],
)
def test_messages(transactions, message):
    with refused(message):
        redtopk.mine(transactions)
