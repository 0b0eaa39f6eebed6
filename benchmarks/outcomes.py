"""How well each tool's rules predict rows that it has not seen."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from inputs import Inputs
from learners import LEARNERS, RANKED, Rule
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

SIZES = (5, 10)
SPLITS = range(5)
TITANIC = ["pclass", "sex", "age", "sibsp", "parch", "fare", "embark_town"]


def tables(files: Inputs) -> dict[str, tuple[pd.DataFrame, np.ndarray]]:
    adult = pd.read_csv(files["adult.csv"]).dropna(subset="income")
    telco = pd.read_csv(files["telco.csv"], na_values=" ").drop(columns="customerID")
    titanic = pd.read_csv(files["titanic.csv"])
    mushroom = pd.read_csv(files["mushroom.dat"], sep=r"\s+", header=None)
    return {
        "Adult": (adult.drop(columns="income"), (adult.income == "large").to_numpy()),
        "Telco": (telco.drop(columns="Churn"), (telco.Churn == "Yes").to_numpy()),
        "Titanic": (titanic[TITANIC], (titanic.survived == 1).to_numpy()),
        "Mushroom": (mushroom.drop(columns=0).map("v{}".format).add_prefix("c"), (mushroom[0] == 1).to_numpy()),
    }


def rows(data: dict[str, tuple[pd.DataFrame, np.ndarray]]) -> Iterator[list[str]]:
    for name in LEARNERS:
        scores = np.array([np.mean([_trial(name, *one, seed) for seed in SPLITS], axis=0) for one in data.values()])
        mean = scores.mean(axis=0)
        cells = [" / ".join(f"{auc:.3f}" for auc in aucs) for aucs in (*scores[:, 0], mean[0])]
        yield [name, *cells, " / ".join(f"{n:.2f}" for n in mean[1]), " / ".join(f"{n:.1f}" for n in mean[2])]


def _trial(name: str, table: pd.DataFrame, y: np.ndarray, seed: int) -> np.ndarray:
    """The AUC, the conditions a rule and the number of rules, each for every size."""
    is_train = np.random.default_rng(seed).permutation(len(y)) < len(y) // 2
    ranked = LEARNERS[name](table, y, is_train, max(SIZES)) if name in RANKED else []
    found = [ranked[:k] or LEARNERS[name](table, y, is_train, k) for k in SIZES]
    return np.transpose([(_auc(r, y, is_train), np.mean([rule.conditions for rule in r]), len(r)) for r in found])


def _auc(rules: list[Rule], y: np.ndarray, is_train: np.ndarray) -> float:
    x = np.column_stack([rule.holds for rule in rules]).astype(float)
    model = LogisticRegression(max_iter=1000).fit(x[is_train], y[is_train])
    return roc_auc_score(y[~is_train], model.decision_function(x[~is_train]))
