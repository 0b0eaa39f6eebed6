"""`mine` and `Selection.transform` as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np

from .api import mine
from .data.errors import require
from .options import Options
from .reading.cells import FEW_VALUES
from .reading.opening import as_frame, frame_library

base = require("sklearn.base", "sklearn", "PickTransformer")
validation = require("sklearn.utils.validation", "sklearn", "PickTransformer")


class PickTransformer(base.TransformerMixin, base.BaseEstimator):  # type: ignore[misc,name-defined]
    """A True/False feature for each of `k` findings: the groups that explain `y`, or without it the themes.

    `X` has a row per transaction: a data frame, an array of attributes, or a list of baskets. `options` are `mine`'s.
    """

    def __init__(self, k: int = 10, options: Options | None = None) -> None:
        self.k = k
        self.options = options

    def fit(self, X: Any, y: Any = None) -> Self:
        rows, options = _as_table(X), dict[str, Any](self.options or {})
        if y is not None:
            name = str(getattr(y, "name", None) or "y")
            while name in rows.columns:
                name += "_"
            values = validation.column_or_1d(y)
            if values.dtype.kind in "iu" and 2 < len(np.unique(values)) <= FEW_VALUES:
                values = np.char.add("class ", values.astype(str))  # as scikit-learn numbers its classes
            rows, options["target"] = _with_column(rows, name, values), name
        selection = mine(rows, self.k, **options)
        self.marker_, self.findings_ = selection.marker, repr(selection)
        self.__dict__.pop("feature_names_in_", None)
        self.n_features_in_ = len(rows.columns) - (y is not None)
        if frame_library(X) and all(isinstance(name, str) for name in rows.columns):
            self.feature_names_in_ = np.array(list(rows.columns)[: self.n_features_in_], object)
        return self

    def transform(self, X: Any) -> np.ndarray:
        validation.check_is_fitted(self)
        rows = _as_table(X)
        if not frame_library(X) and len(rows.columns) != self.n_features_in_:
            raise ValueError(f"X has {len(rows.columns)} features, but the fit had {self.n_features_in_}")
        flags = self.marker_(rows).to_numpy()
        if flags.shape != (len(rows), len(self.marker_.marks)):
            raise ValueError("X must have a row per transaction; for a row per order and item, use Selection.transform")
        return flags

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        validation.check_is_fitted(self)
        return np.array(list(self.marker_.marks), object)


def _as_table(X: Any) -> Any:
    if frame_library(X):
        return as_frame(X)
    pandas = require("pandas", "sklearn", "PickTransformer")
    if getattr(X, "ndim", 1) == 1:
        return pandas.DataFrame({"items": list(map(list, X))})
    rows = pandas.DataFrame(X.toarray() if hasattr(X, "toarray") else X).infer_objects()
    return rows.rename(columns=lambda place: f"feature {place}")


def _with_column(rows: Any, name: str, values: np.ndarray) -> Any:
    if frame_library(rows) == "pandas":
        return rows.assign(**{name: values})
    return rows.with_columns(type(rows)({name: values.tolist()}))
