"""Where the time goes, against pandas."""

import json

import numpy as np
import pandas as pd
import pytest

import redtopk


def tickets(seed):
    rng, rows = np.random.default_rng(seed), []
    for case in range(300):
        time = pd.Timestamp("2024-01-01") + pd.Timedelta(days=case)
        for activity in ["open", *rng.choice(["ask", "fix", "test", "wait"], rng.integers(1, 6)), "close"]:
            time += pd.Timedelta(seconds=int(rng.exponential(5000 if activity == "fix" else 900)) + 1)
            rows.append((case, time, activity))
    return pd.DataFrame(rows, columns=["case_id", "timestamp", "activity"])


@pytest.mark.parametrize("target", ["duration", "duration>1h"])
@pytest.mark.parametrize("seed", range(3))
def test_the_five_steps_with_most_of_the_waiting(seed, target):
    log = tickets(seed)
    following = log.groupby("case_id").shift(-1)
    steps = log.assign(then=following.activity, seconds=(following.timestamp - log.timestamp).dt.total_seconds())
    by_step = steps.groupby(["activity", "then"]).agg(
        total=("seconds", "sum"), cases=("case_id", "nunique"), median=("seconds", "median")
    )
    expected = [
        (*step, pytest.approx(total / by_step.total.sum()), cases, pytest.approx(median))
        for step, total, cases, median in by_step.nlargest(5, "total").itertuples()
    ]
    picks = redtopk.mine(log.sample(frac=1, random_state=0), 2, target=target)
    assert [tuple(wait.values()) for wait in json.loads(picks.render("json"))["waits"]] == expected
    assert picks.waits == expected
    for format in ("table", "text"):
        assert " > ".join(expected[0][:2]) in picks.render(format).splitlines()[1]
    assert "Where the time goes" in picks.render("html")


def test_events_at_one_time_are_one_end_of_a_step():
    log = tickets(0)
    log = pd.concat([log, log[log.activity == "fix"].assign(activity="log")])
    assert redtopk.mine(log, 1, target="duration").waits[0].then == "fix + log"


def test_another_target_has_none():
    assert "waits" not in json.loads(redtopk.mine(tickets(0), 1, target="activity=fix").render("json"))
