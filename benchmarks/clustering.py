"""Themes as other tools find them. Each gives its k themes under several settings, so that its best can be shown."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy import sparse

COMMONEST = 1000  # items that they see, which include all that are planted
MOST_ITEMS = 12  # as for redtopk; without a limit, one cluster of everything would hold every theme
Trials = Iterator[tuple[str, list[set[int]]]]


def nmf(baskets: sparse.csr_array, k: int) -> Trials:
    """Columns have unit length, or the commonest items would take the components."""
    from sklearn.decomposition import NMF

    items, matrix = _commonest(baskets)
    scaled = matrix @ sparse.diags_array(matrix.sum(axis=0) ** -0.5)
    with warnings.catch_warnings(action="ignore"):  # that it stopped at its 200 iterations
        components = NMF(k, init="nndsvd", tol=1e-3, random_state=0).fit(scaled).components_
    for cut in 0.05, 0.1, 0.2, 0.4:
        yield f"loadings over {cut:.0%}", [_heaviest(items, row * (row > cut * row.max())) for row in components]


def louvain(baskets: sparse.csr_array, k: int) -> Trials:
    """An edge is a pair in at least 0.05% of the baskets and at least 8, weighted by the log of its lift."""
    import networkx

    items, matrix = _commonest(baskets)
    both, counts, total = (matrix.T @ matrix).toarray(), matrix.sum(axis=0), matrix.shape[0]
    np.fill_diagonal(both, 0)
    lifts = both * total / np.outer(counts, counts) * (both >= max(8, total / 2000))
    for least in 2, 3, 4, 6:
        weights = np.log(np.where(lifts >= least, lifts, 1))
        graph = networkx.from_scipy_sparse_array(sparse.csr_array(weights))
        for resolution in 1, 3:
            groups = map(list, networkx.community.louvain_communities(graph, resolution=resolution, seed=0))
            degrees = [(items[group], weights[np.ix_(group, group)].sum(axis=0)) for group in groups]
            degrees.sort(key=lambda group: -group[1].sum())
            yield f"lift ≥ {least}, resolution {resolution}", [_heaviest(*group) for group in degrees[:k]]


def _commonest(baskets: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array]:
    items = np.argsort(-baskets.sum(axis=0), kind="stable")[:COMMONEST]
    return items, baskets[:, items].astype(np.float32)


def _heaviest(items: np.ndarray, weights: np.ndarray) -> set[int]:
    best = np.argsort(-weights)[:MOST_ITEMS]
    return set(items[best[weights[best] > 0]].tolist())
