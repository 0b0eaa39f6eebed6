"""How often a list of partners, made from the earlier baskets, names what was bought with an item later."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

import redtopk

LENGTH = 5  # of a list
EARLIER = 0.8  # of the baskets
PENALTIES = (300, 1000, 3000, 10_000, 30_000, 100_000)  # of EASE, which gets the best on the later baskets


class Shop(NamedTuple):
    order: str
    item: str
    time: str
    quantity: str


SHOPS = {
    "online-retail.csv": Shop("InvoiceNo", "StockCode", "InvoiceDate", "Quantity"),
    "two-stores.csv": Shop("basket_id", "product_type", "transaction_timestamp", "quantity"),
}


class Trial:
    """Scores are a matrix with a row for each item, and a column for each partner."""

    def __init__(self, path: Path, shop: Shop) -> None:
        lines = pd.read_csv(path, dtype={shop.order: str, shop.item: str}).dropna(subset=shop.item)
        lines = lines[lines[shop.quantity] > 0].assign(**{shop.item: lambda kept: kept[shop.item].str.strip()})
        times = pd.to_datetime(lines[shop.time]).groupby(lines[shop.order]).transform("min")
        is_earlier = times <= times.groupby(lines[shop.order]).first().quantile(EARLIER)
        self._shop, self._lines, self._items = shop, lines[is_earlier], pd.Index(lines[shop.item].unique())
        earlier, later = self._baskets(lines[is_earlier]), self._baskets(lines[~is_earlier])
        self._together = (earlier.T @ earlier).toarray()
        later = later[later.sum(axis=1) > 1]
        sizes = later.sum(axis=1)
        # The probability that a later basket, drawn at random, gives this item to ask with and that one to find.
        self._asked = (later.T @ sparse.diags_array(1 / (sizes * (sizes - 1) * len(sizes))) @ later).toarray()

    def _baskets(self, lines: pd.DataFrame) -> sparse.csr_array:
        lines = lines.drop_duplicates([self._shop.order, self._shop.item])
        cells = pd.factorize(lines[self._shop.order])[0], self._items.get_indexer(lines[self._shop.item])
        return sparse.csr_array((np.ones(len(lines)), cells), shape=(cells[0].max() + 1, len(self._items)))

    def hit_rate(self, scores: np.ndarray) -> float:
        """A score of −inf is never listed."""
        scores = np.where(np.eye(len(scores), dtype=bool), -np.inf, scores)
        rows, listed = np.arange(len(scores))[:, None], np.argpartition(-scores, LENGTH)[:, :LENGTH]
        return float(self._asked[rows, listed][scores[rows, listed] > -np.inf].sum())

    def popularity(self) -> np.ndarray:
        return np.broadcast_to(self._together.diagonal(), self._together.shape)

    def cosine(self) -> np.ndarray:
        norms = np.sqrt(self._together.diagonal().clip(min=1))
        return self._together / np.outer(norms, norms)

    def ease(self, penalty: float) -> np.ndarray:
        """Steck's closed form (2019): a ridge regression of each item on all the others."""
        precision = np.linalg.inv((self._together + penalty * np.eye(len(self._items))).astype(np.float32))
        return -precision / precision.diagonal()

    def ours(self, **options: bool) -> np.ndarray:
        picks = redtopk.mine(self._lines, per_item=LENGTH, item_column=self._shop.item, **options)
        items, partners = zip(*((str(pick.lhs[0]), str(pick.rhs[0])) for pick in picks), strict=True)
        scores = np.full(self._together.shape, -np.inf)
        scores[self._items.get_indexer(items), self._items.get_indexer(partners)] = 1
        return scores

    def hit_rates(self) -> Iterator[tuple[str, float]]:
        yield "Popularity", self.hit_rate(self.popularity())
        yield "Item-to-item cosine", self.hit_rate(self.cosine())
        yield "EASE", max(self.hit_rate(self.ease(penalty)) for penalty in PENALTIES)
        yield "Baskets together", self.hit_rate(self._together)
        yield "`--per-item 5`", self.hit_rate(self.ours())
        yield "`--per-item 5 --likeliest`", self.hit_rate(self.ours(likeliest=True))
