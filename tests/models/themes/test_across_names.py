"""`--across-names` against its definition, and the notes that offer it and names."""

import random
import re
import shlex
from itertools import combinations

import numpy as np
import pytest

import redtopk
from helpers import ROOT, as_text
from oracle_themes import Method, Truth, deviance, partners, size_class
from redtopk.data.errors import NoCandidatesError
from redtopk.data.words import words_of
from redtopk.models.themes import across_names
from theme_cases import assert_themes, in_small_steps, planted

COLOURS = ["red", "blue", "pink", "green", "grey", "gold", "teal", "jade", "plum"]
THINGS = ["mug", "bag", "tin", "pen", "hat", "cup", "jar", "mat", "rug"]


def unlike_pairs(truth):
    surprise = {}
    for pair in combinations(truth.items, 2):
        count = len(truth.rows(pair))
        surprise[pair] = surprise[pair[::-1]] = deviance(count, truth.expected((pair,))) if count > 1 else -np.inf
    return {
        (a, b)
        for (a, b), own in surprise.items()
        if not share_word(a, b)
        and not any(min(surprise[a, c], surprise[b, c]) > own + 1e-9 for c in truth.items if c not in (a, b))
    }


def share_word(a, b):
    return bool({*a.split()} & {*b.split()})


class AcrossNames(Method):
    def __init__(self, truth, **filters):
        self.unlike = unlike_pairs(truth)
        super().__init__(truth, truth.surprise, **filters)

    def passes(self, items):
        return super().passes(items) and any(pair in self.unlike for pair in combinations(items, 2))

    def may_join(self, item, items):
        return not any(share_word(item, other) for other in items)


def shop(rng, write):
    items = rng.sample([f"{colour} {thing}" for colour in COLOURS for thing in THINGS], 18)
    people = [f"c{rng.randrange(100)}" for _ in range(300)]
    baskets = list(planted(rng, 300, items, people))
    lines = [[order, item, people[order]] for order, basket in enumerate(baskets) for item in basket]
    path = write(as_text([["order_id", "item", "customer_id"], *lines]), "orders.csv")
    return path, Truth(baskets, list(map(size_class, baskets)), people)


@pytest.mark.parametrize("seed", range(12))
def test_themes_and_rules(seed, write, monkeypatch):
    rng = random.Random(seed)
    path, truth = shop(rng, write)
    if seed % 2:
        in_small_steps(monkeypatch, rng)
    some = rng.sample(truth.items, 6)
    filters = rng.choice([{}, {}, {"include": some}, {"exclude": some[:2]}]) | {"rules": seed % 3 == 0}
    picks = redtopk.mine(path, 6, across_names=True, explain=True, **filters)
    assert_themes(picks, AcrossNames(truth, **filters), 6)


@pytest.mark.parametrize("seed", range(4))
def test_lists(seed, write):
    path, truth = shop(random.Random(seed), write)
    unlike = unlike_pairs(truth)
    every = {(a, b): excess for a, found in partners(truth).items() for b, (excess, _) in found.items()}
    wanted = {pair: excess for pair, excess in every.items() if pair in unlike}
    picks = redtopk.mine(path, per_item=20, across_names=True)
    assert {pick.lhs + pick.rhs: pick.significance for pick in picks} == pytest.approx(wanted)
    assert len(wanted) < len(every)


@pytest.mark.parametrize("seed", range(10))
def test_bridges_in_any_graph(seed, monkeypatch):
    monkeypatch.setattr(across_names, "_LOOKUPS", 7)
    rng = random.Random(seed)
    scores = {pair: rng.randint(1, 20) for pair in combinations(range(25), 2) if rng.random() < seed / 9}
    both = scores | {pair[::-1]: score for pair, score in scores.items()}
    wanted = [any(min(both.get((a, c), 0), both.get((b, c), 0)) > both[a, b] for c in range(25)) for a, b in scores]
    pairs = np.array([rng.sample(pair, 2) for pair in scores], int).reshape(-1, 2)
    assert across_names.are_bridged(pairs, np.array([*scores.values()], float), 25).tolist() == wanted


def test_a_limit_on_the_pairs_loses_only_the_weak_ones_and_says_so(write):
    path, _ = shop(random.Random(0), write)
    whole, cut = (redtopk.mine(path, 50, across_names=True, max_candidates=most) for most in (1000, 20))
    assert cut[0].theme == whole[0].theme and len(cut) < len(whole)
    assert [any("were not searched" in note for note in picks.notes) for picks in (whole, cut)] == [False, True]


def test_words():
    assert words_of("SET/20 Red MUGS, of 40x40cm") == words_of("mug_red sets") == {"set", "red", "mug"}
    assert words_of("Käse") == words_of("KA\u0308SE")


def ranges_export(write):
    """Each thing sells in two colours together, and a bucket sells with a spade."""
    rng = random.Random(0)
    bundles = [[f"red {thing}", f"blue {thing}"] for thing in THINGS] * 3 + [["tin bucket", "beach spade"]]
    names = sorted({name for bundle in bundles for name in bundle})
    baskets = [{*rng.choice(bundles), rng.choice(names)} for _ in range(1500)]
    lines = [
        [order, f"SKU{names.index(name)}", name] for order, basket in enumerate(baskets) for name in sorted(basket)
    ]
    return write(as_text([["order_id", "sku", "kind"], *lines]), "orders.csv")


def test_following_the_notes_leads_from_bare_ids_to_cross_sell(run, write):
    command = ["mine", "-t", ranges_export(write), "--item-column", "sku", "-k", 5]
    refusal = run(*command, "--across-names")
    assert refusal.status == 2 and "bare ids" in refusal.err and "--label-column kind" in refusal.err
    assert "--label-column kind" in run(*command[:-2], "--per-item", 1).err
    for advice in "--label-column kind", "--across-names":
        assert advice in run(*command).err
        command += shlex.split(advice)
    status, out, err = run(*command)
    assert status == 0 and "bucket" in out.splitlines()[0] and "spade" in out.splitlines()[0]
    assert "--label-column" not in err and "--across-names" not in err


def test_where_no_id_is_sure_the_note_leads_to_kinds(run, write):
    rng = random.Random(0)
    baskets = [{*rng.sample(THINGS[2:], rng.randint(1, 4)), *rng.choice([[], [], ["mug", "bag"]])} for _ in range(600)]
    lines = [
        [order, 1000 + 100 * THINGS.index(kind) + rng.randrange(60), kind]
        for order, basket in enumerate(baskets)
        for kind in sorted(basket)
    ]
    command = ["mine", "-t", write(as_text([["order_id", "product_id", "product_type"], *lines]), "orders.csv")]
    for more in ["-k", 1], ["--per-item", 1]:
        err = run(*command, *more).err
        assert "nothing here beats chance" in err and "--label-column" not in err
        status, out, err = run(*command, *more, *re.search(r"--item-column \S+", err)[0].split())
        assert status == 0 and "nothing here beats chance" not in err
        assert "mug" in out.splitlines()[0] and "bag" in out.splitlines()[0]


@pytest.mark.parametrize("flags", ["", "--per-item 2", "--per-item 2 --likeliest", "--across-names"])
def test_each_option_offered_where_nothing_is_sure_can_be_added(run, write, flags):
    rng = random.Random(0)
    baskets = [rng.sample([f"{c} {t}" for c, t in zip(COLOURS, THINGS, strict=True)], 3) for _ in range(200)]
    command = ["mine", "-t", write(as_text(baskets), "baskets.csv"), *flags.split()]
    offers = re.findall(r"try (--[^;\n]+)", run(*command).err.partition("nothing here beats chance")[2])
    assert offers and ("--likeliest" in offers) == (flags == "--per-item 2")
    for offer in offers:
        status, out, _ = run(*command, *offer.split())
        assert status == 0 and out


def test_no_offer_where_it_would_not_help(write):
    lines = [
        [order, f"SKU{2 * (order % 9) + i}", f"shop {'abc'[order % 3] * 3}"] for order in range(300) for i in (0, 1)
    ]
    ids = write(as_text([["order_id", "sku", "remark"], *lines]), "ids.csv")
    for path in ids, ROOT / "data/shop.csv":
        assert not [note for note in redtopk.mine(path).notes if "label_column" in note or "across_names" in note]


@pytest.mark.parametrize(
    "flags", ["-m mms", "--measure support", "--min-size 3", "--rules --rhs gin", "--target gin", "--versus a=b"]
)
def test_options_that_do_not_fit(flags, run):
    status, out, err = run("mine", "-t", ROOT / "data/shop.csv", "--across-names", *flags.split())
    assert (status, out) == (2, "") and "does not go with" in err and "--across-names" in err


def test_data_that_does_not_fit(write):
    table = write("colour,size\n" + "red,large\nblue,small\n" * 20, "table.csv")
    log = write("user_id,time,event\n" + "".join(f"u{i // 2},{i},{THINGS[i % 2]}\n" for i in range(40)), "log.csv")
    for path, options in (table, {"transactions_format": "table"}), (log, {"time_column": "time"}):
        with pytest.raises(redtopk.UsageError, match="across_names needs baskets"):
            redtopk.mine(path, across_names=True, **options)
    with pytest.raises(redtopk.UsageError, match="only to mining"):
        redtopk.select([(["gin", "tonic"], 1)], [["gin", "tonic"]], across_names=True)
    one_range = [["red mug", "blue mug"], ["red hat", "pink hat"], ["old pen", "new pen"]] * 9
    for options in {}, {"per_item": 1}:
        with pytest.raises(NoCandidatesError, match="across_names"):
            redtopk.mine(one_range, across_names=True, **options)
