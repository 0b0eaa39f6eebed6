"""Transactions that were copied under new ids are no new evidence. A bundle, and a dense survey, are no copies."""

import io
from collections import Counter

import numpy as np
import pandas as pd
import power_baskets
import pytest
import sessions
import shops
import target_nulls

import redtopk
from helpers import as_text
from theme_cases import sure


def has_note(selection):
    return any("exact copies" in note for note in selection.notes)


def orders(seed=0):
    """3,000 of them, with a planted pair, an outcome that nothing explains, and two random arms."""
    rng = np.random.default_rng(seed)
    lines = shops.with_pair(shops.plain(rng).query("basket_id < 3000"), rng)
    returned, arm = rng.choice(["yes", "no"], (2, 3000))[:, lines.basket_id]
    return lines.assign(returned=returned, arm=arm)


def as_lists(lines):
    return lines.groupby("basket_id").item.agg(list).tolist()


@pytest.mark.parametrize("name", shops.COPIES)
def test_copies_are_quiet_and_a_real_pair_in_them_is_found(name):
    for rng in map(np.random.default_rng, range(2)):
        lines, copy = shops.plain(rng), shops.COPIES[name]
        assert not sure(copy(lines, rng), k=3) and not sure(copy(lines, rng), k=3, rules=True)
        assert [pick.items for pick in sure(copy(shops.with_pair(lines, rng), rng), k=3)] == [shops.PLANTED]


@pytest.mark.parametrize(
    "options",
    [{}, {"rules": True}, {"per_item": 1}, {"method": "mms", "k": 1}, {"target": "returned=yes", "k": 1}],
    ids=str,
)
def test_five_copies_are_as_sure_as_one(options):
    lines = orders() if "target" in options else orders()[["basket_id", "item"]]
    if "target" in options:
        lines["returned"] = lines.returned.mask(lines.basket_id.isin(lines.basket_id[lines.item == "item 3"]), "yes")
    once, copied = (redtopk.mine(data, **options) for data in (lines, shops.copied(lines, 5)))
    assert has_note(copied) and not has_note(once)
    expected, found = (
        {(pick.pattern, pick.theme): np.log(pick.p_chance) for pick in picks if not pick.could_be_chance}
        for picks in (once, copied)
    )
    assert expected and found == pytest.approx(expected, rel=1e-3)


def test_a_miners_rules_are_as_surprising_as_in_one_copy():
    baskets, rules = as_lists(orders()), "antecedents,consequents\nplanted a,planted b\n"
    [once], [copied] = (redtopk.select(io.StringIO(rules), baskets * times, 1) for times in (1, 5))
    assert copied.count == 5 * once.count and copied.significance == pytest.approx(once.significance)


@pytest.mark.parametrize("options", [{"target": "returned=yes"}, {"versus": "arm=yes"}], ids=str)
def test_copies_explain_no_outcome_and_no_side(options):
    lines = shops.copied(orders(), 10)
    assert not sure(lines, k=3, **options)
    assert not sure(lines, k=3, target="returned=yes", versus="arm=yes")


def test_a_bundle_is_a_finding_with_copies_and_without():
    baskets = as_lists(orders()) + [[f"kit {part}" for part in range(8)]] * 60
    once, copied = redtopk.mine(baskets, 2), redtopk.mine(baskets * 3, 2)
    assert has_note(copied) and not has_note(once)
    for selection in once, copied:
        assert any(len(pick.theme) == 8 and not pick.could_be_chance for pick in selection)
    assert [pick.significance for pick in copied] == pytest.approx([pick.significance for pick in once])


def test_many_fixed_bundles_are_no_copies():
    assert power_baskets.best_seller(np.random.default_rng(0), sold=30, others=60)


def test_many_copies_are_no_bundles_if_they_are_even_or_of_all_orders():
    baskets = as_lists(orders())
    resampled = [baskets[row] for row in np.random.default_rng(0).integers(3000, size=60_000)]
    assert has_note(redtopk.mine(resampled, 1)) and has_note(redtopk.mine(baskets + baskets[:1500] * 20, 1))


def test_copies_of_one_customer_are_not_counted_twice():
    lines = orders()[["basket_id", "item"]].assign(customer_id=lambda lines: "c" + lines.basket_id.astype(str))
    [once], [copied] = (redtopk.mine(shops.copied(lines, times), 1) for times in (1, 3))
    assert copied.significance == pytest.approx(once.significance)


def test_weights_give_what_their_rows_written_out_give():
    lines = shops.copied(orders(), 3, share=0.5)
    baskets = [tuple(sorted(item.replace(" ", "_") for item in basket)) for basket in as_lists(lines)]
    weighted = as_text(([*basket, count] for basket, count in Counter(baskets).items()), " ")
    found, expected = redtopk.mine(io.StringIO(weighted), 3, weighted=True), redtopk.mine(baskets, 3)
    assert has_note(found)
    assert [pick.significance for pick in found] == pytest.approx([pick.significance for pick in expected])


def test_one_kind_of_respondent_repeats_unlikely_answers_without_copies():
    rng = np.random.default_rng(0)
    ticks = rng.random((50_000, 12)) < np.where(rng.random((50_000, 1)) < 0.1, 0.7, 0.02)
    assert not has_note(redtopk.mine(pd.DataFrame(ticks, columns=list("abcdefghijkl")), 1))


def test_a_log_five_times_over_has_the_journeys_of_one():
    rng = np.random.default_rng(0)
    log = sessions.planted(sessions._log(sessions._from_home, rng, 1500), rng)
    once, copied = (redtopk.mine(shops.copied(log, times, key="case"), 3, **sessions.COLUMNS) for times in (1, 5))
    assert has_note(copied) and not has_note(once)
    [expected], [found] = ([pick for pick in picks if not pick.could_be_chance] for picks in (once, copied))
    assert found.core == sessions.PLANTED and found.significance == pytest.approx(expected.significance)


def test_copies_of_a_log_explain_no_event():
    log = target_nulls._logout(np.random.default_rng(0), 1000, False)
    assert not sure(shops.copied(log, 10, key="user_id"), k=2, target="event=pay")


def test_kits_with_optional_parts_repeat_without_copies():
    rng = np.random.default_rng(0)
    baskets = [[f"{kit} {part}" for part in range(6) if rng.random() < 0.8] for kit in rng.integers(40, size=5000)]
    assert not has_note(redtopk.mine(baskets, 1))


def test_a_strict_process_repeats_its_variants_without_copies():
    rng = np.random.default_rng(0)
    variants = [sessions.PAGES[rng.permutation(12)[:8]].tolist() for _ in range(60)]
    log = sessions._log(lambda rng: variants[rng.integers(60)], rng, 1500)
    assert not has_note(redtopk.mine(log, 1, **sessions.COLUMNS))
