import random
from datetime import date, timedelta

import pytest

import oracle
import redtopk
from helpers import refused

SEQUENCES = [[["a", "b"], ["c"]], [["a"], ["b"], ["a"]], [["c"], ["a", "b"]]]
EVERY = [[["a"], ["c"]], [["a", "b"]], [["a"], ["a"]], [["c"], ["b"]]]
PICKS = "<{a,b}> 0.666667\n<{a},{a}> 0.333333\n<{a},{c}> 0.333333\n<{c},{b}> 0.333333\n"


def random_sequence(rng, longest):
    return [rng.choices("abc", k=rng.randint(1, 3)) for _ in range(rng.randint(1, longest))]


@pytest.mark.parametrize("seed", range(25))
def test_equals_a_plain_matcher(seed):
    rng = random.Random(seed)
    sequences = [[["a", "b", "c"]], [], *(random_sequence(rng, 6) for _ in range(rng.choice([3, 62, 63])))]
    rng.shuffle(sequences)
    drawn = (tuple(tuple(sorted({*event})) for event in random_sequence(rng, 4)) for _ in range(150))
    tids = {p: {i for i, s in enumerate(sequences) if oracle.contains(s, p)} for p in drawn}
    tids = {pattern: found for pattern, found in tids.items() if found}
    everything = redtopk.select(list(tids), sequences, k=len(tids))
    assert {pick.events: set(pick.tids.search(1)) for pick in everything} == tids

    patterns = [pattern for pattern in tids if sum(map(len, pattern)) >= 2]
    expected = oracle.greedy([len(tids[p]) / len(sequences) for p in patterns], [tids[p] for p in patterns], 5, "mms")
    assert [p.events for p in redtopk.select(list(tids), sequences, 5, min_size=2)] == [
        patterns[p] for p, _ in expected
    ]


@pytest.mark.parametrize(
    "text",
    [
        "a b -1 c -1 -2\na -1 b -1 a -1 -2\n\nc -1 b a -1 -2",
        "@ITEM=1=a\n@ITEM=2=b\n@ITEM=3=c\n@ITEM=-1=|\n1 2 -1 3 -1 -2\n1 -1 2 -1 1 -1 -2\n3 -1 1 2 -2",
        "1 10 2 a b\n2 5 1 a\n1 20 1 c\n2 30 1 a\n2 7 1 b\n3 1 1 c\n3 2 2 a b\n",
    ],
)
def test_sequence_files(write, text):
    assert redtopk.select(EVERY, write(text)).render() == PICKS


@pytest.mark.parametrize(
    "time",
    [
        lambda t: 8 + t,
        lambda t: 1_700_000_000_000_000_000 + t,
        lambda t: date(2024, 12, 31) + timedelta(t),
        lambda t: f"2024-01-01T12:00+0{5 - t}:00",
    ],
)
def test_long_form_with_times(write, time):
    rows = [f"{i}{t},c{i},{time(t)},{x}\n" for i, s in enumerate(SEQUENCES) for t, event in enumerate(s) for x in event]
    random.Random(0).shuffle(rows)
    path = write("order_id,Customer ID,When,item\n" + "".join(rows))
    selection = redtopk.select(EVERY, path, time_column="when")
    assert selection.render() == PICKS
    assert sorted(selection.transaction_ids(selection[0])) == ["c0", "c2"]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/02/2024", "03/02/2024"], "line 2: .*'01/02/2024' .* ambiguous"),
        (["5", "2024-01-01"], "line 2: in 't', the time '5' cannot be read"),
        (["5", ""], "line 3: the row has an item but no time"),
    ],
)
def test_bad_times(write, times, message):
    with refused(message):
        redtopk.select(EVERY, write("user,item,t\n" + "".join(f"u,a,{time}\n" for time in times)), time_column="t")


@pytest.mark.parametrize(
    "text",
    [
        "a -1 c -1 #SUP: 1 #SID: 0\na b -1 #SUP: 2 #SID: 0 2",
        '"sequence" "support"\n"1" "<{a},{c}>" 1\n"2" "<{a,b}>" 2',
        '{"sequence":[["a"],["c"]],"freq":1}\n{"sequence":[["b","a"]],"freq":2}',
        "<{a},{c}> 1\n<{a,b}> 2",
    ],
)
def test_pattern_files(write, text):
    assert redtopk.select(write(text), SEQUENCES).render() == "<{a,b}> 2\n<{a},{c}> 1\n"
    with pytest.raises(redtopk.InputError, match="sequential patterns need sequences, but the transactions are plain"):
        redtopk.select(write(text), oracle.BASKETS)


def test_itemsets_need_baskets(write):
    with pytest.raises(redtopk.InputError, match="line 1: itemsets need plain baskets, but the transactions are seq"):
        redtopk.select(write("a,b 0.5\n"), SEQUENCES)
