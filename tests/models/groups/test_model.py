"""The outcome model, against an oracle that tries everything, on public data, and on data with nothing to find."""

import math
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import redtopk
from helpers import as_text, refused
from oracle_outcomes import Model, Truth, conditions_of, items_of
from outcome_cases import baskets_of, check
from redtopk.chance.regression import Mean, Rate, Terms
from redtopk.counting import groups

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=[1e9, 0], ids=["dense", "sparse"])
def either_path(request, monkeypatch):
    monkeypatch.setattr(groups, "_PRODUCTS_PER_ITEM", request.param)


def mine(columns, k=4, **keywords):
    return redtopk.mine(pd.DataFrame(columns), k, transactions_format="table", **keywords)


def words(rng, letters, number, shares=None):
    return rng.choice(list(letters), number, p=shares)


def table(rng, kind, n=200):
    """The columns, the target as it is asked for, and the truth about it."""
    columns = {name: words(rng, "pqr"[:size], n) for name, size in zip("abc", (2, 3, 3), strict=True)}
    columns |= {"d": words(rng, ["u", "v", ""], n, [0.5, 0.35, 0.15]), "e": rng.integers(1, 5, n) * 3}
    a, b, c, d, e = columns.values()
    signal = 2.0 * ((a == "p") & (b == "q")) - 1.5 * (c == "r") + 2.5 * ((d == "u") & (e > 3) & (a == "q"))
    if kind == "number":
        y = (signal + rng.standard_t(3, n)).round(3)
        return columns, y, "y", {"y": y}
    if kind == "values":
        y = np.array(["low", "mid", "top"])[np.digitize(signal + 1.5 * rng.normal(size=n), [-0.5, 1.3])]
        return columns, y, "y", {f"y={value}": y == value for value in np.unique(y)}
    y = np.where(rng.random(n) < expit(signal - 1.3), "won", "lost")
    value = "won" if kind == "bare" else rng.choice(["won", "lost"])
    return columns, y, "y" if kind == "bare" else f"y={value}", {f"y={value}": y == value}


@pytest.mark.parametrize("kind", ["condition", "bare", "values", "number"])
@pytest.mark.parametrize("seed", range(4))
def test_tables(either_path, kind, seed):
    rng = np.random.default_rng(seed)
    columns, y, target, targets = table(rng, kind)
    more = {name: words(rng, "xyz"[: 2 + place], len(y)) for place, name in enumerate(["shop", "shift"][: seed % 3])}
    strata, keywords = (
        np.array(list(map("".join, zip([""] * len(y), *more.values(), strict=True)))),
        {"adjust": [*more]},
    )
    if seed % 2:
        more["who"], keywords["column"] = (
            np.char.add("c", rng.integers(70, size=len(y)).astype(str)),
            {"who": "customer"},
        )
    picks = mine(columns | more | {"y": y}, target=target, **keywords)
    check(picks, 4, Truth(conditions_of(columns), targets, strata, more.get("who")), kind == "values")


@pytest.mark.parametrize("kind", ["condition", "number"])
@pytest.mark.parametrize(
    ("keywords", "rules"),
    [
        ({"include": ["b=p", "c=q"]}, {"marks": [{("b", "=", "p"), ("c", "=", "q")}]}),
        ({"lhs": "a=q", "include": "d=u"}, {"marks": [{("a", "=", "q")}, {("d", "=", "u")}]}),
        ({"exclude": ["c=r", "e>3"]}, {"exclude": {("c", "=", "r"), ("e", ">", 3)}}),
        ({"max_size": 2}, {"most": 1}),
        ({"min_size": 3}, {"fewest": 2}),
        ({"max_size": 3, "min_count": 30}, {"most": 2, "least": 30}),
    ],
)
def test_filters(either_path, kind, keywords, rules):
    columns, y, target, targets = table(np.random.default_rng(len(str(keywords))), kind)
    truth = Truth(conditions_of(columns), targets, np.zeros(len(y)))
    check(mine(columns | {"y": y}, target=target, **keywords), 4, truth, **rules)


def test_a_group_reaches_the_least_confidence_in_its_own_direction():
    columns, y, target, targets = table(np.random.default_rng(1), "condition")
    picks = mine(columns | {"y": y}, target=target, min_confidence="85%")
    check(picks, 4, Truth(conditions_of(columns), targets, np.zeros(len(y))), confidence=0.85)
    assert picks.method == "conditional"


@pytest.mark.parametrize("heads", ["a", "ab"])
@pytest.mark.parametrize("seed", range(4))
def test_rules_for_items(either_path, write, heads, seed):
    rng, is_weighted, by_size = np.random.default_rng(seed), seed % 2 == 1, seed < 2
    weights = rng.integers(1, 2 + 2 * is_weighted, len(baskets := baskets_of(rng)))
    lines = (f"{' '.join(b)} {w if is_weighted else ''}\n" for b, w in zip(baskets, weights, strict=True))
    keywords = {"weighted": is_weighted, "adjust": "size" if by_size else "none"}
    picks = redtopk.mine(write("".join(lines)), 4, rules=True, rhs=list(heads), **keywords)
    items = items_of(baskets := [b for b, weight in zip(baskets, weights, strict=True) for _ in range(weight)])
    strata = np.ceil(2 * np.log2(list(map(len, baskets)))) * by_size
    truth = Truth(items, {head: items[None, "has", head] for head in heads}, strata)
    check(picks, 4, truth, True, np.cumsum(weights) - 1)


@pytest.mark.parametrize(
    ("keywords", "passes"),
    [
        ({"lhs": "a"}, lambda pick: "a" in pick.lhs),
        ({"lhs": ["a", "g"]}, lambda pick: {"a", "g"} & {*pick.lhs}),
        ({"exclude": "a"}, lambda pick: "a" not in pick.items),
        ({"include": "a"}, lambda pick: "a" in pick.items),
    ],
)
def test_a_filter_may_name_a_right_side(keywords, passes):
    picks = redtopk.mine(baskets_of(np.random.default_rng(0)), 4, rules=True, rhs=["a", "b"], **keywords)
    assert all(map(passes, picks))


def test_another_value_of_the_right_sides_column_is_in_no_rule():
    with refused("no candidates are left.*--include"):
        mine(table(np.random.default_rng(0), "bare")[0], rules=True, rhs="b=p", include="b=q")


@pytest.mark.parametrize("is_across", [False, True])
@pytest.mark.parametrize("is_number", [False, True])
def test_an_export_with_a_target(either_path, write, is_number, is_across):
    rng = np.random.default_rng(5)
    items = items_of(baskets := baskets_of(rng))
    signal = 3.0 * (items[None, "has", "c"] & items[None, "has", "d"]) - 2 * items[None, "has", "b"]
    y = (signal + rng.normal(size=len(baskets))).round(2) if is_number else rng.random(len(baskets)) < expit(signal)
    aisles, who = dict(zip("abcdefghijk", "pqrrspqtstu", strict=True)), rng.integers(90, size=len(baskets))
    lines = [[n, item, aisles[item], f"c{who[n]}", y[n]] for n, basket in enumerate(baskets) for item in basket]
    path = write(as_text([["order_id", "product", "aisle", "customer_id", "y"], *lines]), "orders.csv")
    target, keywords = "y" if is_number else "y=True", {"id_column": "order_id", "item_column": "product"}
    picks = redtopk.mine(path, 4, target=target, across="aisle" if is_across else None, **keywords)
    strata = np.ceil(2 * np.log2(list(map(len, baskets))))
    check(picks, 4, Truth(items, {target: y}, strata, who, aisles if is_across else None))


@pytest.mark.parametrize("kind", [Rate, Mean])
@pytest.mark.parametrize("seed", range(10))
def test_weights_repeat_rows_and_no_group_exceeds_its_bound(kind, seed):
    rng, n = np.random.default_rng(seed), 12
    y = rng.permutation(n) < rng.integers(1, n) if kind is Rate else rng.lognormal(size=n)
    weights, strata, pick = rng.integers(1, 4, n), np.arange(n) % rng.integers(1, 4), rng.random(n) < 0.4
    (fit := kind(y, weights.astype(float))).refit(Terms.of(strata).with_pick(pick))
    every = np.arange(1 << n)[:, None] >> np.arange(n) & 1 > 0
    surprises = fit.surprise(*np.vstack([fit.fixed, fit.varying]) @ every.T)
    model = Model(y.repeat(weights), strata.repeat(weights), [pick.repeat(weights)])
    np.testing.assert_allclose(surprises[:-1], model.surprise(every.repeat(weights, axis=1))[:-1], atol=1e-6)
    best = np.where(2 * every @ weights <= weights.sum(), surprises, 0)
    for row in range(n):  # the best of each set's subsets
        best = np.maximum(best, best[np.arange(1 << n) & ~(1 << row)])
    assert (fit.bound(*fit.bounding() @ every.T) >= best - 1e-6).all()


def test_ties_go_to_fewer_conditions_the_higher_group_and_earlier_columns(either_path):
    half = np.arange(80) < 40
    y = np.where(half, np.arange(80) % 4 > 0, np.arange(80) % 4 == 0)
    columns = {"z": np.where(half, "q", "p"), "a": np.where(half, "p", "q"), "y": np.where(y, "won", "lost")}
    assert mine(columns, 1, target="y=won")[0].conditions == (("z", "=", "q"),)
    assert mine(columns, 1, target="y=lost")[0].conditions == (("z", "=", "p"),)


@pytest.mark.parametrize("kind", ["bare", "values", "number"])
def test_validation_replays_the_picks_on_other_rows(kind):
    (columns, y, target, _), (others, other_y, _, targets) = (table(np.random.default_rng(s), kind) for s in (1, 2))
    picks = mine(columns | {"y": y}, 6, target=target, validate=pd.DataFrame(others | {"y": other_y}))
    truth = Truth(conditions_of(others), targets, np.zeros(len(y)))
    for pick in picks:
        model, inside = truth.model(pick.outcome), truth.rows(pick.conditions)
        _, evidence = model.shown(inside, np.ones(len(y), bool), model.surprise(inside))
        fields = truth.take(pick.outcome, pick.conditions)
        names = ["rows", "count", "significance", *(["mean", "expected_mean"] if kind == "number" else ["rate"])]
        assert [pick.validation[name] for name in names] == pytest.approx([fields[name] for name in names])
        assert pick.held == (fields["direction"] == pick.direction and math.sqrt(2 * evidence) >= 1.645)
    assert {pick.held for pick in picks} == {True, False}


@pytest.mark.parametrize("kind", ["bare", "values", "number"])
def test_a_pick_stands_for_a_copy_of_its_group(either_path, kind):
    columns, y, target, _ = table(np.random.default_rng(3), kind)
    columns |= {f"{name}2": cells for name, cells in columns.items()} | {"y": y}
    picks = mine(columns, 3, target=target, explain=True)
    assert [pick.pattern for pick in picks] == [pick.pattern for pick in mine(columns, 3, target=target)]
    assert picks[0].stands_for >= 2 ** len(picks[0].conditions) - 1
    assert picks[0].neighbours[0].significance >= picks[0].gain * 0.999
    assert picks.comparison.selection.objective == pytest.approx(picks.objective)
    assert picks.comparison.top_k.objective < picks.objective


@pytest.mark.parametrize(
    ("name", "target"),
    [("titanic", "survived=1"), ("adult", "income=large"), ("telco", "Churn=Yes"), ("insurance", "charges")],
)
def test_public_data(shared, name, target):
    frame = pd.read_csv(next((shared / "data").glob(f"{name}.csv*")))
    if name == "titanic":
        frame = frame[["survived", "pclass", "sex", "age", "sibsp", "parch", "fare", "embark_town"]]
    expected = shared / "data/expected" / ("conditional" if name == "titanic" else "0.4") / f"{name}.txt"
    lines = [line.split("\t") for line in expected.read_text().splitlines()]
    for pick, (_, *numbers) in zip(redtopk.mine(frame, len(lines), target=target), lines, strict=True):
        level = (pick.rate, pick.expected_rate) if pick.mean is None else (pick.mean, pick.expected_mean)
        assert (pick.gain, pick.rows, *level, pick.p_chance) == pytest.approx(list(map(float, numbers)), rel=2e-3)


def noise(rng, n):
    return {name: words(rng, "pqrs", n) for name in "abc"} | {name: rng.integers(100, size=n) for name in "de"}


def null(name, rng, n=600):
    columns, keywords = noise(rng, n), {"target": "y"}
    if name == "households":
        homes = rng.integers(n // 8, size=n)
        columns = {column: cells[homes] for column, cells in columns.items()} | {
            "home": np.char.add("h", homes.astype(str))
        }
        return columns | {"y": (rng.random(n) < 0.3)[homes]}, keywords | {"column": {"home": "customer"}}
    if name == "age":
        age = rng.integers(20, 80, n)
        drug, y = rng.random((2, n)) < expit((age - 55) / 7)
        return columns | {"age": age, "drug": drug, "y": y}, keywords | {"adjust": "age"}
    planted = columns["a"] == "p"
    outcomes = {
        "common": rng.random(n) < 0.3,
        "rare": rng.permutation(n) < n // 100,
        "normal": rng.normal(size=n),
        "lognormal": rng.lognormal(0, 1.5, n),
        "mostly zero": rng.lognormal(size=n) * (rng.random(n) < 0.05),
        "planted rate": rng.random(n) < 0.15 + 0.5 * planted,
        "planted mean": rng.normal(size=n) + 1.5 * planted,
    }
    return columns | {"y": outcomes[name]}, keywords


@pytest.mark.parametrize(
    "name",
    ["common", "rare", "normal", "lognormal", "mostly zero", "households", "age", "planted rate", "planted mean"],
)
def test_chance_is_marked(name):
    real, false = int("planted" in name), 0
    for seed in range(20):
        columns, keywords = null(name, np.random.default_rng(seed))
        picks = mine(columns, real + 1, **keywords)
        assert not (real and picks[0].could_be_chance)
        false += not picks[real].could_be_chance
    assert false <= 1


def odd_tables():
    rng, n = np.random.default_rng(0), 60
    a, b, shop, coin = words(rng, "pq", n), words(rng, "pqr", n), words(rng, "xyz", n), rng.random(n) < 0.4
    for kind, y in {"rate": coin, "mean": rng.normal(size=n), "values": words(rng, "uvw", n)}.items():
        yield pytest.param({"b": b, "y": y}, {}, id=f"one column, {kind}")
        yield pytest.param({"a": a, "b": b, "y": y}, {}, id=f"two columns, {kind}")
        yield pytest.param({"a": a[:9], "b": b[:9], "y": y[:9]}, {}, id=f"nine rows, {kind}")
        pure = {"a": a, "b": b, "shop": shop, "y": np.where(shop == "x", y[0], y)}
        yield pytest.param(pure, {"adjust": "shop"}, id=f"a pure stratum, {kind}")
    both = (a == "p") & (b == "q")
    yield pytest.param({"a": a, "b": b, "y": both}, {}, id="a perfect rate")
    yield pytest.param({"a": a, "b": b, "y": 7.5 * both + 2 * (b == "r")}, {}, id="a perfect mean")
    yield pytest.param({"a": a, "b": b, "y": 1e12 + rng.normal(size=n)}, {}, id="a large offset")
    yield pytest.param({"a": a, "b": b, "y": 1e-12 * rng.normal(size=n)}, {}, id="tiny numbers")


@pytest.mark.parametrize(("columns", "keywords"), list(odd_tables()))
def test_odd_tables_run_out_of_groups(either_path, columns, keywords):
    picks = mine(columns, 200, target="y", explain=True, validate=pd.DataFrame(columns), **keywords)
    for pick in picks:
        assert pick.gain > 0 and 0 < pick.p_chance <= 1 and 0 <= pick.explained <= 1
        assert pick.validation["significance"] == pytest.approx(pick.gain)
    assert all(a.lhs != b.lhs for a, b in combinations(picks, 2))
    assert 0 < len(picks) < 200


@pytest.mark.parametrize("levels", [[True, False, False], [0.1, 0.7, 1234.3], ["u", "v", "w"]])
def test_an_outcome_that_is_constant_within_strata(either_path, levels):
    shop = np.arange(90) % 3
    columns = noise(np.random.default_rng(0), 90) | {"shop": np.array([*"xyz"])[shop], "y": np.array(levels)[shop]}
    with refused("no group"):
        mine(columns, target="y", adjust="shop")


@pytest.mark.parametrize("kind", ["bare", "values", "number"])
@pytest.mark.parametrize("lacks", ["values", "cases", "rows"])
def test_validation_that_lacks_something(kind, lacks):
    columns, y, target, _ = table(np.random.default_rng(1), kind)
    other = pd.DataFrame(columns | {"y": y, "who": np.char.add("c", (np.arange(len(y)) // 2).astype(str))})
    frame, keywords = other.copy(), {"target": target, "column": {"who": "customer"}}
    if lacks == "values":
        other = other.assign(a="s", b="s", c="s", d="s", e=np.nan)
    else:
        other = (
            other.assign(y={"bare": "lost", "values": "low", "number": 0.1}[kind]) if lacks == "cases" else other[:1]
        )
    picks = mine(frame, validate=other, **keywords)
    assert [pick.held for pick in picks] == [False] * 4
    for format in ("table", "json", "csv", "html"):
        assert "nan" not in picks.render(format).lower().replace(",", " ").replace(">", " ").split()


def test_asking_for_two_hundred_picks():
    columns, y, target, _ = table(np.random.default_rng(0), "number")
    picks = mine(columns | {"y": y}, 200, target=target)
    truth = Truth(conditions_of(columns), {}, None)
    assert len({truth.rows(pick.conditions).tobytes() for pick in picks}) == len(picks) > 50
    assert all(pick.could_be_chance for pick in picks[5:])
    assert all(a.explained <= b.explained + 1e-9 for a, b in pairwise(picks))
