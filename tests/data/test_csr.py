"""Each piece of array code against its plain twin."""

import random

import numpy as np
import pytest

from redtopk.data import csr
from redtopk.data.csr import CSR, stable_order
from redtopk.reading.files.tokens import KeyTable


def lists(rows):
    return [rows[i].tolist() for i in range(len(rows))]


@pytest.mark.parametrize("largest", [3, 200, 2**20, 2**40])
def test_csr_operations(largest):
    rng = random.Random(largest)
    pool = [rng.randint(0, largest) for _ in range(9)]
    plain = [rng.choices(pool, k=rng.randint(0, 6)) for _ in range(30_000)]
    rows = CSR.from_lists(plain).compact()
    which = rng.choices(range(len(plain)), k=40_000)
    assert lists(rows.take(np.array(which))) == [plain[i] for i in which]
    assert lists(rows.keep(rows.values % 2 == 0)) == [[v for v in row if v % 2 == 0] for row in plain]
    assert lists(rows.as_sets().sorted()) == [sorted(set(row)) for row in plain]
    assert lists(rows.beside(rows.take(np.arange(len(plain))[::-1]))) == [
        a + b for a, b in zip(plain, plain[::-1], strict=True)
    ]
    if largest <= 200:
        assert lists(rows.as_sets().transposed(201)) == [
            [i for i, row in enumerate(plain) if v in row] for v in range(201)
        ]
    first = {}
    assert rows.as_sets().first_equal().tolist() == [first.setdefault(frozenset(r), i) for i, r in enumerate(plain)]


def test_rows_with_equal_hashes_are_still_told_apart(monkeypatch):
    monkeypatch.setattr(csr, "scramble", lambda values, seed: np.zeros(len(values), np.uint64))
    assert CSR.from_lists([[1, 2], [3, 0], [2, 1], [3], [0, 3]]).first_equal().tolist() == [0, 1, 0, 3, 1]


def test_stable_order_is_lexsort():
    rng = np.random.default_rng(0)
    keys = [rng.integers(0, top, 5000) for top in (2**34, 70_000, 3)]
    assert (stable_order(*keys) == np.lexsort(keys)).all()


def test_key_table_numbers_keys_as_it_grows():
    rng, table, seen = np.random.default_rng(1), KeyTable(), []
    for size in (10, 100_000, 0, 200_000):
        keys = rng.integers(0, 150_000, size).astype(np.uint64) << np.uint64(20)
        codes, new = table.number(keys)
        seen += keys[new].tolist()
        assert [seen[code] for code in codes.tolist()] == keys.tolist()
    assert len(seen) == len(set(seen)) == table.size


@pytest.mark.parametrize("length", [0, 1, 7, 25_000])
def test_rows_from_columns(length):
    rng, sizes = np.random.default_rng(length), [3, 127, 1, 40_000]
    firsts = np.cumsum([0, *sizes])
    for least in 0, -1:
        columns = [rng.integers(least, size, length).astype(np.min_scalar_type(-size)) for size in sizes]
        cells = zip(*(column.tolist() for column in columns), strict=True)
        expected = [[first + cell for first, cell in zip(firsts, row, strict=False) if cell >= 0] for row in cells]
        rows = CSR.from_columns(columns, firsts)
        assert [rows[row].tolist() for row in range(len(rows))] == expected


@pytest.mark.parametrize("length", [1, 2, 7, 8])
def test_median(length):
    values = np.random.default_rng(length).normal(size=length)
    assert csr.median(values) == np.median(values)
