"""A target in a log: an event, a column of the case, or its duration."""

import random
from statistics import mean

import pytest
from test_journey_model import as_log, noise, singly, visit

import redtopk
from conftest import ROOT, refused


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
