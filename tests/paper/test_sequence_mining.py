"""Mining sequential patterns, and reading logs."""

import random
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from itertools import permutations

import pytest

import oracle
import redtopk
from helpers import ROOT, refused
from redtopk.paper.mining import projection


def random_sequences(rng, number):
    sequences = [[rng.sample("abcde", rng.choice([1, 1, 2])) for _ in range(rng.randint(0, 6))] for _ in range(number)]
    for sequence in sequences[::3]:
        at = rng.randint(0, len(sequence))
        sequence[at:at] = [["d"], ["a"], *[["e"]] * rng.randint(0, 2), ["b"]]
    return sequences


@pytest.mark.parametrize("seed", range(30))
def test_equals_brute_force(seed, monkeypatch):
    monkeypatch.setattr(projection, "ENTRIES", 50 if seed % 2 else 10**5)
    rng = random.Random(seed)
    sequences, k, max_gap = random_sequences(rng, rng.choice([9, 70])), rng.choice([1, 5, 12]), [None, 0, 1][seed % 3]
    keywords, passes = rng.choice(
        [
            ({}, lambda steps: True),
            ({"rhs": ["b", "c"]}, lambda steps: steps[-1] in "bc"),
            ({"exclude": "c", "max_size": 3}, lambda steps: "c" not in steps and len(steps) <= 3),
            ({"include": "e"}, lambda steps: "e" in steps),
        ]
    )

    @cache
    def tids(pattern):
        return {tid for tid, sequence in enumerate(sequences) if oracle.contains(sequence, pattern, max_gap)}

    patterns = [tuple(zip(s)) for size in range(2, 6) for s in permutations("abcde", size) if passes(s)]
    patterns = [pattern for pattern in patterns if tids(pattern)]
    keywords |= {"k": k, "max_gap": max_gap}

    by_support = redtopk.mine(sequences, measure="support", explain=True, **keywords)
    sets = list(map(tids, patterns))
    best = oracle.greedy([len(found) / len(sequences) for found in sets], sets, k, "mms")
    assert [pick.events for pick in by_support] == [patterns[p] for p, _ in best]
    for pick in by_support:
        assert pick.funnel == tuple(len(tids(pick.events[: i + 1])) for i in range(len(pick.events)))
        if "rhs" in keywords:
            assert pick.rate == pytest.approx(pick.funnel[-1] / pick.funnel[-2])
            assert pick.overall_rate == len(tids(pick.events[-1:])) / len(sequences)

    if len(sequences) > 9:  # enough for a step to stand out
        keywords |= {"measure": "surprise", "method": "mms", "min_count": 2}
        from_all = redtopk.select([list(map(list, pattern)) for pattern in patterns], sequences, **keywords)
        mined = redtopk.mine(sequences, **keywords)
        assert [(pick.events, pick.count) for pick in mined] == [(p.events, len(tids(p.events))) for p in from_all]
        assert [pick.gain for pick in mined] == pytest.approx([pick.gain for pick in from_all])


def test_the_papers_methods_need_a_threshold_to_mine_by_surprise():
    with refused("needs --min-support or --min-count, since no bound limits its search"):
        redtopk.mine(random_sequences(random.Random(0), 70), method="mms")


START = datetime(2024, 3, 13, 11, 50, tzinfo=UTC)
VISITS = [
    ("u1", 0, "a"),
    ("u2", 1, "b"),
    ("u1", 20, "b"),
    ("u1", 20, "c"),
    ("u1", 50, "d"),
    ("u1", 81, "a"),
    ("u2", 2, "a"),
]
STAMPS = {
    "ISO": lambda t: t.replace(tzinfo=None).isoformat(" "),
    "zoned": lambda t: t.astimezone(timezone(timedelta(hours=-t.minute % 5))).isoformat(),
    "Z": lambda t: t.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
    "BigQuery": lambda t: t.strftime("%Y-%m-%d %H:%M:%S UTC"),
    "seconds": lambda t: int(t.timestamp()),
    "milliseconds": lambda t: int(t.timestamp() * 1000),
    "day first": lambda t: t.strftime("%d.%m.%Y %H:%M"),
    "month first": lambda t: f"{t.month}/{t.day}/{t:%y %I:%M %p}",
}


@pytest.mark.parametrize("stamp", STAMPS)
def test_sessions_in_any_spelling_of_time(read, write, stamp):
    lines = [f"{user},{STAMPS[stamp](START + timedelta(minutes=m))},{page}\n" for user, m, page in VISITS]
    path = write("user_id,timestamp,url\n" + "".join(lines[::-1]))
    assert read(path, time_column="timestamp") == [[("a",), ("b", "c"), ("d",), ("a",)], [("b",), ("a",)]]
    sessions = [[("a",)], [("a",), ("b", "c"), ("d",)], [("b",), ("a",)]]
    assert read(path, time_column="timestamp", session_gap="30min") == sessions


@pytest.mark.parametrize(
    ("times", "keywords", "message"),
    [
        (["01/02/2024", "03/02/2024"], {}, "line 2: .*ambiguous: no value shows which part is the day"),
        (["13/02/2024", "02/14/2024"], {}, "line 3: .*in one order, and others have them in another"),
        (["31/02/2024", "01/02/2024"], {}, "line 2: .*no real date"),
        (["2024-01-02", "soon"], {}, "line 3: in 't', the time 'soon' cannot be read"),
        (["2024-01-02T10:00", "2024-01-02T11:00Z"], {}, "line 3: .*cannot be read"),
        (["5", ""], {}, "line 3: the row has an item but no time"),
        (["5", "6"], {"session_gap": "30"}, "--session-gap takes a duration such as"),
    ],
)
def test_doubtful_times_are_named(write, times, keywords, message):
    with refused(message):
        redtopk.mine(write("user,t,page\n" + "".join(f"1,{t},a\n" for t in times)), time_column="t", **keywords)


def test_a_session_column_makes_a_sequence_per_session(write):
    path = write("user_id,session,time,url\n1,1,1,a\n1,1,2,b\n1,2,3,c\n2,1,1,a\n2,1,5,b\n")
    selection = redtopk.mine(path, 1, time_column="time", adjust="none")
    assert (selection.n_transactions, selection[0].pattern) == (3, "<{a},{b}>")
    assert "columns 'user_id' and 'session'" in selection.notes[0]
    assert selection.transaction_ids(selection[0]) == [("1", "1"), ("2", "1")]


def test_planted_journeys_lead_the_picks():
    planted = {("pricing", "signup", "welcome"), ("cart", "checkout", "payment_done"), ("login", "forgot_password")}
    selection = redtopk.mine(ROOT / "data/clicks.csv", 3, time_column="timestamp", session_gap="30min")
    found = [sum(pick.events, ()) for pick in selection]
    assert {next(p for p in planted if oracle.contains(list(zip(p)), list(zip(steps)))) for steps in found} == planted


def test_one_long_sequence_does_not_blow_up():
    rng = random.Random(0)
    sequences = [[[rng.randrange(300)] for _ in range(20_000)], *[[[1], [2]], [[3]], [[4]], [[5], [6]]] * 100]
    assert sorted([pick.events for pick in redtopk.mine(sequences, 2)]) == [((1,), (2,)), ((5,), (6,))]


@pytest.mark.parametrize("times", [("45352.25", "45353.5"), ("20240301", "20240305"), ("20240301120000",) * 2])
def test_a_session_gap_needs_times_of_a_known_unit(read, write, times):
    path = write("user,t,page\n" + "".join(f"u,{time},a\n" for time in times))
    assert len(read(path, time_column="t")) == 1
    with refused("line 2: --session-gap needs to know the unit of the times in 't'"):
        read(path, time_column="t", session_gap="1h")


def test_a_log_with_a_session_gap_stays_a_log_when_its_customer_is_ignored():
    log, keywords = ROOT / "data/clicks.csv", {"session_gap": "30min", "ignore_column": "user_id"}
    found, told = redtopk.mine(log, 3, **keywords), redtopk.mine(log, 3, time_column="timestamp", **keywords)
    assert found.render("csv") == told.render("csv")
    assert found[0].customers is None
