"""Two sides: against plain counts, on data with nothing to find, and in every format."""

import io
import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import rel_entr

import redtopk
from helpers import ROOT, as_text

pytestmark = pytest.mark.filterwarnings("error")
BOTH = {"target": "y=True", "versus": "side=B"}


def people(seed, n=6000, mix=0.0, lift=0.0, change=0.0, days=0):
    """Plan p has the highest rate. `mix` moves it to side B, `lift` raises all of B, and `change` its x tablets."""
    rng = np.random.default_rng(seed)
    labels = {"plan": "pqr", "system": "xy", "device": ["phone", "tablet"], "region": "nsew"}
    frame = pd.DataFrame({name: rng.choice(list(values), n) for name, values in labels.items()})
    is_b, rate = rng.random(n) < 0.4 + mix * (frame.plan == "p"), 0.15 + 0.25 * (frame.plan == "p")
    if days:  # each day has a rate of its own, and another for its tablets
        day = rng.integers(days, size=n)
        dates = pd.Timestamp("2024-03-04") + pd.to_timedelta(day, "D")
        frame["date"], frame["weekday"], is_b = dates.strftime("%Y-%m-%d"), dates.day_name(), day >= days // 2
        rate += rng.uniform(0, 0.2, days)[day] + rng.uniform(0, 0.2, days)[day] * (frame.device == "tablet")
    rate += is_b * (lift + change * ((frame.system == "x") & (frame.device == "tablet")))
    return frame.assign(age=rng.integers(18, 80, n), side=np.where(is_b, "B", "A"), y=rng.random(n) < rate)


def named(picks):
    return {(pick.change, pick.items) for pick in picks}


PLANTED = {("mix", ("plan=p",)), ("rate", ("device=tablet", "system=x"))}


@pytest.mark.parametrize("null", [{}, {"lift": 0.1}, {"mix": 0.4}, {"days": 56}], ids=str)
def test_a_null_has_no_change_of_rate_and_a_planted_one_is_found(null):
    runs = [redtopk.mine(people(seed, **null), **BOTH) for seed in range(10)]
    assert sum(any(pick.change == "rate" and not pick.could_be_chance for pick in picks) for picks in runs) <= 1
    assert sum(any(pick.change == "mix" for pick in picks) for picks in runs) == (10 if "mix" in null else 0)
    assert ("rate", ("device=tablet", "system=x")) in named(redtopk.mine(people(0, 12_000, change=0.3, **null), **BOTH))


@pytest.mark.parametrize("larger", ["device=phone", "age>40"])
def test_a_change_in_the_larger_part_of_a_split_is_named_so(larger):
    rng, n = np.random.default_rng(0), 12_000
    frame = pd.DataFrame(
        {"device": rng.choice(["phone", "tablet"], n, p=[0.7, 0.3]), "side": rng.choice(["A", "B"], n)}
    )
    frame["age"] = rng.choice([20, 40, 60, 80], n, p=[0.2, 0.2, 0.3, 0.3])
    inside = frame.device == "phone" if larger == "device=phone" else frame.age > 40
    picks = redtopk.mine(frame.assign(y=rng.random(n) < 0.2 + 0.2 * (inside & (frame.side == "B"))), **BOTH)
    assert named(picks) == {("rate", (larger,))}
    assert picks[0].contribution == pytest.approx(0.2 * inside.mean(), abs=0.03)
    assert abs(picks.versus["rest"]) < 0.03


def test_the_interval_allows_for_days_with_shocks_of_their_own():
    overall = [redtopk.mine(people(seed, days=56), **BOTH).versus for seed in range(20)]
    assert sum(run["difference_low"] <= 0 <= run["difference_high"] for run in overall) >= 17


def test_counts_give_the_changes_of_the_rows_written_out():
    frame = people(2, mix=0.3, change=0.3).drop(columns="age")
    counted = redtopk.mine(frame.value_counts().reset_index(), column={"count": "weight"}, **BOTH)
    plain = redtopk.mine(frame, **BOTH)
    assert named(counted) == PLANTED
    for name in ("contribution", "p_chance", "difference_low", "count"):
        assert [getattr(pick, name) for pick in counted] == pytest.approx([getattr(pick, name) for pick in plain])


def test_what_tells_the_side_is_not_blamed_and_an_unknown_side_is_left_out():
    frame = people(0, days=56, change=0.3)
    frame = frame.assign(release=frame.side.map({"A": "old", "B": "new"}), side=frame.side.mask(frame.index < 100))
    picks = redtopk.mine(frame, **BOTH)
    assert not any("release" in pick.pattern for pick in picks)
    assert picks.n_transactions == 5900
    assert picks.versus["after"] == pytest.approx(frame.y[frame.side == "B"].mean())
    by_date = redtopk.mine(frame.drop(columns="side"), target="y=True", versus="date>=2024-04-01")
    assert by_date.versus["after"] == pytest.approx(frame.y[frame.release == "new"].mean())


def test_a_table_with_no_target_has_the_groups_of_the_side():
    frame = people(0, mix=0.3)
    assert redtopk.mine(frame, 3, versus="side=B").picks == redtopk.mine(frame, 3, target="side=B").picks


def orders(seed, changes=True):
    """Baskets are larger in the second quarter, which alone changes no item."""
    rng, lines = np.random.default_rng(seed), []
    for order in range(3000):
        quarter = 1 + order % 2
        items = {f"item {item}" for item in rng.integers(40, size=rng.integers(1, 3 + 3 * quarter))}
        shares = {"sledge": (0.05, 0), "fan": (0, 0.05), "ice": (0.05, 0.25), "soup": (0.2, 0.04)} if changes else {}
        items |= {item for item, share in shares.items() if rng.random() < share[quarter - 1]}
        lines += [(order, f"Q{quarter}", item) for item in sorted(items)]
    return pd.DataFrame(lines, columns=["order_id", "quarter", "item"])


def test_items_that_are_new_are_gone_rose_or_fell():
    lines = orders(0)
    picks = redtopk.mine(lines, versus="quarter=Q2")
    assert [(pick.change, *pick.items) for pick in picks] == [
        ("new", "fan"),
        ("gone", "sledge"),
        ("rose", "ice"),
        ("fell", "soup"),
    ]
    assert picks.versus["changes"] == {"new": 1, "gone": 1, "rose": 1, "fell": 1}
    lines["class"] = np.ceil(2 * np.log2(lines.groupby("order_id").item.transform("size")))
    later = lines.drop_duplicates("order_id").groupby("class").quarter.agg(lambda cells: (cells == "Q2").mean())
    for pick in picks:
        own = lines[lines.item == pick.items[0]]
        after, due = (own.quarter == "Q2").sum(), later[own["class"]].sum()
        assert (pick.count_before, pick.count_after, pick.share_after) == (len(own) - after, after, after / 1500)
        assert pick.significance == pytest.approx(rel_entr(after, due) + rel_entr(len(own) - after, len(own) - due))


def test_larger_baskets_and_a_few_busy_customers_change_no_item():
    assert sum(len(redtopk.mine(orders(seed, False), versus="quarter=Q2")) > 0 for seed in range(8)) <= 1
    lines = orders(0, False).assign(customer_id=lambda lines: lines.order_id + 1000)
    habit = pd.DataFrame({"order_id": range(5000, 5080), "quarter": "Q2", "item": "kale", "customer_id": [7, 8] * 40})
    assert not redtopk.mine(pd.concat([lines, habit]), versus="quarter=Q2")
    assert named(redtopk.mine(pd.concat([lines, habit]), versus="quarter=Q2", ignore_column="customer_id")) == {
        ("new", ("kale",))
    }


def visits(seed, paying=(0.7, 0.4)):
    """More visits reach the cart in B, which alone changes no step after it."""
    rng, events = np.random.default_rng(seed), []
    for case in range(2000):
        pages = ["home", rng.choice(["search", "offers"])]
        if rng.random() < (0.3, 0.6)[case % 2]:
            pages[1:] += ["cart", "pay" if rng.random() < paying[case % 2] else "help"]
        start = pd.Timestamp("2024-01-01") + pd.Timedelta(hours=case)
        events += [(case, start + pd.Timedelta(minutes=i), page, "AB"[case % 2]) for i, page in enumerate(pages)]
    return pd.DataFrame(events, columns=["case_id", "timestamp", "activity", "arm"])


def test_a_step_is_compared_among_the_sequences_that_reach_it():
    log = visits(0)
    steps = {pick.pattern: pick for pick in redtopk.mine(log, versus="arm=B")}
    assert (steps["<{cart},{pay}>"].change, steps["<{cart},{help}>"].change) == ("fell", "rose")
    counts = log.groupby(["activity", "arm"]).size()
    assert steps["<{cart},{pay}>"].share_after == pytest.approx(counts["pay", "B"] / counts["cart", "B"])
    assert {pick.events[1] for pick in redtopk.mine(visits(0, (0.7, 0.7)), versus="arm=B")} == {("cart",)}


def test_a_target_in_a_log_or_in_baskets():
    log = visits(0)
    picks = redtopk.mine(log, target="activity=pay", versus="arm=B")
    paid = log.groupby("case_id").agg(arm=("arm", "first"), y=("activity", lambda pages: "pay" in set(pages)))
    assert [picks.versus["before"], picks.versus["after"]] == pytest.approx(paid.groupby("arm").y.mean().tolist())
    lines = orders(0)
    has_ice, noise = lines.groupby("order_id").item.transform(lambda items: "ice" in set(items)), lines.order_id % 7
    lines["minutes"] = 30 + noise + 20 * has_ice
    assert ("mix", ("ice",)) in named(redtopk.mine(lines, target="minutes", versus="quarter=Q2"))


KINDS = {
    "groups": (lambda seed: people(seed + 1, mix=0.3, change=0.3), BOTH),
    "means": (lambda seed: people(seed, mix=0.3).eval("y = age + 30 * (plan == 'p')"), BOTH | {"target": "y"}),
    "items": (orders, {"versus": "quarter=Q2"}),
    "steps": (visits, {"versus": "arm=B"}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_changes_hold_in_like_data_and_read_back(kind, tmp_path):
    make, options = KINDS[kind]
    here, there = make(0), make(1)
    picks = redtopk.mine(here, validate=there, **options)
    assert picks and all(pick.held for pick in picks)
    for extension in ("json", "csv", "xlsx"):
        picks.save(saved := tmp_path / f"changes.{extension}")
        same, other = redtopk.select(saved, here), redtopk.select(saved, there)
        assert [(p.change, p.pattern) for p in same] == [(p.change, p.pattern) for p in picks] and not any(
            "saved" in n for n in same.notes
        )
        for name in ("p_chance", "difference", "share_after"):
            assert [getattr(p, name) for p in same] == pytest.approx([getattr(p, name) for p in picks])
        assert [p.significance for p in other] == pytest.approx([p.validation["significance"] for p in picks])
    assert {p.pattern for p in redtopk.select(io.StringIO(picks.render()), here)} == {p.pattern for p in picks}
    flags = picks.transform(here)
    assert [flags[pick.pattern].sum() for pick in picks] == [pick.count for pick in picks]
    assert picks.to_frame().change.tolist() == [pick.change for pick in picks]
    assert all(f">{pick.change}</span>" in picks.render("html") for pick in picks)


def test_a_change_does_not_hold_where_there_is_none():
    picks = redtopk.mine(people(2, mix=0.3, change=0.3), validate=people(1), **BOTH)
    assert [pick.held for pick in picks] == [False, False]


@pytest.mark.parametrize("format", ["text", "table", "csv", "json", "html"])
def test_no_group_differs_is_an_answer(run, write, format, tmp_path):
    frame = people(0, lift=0.1)
    path = write(frame.to_csv(index=False), "test.csv")
    done = run(
        "mine", "-t", path, "--target", "y=True", "--versus", "side=B", "--format", format, "--explain", "--tids"
    )
    points = 100 * frame.groupby("side").y.mean().diff()["B"]
    assert done.status == 0
    if format == "json":
        assert json.loads(done.out)["picks"] == [] and math.isclose(
            100 * json.loads(done.out)["versus"]["rest"], points
        )
    else:
        text = " ".join((done.out + done.err).split())
        assert f"+{points:.1f} points (" in text and "no group differs beyond chance" in text
    picks = redtopk.mine(frame, validate=frame, **BOTH)
    picks.save(tmp_path / "none.xlsx")
    assert len(picks.to_frame()) == 0 and "no group differs" in picks._repr_html_()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"spark": "local"}, "does not work on Spark; compare a sample on one machine"),
        ({"method": "mms"}, "does not go with versus"),
        ({"include": "plan=p"}, "include does not go with versus"),
        ({"target": "plan"}, "name one value, such as 'plan=p'"),
        ({"versus": "age>0"}, "holds in every row, so there is nothing to compare"),
        ({"versus": "side"}, "takes a condition such as"),
        ({"versus": "y=True"}, "the target's own column"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(redtopk.RedtopkError, match=words):
        redtopk.mine(people(0, 500), **BOTH | options)


def test_a_side_must_be_a_whole_baskets():
    with pytest.raises(redtopk.InputError, match="line 3: versus needs a column that is constant within a basket"):
        redtopk.mine(
            io.StringIO(as_text([["order_id", "item", "arm"], [1, "a", "A"], [1, "b", "B"], [2, "a", "A"]])),
            versus="arm=B",
        )


def test_the_example_has_its_two_planted_changes():
    picks = redtopk.mine(ROOT / "data/subscribers.csv", target="churned", versus="month=April")
    assert named(picks) == {("mix", ("plan=monthly",)), ("rate", ("device=tablet", "system=Android"))}
