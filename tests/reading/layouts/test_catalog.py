import pandas as pd
import pytest

from new_rows import baskets, orders
from redtopk import mine, select

NAMES = sorted({item for row in baskets() for item in row})
IDS = {name: f"P{place}" for place, name in enumerate(NAMES)}
TITLES = {IDS[name]: "stationery" if name in ("pen", "ink") else name for name in NAMES}
ROWS = [[IDS[name] for name in row] for row in baskets()]
CATALOG = pd.DataFrame({"sku": list(TITLES), "name": list(TITLES.values()), "aisle": [name[0] for name in NAMES]})
PAIR = [IDS["pen"], IDS["ink"]]


def check(found):
    assert len(found)
    for pick in found:
        ids = {item.rpartition("(")[2][:-1].upper() for item in pick.items}
        assert {item.lower() for item in pick.items} == {f"{TITLES[id]} ({id})".lower() for id in ids}
        assert pick.count == sum(ids <= {*row} for row in ROWS)
    return found


@pytest.mark.parametrize(
    "options", [{}, {"label_column": "name"}, {"across": "aisle", "label_column": "name"}, {"validate": ROWS}]
)
def test_a_catalogue_labels_ids(options):
    check(mine(ROWS, 3, catalog=CATALOG, **options))


def test_labels_in_another_letter_case():
    rows = [[item.lower() for item in row] if place % 3 else row for place, row in enumerate(ROWS)]
    check(mine(rows, 3, catalog=CATALOG, ignore_case=True, include=PAIR[0]))


def test_labels_from_the_orders():
    lines = orders(ROWS).assign(title=lambda lines: lines["item"].map(TITLES))
    found = check(mine(lines, 3, item_column="item", label_column="title", validate=lines))
    for new in (lines.drop(columns="title"), lines.assign(title="renamed")):
        for pick in found:
            ids = {item.rpartition("(")[2][:-1] for item in pick.theme or pick.items}
            assert found.transform(new)[pick.pattern].tolist() == [len(ids & {*row}) >= 2 for row in ROWS]


def test_ids_alone_find_two_products_of_one_name():
    for found in (mine(ROWS, 1, catalog=CATALOG, include=PAIR[0]), select([(PAIR, 0.2)], ROWS, catalog=CATALOG)):
        assert {*check(found)[0].items} == {f"stationery ({id})" for id in PAIR}


@pytest.mark.parametrize("name", ["picks.txt", "picks.csv", "picks.json"])
def test_labelled_picks_are_read_back(name, tmp_path, write):
    catalog = write(CATALOG.to_csv(index=False), "catalog.csv")
    (found := mine(ROWS, 3, catalog=catalog)).save(tmp_path / name)
    assert {p.items for p in check(select(tmp_path / name, ROWS, catalog=catalog))} == {p.items for p in found}
