import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from new_rows import baskets, customers, has, meets
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from conftest import refused
from redtopk import mine
from redtopk.sklearn import PickTransformer

TABLE = customers(400)
X, Y = TABLE.drop(columns="churn"), TABLE.churn == "yes"


def test_a_pipeline_beats_guessing_and_more_picks_help():
    model = make_pipeline(PickTransformer(), LogisticRegression())
    assert cross_val_score(model, X, Y, cv=2, scoring="roc_auc").min() > 0.75
    search = GridSearchCV(model, {"picktransformer__k": [1, 8]}, cv=2, scoring="roc_auc", error_score="raise")
    assert search.fit(X, Y).best_params_ == {"picktransformer__k": 8}


@pytest.mark.parametrize(
    "y", [Y.tolist(), Y.set_axis(Y.index[::-1]), TABLE.churn, Y.astype(int).to_numpy(), Y.rename("age")]
)
def test_y_counts_by_position(y):
    expected = sorted(meets(X, pick) for pick in mine(TABLE, 3, target="churn=yes"))
    assert sorted(PickTransformer(3).fit_transform(X, y).T.tolist()) == expected


def test_without_y_it_marks_themes():
    rows = baskets()
    assert PickTransformer(3).fit_transform(rows).T.tolist() == [[has(row, p) for row in rows] for p in mine(rows, 3)]


def test_an_array_and_a_numeric_y():
    rows = np.random.default_rng(0).integers(0, 6, (300, 3)) / 2
    fitted = PickTransformer(1).fit(rows, 10 * (rows[:, 1] > 1) + np.linspace(0, 1, 300))
    assert fitted.transform(rows)[:, 0].tolist() in ((rows[:, 1] > 1).tolist(), (rows[:, 1] <= 1).tolist())
    with pytest.raises(ValueError, match="2 features"):
        fitted.transform(rows[:, 1:])


def test_no_finding_is_an_error():
    rows = pd.DataFrame({"a": ["x", "y"] * 20})
    with refused("no group"):
        PickTransformer().fit(rows, [0, 0, 1, 1] * 10)


def test_a_stored_model_holds_no_row():
    fitted = clone(PickTransformer(3)).fit(X.assign(email=[f"secret{i}@example.org" for i in X.index]), Y)
    stored = pickle.dumps(fitted)
    assert b"secret" not in stored
    assert len(stored) < 10_000
    assert (pickle.loads(stored).transform(X) == fitted.transform(X)).all()


def test_frames_in_and_out():
    rows = X.set_axis(X.index[::-1])
    fitted = PickTransformer(3).set_output(transform="pandas").fit(rows, Y)
    flags = fitted.transform(rows)
    assert flags.index.equals(rows.index)
    assert (list(fitted.feature_names_in_), fitted.n_features_in_) == (list(X), 6)
    assert (PickTransformer(3).fit_transform(pl.from_pandas(X), Y) == flags.to_numpy()).all()
    both = ColumnTransformer([("picks", PickTransformer(3), list(X)), ("raw", "passthrough", ["paper"])]).fit(X, Y)
    assert list(both.get_feature_names_out()) == [*(f"picks__{name}" for name in flags), "raw__paper"]


def test_the_package_does_not_import_it():
    code = "import sys, redtopk; redtopk.mine; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
