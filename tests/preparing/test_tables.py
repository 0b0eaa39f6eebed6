"""Tables of attributes, conditions, targets and strata."""

import random

import numpy as np
import pandas as pd
import pytest

import oracle
import redtopk
from helpers import refused
from surprise_cases import check

TITANIC = ["survived", "pclass", "sex", "age", "sibsp", "parch", "fare", "embark_town"]


def patients(seed, number=300):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.integers(1, 90, number), "ward": rng.choice([*"xyz"], number)})
    frame["smoker"] = rng.choice(["yes", "no", "?"], number)
    risk = 0.1 + 0.5 * frame.age.between(30, 66) + 0.35 * ((frame.ward == "x") & (frame.smoker == "yes"))
    return frame.assign(ill=(rng.random(number) < risk).astype(int))


def items_of(frame):
    cuts = sorted(set(np.percentile(frame.age, [10, 25, 50, 75, 90], method="inverted_cdf").tolist()))
    return [
        [f"age{'>' if row.age > cut else '<='}{cut}" for cut in cuts]
        + [f"ward={row.ward}", *[f"smoker={row.smoker}"] * (row.smoker != "?"), *["ill=1"] * row.ill]
        for row in frame.itertuples()
    ]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("seed", range(4))
def test_a_target_equals_brute_force(seed):
    frame, adjust = patients(seed), ["none", "ward"][seed % 2]
    rows = [[item for item in row if not item.startswith(adjust)] for row in items_of(frame)]
    strata = oracle.strata([0] * len(rows), frame.ward.tolist() if adjust == "ward" else None)

    def is_allowed(lhs):
        return len({item[:4] for item in lhs if item.startswith("age")}) == sum(i.startswith("age") for i in lhs)

    itemsets = [items for items in oracle.all_itemsets(rows) if "ill=1" in items and len(items) <= 4]
    rules = [(lhs, rhs) for lhs, rhs in oracle.rules_of(itemsets) if rhs == ("ill=1",) and is_allowed(lhs)]
    selection = redtopk.mine(frame, 6, "mms", target="ill=1", adjust=adjust)
    check(selection, oracle.Surprise(rows, strata, "rule"), rules, 6, heads=1)


def test_rates_and_intervals_equal_statsmodels():
    from statsmodels.stats.contingency_tables import Table2x2

    frame, covered = patients(0), set()
    rows, cases = items_of(frame), set(np.flatnonzero(frame.ill))
    for pick in redtopk.mine(frame, 5, "mms", target="ill=1"):
        inside = frame.index.isin(oracle.tidset(rows, pick.lhs))
        table = Table2x2(pd.crosstab(~inside, 1 - frame.ill).to_numpy(), shift_zeros=False)
        covered |= set(np.flatnonzero(inside)) & cases
        assert (pick.rate, pick.overall_rate) == pytest.approx((frame.ill[inside].mean(), frame.ill.mean()))
        assert pick.risk_ratio == pytest.approx(table.riskratio)
        assert (pick.risk_ratio_low, pick.risk_ratio_high) == pytest.approx(table.riskratio_confint())
        assert pick.cases_covered == len(covered) / len(cases)


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.xlsx", "t.parquet", "t.json", "t.arff"])
def test_every_container_gives_one_answer(tmp_path, name):
    frame, path = patients(1), tmp_path / name
    header = "@relation r\n@attribute age numeric\n@attribute ward {x,y,z}\n@attribute smoker {yes,no}\n"
    {
        "t.csv": lambda: frame.to_csv(path),
        "t.tsv": lambda: frame.astype({"age": float}).to_csv(path, sep="\t", index=False),
        "t.xlsx": lambda: frame.to_excel(path, index=False, startrow=2),
        "t.parquet": lambda: frame.to_parquet(path),
        "t.json": lambda: frame.to_json(path, orient="records"),
        "t.arff": lambda: path.write_text(
            f"{header}@attribute ill {{0,1}}\n@data\n{frame.to_csv(header=False, index=False)}"
        ),
    }[name]()
    for keywords in ({}, {"target": "ill"}, {"target": "ILL = 1.0", "where": ["age>=18", "ward!=z"]}):
        ours, theirs = redtopk.mine(path, **keywords), redtopk.mine(frame, **keywords)
        assert (ours.render(), ours.provenance.unit) == (theirs.render(), "row")


def test_ranges_read_as_one_and_read_back(tmp_path):
    frame = patients(0, 2000)
    selection = redtopk.mine(frame, 3, target="ill=1")
    assert any("<age<=" in pick.pattern for pick in selection)
    assert " rows" in selection.render("table")
    for name in ("p.txt", "p.csv", "p.json", "p.xlsx"):
        selection.save(tmp_path / name)
        again = redtopk.select(tmp_path / name, frame, target="ill=1")
        assert [(p.pattern, p.count) for p in again] == [(p.pattern, p.count) for p in selection]


def test_validation_keeps_the_cuts():
    other = patients(5, 400).query("age > 20")
    selection = redtopk.mine(patients(4), 4, target="ill=1", validate=other)
    for pick in selection:
        query = " and ".join(i if i.startswith("age") else "{} == '{}'".format(*i.split("=")) for i in pick.lhs)
        assert pick.validation["count"] == len(other.query(f"{query} and ill == 1"))
    assert selection[0].held


def test_where_equals_filtering_first():
    frame = patients(2)
    kept = frame.query("age >= 18 and ward != 'z'").reset_index(drop=True)
    assert redtopk.mine(frame, where=["age>=18", "ward!=z"]).picks == redtopk.mine(kept).picks


def test_arules_rules_select_against_the_raw_table(write):
    frame = patients(0).assign(grade=lambda f: f.age % 12)
    rules = write('"rules","support","lift"\n"{grade=3} => {ill=1}",NA,1\n"{smoker=yes,ward=x} => {ill=1}",NA,1\n')
    counts = {pick.lhs: pick.count for pick in redtopk.select(rules, frame, measure="support")}
    assert counts[("grade=3",)] == len(frame.query("grade == 3 and ill == 1"))


def test_ids_free_text_and_giveaways_are_pointed_out():
    frame = patients(0).assign(row=range(300), name=[f"P. {i * 7919 % 1000}" for i in range(300)])
    selection = redtopk.mine(frame.assign(healthy=np.where(frame.ill, "no", "yes")), method="mms", target="ill=1")
    assert "ids or free text: 'row', 'name'" in selection.notes[0]
    assert "'healthy' gives the target away; --ignore-column healthy" in selection.notes[1].with_flags
    assert not any(item.startswith("ill") for pick in selection for item in pick.lhs)


def test_simpsons_paradox():
    """Within each ward the drug changes nothing. The ward that gives it most has the worse cases."""
    cells = {("a", "yes"): (320, 80), ("a", "no"): (80, 20), ("b", "yes"): (20, 80), ("b", "no"): (80, 320)}
    rows = [
        (*cell, died) for cell, counts in cells.items() for died, n in zip("10", counts, strict=True) for _ in range(n)
    ]
    frame = pd.DataFrame(random.Random(0).sample(rows, 1000), columns=["ward", "drug", "died"])
    frame["old"] = np.where((frame.died == "1") & (frame.index % 3 == 0), "yes", "no")
    assert ("drug=yes",) in [pick.lhs for pick in redtopk.mine(frame, method="mms", target="died=1")]
    adjusted = redtopk.mine(frame, method="mms", target="died=1", adjust="ward")
    assert [pick.lhs for pick in adjusted] == [("old=yes",)]
    groups = redtopk.mine(frame, target="died=1", adjust="ward")
    assert [pick.lhs for pick in groups if not pick.could_be_chance] == [("old=yes",)]


ORDERS = pd.DataFrame(
    [
        (order, item, "France" if order % 4 == 0 else "Spain", f"2024-01-{1 + order % 28:02} 10:30")
        for order in range(400)
        for item in ["tea", *["brie"] * (order % 8 == 0), *["ham"] * (order % 3 == 0), *["fig"] * (order % 28 > 20)]
    ],
    columns=["order", "item", "Country", "day"],
)


def test_a_target_on_long_form_adds_nothing_to_a_baskets_size():
    baskets = ORDERS.groupby("order").item.agg(list).tolist()
    rows = [basket + ["Country=France"] * (order % 4 == 0) for order, basket in enumerate(baskets)]
    truth = oracle.Surprise(rows, oracle.strata(list(map(len, baskets))), "rule")
    pick = redtopk.mine(ORDERS, 1, target="Country=France")[0]
    assert (pick.lhs, pick.count) == (("brie",), 50)
    assert pick.expected == pytest.approx(truth.expected((pick.lhs, pick.rhs)))
    assert redtopk.mine(ORDERS, 1, target="day>2024-01-21", adjust="none")[0].pattern == "{fig} => {day>2024-01-21}"
    assert redtopk.mine(ORDERS, where="day=2024-01-01", measure="support").n_transactions == 15


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"target": "Contry=France"}, "--target 'Contry': no such column. Did you mean 'Country'"),
        ({"target": "Country=Frence"}, "no row has this value. Did you mean 'France'"),
        ({"target": "order>=0"}, "is always true"),
        ({"target": "order<0"}, "is never true"),
        ({"target": "item=ham", "item_column": "day"}, "row 2: --target needs a column that is constant"),
        ({"target": "Country>France"}, "compares numbers or ISO dates"),
        ({"where": "Country"}, "--where takes a condition"),
        ({"where": "order>900"}, "--where 'order>900' leaves no row"),
        ({"adjust": "store"}, "--adjust 'store': no such column"),
        ({"target": "Country=France", "rhs": "tea"}, "--rhs does not go with --target"),
    ],
)
def test_messages(keywords, message):
    with refused(message):
        redtopk.mine(ORDERS, **keywords)


def test_titanic(shared):
    frame = pd.read_csv(shared / "data/titanic.csv")[TITANIC]
    picks = [(pick.lhs, pick.count, pick.split.count) for pick in redtopk.mine(frame, 3, "mms", target="survived=1")]
    women = ("sex=female",)
    assert picks == [(women, 233, 314), (("pclass=1", *women), 91, 94), (("pclass=2", *women), 70, 76)]
    coins = 0
    for seed in range(20):
        flips = pd.DataFrame(np.random.default_rng(seed).choice(["h", "t"], (len(frame), 3))).add_prefix("coin")
        found = redtopk.mine(frame.join(flips), method="mms", target="survived=1")
        coins += sum("coin" in pick.pattern for pick in found)
    assert coins <= 2


def test_every_condition_raises_the_rate_on_adult(shared):
    frame = pd.read_csv(shared / "data/adult.csv.xz").dropna(subset="income")

    def rate(conditions):
        quoted = (
            "`{}`{}".format(*c.replace("<=", " <=").replace(">", " >").split(" "))
            if {*c} & {*"<>"}
            else "`{}` == '{}'".format(*c.split("="))
            for c in conditions
        )
        return (frame.query(" and ".join(["age > 0", *quoted])).income == "large").mean()

    for pick in redtopk.mine(shared / "data/adult.csv.xz", method="mms", target="income=large"):
        assert pick.rate == pytest.approx(rate(pick.lhs))
        assert all(pick.rate > rate({*pick.lhs} - {condition}) for condition in pick.lhs)


def test_an_odd_cell_does_not_turn_numbers_into_names(read, write):
    text = "sex,ward,age\n" + "".join(f"{'fm'[age % 2]},x,{age}\n" for age in list(range(20, 40)) * 3)
    clean, notes = read(write(text)), []
    assert read(write(text + "f,,n/a\n")) == sorted([*clean, ("sex=f",)])
    assert read(write(text + "f,,90+\n"), notes) == sorted([*clean, ("age=90+", "sex=f")])
    assert "'age' has text among its numbers, such as '90+'" in notes[0]


def test_empty_cells_in_sorted_rows_give_nothing_away():
    rng = np.random.default_rng(0)
    rare = np.where(rng.random(2000) < 0.004, rng.normal(size=2000), np.nan)
    frame = pd.DataFrame({"ward": rng.choice(list("xyz"), 2000), "rare": rare, "ill": np.repeat(["no", "yes"], 1000)})
    found = redtopk.mine(frame.assign(score=np.arange(2000) / 7), 1, target="ill=yes")
    assert [rule.column for rule in found.set_aside] == ["score"]
