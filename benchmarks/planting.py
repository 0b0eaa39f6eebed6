"""Real baskets with every association shuffled away, and known themes planted in them."""

from pathlib import Path

import numpy as np
from scipy import sparse

SWEEPS = 12
POOL = slice(5, 305)  # the ranks, by count, of the items that themes are made of


def read(path: Path) -> sparse.csr_array:
    """A row a basket, and a column an item."""
    ids: dict[str, int] = {}
    separator = "," if path.suffix == ".csv" else None
    lines = filter(None, map(str.strip, path.read_text(encoding="utf-8").splitlines()))
    rows = [[ids.setdefault(item, len(ids)) for item in line.split(separator)] for line in lines]
    owners = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    return _matrix(owners, np.concatenate(rows), (len(rows), len(ids)))


def write(baskets: sparse.csr_array, path: Path) -> Path:
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in baskets.tolil().rows))
    return path


def shuffle(baskets: sparse.csr_array, rng: np.random.Generator) -> sparse.csr_array:
    """Curveball trades: baskets pair off, and deal again the items that only one has. All sizes and counts stay."""
    number, width = baskets.shape
    owners, items = baskets.nonzero()
    for _ in range(SWEEPS):
        seats = rng.permutation(number)[owners]  # 2p and 2p + 1 are pair p
        keys = np.sort((seats // 2 * width + items) * 2 + seats % 2)
        cells, sides = keys >> 1, keys & 1
        pairs, items = np.divmod(cells, width)
        alone = (np.diff(cells, prepend=-1) > 0) & (np.diff(cells, append=cells[-1] + 1) > 0)
        lots = rng.integers(1 << 31, size=alone.sum())
        sides[alone] = np.sort(pairs[alone] << 32 | lots << 1 | sides[alone]) & 1
        owners = 2 * pairs + sides
    return _matrix(owners, items, baskets.shape)


def plant(
    baskets: sparse.csr_array, number: int, hard: bool, rng: np.random.Generator
) -> tuple[sparse.csr_array, list[set[int]]]:
    """A theme goes into 0.3% to 1.5% of the baskets. It has two to four items of its own, each with a chance of 0.8.

    A hard one has two to eight, each with a chance of 0.6, and may share them with other themes.
    """
    pool = np.argsort(-baskets.sum(axis=0), kind="stable")[POOL]
    if hard:
        themes = [rng.choice(pool, size, replace=False) for size in rng.integers(2, 9, number)]
    else:
        themes = np.split(rng.permutation(pool), rng.integers(2, 5, number).cumsum())[:-1]
    total = baskets.shape[0]
    for theme in themes:
        hosts = rng.choice(total, round(total * np.exp(rng.uniform(*np.log([0.003, 0.015])))), replace=False)
        rows, columns = np.nonzero(rng.random((len(hosts), len(theme))) < (0.6 if hard else 0.8))
        baskets = baskets + _matrix(hosts[rows], theme[columns], baskets.shape)
    return baskets, [set(theme.tolist()) for theme in themes]


def _matrix(owners: np.ndarray, items: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    cells = owners.astype(np.int32), items.astype(np.int32)
    return sparse.csr_array((np.ones(len(items), bool), cells), shape=shape)
