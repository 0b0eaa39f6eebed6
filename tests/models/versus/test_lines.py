"""The lines of a change: who is blamed, and that their parts are those of plain sums."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest

import redtopk
from helpers import refused

pytestmark = pytest.mark.filterwarnings("error")
ARMS = {"target": "y", "versus": "arm=B"}
RATES = {"target": "y=True", "versus": "arm=B"}
RATIO = {"target": "orders/visits", "versus": "date=2024-04-15..2024-04-28"}


def visitors(seed, n=20_000, **labels):
    rng = np.random.default_rng(seed)
    labels = {"arm": "AB", "device": ["phone", "desktop"], "region": "nsew"} | labels
    return pd.DataFrame({name: rng.choice(list(values), n) for name, values in labels.items()}), rng


def traffic(seed, factor=0.5, spread=0.0):
    """Sums by day. German phones convert so much as well from the 15th, and each row's rate has this spread."""
    rng = np.random.default_rng(seed)
    days = pd.date_range("2024-04-01", "2024-04-28").strftime("%Y-%m-%d")
    table = pd.DataFrame(product(days, ["phone", "desktop", "tablet"], ["DE", "FR", "UK", "US"]))
    table.columns = ["date", "device", "country"]
    rate = table.device.map({"phone": 0.03, "desktop": 0.05, "tablet": 0.04}) * rng.lognormal(0, spread, len(table))
    rate[(table.date >= "2024-04-15") & (table.device == "phone") & (table.country == "DE")] *= factor
    table["visits"] = rng.poisson(table.device.map({"phone": 3000, "desktop": 2000, "tablet": 400}))
    return table.assign(orders=rng.binomial(table.visits, rate))


def lines(picks):
    return [set(pick.items) for pick in picks if pick.change != "mix"]


def own_rows(frame, picks):
    """Each line, with the rows that meet it and no line above. Its conditions must all be labels."""
    left = np.ones(len(frame), bool)
    for pick in (pick for pick in picks if pick.change != "mix"):
        inside = left & np.logical_and.reduce([frame[c.column].astype(str) == str(c.value) for c in pick.conditions])
        left &= ~inside
        yield pick, frame[inside]


@pytest.mark.parametrize("figure", ["rate", "mean", "profit", "ratio", "total"])
@pytest.mark.parametrize("seed", range(4))
def test_the_parts_add_up_and_have_the_sign_of_their_own_change(seed, figure):
    frame, rng = visitors(seed, 8000, plan="pqr")
    frame.loc[(frame.plan == "p") & (rng.random(len(frame)) < 0.15 * seed), "arm"] = "B"
    level = 0.2 + 0.2 * (frame.plan == "p")
    for region in rng.choice(list("nsew"), 2, replace=False):
        level *= np.where((frame.arm == "B") & (frame.region == region), rng.choice([0.3, 2]), 1)
    size = rng.integers(1, 9, len(frame)) if figure == "ratio" else 1
    y = rng.binomial(size, level) if figure in ("rate", "ratio") else rng.gamma(9, level) - 3 * (figure == "profit")
    frame = frame.assign(y=y, size=size)
    options = {"rate": {"target": "y=1"}, "ratio": {"target": "y/size"}, "total": {"value_column": "y"}}
    picks = redtopk.mine(frame, versus="arm=B", **options.get(figure, {"target": "y"}))

    def by_arm(rows):
        sums = rows.groupby("arm")[["y", "size"]].sum()
        return (sums.y if figure == "total" else sums.y / sums["size"]).tolist()

    before, after = by_arm(frame)
    assert [picks.versus["before"], picks.versus["after"]] == pytest.approx([before, after])
    assert lines(picks)
    assert sum(pick.contribution for pick in picks) + picks.versus["rest"] == pytest.approx(after - before)
    name = {"profit": "mean", "ratio": "rate"}.get(figure, figure)
    for pick, rows in own_rows(frame, picks):
        then, now = by_arm(rows)
        assert [getattr(pick, f"{name}_before"), getattr(pick, f"{name}_after")] == pytest.approx([then, now])
        share = 1 if figure == "total" else rows[rows.arm == "B"]["size"].sum() / frame[frame.arm == "B"]["size"].sum()
        like = then if pick.reweighted_before is None else pick.reweighted_before
        assert pick.contribution == pytest.approx(share * (now - like))


def test_those_that_lost_are_named_and_not_those_that_stood_still():
    frame, rng = visitors(0)
    frame["partner"] = rng.choice(["small", "large"], len(frame), p=[0.04, 0.96])
    loss = (frame.arm == "B") * (5 * (frame.device == "phone") + 30 * (frame.partner == "small"))
    picks = redtopk.mine(frame.assign(y=rng.normal(50, 10, len(frame)) - loss), **ARMS)
    assert sorted(map(sorted, lines(picks))) == [["device=phone"], ["partner=small"]]
    assert all(pick.contribution < 0 for pick in picks)


@pytest.mark.parametrize("lift", [lambda rate: 1.3 * rate, lambda rate: rate + 0.04], ids=["relative", "constant"])
def test_a_lift_for_all_names_no_group(lift):
    for seed in range(4):
        frame, rng = visitors(seed, 60_000, plan="pqr")
        rate = frame.plan.map({"p": 0.03, "q": 0.1, "r": 0.35})
        picks = redtopk.mine(frame.assign(y=rng.random(len(frame)) < rate.where(frame.arm == "A", lift(rate))), **RATES)
        assert not picks
        assert "All moved alike" in picks.render("table")


def test_the_one_country_where_a_lift_failed_is_named():
    frame, rng = visitors(0, 60_000, country="abcdefghij")
    y = rng.random(len(frame)) < 0.1 + 0.08 * ((frame.arm == "B") & (frame.country != "c"))
    assert lines(redtopk.mine(frame.assign(y=y), **RATES)) == [{"country=c"}]


@pytest.mark.parametrize("spread", [0, 0.15])
def test_sums_by_day(spread):
    assert lines(redtopk.mine(traffic(0, spread=spread), **RATIO)) == [{"country=DE", "device=phone"}]
    nulls = (redtopk.mine(traffic(seed, 1, spread), **RATIO) for seed in range(10))
    assert sum(any(not pick.could_be_chance and "date" not in pick.pattern for pick in picks) for picks in nulls) <= 1


@pytest.mark.parametrize("seed", range(3))
def test_sums_give_the_groups_of_their_rows(seed):
    frame, rng = visitors(seed, 40_000, plan="pqr")
    is_hit = (frame.arm == "B") * ((frame.region == "n") * (frame.device == "phone") - 0.6 * (frame.region == "s"))
    frame["y"] = rng.random(len(frame)) < 0.1 + 0.1 * (frame.plan == "p") + 0.12 * is_hit
    sums = frame.groupby(["arm", "device", "region", "plan"], as_index=False).y.agg(orders="sum", visits="size")
    rows, summed = redtopk.mine(frame, **RATES), redtopk.mine(sums, target="orders/visits", versus="arm=B")
    assert sorted(map(sorted, lines(summed))) == [["device=phone", "region=n"], ["region=s"]]
    assert [(pick.items, pytest.approx(pick.contribution)) for pick in rows] == [
        (pick.items, pick.contribution) for pick in summed
    ]


def test_a_new_version_is_compared_with_the_rows_before():
    frame, rng = visitors(0)
    frame["version"] = "v" + (rng.integers(3, 5, len(frame)) + 2 * (frame.arm == "B")).astype(str)
    frame["y"] = rng.random(len(frame)) < np.where(frame.version == "v6", 0.05, 0.15)
    [pick] = redtopk.mine(frame, **RATES)
    assert (pick.change, pick.items) == ("new", ("version=v6",))
    assert pick.rate_before == pytest.approx(frame.y[frame.arm == "A"].mean())


def test_days_of_outage_are_named():
    table = traffic(0, 1)
    table.loc[table.date.between("2024-04-20", "2024-04-23"), "orders"] //= 2
    assert lines(redtopk.mine(table, **RATIO)) == [{"date=2024-04-20..2024-04-23"}]


def test_a_pure_change_of_mix_is_one_line_for_its_column():
    rng, n = np.random.default_rng(0), 60_000
    rates, arm = np.linspace(0.02, 0.4, 60), rng.choice(["A", "B"], n)
    category = np.where(arm == "B", rng.choice(60, n, p=rates / rates.sum()), rng.integers(60, size=n))
    frame = pd.DataFrame({"arm": arm, "category": [f"c{c}" for c in category], "y": rng.random(n) < rates[category]})
    picks = redtopk.mine(frame, **RATES)
    assert [(pick.change, pick.conditions[0].column) for pick in picks] == [("mix", "category")]
    assert picks[0].contribution == pytest.approx(picks.versus["difference"], abs=0.01)


def test_all_rise_while_the_mix_lowers_the_whole():
    frame, rng = visitors(0, 40_000)
    frame["device"] = np.where(rng.random(len(frame)) < np.where(frame.arm == "B", 0.8, 0.3), "phone", "desktop")
    frame["y"] = rng.random(len(frame)) < np.where(frame.device == "phone", 0.05, 0.25) + 0.03 * (frame.arm == "B")
    picks = redtopk.mine(frame, adjust="device", **RATES)
    assert [(pick.change, pick.items) for pick in picks] == [("mix", ("device=phone",))]
    assert picks.versus["difference"] < -0.05
    assert picks.versus["at_same_mix"] == pytest.approx(0.03, abs=0.01)
    assert "At the same mix, it is +" in " ".join(picks.render("table").split())


def test_one_row_on_a_side_proves_nothing():
    picks = redtopk.mine(io.StringIO("arm,y\n" + "A,yes\n" * 40 + "A,no\n" * 160 + "B,no\n"), **ARMS)
    assert picks.versus["difference_low"] < 0 < picks.versus["difference_high"]


@pytest.mark.parametrize("tails", ["rare", "heavy"])
def test_the_interval_covers_where_one_side_is_small(tails):
    covered = 0
    for rng in map(np.random.default_rng, range(40)):
        y = rng.random(4000) < 0.005 if tails == "rare" else rng.lognormal(0, 2, 4000)
        frame = pd.DataFrame({"arm": rng.choice(["A", "B"], 4000, p=[0.95, 0.05]), "y": y})
        whole = redtopk.mine(frame, **RATES if tails == "rare" else ARMS).versus
        covered += whole["difference_low"] <= 0 <= whole["difference_high"]
    assert covered >= 36


def test_the_interval_covers_where_each_day_is_like_the_last():
    covered = 0
    for rng in map(np.random.default_rng, range(40)):
        shocks, day = [rng.normal()], rng.integers(61, size=3000)
        while len(shocks) < 61:
            shocks.append(0.7 * shocks[-1] + 0.71 * rng.normal())
        dates = (pd.Timestamp("2024-03-01") + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d")
        frame = pd.DataFrame({"date": dates, "y": np.take(shocks, day) + rng.normal(size=3000)})
        whole = redtopk.mine(frame, 1, target="y", versus="date=2024-04").versus
        covered += whole["difference_low"] <= 0 <= whole["difference_high"]
    assert covered >= 34


def phones_gain(seed=0):
    frame, rng = visitors(seed, 6000)
    return frame.assign(y=rng.normal(50, 10, len(frame)) + 6 * ((frame.arm == "B") & (frame.device == "phone")))


def test_one_great_row_hides_nothing_and_is_mentioned():
    frame = phones_gain()
    frame.loc[frame.index[frame.arm == "A"][0], "y"] = 50_000
    picks = redtopk.mine(frame, **ARMS)
    assert lines(picks) == [{"device=phone"}]
    assert any("50,000" in note for note in picks.notes)


def test_a_size_counts_conditions():
    assert lines(redtopk.mine(phones_gain(), max_size=1, **ARMS)) == [{"device=phone"}]


def test_changes_read_back_with_another_target_are_tested_anew(tmp_path):
    frame = phones_gain()
    redtopk.mine(frame, **ARMS).save(saved := tmp_path / "changes.json")
    frame["z"] = np.random.default_rng(1).normal(size=len(frame))
    [pick] = redtopk.select(saved, frame, target="z", versus="arm=B")
    assert pick.outcome == "z"
    assert pick.could_be_chance


def test_the_other_side_can_be_chosen_or_is_spelled_out():
    frame, rng = visitors(0, 3000, arm="ABC")
    frame["y"] = rng.normal(frame.arm.map({"A": 10, "B": 12, "C": 20}))
    means = frame.groupby("arm").y.mean()
    chosen, rest = redtopk.mine(frame, against="arm=A", **ARMS).versus, redtopk.mine(frame, **ARMS).versus
    assert [chosen["before"], chosen["after"]] == pytest.approx([means.A, means.B])
    assert rest["others"] == pytest.approx({"arm=A": means.A, "arm=C": means.C})
    with refused("both"):
        redtopk.mine(frame, against="device=phone", **ARMS)


def export(seed=0):
    """In November tea costs more, a hat is new, a fan is gone, and one customer returns a lot."""
    rng, rows = np.random.default_rng(seed), []
    for order in range(3000):
        date = pd.Timestamp("2023-09-01") + pd.Timedelta(days=order * 91 // 3000)
        prices = {f"item {i}": 2.0 + i for i in range(12)} | {"tea": 9.0 if date.month == 11 else 3.0}
        prices |= {"hat": 7.0} if date.month == 11 else {"fan": 5.0}
        customer = f"c{rng.integers(200)}"
        rows += [
            (order, date, customer, item, rng.integers(1, 4), prices[item]) for item in rng.choice([*prices], 3, False)
        ]
    rows.append((3000, pd.Timestamp("2023-11-20"), "c7", "item 11", -300, 13.0))
    return pd.DataFrame(rows, columns=["InvoiceNo", "InvoiceDate", "CustomerID", "Product", "Quantity", "UnitPrice"])


def test_an_exports_total_counts_returns_and_splits_into_volume_and_price():
    rows = export()
    picks = redtopk.mine(rows, value_column="UnitPrice", versus="InvoiceDate=2023-11")
    rows = rows.assign(month=rows.InvoiceDate.dt.month, revenue=rows.Quantity * rows.UnitPrice)
    totals, by_item = rows.groupby("month").revenue.sum(), rows.groupby(["Product", "month"]).revenue.sum()
    assert [picks.versus["before"], picks.versus["after"]] == pytest.approx([totals[10], totals[11]])
    assert {"Product=tea", "Product=hat", "Product=fan"} <= set().union(*lines(picks))
    split = picks.versus["split"]
    assert sum(split.values()) == pytest.approx(totals[11] - totals[10])
    assert [split["new_items"], split["items_gone"]] == pytest.approx([by_item["hat", 11], -by_item["fan", 10]])
    assert [split["price"], split["returns"]] == pytest.approx([by_item["tea", 11] * 2 / 3, -3900])


def test_an_item_that_comes_in_the_last_month_is_new():
    rng, rows = np.random.default_rng(0), []
    for order in range(6000):
        date = pd.Timestamp("2024-01-01") + pd.Timedelta(days=order * 182 // 6000)
        items = {f"item {i}" for i in rng.integers(30, size=4)} | ({"fan"} if date.month == 6 and order % 3 else set())
        rows += [(order, date, item) for item in sorted(items)]
    picks = redtopk.mine(pd.DataFrame(rows, columns=["order_id", "date", "item"]), versus="date=2024-Q2")
    assert (picks[0].change, picks[0].items) == ("new", ("fan",))


KINDS = {
    "ratio": (traffic, RATIO),
    "total": (export, {"value_column": "UnitPrice", "versus": "InvoiceDate=2023-11"}),
    "against": (lambda seed: phones_gain(seed).assign(arm=lambda f: f.arm.mask(f.index < 900, "C")), ARMS),
    "outage": (lambda seed: traffic(seed, 1).eval("orders = orders // (1 + (date == '2024-04-20'))"), RATIO),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_reads_back_and_applies(kind, tmp_path):
    make, options = KINDS[kind]
    options = options | ({"against": "arm=A"} if kind == "against" else {})
    rows = make(0)
    picks = redtopk.mine(rows, validate=make(1), **options)
    assert picks[0].held
    for extension in ("json", "csv", "xlsx"):
        picks.save(saved := tmp_path / f"changes.{extension}")
        again = redtopk.select(saved, rows)
        assert [pick.pattern for pick in again] == [pick.pattern for pick in picks]
        assert [pick.contribution for pick in again] == pytest.approx([pick.contribution for pick in picks])
    flags = picks.transform(rows)
    for pick in picks:
        met = np.logical_and.reduce([rows[c.column].astype(str) == str(c.value) for c in pick.conditions])
        assert flags[pick.pattern].tolist() == met.tolist()
    assert "waterfall" in picks.render("html")
    assert "SELECT" in picks.render("sql")


def test_item_changes_of_an_export_with_a_month_read_back(tmp_path):
    rows = export().query("Quantity > 0").rename(columns={"InvoiceNo": "OrderID"})
    rows = rows.assign(month=rows.InvoiceDate.dt.month_name())[["OrderID", "Product", "Quantity", "UnitPrice", "month"]]
    picks = redtopk.mine(rows, versus="month=November")
    for extension in ("json", "csv"):
        picks.save(saved := tmp_path / f"changes.{extension}")
        assert [(pick.items, pick.count) for pick in redtopk.select(saved, rows)] == [(p.items, p.count) for p in picks]


def test_copied_rows_do_not_fill_the_list_with_doubtful_lines():
    frame, rng = visitors(0, 600, plan="pqrs", country="abcdef")
    frame = frame.assign(customer_id=np.arange(600), y=rng.random(600) < 0.3)
    picks = redtopk.mine(pd.concat([frame] * 20, ignore_index=True), **RATES)
    assert len(lines(picks)) <= 3
    assert all(pick.could_be_chance for pick in picks)
