"""Journeys: a core step, and the steps that continue it."""

import random
from itertools import pairwise
from statistics import median

import pytest

import oracle_journeys as oracle
import redtopk
from helpers import ROOT, refused
from journey_cases import as_log, check, noise, singly, spelled, tied_sequences, visit


def planted(rng, journey, number):
    return [[*noise(rng), *journey, *noise(rng)] for _ in range(number)]


@pytest.mark.parametrize("gap", [0, 1, None])
@pytest.mark.parametrize("seed", range(6))
def test_equals_the_oracle(seed, gap):
    sequences = tied_sequences(random.Random(seed), 90)
    picks = redtopk.mine(sequences, k=6, max_gap="any" if gap is None else gap)
    check(picks, oracle.journeys(sequences, 6, gap))
    for pick in picks:
        journey = [item for (item,) in pick.events]
        assert pick.funnel == tuple(
            sum(oracle.takes(sequence, journey[: stop + 1], gap) for sequence in sequences)
            for stop in range(len(journey))
        )


@pytest.mark.parametrize(("seed", "gap"), [(0, 0), (1, 0), (2, 1), (3, None)])
def test_repeat_sequences_of_a_customer_count_for_less(seed, gap, write):
    rng = random.Random(seed)
    sequences = tied_sequences(rng, 120)
    customers = [f"u{rng.randrange(70)}" for _ in sequences]
    rows = [
        (f"s{number}", 1000 * number + at, item, customers[number])
        for number, sequence in enumerate(sequences)
        for at, event in enumerate(sequence)
        for item in event
    ]
    log = write(as_log(rows, ("case_id", "timestamp", "activity", "user_id")), "log.csv")
    check(redtopk.mine(log, k=6, max_gap="any" if gap is None else gap), oracle.journeys(sequences, 6, gap, customers))


@pytest.mark.parametrize("sequence", ["ab", "aab", "abp", "pab"])
@pytest.mark.parametrize("others", [[], ["cde", "cde", "dec"], ["cde"] * 50], ids=["alone", "few", "a journey"])
def test_b_after_a_every_time_is_found(sequence, others):
    picks = redtopk.mine(singly([sequence] * 1000 + others))
    assert "ab" in spelled(picks)[0]
    assert picks[0].count == 1000
    assert picks[0].p_chance < 1e-100


def test_either_order_as_often_is_nothing():
    with refused("no step that two sequences take is more frequent"):
        redtopk.mine(singly(["ab", "ba"] * 100))


def test_a_loop_names_the_pick_that_it_goes_back_on():
    rng = random.Random(0)
    picks = redtopk.mine(singly(planted(rng, "abc", 200) + planted(rng, "xy", 100) + planted(rng, "xyxy", 200)), k=3)
    ranks = {journey: rank for rank, journey in enumerate(spelled(picks), 1)}
    assert [pick.goes_back_on for pick in picks] == [ranks["xy"] if name == "yx" else None for name in ranks]
    assert set(ranks) == {"abc", "xy", "yx"}


@pytest.mark.parametrize("number", [60, 61])
def test_step_times_are_medians(number, write):
    rng, rows = random.Random(number), []
    waits = [(rng.randint(1, 500), rng.randint(1, 5000)) for _ in range(number)]
    for session, (first, second) in enumerate(waits):
        rows += [(session, at, page) for at, page in enumerate(noise(rng))]
        rows += [(session, 10, "a"), (session, 10 + first, "b"), (session, 10 + first + second, "c")]
        rows += [(session, 9000 + at, page) for at, page in enumerate(noise(rng))]
    picks = redtopk.mine(write(as_log(rows), "log.csv"), k=1)
    assert spelled(picks) == ["abc"]
    assert picks[0].step_seconds == tuple(map(median, zip(*waits, strict=True)))


@pytest.fixture(scope="module")
def two_journeys():
    rng = random.Random(1)
    return singly(planted(rng, "abcd", 100) + planted(rng, "xy", 200))


@pytest.mark.parametrize(
    ("keywords", "first", "passes"),
    [
        ({}, "xy", lambda journey: True),
        ({"exclude": "x"}, "abcd", lambda journey: "x" not in journey),
        ({"exclude": ["x", "d"]}, "abc", lambda journey: not {"x", "d"} & set(journey)),
        ({"include": "d"}, "abcd", lambda journey: "d" in journey),
        ({"min_size": 3}, "abcd", lambda journey: len(journey) >= 3),
        ({"max_size": 2}, "xy", lambda journey: len(journey) == 2),
        ({"rhs": "c"}, "abc", lambda journey: journey[-1] == "c"),
        ({"rhs": "d", "max_size": 3}, "bcd", lambda journey: journey[-1] == "d" and len(journey) <= 3),
        ({"min_count": 101}, "xy", lambda journey: not set(journey) & set("abcd")),
    ],
)
def test_filters(two_journeys, keywords, first, passes):
    found = spelled(redtopk.mine(two_journeys, **keywords))
    assert found[0] == first
    assert all(map(passes, found))


def test_validation_tests_the_same_core_elsewhere(two_journeys):
    rng = random.Random(2)
    other = singly(planted(rng, "abcd", 40) + planted(rng, "ypx", 40) + planted(rng, "xpy", 40))
    picks = redtopk.mine(two_journeys, k=2, validate=other)
    assert list(zip(spelled(picks), (pick.held for pick in picks), strict=True)) == [("xy", False), ("abcd", True)]
    for pick, count in zip(picks, (0, 40), strict=True):
        there, truth = pick.validation, oracle.step(other, *pick.core, 0)
        assert (there["count"], there["core_count"]) == (count, truth.count)
        assert there["expected"] == pytest.approx(truth.expected)


def test_where_keeps_some_sequences(write):
    rng = random.Random(3)
    visits = {"phone": planted(rng, "abc", 50), "desktop": planted(rng, "xyz", 90)}
    rows = [
        (f"{device}{number}", at, page, device)
        for device, sequences in visits.items()
        for number, sequence in enumerate(sequences)
        for at, page in enumerate(sequence)
    ]
    log = write(as_log(rows, ("case_id", "timestamp", "activity", "device")), "log.csv")
    check(redtopk.mine(log, k=3, where="device=phone"), oracle.journeys(singly(visits["phone"]), 3, 0))


def test_a_pattern_from_a_file_scores_by_its_least_surprising_step(write):
    sequences, patterns = tied_sequences(random.Random(4), 90), ["wxyz", "xy", "wz"]
    for pattern in patterns:
        file = write("<" + ",".join(f"{{{item}}}" for item in pattern) + ">\n")
        (pick,) = redtopk.select(file, sequences, measure="surprise", k=1)
        steps = {(a, b): oracle.step(sequences, a, b, None) for a, b in pairwise(pattern)}
        assert pick.core == min(steps, key=lambda pair: steps[pair].surprise)
        assert (pick.core_count, pick.expected, pick.significance) == pytest.approx(steps[pick.core])
        assert pick.count == sum(oracle.takes(sequence, pattern, None) for sequence in sequences)


@pytest.mark.parametrize("times", [(0, 1, 2, 2), (0, 1, 2, 3)])
def test_tied_times_get_a_note(times, write):
    rows = [(session, at, page) for session in range(30) for at, page in zip(times, "abcd", strict=True)]
    notes = [note for note in redtopk.mine(write(as_log(rows), "log.csv")).notes if "share their time" in note]
    assert [note[:3] for note in notes] == ["50%"] * (len(set(times)) < 4)


def test_the_planted_journeys_lead_each_whole_and_once():
    found = [
        " ".join(item for (item,) in pick.events) for pick in redtopk.mine(ROOT / "data/clicks.csv", session_gap="30m")
    ]
    assert set(found[:3]) == {"cart checkout payment_done", "pricing signup welcome", "login forgot_password"}
    assert not [(a, b) for a in found[3:] for b in found[:3] if a in b or b in a]


def shuffled(rng):
    """Pages go together, and are seen again, but in no order."""
    visits = [visit(rng) + rng.choice([[], ["cart", "pay"], ["help"] * 3]) for _ in range(400)]
    return singly(rng.sample(pages, len(pages)) for pages in visits)


def with_bots(rng):
    """A few crawlers see every page, many times over."""
    crawls = [rng.choices([f"page{number}" for number in range(60)], k=300) for _ in range(8)]
    return singly([visit(rng) for _ in range(400)] + crawls)


@pytest.mark.parametrize("gap", [0, "any"])
@pytest.mark.parametrize("null", [shuffled, with_bots])
def test_no_order_gives_no_finding(null, gap):
    runs = [redtopk.mine(null(random.Random(seed)), k=1, max_gap=gap) for seed in range(20)]
    assert sum(picks[0].p_chance <= 0.05 for picks in runs) <= 1


def test_bots_that_repeat_their_routes_are_no_finding(write):
    alarms = 0
    for seed in range(20):
        rng = random.Random(seed)
        visits = [(f"u{number}", visit(rng)) for number in range(200)]
        visits += [(f"bot{bot}", rng.sample([f"page{n}" for n in range(25)], 4)) for bot in range(3)] * 40
        rows = [
            (f"s{n}", 100 * n + at, page, who) for n, (who, pages) in enumerate(visits) for at, page in enumerate(pages)
        ]
        log = write(as_log(rows, ("case_id", "timestamp", "activity", "user_id")), "log.csv")
        alarms += any(pick.p_chance <= 0.05 for pick in redtopk.mine(log, k=3))
    assert alarms <= 1
