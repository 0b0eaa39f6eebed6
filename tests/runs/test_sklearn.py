import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from helpers import refused
from new_rows import baskets, customers, has, meets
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
    rows = X.assign(email=[f"secret{i}@example.org" for i in X.index])
    fitted = clone(PickTransformer(3)).fit(rows, Y)
    stored = pickle.dumps(fitted)
    assert b"secret" not in stored
    assert len(stored) < 10_000
    assert (pickle.loads(stored).transform(rows) == fitted.transform(rows)).all()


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


@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_it_passes_the_estimator_checks():
    estimator_checks.check_estimator(PickTransformer(2), on_skip=None)
    for check in (
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
    ):
        check("PickTransformer", PickTransformer(2))


COUNTS = np.random.default_rng(0).integers(0, 4, (400, 3))


@pytest.mark.parametrize("dtype", [int, float, "Int64", "category", str])
def test_classes_are_no_numbers(dtype):
    rows = pd.DataFrame({"shape": list("abcdefghij") * 30})
    y = pd.Series(list(range(10)) * 30).astype(dtype)
    for name in PickTransformer(3).fit(rows, y).get_feature_names_out():
        assert re.search(r"=> \{y=\d\}$", name)


def test_whole_numbers_can_be_declared_continuous():
    y = 100 * (COUNTS[:, 1] > 1) + np.arange(400) % 7
    [name] = PickTransformer(1, target_type="continuous").fit(COUNTS, y).get_feature_names_out()
    assert re.search("y (higher|lower)", name)
    with refused("target_type must be"):
        PickTransformer(target_type="number").fit(COUNTS, y)


@pytest.mark.parametrize("given", [np.array, np.ndarray.tolist, pd.DataFrame, sparse.csr_array])
def test_small_counts_are_attributes(given):
    y = COUNTS[:, 1] == 3
    fitted = PickTransformer(1).fit(given(COUNTS), y ^ (np.arange(400) % 10 == 0))
    assert fitted.transform(given(COUNTS))[:, 0].tolist() in (y.tolist(), (~y).tolist())
    assert fitted.transform(given(COUNTS[:1])).shape == (1, 1)


def test_baskets_of_numbers_stay_baskets():
    ids = {item: number for number, item in enumerate(sorted({item for row in baskets() for item in row}))}
    rows = [[ids[item] for item in row] for row in baskets()]
    for given in (list, pd.Series):
        fitted = PickTransformer(3).fit(given(rows))
        assert fitted.transform(given(rows[:1])).T.tolist() == [[has(rows[0], pick)] for pick in mine(rows, 3)]


def test_a_list_of_strings_is_refused():
    with pytest.raises(ValueError, match="Reshape your data"):
        PickTransformer().fit(["tea milk", "pen ink"] * 20)
    with refused("must be a list of items"):
        PickTransformer(1).fit(baskets()).transform(["tea milk"])


def test_fitted_on_a_frame_and_applied_to_an_array():
    fitted = PickTransformer(6).fit(X, Y)
    with pytest.warns(UserWarning, match="feature names"):
        assert (fitted.transform(X.to_numpy()) == fitted.transform(X)).all()


@pytest.mark.parametrize(
    "rows", [X[["plan", "paper"]], COUNTS, COUNTS > 1, baskets()], ids=lambda rows: type(rows).__name__
)
def test_weights_decide_what_is_found(rows):
    flags = PickTransformer(1).fit_transform(rows, Y)[:, 0]
    heavy = np.arange(400) % 4 == 0
    y = np.where(heavy, flags, ~flags)
    fitted = PickTransformer(1).fit(rows, y, sample_weight=np.where(heavy, 50, 1))
    found = fitted.transform(rows)[:, 0]
    assert found.tolist() in (flags.tolist(), (~flags).tolist())
    assert f"{np.where(heavy, 50, 1)[found].sum():,}" in fitted.findings_
    with refused("whole number"):
        fitted.fit(rows, y, sample_weight=np.full(400, 0.5))
