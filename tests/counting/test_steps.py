"""The count of a step `a > b`, and its chance."""

import random
from dataclasses import replace
from itertools import permutations, product
from statistics import mean

import numpy as np
import pytest

import oracle_journeys as oracle
from helpers import prepared
from redtopk.counting import steps
from redtopk.counting.index import Index
from redtopk.counting.sequences import Matching, matcher_of

GAPS = [0, 1, None]


def sums_of(sequence, matching):
    index = Index(prepared([sequence])[0])
    ids = np.array([list(map(index.vocabulary.find, "ab"))])
    sums = steps.StepSums(*steps.expect_steps(index, matching, ids, None)[0])
    assert sums.trials == 1
    return sums


@pytest.mark.parametrize("gap", GAPS)
def test_chance_is_the_share_of_all_orders_that_leave_a_in_place(gap):
    for items in [items for size in (2, 3, 4, 5) for items in product("abc", repeat=size) if {"a", "b"} <= set(items)]:
        orders = map(iter, permutations(item for item in items if item != "a"))
        shuffled = ([[item if item == "a" else next(order)] for item in items] for order in orders)
        share = mean(oracle.takes(sequence, "ab", gap) for sequence in shuffled)
        assert sums_of([[item] for item in items], Matching(gap)).expected[0] == pytest.approx(share), items


@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize("events", ["a b", "b a", "a a b", "a b a a", "ab", "a ab", "ab a a", "a bc"])
def test_shuffling_both_takes_all_orders_of_the_events(events, gap):
    sequence = list(map(list, events.split()))
    share = mean(oracle.takes(order, "ab", gap) for order in permutations(sequence))
    assert sums_of(sequence, Matching(gap)).expected_if_both_move[0] == pytest.approx(share)


def random_sequences(rng):
    return [[rng.sample("abcd", rng.choice([1, 1, 2, 3])) for _ in range(rng.randint(1, 8))] for _ in range(25)]


@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize("seed", range(8))
def test_counts_and_expected_counts_equal_the_oracle(seed, gap, monkeypatch):
    monkeypatch.setattr(steps, "_ENTRIES", 7 if seed % 2 else 10**5)
    rng = random.Random(seed)
    sequences, weights = random_sequences(rng), [rng.randint(1, 3) if seed > 3 else 1 for _ in range(25)]
    index = Index(replace(prepared(sequences)[0], weights=np.array(weights) if seed > 3 else None))
    repeated = [sequence for sequence, weight in zip(sequences, weights, strict=True) for _ in range(weight)]

    allowed = np.arange(len(index.postings)) < len(index.vocabulary)
    found = steps.count_steps(index, Matching(gap), allowed)
    counted = {key: sums for keys, rows in found for key, sums in zip(keys.tolist(), rows.tolist(), strict=True)}
    pairs = list(permutations("abcd", 2))
    ids = np.array([list(map(index.vocabulary.find, pair)) for pair in pairs])
    sums, directions = steps.expect_steps(index, Matching(gap), ids, None)
    for some in slice(3, 7), slice(None):  # the second call finds some of them known
        assert np.allclose(steps.expect_peers(index, Matching(gap), ids[some])[0], sums[:, some])
    for pair, (a, b), trials, count, expected, *ways in zip(pairs, ids, *sums[:3], *directions, strict=True):
        assert ways == pytest.approx(oracle.ways(repeated, *pair, gap))
        takers = [sequence for sequence in repeated if oracle.takes(sequence, pair, gap)]
        among_takers = sum(oracle.chance(sequence, *pair, gap, moves_both=True) for sequence in takers)
        assert counted.pop(a * len(allowed) + b, [0, 0]) == pytest.approx([len(takers), among_takers])
        assert count == len(takers)
        both = [sequence for sequence in repeated if set(pair) <= set().union(*sequence)]
        assert trials == len(both)
        assert expected == pytest.approx(sum(oracle.chance(sequence, *pair, gap) for sequence in both))
    assert not counted


@pytest.mark.parametrize("gap", GAPS)
def test_chance_with_the_ends_in_place_equals_the_oracle(gap):
    for sequence in [sequence for seed in range(10) for sequence in random_sequences(random.Random(seed))]:
        if {"a", "b"} <= set().union(*sequence):
            sums = sums_of(sequence, Matching(gap))
            truth = oracle.with_ends_in_place(sequence, "a", "b", gap)
            assert (sums.expected_if_ends_stay[0], sums.open_at_end[0]) == pytest.approx((truth[0], +truth[1]))


@pytest.mark.parametrize("gap", [17, 40, 150])
def test_a_long_gap_counts_the_sequences_that_take_a_step(gap):
    rng, items = random.Random(gap), "abcdefgh"
    weights = [3**-rank for rank in range(len(items))]
    lengths = [1, 2, 30, 62, 63, 64, *(rng.randint(100, 900) for _ in range(20))]
    sequences = [[rng.choices(items, weights, k=rng.choice([1, 1, 2])) for _ in range(length)] for length in lengths]
    index = Index(prepared(sequences)[0])
    allowed = np.arange(len(index.postings)) < len(index.vocabulary)
    keys, sums = map(np.concatenate, zip(*steps.count_steps(index, Matching(gap), allowed), strict=True))
    counted = dict(zip(keys.tolist(), sums, strict=True))
    for pair in permutations(items, 2):
        a, b = map(index.vocabulary.find, pair)
        count, least_expected = counted.get(a * len(allowed) + b, (0, 0))
        exact = steps.StepSums(*steps.expect_steps(index, Matching(gap), np.array([[a, b]]), None)[0])
        assert count == exact.counts[0] == len(set(matcher_of(index, Matching(gap)).match([(a,), (b,)])))
        assert least_expected <= exact.expected[0] + 1e-9


@pytest.mark.parametrize("seed", range(8))
def test_any_gap_gives_what_a_gap_longer_than_all_sequences_does(seed):
    index = Index(prepared(random_sequences(random.Random(seed)))[0])
    allowed = np.arange(len(index.postings)) != seed % 5
    pairs = np.array(list(permutations(range(4), 2)))

    def answers(matching):
        keys, sums = map(np.concatenate, zip(*steps.count_steps(index, matching, allowed), strict=True))
        runs = steps.Runs(index, matching)
        taken = [np.array(runs.first_taken(a, b)).tolist() for _, a, b in runs.together(pairs)]
        return keys.tolist(), sums.tolist(), taken

    assert answers(Matching(None)) == answers(Matching(100))


@pytest.mark.parametrize("gap", GAPS)
def test_an_item_that_fills_a_sequence_makes_no_step(gap):
    index = Index(prepared([[["a"]] * 50, [["a"], ["b"]]])[0])
    found = steps.count_steps(index, Matching(gap), np.ones(3, bool))
    assert [key for keys, _ in found for key in keys] == [index.vocabulary.find("a") * 3 + index.vocabulary.find("b")]


@pytest.mark.parametrize("reloads", [False, True])
@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize("seed", range(4))
def test_matching_equals_the_oracle(seed, gap, reloads):
    sequences = random_sequences(random.Random(seed))
    index = Index(prepared(sequences)[0])
    matcher = matcher_of(index, Matching(gap, reloads))
    for journey in [*permutations("abcd", 3), *permutations("abcd", 4)]:
        matched = matcher.match([(index.vocabulary.find(item),) for item in journey])
        takers = [number for number, sequence in enumerate(sequences) if oracle.takes(sequence, journey, gap, reloads)]
        assert set(matched.tolist()) == set(index.positions[takers].tolist()), journey
