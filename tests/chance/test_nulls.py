"""Data with nothing to find gives no finding, and what is not a finding says why."""

import random

import numpy as np
import pytest
from scipy import stats

import redtopk
from helpers import as_text
from null_baskets import large_baskets, lognormal_sizes, orders, private_habits, two_sizes_by_zipf
from oracle_themes import Truth

RUNS = 20


def questions_skipped_together(rng):
    answers = rng.choice(["yes", "no", "maybe"], (600, 4))
    answers[rng.random(600) < 0.5, 2:] = ""
    return as_text([["q1", "q2", "q3", "q4"], *answers.tolist()])


@pytest.mark.parametrize(
    "null", [large_baskets, lognormal_sizes, two_sizes_by_zipf, private_habits, questions_skipped_together]
)
def test_a_null_gives_a_finding_in_one_run_of_twenty_at_most(null, write):
    runs = (redtopk.mine(write(null(np.random.default_rng(seed))), 3) for seed in range(RUNS))
    assert sum(any(not pick.could_be_chance for pick in selection) for selection in runs) <= 1


@pytest.mark.parametrize(
    ("null", "blind"), [(large_baskets, {"adjust": "none"}), (private_habits, {"ignore_column": "household_id"})]
)
def test_a_null_misleads_whoever_does_not_allow_for_it(null, blind, write):
    assert not redtopk.mine(write(null(np.random.default_rng(0))), 1, **blind)[0].could_be_chance


def test_picks_from_large_baskets_do_not_hold_in_other_random_ones(write):
    rng, held = np.random.default_rng(0), []
    for _ in range(4):
        selection = redtopk.mine(write(large_baskets(rng)), validate=write(large_baskets(rng), "other.txt"))
        held += [pick.held for pick in selection]
    assert len(held) == 40 and held.count(False) >= 38


@pytest.mark.parametrize("seed", range(3))
def test_a_pick_holds_only_if_other_customers_share_it(seed, write):
    rng = random.Random(seed)

    def shop(ab_buyers):
        households = [rng.randrange(60) for _ in range(500)]
        baskets = [set(rng.sample("efghijklmnop", 2)) for _ in households]
        for basket, household in zip(baskets, households, strict=True):
            basket |= {*"ab" * (household < ab_buyers), *"cd" * (rng.random() < 0.1), *rng.sample("abcd", 1)}
        return baskets, households

    here, (baskets, households) = write(orders(*shop(20))), shop(1)
    truth = Truth(baskets, [0] * len(baskets), households)
    selection = redtopk.mine(here, adjust="none", validate=write(orders(baskets, households), "other.txt"))
    for pick in selection:
        rows, sides = truth.rows(pick.items), [len(truth.rows([item])) for item in pick.items]
        assert (pick.validation["count"], pick.validation["customers"]) == (len(rows), len(truth.visits(rows)))
        assert pick.validation["significance"] == pytest.approx(max(truth.surprise((pick.items,)), 0))
        p_value = stats.hypergeom.sf(len(rows) - 1, len(baskets), *sides)
        p_value = min(p_value ** (1 / truth.design_effect(rows)), np.exp(-truth.light_surprise((pick.items,))))
        assert pick.held == (p_value <= 0.05)
    held = {pick.items: pick.held for pick in selection}
    assert not held["a", "b"]


def test_a_rarer_pattern_is_not_called_chance():
    baskets = [["tea", "jam"]] * 50 + [["gin", "nuts"]] * 50 + [["gin", "tea"]] * 2
    table = redtopk.select([["gin", "tea"]], baskets).render("table")
    assert "1<" in table and "rarer than expected" in table and "?" not in table


def test_where_size_explains_everything_the_picks_are_made_without_it():
    baskets = [["a", "b"]] * 5 + [["c", "d", "e", "f"]] * 4
    selection = redtopk.mine(baskets)
    assert any("sizes alone explain" in note for note in selection.notes)
    assert selection.picks == redtopk.mine(baskets, adjust="none").picks
    assert {pick.theme for pick in selection} == {("a", "b"), ("c", "d", "e", "f")}
