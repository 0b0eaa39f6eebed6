"""Runs of days and weekdays as findings: in every kind of data, and wherever a pick goes."""

import re

import numpy as np
import pandas as pd
import power_groups
import pytest
from power_groups import dated

import redtopk

pytestmark = pytest.mark.filterwarnings("error")
BAD = "date=2023-02-08..2023-02-14"
RATES = np.where(np.arange(90) // 7 == 0, 0.5, 0.05)[np.arange(90) - 38]


def bad_week(seed=0):
    frame = dated(np.random.default_rng(seed), RATES)
    return frame, frame.date.between("2023-02-08", "2023-02-14")


def sure(picks):
    return [set(pick.lhs) for pick in picks if not pick.could_be_chance]


@pytest.mark.parametrize("case", power_groups.CASES)
def test_what_makes_its_own_design_effect_is_found(case):
    assert all(power_groups.CASES[case](np.random.default_rng(seed)) for seed in range(3))


@pytest.mark.parametrize("target", ["y=True", "spend", "orders/visits", "state"])
def test_a_bad_week_for_every_kind_of_target(target):
    frame, is_bad = bad_week()
    rng, n = np.random.default_rng(1), len(frame)
    outcomes = {
        "y": frame.y,
        "spend": rng.lognormal(3 - 0.5 * is_bad, 0.8),
        "orders": rng.binomial(20, np.where(is_bad, 0.05, 0.1)),
        "visits": 20,
        "state": np.where(frame.y, "failed", rng.choice(["done", "open"], n)),
    }
    frame = frame.drop(columns="y").assign(
        **{name: outcomes[name] for name in re.findall("[a-z]+", target.split("=")[0])}
    )
    pick = redtopk.mine(frame, 2, target=target, explain=True)[0]
    assert (pick.lhs, pick.rows, pick.could_be_chance) == ((BAD,), is_bad.sum(), False)


def test_a_bad_week_in_baskets_and_in_a_log():
    frame, _ = bad_week()
    rng = np.random.default_rng(1)
    lines = frame.loc[frame.index.repeat(3), ["date", "y"]].rename_axis("order_id").reset_index()
    lines["item"] = rng.choice([f"item {i}" for i in range(12)], len(lines))
    assert sure(redtopk.mine(lines, 3, target="y=True")) == [{BAD}]
    step = lines.groupby("order_id").cumcount()
    log = pd.DataFrame({"case_id": lines.order_id, "date": pd.to_datetime(lines.date) + pd.to_timedelta(step, "min")})
    log["activity"] = np.where(step < 2, lines["item"], np.where(lines.y, "error", "done"))
    picks = redtopk.mine(log[log.activity != "done"], 3, target="activity=error")
    assert {BAD} in sure(picks)


def test_a_period_may_hold_for_one_kind_alone():
    frame, is_bad = bad_week()
    frame["y"] = np.random.default_rng(1).random(len(frame)) < np.where(is_bad & (frame.kind == "a"), 0.7, 0.05)
    assert sure(redtopk.mine(frame, 3, target="y=True")) == [{BAD, "kind=a"}]


def test_weather_fills_three_picks_in_ten_and_lends_nothing_to_a_column_of_the_day():
    for rng in map(np.random.default_rng, range(5)):
        frame = dated(rng, rng.uniform(0.05, 0.6, 90), 100)
        frame["wind"] = rng.normal(size=90).round(2).repeat(100)
        conditions = [condition for own in sure(redtopk.mine(frame, target="y=True")) for condition in own]
        assert len(conditions) == 3
        assert all(re.fullmatch(r"date=[-\d.]+", condition) for condition in conditions)


def test_days_that_are_alike_give_no_period():
    runs = (
        redtopk.mine(dated(np.random.default_rng(seed), np.full(200, 0.1)), 3, target="y=True") for seed in range(10)
    )
    assert sum(bool(sure(picks)) for picks in runs) <= 1


@pytest.mark.parametrize("is_weekend", [False, True])
@pytest.mark.parametrize("extension", ["json", "csv", "xlsx"])
def test_saved_periods_read_back_and_flag_their_rows(is_weekend, extension, tmp_path):
    frame, is_bad = bad_week()
    if is_weekend:
        is_bad = pd.to_datetime(frame.date).dt.day_of_week >= 5
        frame["y"] = np.random.default_rng(1).random(len(frame)) < np.where(is_bad, 0.3, 0.05)
    picks = redtopk.mine(frame, 1, target="y=True", validate=frame)
    picks.save(saved := tmp_path / f"picks.{extension}")
    [pick], [again] = picks, redtopk.select(saved, frame)
    assert pick.held
    assert (again.pattern, again.rows, again.p_chance) == (pick.pattern, is_bad.sum(), pytest.approx(pick.p_chance))
    few = frame.sample(50, random_state=0)
    assert picks.transform(few)[pick.pattern].tolist() == is_bad[few.index].tolist()


@pytest.mark.parametrize(
    ("condition", "query"),
    [
        ("date=2023-02", "month == 2"),
        ("date!=2023-W06", "week != 6"),
        ("date=sunday", "weekday == 6"),
        ("date=Fri..Mon", "weekday in (4, 5, 6, 0)"),
        ("date!=Sat..Sun", "weekday < 5"),
    ],
)
def test_where(condition, query):
    frame, _ = bad_week()
    days = pd.to_datetime(frame.date).dt
    calendar = pd.DataFrame(
        {"month": days.month, "week": days.isocalendar().week.astype(int), "weekday": days.day_of_week}
    )
    assert redtopk.mine(frame, 1, target="y=True", where=condition).n_transactions == len(calendar.query(query))


def test_the_page_draws_the_rate_by_day_and_shades_the_period():
    frame, _ = bad_week()
    page = redtopk.mine(frame, 1, target="y=True").render("html")
    heights = [float(point.split(",")[1]) for point in re.search('points="(.*?)"', page)[1].split()]
    rates = frame.groupby("date").y.mean()
    assert heights == pytest.approx((100 * (1 - rates / rates.max())).tolist(), abs=0.06)
    left, width = map(float, re.search(r'<i style="left:([\d.]+)%;width:([\d.]+)%"><b>1<', page).groups())
    assert [left, width] == pytest.approx([100 * 38 / 90, 100 * 7 / 90], abs=0.01)


def test_other_days_neither_bear_a_period_out_nor_refute_it():
    frame, _ = bad_week()
    picks = redtopk.mine(frame, 1, target="y=True", validate=frame[frame.date > "2023-03"])
    assert (picks[0].lhs, picks[0].held) == ((BAD,), None)
    assert "nan" not in picks.render()
