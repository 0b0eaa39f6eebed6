"""Logs whose order has a shape but no journey, and a real journey within each."""

import random
from datetime import timedelta

import numpy as np
import pytest
from power_logs import sweeps

import oracle_journeys as oracle
import redtopk
from journey_cases import START, as_log, check, singly, spelled, tied_sequences
from redtopk.data.errors import NoCandidatesError

PAGES = "abcdefghijkl"
DAY = 86_400


def pages(rng, among=PAGES):
    return rng.sample(among, rng.randint(1, min(6, len(among))))


def with_block(rng):
    session = ["H", *pages(rng)]
    session.insert(rng.randint(1, len(session)), "LM")
    return list("".join(session))


SESSIONS = {
    "from home": lambda rng: ["H", *pages(rng)],
    "to a checkout": lambda rng: ["H", *pages(rng), "Z"],
    "a block": with_block,
    "by interest": lambda rng: ["H", *pages(rng, rng.choice(["abcd", "efgh", "ijkl"]))],
    "landing pages": lambda rng: [rng.choice("HIJ"), *pages(rng)],
    "reloads": lambda rng: ["H", *"".join(page * rng.randint(1, 5 if page < "d" else 1) for page in pages(rng))],
    "lines twice": lambda rng: list("".join(page * rng.choice([1, 1, 1, 2]) for page in ["H", *pages(rng)])),
    "phases": lambda rng: pages(rng, PAGES[:6]) + pages(rng, PAGES[6:]),
}


def sure_cores(data, **keywords):
    try:
        return {"".join(pick.core) for pick in redtopk.mine(data, **keywords) if not pick.could_be_chance}
    except NoCandidatesError:
        return set()


def plant(rng, sessions):
    for session in sessions[:100]:
        at = rng.choice([at for at in range(1, len(session) + 1) if session[at - 1] not in "LZ"])
        session[at:at] = "XY"
    return sessions


@pytest.mark.parametrize("name", SESSIONS)
def test_the_shape_of_sessions_is_no_journey(name):
    rng = random.Random(name)
    sessions, real = [SESSIONS[name](rng) for _ in range(3000)], {"LM", "HL"} if name == "a block" else set()
    assert sure_cores(singly(sessions)) <= real
    assert sure_cores(singly(plant(rng, sessions))) - real == {"XY"}


SMALL_SITES = {
    "up to four pages": lambda rng: pages(rng, "abcd"),
    "all of five": lambda rng: rng.sample("abcde", 5),
    "favourites": lambda rng: rng.choices("abcd", [8, 4, 2, 1], k=rng.randint(2, 5)),
}


@pytest.mark.parametrize("gap", [0, 1, "any"])
@pytest.mark.parametrize("name", SMALL_SITES)
def test_only_a_page_that_does_lead_to_a_fixed_last_page_is_found(name, gap):
    rng = random.Random(0)
    sessions = [["H", *SMALL_SITES[name](rng), "Z"] for _ in range(2000)]
    assert not sure_cores(singly(sessions), max_gap=gap)
    for session in sessions[:200]:
        session.insert(-1, "X")
    assert gap == "any" or "XZ" in sure_cores(singly(sessions), max_gap=gap)


@pytest.mark.parametrize(("title", "trials"), [row for row in sweeps() if not row[0].startswith("Late")])
def test_a_step_of_the_shape_that_an_allowance_discounts_is_found(title, trials):
    assert all(trial(np.random.default_rng(0)) for trial in list(trials.values())[2:])


def test_tied_times_are_no_journey(write):
    rng = random.Random(0)
    sessions = plant(rng, [["H", *pages(rng)] for _ in range(3000)])
    rows = [
        (n, (n + 40 * at) // 60 * 60, page) for n, session in enumerate(sessions) for at, page in enumerate(session)
    ]
    assert sure_cores(write(as_log(rows), "log.csv")) == {"XY"}


CALENDARS = {
    "seasons": (364, lambda day: "abc" if day < 182 else "cde"),
    "a launch": (182, lambda day: "abcd" if day < 90 else "bcde"),
    "news": (10, lambda day: PAGES[day : day + 3]),
}


@pytest.mark.parametrize("name", CALENDARS)
def test_the_calendar_is_no_journey(name, write):
    rng, (days, on_offer) = random.Random(name), CALENDARS[name]
    times = [rng.randrange(days * DAY) for _ in range(6000)]
    rows = [(rng.randrange(1000), time, rng.choice(on_offer(time // DAY))) for time in times]
    for user in range(150):
        time = rng.randrange(days * DAY)
        rows += [(user, time, "X"), (user, time + rng.randrange(1, days * DAY // 20), "Y")]
    log = write(as_log(rows), "log.csv")
    assert sure_cores(log, max_gap="any") == sure_cores(log, max_gap="any", adjust="timestamp") == {"XY"}
    undated = [(user, time / DAY, page) for user, time, page in rows]
    assert len(sure_cores(write(as_log(undated), "one-day.csv"), max_gap="any")) > 1


@pytest.mark.parametrize("gap", [0, 1, None])
def test_dated_sequences_equal_the_oracle(gap, write):
    rng = random.Random(gap or 0)
    sequences = tied_sequences(rng, 90)
    seconds = [sorted(rng.sample(range(30 * DAY), len(sequence))) for sequence in sequences]
    rows = [
        (number, time, item)
        for number, sequence in enumerate(sequences)
        for time, event in zip(seconds[number], sequence, strict=True)
        for item in event
    ]
    dates = [[(START + timedelta(seconds=time)).date() for time in own] for own in seconds]
    picks = redtopk.mine(write(as_log(rows), "log.csv"), k=6, max_gap="any" if gap is None else gap)
    check(picks, oracle.journeys(sequences, 6, gap, dates=dates))


@pytest.fixture(scope="module")
def to_a_checkout():
    """Only `a` really leads to it."""
    rng = random.Random(0)
    sessions = [["H", *rng.sample(PAGES[:8], rng.randint(1, 3)), "Z"] for _ in range(1200)]
    return singly(sessions + [["H", *rng.sample("bcdefgh", 2), "a", "Z"] for _ in range(400)])


def test_a_step_that_stands_out_from_its_peers_is_found(to_a_checkout):
    picks = redtopk.mine(to_a_checkout, k=4)
    assert spelled(pick for pick in picks if not pick.could_be_chance) == ["aZ"]
    for pick in picks:
        truth = oracle.step(to_a_checkout, *pick.core, 0)
        assert (pick.core_count, pick.expected, pick.significance) == pytest.approx(truth)


@pytest.fixture(scope="module")
def from_home():
    rng = random.Random(1)
    return plant(rng, [["H", *rng.sample("abc", 2)] for _ in range(2000)])


def test_a_pattern_from_a_file_needs_a_direction(from_home, write):
    file = write("<{a},{b}>\n<{b},{a}>\n<{X},{Y}>\n")
    picks = redtopk.select(file, singly(from_home), measure="surprise", max_gap=0)
    assert spelled(pick for pick in picks if not pick.could_be_chance) == ["XY"]


def test_a_step_holds_on_other_data_only_with_a_direction(from_home):
    (pick,) = redtopk.mine(singly(["Hab", "Habc"] * 100), k=1, include="b", exclude="H", validate=singly(from_home))
    assert pick.core == ("a", "b")
    assert pick.validation["core_count"] > 1.5 * pick.validation["expected"]
    assert not pick.held


def test_the_way_back_of_a_step_that_could_be_chance_needs_a_direction():
    assert not sure_cores(singly(["Hab"] * 510 + ["Hba"] * 490))


def test_only_so_many_steps_that_cannot_beat_chance_are_searched():
    rng, many = random.Random(2), [f"page{number}" for number in range(120)]
    picks = redtopk.mine(singly(plant(rng, [rng.sample(many, 6) for _ in range(12_000)])), k=500)
    assert "XY" in spelled(picks)[0]
    assert any("only the likeliest 10,000 were searched" in note for note in picks.notes)
