"""A target in a log: an event, a column of the case, or its duration."""

import random
from datetime import datetime, timedelta
from statistics import mean

import numpy as np
import pandas as pd
import pytest
from power_logs import sweeps
from target_nulls import target_nulls

import redtopk
from helpers import ROOT, refused
from journey_cases import as_log, noise, singly, visit
from oracle_outcomes import Truth, conditions_of, items_of
from outcome_cases import baskets_of, check
from redtopk.counting import groups


def found(picks):
    return [(pick.lhs, pick.direction) for pick in picks if pick.p_chance <= 0.05]


def test_an_error_lowers_payment_in_the_sample():
    picks = redtopk.mine(ROOT / "data/clicks.csv", session_gap="30m", target="page=payment_done")
    assert found(picks) == [(("checkout",), "higher"), (("payment_error",), "lower")]


def log_of(sequences):
    return as_log((number, at, page) for number, pages in enumerate(sequences) for at, page in enumerate(pages))


def test_only_what_comes_before_an_event_explains_it(write):
    rng, sequences = random.Random(0), []
    for _ in range(600):
        pages = [*noise(rng), *["offer"] * (rng.random() < 0.3), "home", *noise(rng)]
        buys = rng.random() < (0.7 if "offer" in pages else 0.1)
        sequences.append(pages + ["buy", "receipt"] * buys)
    picks = redtopk.mine(write(log_of(sequences), "log.csv"), target="activity=buy")
    offered = [pages for pages in sequences if "offer" in pages]
    assert found(picks) == [(("offer",), "higher")]
    assert (picks[0].rows, picks[0].rate) == (len(offered), pytest.approx(mean("buy" in pages for pages in offered)))
    assert not any("receipt" in pick.lhs for pick in picks)


@pytest.fixture
def cases(write):
    """Rework takes five hours, and makes a complaint likely. Each case has its events, hours and complaint."""
    rng, rows, cases = random.Random(1), [], []
    for case in range(300):
        events = ["open", *noise(rng), *["rework"] * (rng.random() < 0.3), *noise(rng), "close"]
        seconds = rng.randint(3600, 7200) + 5 * 3600 * ("rework" in events)
        complaint = "yes" if rng.random() < (0.7 if "rework" in events else 0.1) else "no"
        times = [*range(len(events) - 1), seconds]
        rows += [(case, at, event, complaint) for at, event in zip(times, events, strict=True)]
        cases.append((events, seconds / 3600, complaint))
    return write(as_log(rows, ("case_id", "timestamp", "activity", "complaint")), "log.csv"), cases


@pytest.mark.parametrize(
    ("target", "is_case"),
    [("complaint=yes", lambda hours, complaint: complaint == "yes"), ("duration>390m", lambda hours, _: hours > 6.5)],
)
def test_a_property_of_the_case(cases, target, is_case):
    log, cases = cases
    picks = redtopk.mine(log, target=target)
    reworked = [is_case(*rest) for events, *rest in cases if "rework" in events]
    assert found(picks) == [(("rework",), "higher")]
    assert (picks[0].rows, picks[0].rate) == (len(reworked), pytest.approx(mean(reworked)))
    assert picks[0].overall_rate == pytest.approx(mean(is_case(*rest) for _, *rest in cases))


def test_duration_is_a_number_in_a_unit_that_suits_it(cases):
    log, cases = cases
    picks = redtopk.mine(log, target="duration")
    assert found(picks) == [(("rework",), "higher")]
    assert picks[0].outcome == "duration in hours"
    assert picks[0].mean == pytest.approx(mean(hours for events, hours, _ in cases if "rework" in events))


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("activity=refund", "no sequence has this event"),
        ("activity=close", "is in every sequence"),
        ("activity!=rework", "names an event as"),
        ("duration>9d", "is the same in every sequence"),
    ],
)
def test_a_target_with_nothing_to_explain_is_refused(cases, target, message):
    with refused(message):
        redtopk.mine(cases[0], target=target)


def test_duration_needs_times():
    with refused("needs times"):
        redtopk.mine(singly(["ab", "abc"]), target="duration")


def in_a_uniform_slot(rng, pages):
    at = rng.randint(0, len(pages))
    return [*pages[:at], "goal", *pages[at:]] if rng.random() < 0.3 else pages


def after_each_event(rng, pages):
    return [event for page in pages for event in [page, "goal"][: 1 + (rng.random() < 0.08)]]


def ending_the_visit(rng, pages):
    pages = after_each_event(rng, pages)
    return pages[: pages.index("goal") + 1] if "goal" in pages else pages


@pytest.mark.parametrize("place", [in_a_uniform_slot, after_each_event, ending_the_visit])
def test_an_event_at_random_gives_no_finding(place):
    alarms = 0
    for seed in range(20):
        rng = random.Random(seed)
        alarms += bool(found(redtopk.mine(singly(place(rng, visit(rng)) for _ in range(800)), k=2, target="page=goal")))
    assert alarms <= 1


def ab_test(seed, users=600):
    """A pays in 58% of its sessions and B in 20%. `method` is filled only where someone paid."""
    rng, rows = random.Random(seed), []
    for user in range(users):
        variant, start = rng.choice("AB"), datetime(2024, 1, 1) + timedelta(hours=rng.randrange(2000))
        events = ["home", *noise(rng), *["pay"] * (rng.random() < (0.58 if variant == "A" else 0.2))]
        for at, event in enumerate(events):
            method = rng.choice(["card", "cash"]) if event == "pay" else None
            rows.append((user, start + timedelta(minutes=at), event, variant, method, rng.random()))
    return pd.DataFrame(rows, columns=["user_id", "timestamp", "event", "variant", "method", "load"])


def test_a_column_of_the_case_is_a_condition_also_in_other_data():
    log, other = ab_test(0), ab_test(1)
    picks = redtopk.mine(log, target="event=pay", validate=other)
    [((condition,), _)] = found(picks)
    variant = condition.removeprefix("variant=")
    for frame, rate in ((log, picks[0].rate), (other, picks[0].validation["rate"])):
        paid = frame[frame.variant == variant].groupby("user_id").event.agg(lambda events: "pay" in set(events))
        assert rate == pytest.approx(paid.mean())
    assert picks[0].held
    flags = picks.transform(other)[picks[0].pattern]
    assert flags.tolist() == (other.groupby("user_id").variant.first() == variant).tolist()
    assert not found(redtopk.mine(log, target="event=pay", ignore_column="variant"))


def test_the_date_of_a_case_is_its_start_in_any_order_of_the_rows():
    log = ab_test(2)
    starts = log.groupby("user_id").timestamp.transform("min")
    log = log[(log.event != "pay") | (starts < starts.median())].drop(columns="variant")[::-1]
    picks = redtopk.mine(log, target="event=pay", k=1)
    [cut] = picks[0].conditions
    days = log.groupby("user_id", sort=False).timestamp.min().dt.strftime("%Y-%m-%d")
    inside = days <= cut.value if cut.operator == "<=" else days > cut.value
    assert (cut.column, picks[0].rows) == ("timestamp", inside.sum())
    assert picks.transform(log)[picks[0].pattern].tolist() == inside.tolist()


@pytest.mark.parametrize("in_one_cell", [False, True])
def test_a_column_of_the_basket_is_a_condition_beside_its_items(in_one_cell, write):
    rng, orders = random.Random(3), []
    for order in range(1500):
        channel, items = rng.choice(["web", "shop", "phone"]), rng.sample(["hat", "shoe", "coat", "bag", "tie"], 2)
        is_back = rng.random() < (0.7 if channel == "web" and "shoe" in items else 0.1)
        orders.append((order, items, channel, "yes" if is_back else "no"))
    orders = pd.DataFrame(orders, columns=["order_id", "items", "channel", "returned"])
    given = orders if in_one_cell else orders.explode("items").rename(columns={"items": "item"})
    picks = redtopk.mine(given, target="returned")
    inside = [
        channel == "web" and "shoe" in items for channel, items in zip(orders.channel, orders["items"], strict=True)
    ]
    assert found(picks) == [(("channel=web", "shoe"), "higher")]
    assert picks[0].rate == pytest.approx((orders.returned[inside] == "yes").mean())
    assert picks.transform(given.drop(columns="returned"))[picks[0].pattern].tolist() == inside
    [again] = redtopk.select(write(picks.render("json"), "picks.json"), given, k=1, target="returned")
    assert (again.pattern, again.count) == (picks[0].pattern, picks[0].count)


def test_a_column_that_is_filled_for_one_outcome_only_gives_it_away():
    rng, rows = random.Random(4), []
    for _ in range(2000):
        plan = rng.choice(["basic", "pro", "team"])
        left = rng.random() < (0.4 if plan == "basic" else 0.1)
        reason = rng.choice(["price", "moved"]) if left and rng.random() < 0.9 else None
        rows.append((plan, reason, rng.choice(["spring", None, None]), "yes" if left else "no"))
    picks = redtopk.mine(pd.DataFrame(rows, columns=["plan", "cancel_reason", "coupon", "left"]), target="left")
    assert found(picks) == [(("plan=basic",), "higher")]
    assert [rule.condition for rule in picks.set_aside] == ["cancel_reason is filled"]


@pytest.mark.parametrize("null", target_nulls().values(), ids=list(target_nulls()))
def test_a_null_gives_no_finding_but_the_one_that_is_planted(null):
    assert null.run(0, 1500, planted=False) == (False, False)
    assert null.run(1, 1500, planted=True) == (False, True)


def test_a_closing_event_that_does_prevent_the_target_is_kept():
    rng, sequences = random.Random(5), []
    for _ in range(1000):
        end = ["cancel"] if rng.random() < 0.3 else ["pay"] * (rng.random() < 0.5)
        sequences.append([*visit(rng), *end, *["logout"] * (rng.random() < 0.4)])
    assert found(redtopk.mine(singly(sequences), target="page=pay")) == [(("cancel",), "lower")]


@pytest.mark.parametrize("seed", range(3))
def test_drop_off_in_the_newest_cases_is_not_put_down_to_the_end_of_the_log(seed):
    trials = dict(sweeps())["Late cases: drop-off in ten days' cases, where most end at once, by strength"]
    assert all(trial(np.random.default_rng(seed)) for trial in trials.values())


@pytest.mark.parametrize("has_dates", [False, True])
def test_the_order_of_the_rows_changes_nothing(has_dates):
    rng, rows = random.Random(6), []
    for case in range(800):
        variant, start = rng.choice("AB"), 1_700_000_000 + 86_400 * rng.randrange(9)
        events = in_a_uniform_slot(rng, noise(rng, 5)) if variant == "A" else after_each_event(rng, noise(rng, 5))
        rows += [(case, has_dates * start + at, event, variant) for at, event in enumerate(events)]
    log = pd.DataFrame(rows, columns=["case_id", "timestamp", "event", "variant"])
    first = redtopk.mine(log, k=5, target="event=goal")
    for reordered, time in (log[::-1], None), (log.sample(frac=1, random_state=0), "timestamp"):
        picks = redtopk.mine(reordered, k=5, target="event=goal", time_column=time)
        assert [pick.pattern for pick in picks] == [pick.pattern for pick in first]
        assert [pick.gain for pick in picks] == pytest.approx([pick.gain for pick in first])


def test_cases_that_began_too_late_are_left_out_of_the_durations():
    log = target_nulls()["A step was renamed in mid-year"].make(np.random.default_rng(0), 2000, True)
    cases = log.groupby("case_id").agg(start=("timestamp", "min"), end=("timestamp", "max"))
    days = (cases.end - cases.start) / pd.Timedelta(days=1)
    had_time = cases.start <= cases.end.max() - pd.Timedelta(days=days.quantile(0.95))
    offered = cases.index.isin(log.case_id[log.activity == "offer"])
    [pick] = picks = redtopk.mine(log, k=1, target="duration")
    assert (pick.overall_mean, pick.mean) == pytest.approx((days[had_time].mean(), days[had_time & offered].mean()))
    assert any(f"the last {(~had_time).sum()} sequences" in note for note in picks.notes)
    assert picks.transform(log)[pick.pattern].tolist() == offered.tolist()
    [pick] = redtopk.mine(log, k=1, target="duration", time_column="timestamp", ignore_column="timestamp")
    assert pick.overall_mean == pytest.approx(days.mean())


@pytest.mark.parametrize("products_per_item", [1e9, 0], ids=["dense", "sparse"])
@pytest.mark.parametrize("seed", range(3))
def test_items_and_columns_together_against_the_oracle(monkeypatch, products_per_item, seed):
    monkeypatch.setattr(groups, "_PRODUCTS_PER_ITEM", products_per_item)
    rng = np.random.default_rng(seed)
    baskets = baskets_of(rng)
    columns = {"shop": rng.choice(list("pqr"), len(baskets)), "floor": rng.integers(1, 4, len(baskets))}
    items = items_of(baskets)
    y = rng.random(len(baskets)) < 0.1 + 0.5 * (items[None, "has", "a"] & (columns["floor"] > 1))
    orders = pd.DataFrame({"order_id": range(len(y)), "item": baskets, **columns, "y": np.where(y, "won", "lost")})
    strata = np.ceil(2 * np.log2(list(map(len, baskets))))
    truth = Truth(conditions_of(columns) | items, {"y=won": y}, strata)
    check(redtopk.mine(orders.explode("item", ignore_index=True), 3, target="y=won"), 3, truth)
