"""Values, catalogues and groups, against pandas and brute force."""

import random

import pandas as pd
import pytest

import oracle
import redtopk
from helpers import refused
from surprise_cases import check

AISLES = dict(zip("abcdefg", "xxyyzzw", strict=True))


def export(seed):
    rng = random.Random(seed)
    baskets = [basket + basket[:1] * rng.randint(0, 1) for basket in oracle.themed_baskets(rng, 600) if basket]
    baskets += [list(rng.choice(["ac", "bg", "dfg", "df"])) for _ in range(400)]
    rows = [
        (i, item, rng.randint(1, 5), ord(item) % 7 + 0.5, AISLES[item]) for i, b in enumerate(baskets) for item in b
    ]
    frame = pd.DataFrame(rng.sample(rows, len(rows)), columns=["order", "item", "Quantity", "UnitPrice", "aisle"])
    return frame, oracle.Surprise(baskets, oracle.strata([len({*b}) for b in baskets]))


def sales(frame, items):
    lines = frame[frame.item.isin(items)]
    lines = lines[lines.groupby("order").item.transform("nunique") == len(items)]
    return (lines.Quantity * lines.UnitPrice).sum()


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("seed", range(4))
def test_ranking_by_value(seed):
    (frame, truth), size = export(seed), 2 + seed % 2
    itemsets = [(items,) for items in oracle.all_itemsets(truth.transactions) if len(items) <= size]
    sets = {parts: truth.tids(parts) for parts in itemsets if truth.p_chance(parts) <= 0.05}
    scores = {parts: sales(frame, parts[0]) * (1 - truth.expected(parts) / len(tids)) for parts, tids in sets.items()}
    keywords = {"k": 3, "value_column": "UnitPrice", "measure": "value"}
    selection = redtopk.mine(frame, method="mms", max_size=size if size > 2 else None, **keywords)
    oracle.assert_greedy(selection, scores, sets, 3)
    oracle.assert_greedy(redtopk.select([items for (items,) in itemsets], frame, **keywords), scores, sets, 3)
    assert "'UnitPrice' times 'Quantity'" in selection.notes[0]


def test_each_pick_has_its_value():
    frame, _ = export(0)
    for column, given in (("UnitPrice", frame), ("total", frame.assign(total=frame.Quantity * frame.UnitPrice))):
        for pick in redtopk.mine(given, rules=True, value_column=column):
            assert pick.value == pytest.approx(sales(frame, pick.items))
            assert pick.excess_value == pytest.approx(pick.value * (pick.count - pick.expected) / pick.count)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("seed", range(3))
def test_across_groups(seed, write):
    frame, truth = export(seed)
    everything = oracle.all_itemsets(truth.transactions)
    itemsets = [(items,) for items in everything if len({AISLES[item] for item in items}) == len(items)]
    catalog = write("aisle,label\n" + "".join(f"{aisle},{item}\n" for item, aisle in AISLES.items()))
    check(redtopk.mine(frame, 4, "mms", across="aisle"), truth, itemsets, 4)
    check(redtopk.mine(truth.transactions, 4, "mms", catalog=catalog, across="aisle"), truth, itemsets, 4)
    check(redtopk.select(everything, frame, 4, measure="surprise", across="aisle"), truth, itemsets, 4)


def test_a_catalogue_renames_and_merges():
    frame, _ = export(1)
    catalog = pd.DataFrame({"department": AISLES.values(), "code": AISLES.keys()})[:-1]
    selection = redtopk.mine(frame, catalog=catalog, item_column="department", measure="support")
    merged = frame.assign(item=frame.aisle.replace("w", "g"))
    assert selection.picks == redtopk.mine(merged, measure="support").picks
    assert "catalog lacks 1 item, such as 'g'" in selection.notes[0]


@pytest.mark.parametrize(
    ("catalog", "keywords", "message"),
    [
        (None, {"measure": "value"}, "--measure value needs --value-column"),
        (None, {"value_column": "aisle"}, "in 'aisle', '[w-z]' is not a number"),
        ("code,shelf\na,A\n", {}, "--catalog needs --label-column or --item-column or --across"),
        ("code,name\nq,A\nr,B\n", {"item_column": "name"}, "no column holds the items"),
        ("code,name\na,A\nb,B\na,C\n", {"item_column": "name"}, "line 4: 'a' is here with 'C', and above with 'A'"),
    ],
)
def test_messages(write, catalog, keywords, message):
    with refused(message):
        redtopk.mine(export(0)[0], catalog=catalog and write(catalog), **keywords)
