"""Data with planted themes, and the comparison of picks with the oracle."""

from string import ascii_lowercase

import pytest

import redtopk
from helpers import as_text
from oracle_themes import Truth, size_class
from redtopk.counting import pairs, postings
from redtopk.counting.index import Index
from redtopk.data.errors import NoCandidatesError
from redtopk.models.themes import cores, growth

SHAPES = ["baskets", "weights", "orders", "customers", "table", "gaps", "gaps and customers"]


def planted(rng, number, items, customers):
    """Baskets of many sizes, with shared themes and private habits. The first theme may be too large to show whole."""
    themes = [rng.sample(items, size) for size in (14 if len(items) > 20 else 4, 3, 3, 2)]
    habits = {customer: rng.sample(items, 2) for customer in customers}
    for customer in customers[:number]:
        basket = set(rng.sample(items, rng.choice([1, 1, 2, 3, 5])))
        basket |= {item for item in rng.choice(themes) if rng.random() < 0.85} if rng.random() < 0.5 else set()
        yield sorted(basket | set(habits[customer] if rng.random() < 0.3 else ()))


def survey(rng, number, columns, blanks):
    for _ in range(number):
        moods, skips = rng.choices("xyz", k=2), rng.random() < blanks
        cells = [moods[i % 2] if rng.random() < 0.75 - 0.08 * i else rng.choice("xyz") for i in range(len(columns))]
        yield [cells[0]] + ["" if rng.random() < blanks or (skips and i < 2) else c for i, c in enumerate(cells[1:])]


def case(shape, rng, write, width, number=240):
    """A file, the options that read it, and the truth about it."""
    items, by_store, by_size = ascii_lowercase[:width], rng.random() < 0.4, rng.random() < 0.7
    people = [f"c{rng.randrange(number // rng.choice([3, 20]))}" for _ in range(number)]
    customers, stores = people if "customers" in shape else None, rng.choices(["north", "south"], k=number)
    if shape in SHAPES[4:]:
        columns = items[: min(width // 2, 7)]
        rows = list(survey(rng, number, columns, 0.12 * ("gaps" in shape)))
        baskets = [[f"{c}={cell}" for c, cell in zip(columns, row, strict=True) if cell] for row in rows]
        lines = [
            [*columns, "store", "customer_id"],
            *([*r, *more] for r, *more in zip(rows, stores, people, strict=True)),
        ]
        keywords = {"adjust": ["store"] * by_store, "ignore_column": ["store"] * (not by_store)}
        keywords |= {"transactions_format": "table", "column": {"customer_id": "customer"} if customers else None}
        path = write(as_text(line if customers else line[:-1] for line in lines), "table.csv")
        return path, keywords, Truth(baskets, stores if by_store else [0] * number, customers, is_table=True)

    baskets, adjust = list(planted(rng, number, items, people)), ["size" if by_size else "none"]
    if shape in SHAPES[:2]:
        weights = [rng.randint(1, 3) if shape == "weights" else "" for _ in baskets]
        path = write("".join(f"{' '.join(b)} {w}\n" for b, w in zip(baskets, weights, strict=True)))
        baskets = [basket for basket, weight in zip(baskets, weights, strict=True) for _ in range(weight or 1)]
        truth = Truth(baskets, [size_class(basket) * by_size for basket in baskets])
        return path, {"weighted": shape == "weights", "adjust": adjust}, truth

    aisles, across = {item: f"aisle {rng.randrange(width)}" for item in items}, rng.random() < 0.4
    baskets = [{item: rng.randint(1, 30 * (1 + ord(item) % 5)) for item in basket} for basket in baskets]
    lines = [["order_id", "item", "amount", "aisle", "store", "customer_id"]]
    lines += [[i, item, b[item], aisles[item], stores[i], people[i]] for i, b in enumerate(baskets) for item in b]
    path = write(as_text(line if customers else line[:-1] for line in lines), "orders.csv")
    keywords = {
        "value_column": "amount",
        "adjust": adjust + ["store"] * by_store,
        "across": "aisle" if across else None,
    }
    strata = [(size_class(basket) * by_size, store * by_store) for basket, store in zip(baskets, stores, strict=True)]
    return path, keywords, Truth(baskets, strata, customers, aisles if across else None)


def in_small_steps(monkeypatch, rng):
    start_over = cores.Cores._start_over

    def with_little_room(self):
        self._most = 2 if self._most == 1 << 12 else self._most
        start_over(self)

    monkeypatch.setattr(cores.Cores, "_start_over", with_little_room)
    monkeypatch.setattr("redtopk.chance.pairs._SLICE", 50)
    monkeypatch.setattr(growth, "_FEW", 1)
    monkeypatch.setattr(Index, "batch", 1)
    monkeypatch.setattr(Index, "themes_at_once", rng.choice([1, 3]))
    monkeypatch.setattr(pairs, "_ENTRIES", 100)
    monkeypatch.setattr(pairs, "_READING", rng.choice([1e-6, 0.2, 1e6]))
    monkeypatch.setattr(postings, "_WORDS_PER_ITEM", rng.choice([1e-6, 1e9]))


def parts_of(pick):
    return (pick.lhs, pick.rhs) if pick.rhs else (pick.items,)


def assert_numbers(pick, truth, score):
    parts, rows = parts_of(pick), truth.rows(pick.items)
    assert (pick.count, pick.customers) == (len(rows), truth.customers and len(truth.visits(rows)))
    assert (pick.significance, pick.expected) == pytest.approx((score(parts), truth.expected(parts)))
    assert pick.p_chance == pytest.approx(truth.p_chance(parts), rel=1e-6, abs=1e-300)


def assert_themes(selection, method, k, largest_rule=4):
    truth, themes = method.truth, method.themes(k)
    assert [pick.theme for pick in selection] == [theme.items for theme in themes]
    for place, (pick, theme) in enumerate(zip(selection, themes, strict=True)):
        best = method.best_rules(theme, themes[:place], largest_rule) if method.rules else [(theme.items[:2],)]
        assert parts_of(pick) in best
        assert_numbers(pick, truth, method.score)
        assert pick.theme_count == len(theme.baskets)
        shares = [len(truth.rows([item]) & theme.baskets) / len(theme.baskets) for item in theme.items]
        assert pick.theme_shares == pytest.approx(shares)
    assert selection.objective == pytest.approx(sum(pick.gain for pick in selection))
    return themes


def sure(data, **options):
    try:
        return [pick for pick in redtopk.mine(data, **options) if not pick.could_be_chance]
    except NoCandidatesError:
        return []
