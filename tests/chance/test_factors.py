"""Days and places, strangers and bots: against the oracle, and on exports with nothing to find."""

import json
import random
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import power_baskets
import pytest
import shops

import redtopk
from helpers import prepared
from oracle_themes import NONE, Factors, Method, Truth, rules_of, size_class
from theme_cases import assert_numbers, assert_themes, in_small_steps, parts_of, planted, sure


def export(seed, has_customers=True):
    """Real themes, beside items of a season, of a morning, of a store, and of one store's one week."""
    rng = random.Random(seed)
    people = [f"c{rng.randrange(300)}" for _ in range(600)]
    baskets = list(map(set, planted(rng, 600, "abcdefghi", people)))
    times = [datetime(2024, 1, 1) + timedelta(days=rng.randrange(21), minutes=rng.randrange(480, 720)) for _ in people]
    stores, tills = rng.choices([401, 402, 403], k=600), rng.choices(["self", "staff"], k=600)
    for basket, time, store in zip(baskets, times, stores, strict=True):
        special = {"ajk": time.day < 6, "bl": time.hour == 8, "clm": store == 401, "mn": store == 402 and time.day > 14}
        special["pq"] = rng.random() < 0.15
        basket |= {item for items, is_on in special.items() for item in items if is_on and rng.random() < 0.6}
    rows = zip(times, stores, tills, people, strict=True)
    lines = [(order, item, *row) for order, row in enumerate(rows) for item in sorted(baskets[order])]
    frame = pd.DataFrame(lines, columns=["order_id", "item", "time", "store", "till", "customer_id"])
    factor = Factors(baskets, times, [stores, tills])
    truth = Truth(baskets, list(map(size_class, baskets)), people if has_customers else None, factor=factor)
    return frame if has_customers else frame.drop(columns="customer_id"), truth


@pytest.mark.parametrize("seed", range(6))
def test_themes_and_their_rules(seed, monkeypatch):
    (frame, truth), rules = export(seed, seed % 3 > 0), seed % 2 == 1
    if seed > 2:
        in_small_steps(monkeypatch, random.Random(seed))
        monkeypatch.setattr("redtopk.chance.factors._CELLS", 400)
    selection = redtopk.mine(frame, 6, rules=rules)
    assert_themes(selection, Method(truth, truth.surprise, rules), 6)
    assert selection.adjusted_for == ("size", "time", "store", "till")
    assert "by 'time', 'store', 'till'" in " ".join(selection.notes)


@pytest.mark.parametrize("seed", range(2))
def test_the_papers_methods_and_lists(seed):
    frame, truth = export(seed)
    itemsets = [*truth.itemsets(3), tuple("abjk"), tuple("aclm")]
    for selection in (
        redtopk.mine(frame, 5, "mms", max_size=3),
        redtopk.select(itemsets, frame, 20, measure="surprise", skip_unseen=True),
        redtopk.select(truth.itemsets(3), frame, 5, rules=True),
    ):
        for pick in selection:
            assert_numbers(pick, truth, truth.surprise)
    rules = [rule for pair in truth.itemsets(2) for rule in rules_of(pair) if truth.surprise(rule) > NONE]
    listed = {rule for rule in rules if truth.p_chance(rule, len(truth.items) - 1) <= 0.05}
    picks = [pick for pick in redtopk.mine(frame, per_item=20) if not pick.could_be_chance]
    assert {parts_of(pick) for pick in picks} == listed


def test_a_season_does_not_pass_a_test_or_hold():
    (frame, _), (later, truth) = export(0), export(1)
    [pick] = redtopk.select([("j", "k")], frame, 1, measure="support", validate=later)
    assert pick.validation["expected"] == pytest.approx(truth.expected((("j", "k"),)))
    season, later = (shops.NULLS["Each month has its favourites"](np.random.default_rng(0)) for _ in range(2))
    pairs = [pick.items for pick in sure(season, adjust="size")]
    for adjust, holds in (("size", True), ((), False)):
        picks = redtopk.select(pairs, season, len(pairs), measure="support", adjust=adjust, validate=later)
        assert (np.mean([bool(pick.held) for pick in picks]) > 0.5) == holds
        assert bool(sure(season, rules=True, fdr=0.05, max_size=2, min_count=20, adjust=adjust)) == holds


def test_what_turns_the_factors_off():
    frame, _ = export(2)
    bare = frame.drop(columns=["time", "store", "till"])
    assert redtopk.mine(frame, adjust="size").picks == redtopk.mine(bare).picks != redtopk.mine(frame).picks
    assert redtopk.mine(frame, adjust="none").adjusted_for == ()
    assert redtopk.mine(frame, adjust="store").adjusted_for == ("size", "store", "time", "till")
    assert redtopk.mine(frame, ignore_column="time", where="store!=401").adjusted_for == ("size", "store", "till")
    assert redtopk.mine(frame, target="till=self").adjusted_for == ("size",)


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%dT%H:%M:%S+01:00", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d %b %Y %H:%M"]
)
def test_times_as_users_write_them(spelling, write):
    frame, _ = export(3)
    written = write(frame.assign(time=frame.time.dt.strftime(spelling)).to_csv(index=False), "orders.csv")
    assert [pick.expected for pick in redtopk.mine(written)] == pytest.approx([p.expected for p in redtopk.mine(frame)])


def test_other_shapes_of_one_export():
    frame, _ = export(4)
    apart = frame.assign(date=frame.time.dt.strftime("%Y-%m-%d"), time=frame.time.dt.strftime("%H:%M"))
    lists = frame.groupby(["order_id", "time", "store", "till", "customer_id"]).item.agg(list).reset_index()
    unix = frame.assign(time=(frame.time - datetime(1970, 1, 1)).dt.total_seconds().astype(int))
    expected = pytest.approx([pick.expected for pick in redtopk.mine(frame)])
    for other in (apart, lists, unix, frame.sample(frac=1, random_state=0).assign(line=np.arange(len(frame)) % 3)):
        assert [pick.expected for pick in redtopk.mine(other)] == expected


@pytest.mark.parametrize("name", shops.NULLS)
def test_a_null_is_quiet_and_a_real_pair_in_it_is_found(name):
    for rng in map(np.random.default_rng, range(2)):
        lines = shops.NULLS[name](rng)
        assert not sure(lines) and not sure(lines, rules=True)
        assert [pick.items for pick in sure(shops.with_pair(lines, rng))] == [shops.PLANTED]


@pytest.mark.parametrize("share", [0.2, 0.5, 0.7])
def test_a_bundle_of_one_week_is_found_however_well_it_sells(share):
    assert all(power_baskets.in_weeks(np.random.default_rng(seed), share) for seed in range(3))


@pytest.mark.parametrize(("part", "share", "heavy"), [(0.05, 0.5, 1), (0.2, 0.5, 1), (0.2, 1, 1), (0.05, 0.5, 8)])
def test_heavy_buyers_do_not_hide_what_others_buy_too(part, share, heavy):
    for rng in map(np.random.default_rng, range(2)):
        lines = power_baskets.with_heavy_buyers(rng, part, share, heavy)
        [alone] = sure(lines[lines.customer_id >= 1000 + heavy])
        [pick], [rule] = sure(lines), sure(lines, rules=True)
        assert shops.is_planted(pick) and shops.is_planted(rule)
        assert pick.significance > 0.8 * alone.significance


def test_a_target_is_not_compared_within_the_anonymous_orders():
    rng = np.random.default_rng(0)
    lines = shops.NULLS["Anonymous orders have favourites of their own"](rng).drop(columns=["time", "store"])
    assert sure(lines.assign(late=np.where(lines.customer_id.isna(), "yes", "no")), k=1, target="late=yes")


@pytest.mark.parametrize("name", ["bot", "u0", "u100", "u999", "12345", "crawler@example.com", "Cashmore"])
def test_a_busy_id_is_one_customer(name):
    assert busiest(name) == 300


@pytest.mark.parametrize(
    "name", ["Guest", "guest@example.com", "0", "0.0", "-1", "99999", "Walk-in", "C00000", "(not set)"]
)
def test_a_placeholder_is_many(name):
    assert busiest(name) == 2


def busiest(name):
    who = [name] * 300 + [f"u{2000 + i // 2}" for i in range(60)]
    frame = pd.DataFrame({"order_id": np.arange(720) // 2, "item": ["a", "b"] * 360, "customer_id": np.repeat(who, 2)})
    return np.bincount(prepared(frame)[0].customers).max()


def sessions(rng, owners):
    """A log in which only the first 300 sessions have a route."""
    routes = [["x", "y", "z"] if i < 300 else rng.sample("abcdefgh", 4) for i in range(len(owners))]
    start = datetime(2024, 1, 1)
    rows = [
        (owner, f"s{i}", start + timedelta(minutes=10 * i + step), page)
        for i, (owner, route) in enumerate(zip(owners, routes, strict=True))
        for step, page in enumerate(route)
    ]
    return pd.DataFrame(rows, columns=["user_id", "session_id", "timestamp", "page"])


def test_a_bots_route_is_no_journey():
    others = [f"u{i // 2}" for i in range(600)]
    assert not sure(sessions(random.Random(0), ["u9876"] * 300 + others), time_column="timestamp")
    [pick] = sure(sessions(random.Random(0), ["u0"] + ["guest"] * 299 + others), time_column="timestamp")
    assert (pick.customers, pick.anonymous) == (1, 299)


@pytest.mark.parametrize("options", [[], ["--rules"], ["--per-item", 1, "--lhs", "x"], ["--target", "late=yes"]])
def test_orders_of_nobody_known_are_no_customers(options, run, write, tmp_path):
    rng = random.Random(0)
    orders = [("c7" if i == 0 else "", "xy", "yes") for i in range(481)]
    buyers = [f"c{i // 2}" for i in range(1500)] + [""] * 1500
    orders += [(who, rng.sample("abcdef", 2), rng.choices(["yes", "no"], [1, 9])[0]) for who in buyers]
    lines = [f"{i},{item},{who},{late}\n" for i, (who, items, late) in enumerate(orders) for item in items]
    job = ["mine", "-t", write("order_id,item,customer_id,late\n" + "".join(lines), "orders.csv"), *options]
    first = json.loads(run(*job, "--format", "json", "--report", tmp_path / "p.html").out)["picks"][0]
    assert (first["customers"], first["anonymous"]) == (1, 480)
    if "--per-item" not in options:  # its page has no sentences
        assert "(1 customer, and 480 anonymous baskets)" in (tmp_path / "p.html").read_text()
    assert "anonymous" in run(*job, "--format", "table").out


@pytest.mark.parametrize("options", [[], ["--rules"], ["--rules", "--measure", "lift", "--min-count", 5]])
def test_validation_where_the_items_are_missing(options, run, write):
    here, there = write("a b\n" * 9 + "c d\nc e\n" * 5, "here.txt"), write("x y\nx z\n", "there.txt")
    out = run("mine", "-t", here, "--validate", there, *options).out
    assert "-> 0, support" in out and "nan" not in out


def test_the_note_and_the_marks_agree_after_validation(run, write):
    here = write("a b\nc d\ne f\n" * 3 + "a c\n", "here.txt")
    there = write("a b\ng h\n" * 20 + "c e\nd f\n", "there.txt")
    done = run("mine", "-t", here, "--validate", there, "-k", 3, "--format", "table")
    assert "2 of the 3 picks could be chance" in done.err
    assert sum(line[:1].isdigit() and line[1] == "?" for line in done.out.splitlines()) == 2


def test_online_retail_gives_the_expected_pairs(shared, monkeypatch):
    """They are by the day and the country alone, with whole factors, all buyers and no strata for anonymous orders."""
    monkeypatch.setattr("redtopk.chance.patterns.SplitChance._light_surprise", lambda *_: -np.inf)
    monkeypatch.setattr("redtopk.chance.factors._share_within_classes", lambda *_: np.ones(1))
    monkeypatch.setattr("redtopk.preparing.contexts._BASKETS_A_CELL", 10**9)
    lines = pd.read_csv(shared / "data/online-retail.csv.xz")
    text = (shared / "data/expected/0.4/online-retail-pairs.txt").read_text()
    rows = [line.split("\t") for line in text.splitlines()]
    lines["CustomerID"] = lines.CustomerID.fillna(100_000 + lines.groupby("InvoiceNo").ngroup())
    lines["InvoiceDate"] = lines.InvoiceDate.str[:10]
    expected = {tuple(pair.split(" | ")): tuple(map(float, figures[:3])) for pair, *figures in rows}
    for pick in redtopk.select(list(expected), lines, measure="surprise"):
        assert (pick.significance, pick.count, pick.expected) == pytest.approx(expected[pick.items], rel=2e-3)
