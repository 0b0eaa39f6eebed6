"""`mine` and `Selection.transform` as a scikit-learn transformer."""

from numbers import Number
from typing import Any, Self

import numpy as np

from .api import mine
from .data.errors import UsageError, require
from .data.schema import Role, Type
from .data.wording import quote
from .options import Options
from .reading.columns.cells import is_list
from .reading.files.opening import as_frame, frame_library
from .reading.parameters import TransactionOptions

base = require("sklearn.base", "sklearn", "PickTransformer")
multiclass = require("sklearn.utils.multiclass", "sklearn", "PickTransformer")
validation = require("sklearn.utils.validation", "sklearn", "PickTransformer")
pandas = require("pandas", "sklearn", "PickTransformer")

_TARGET_TYPES = {"binary": Type.LABEL, "multiclass": Type.LABEL, "continuous": Type.NUMBER}


class PickTransformer(base.TransformerMixin, base.BaseEstimator):  # type: ignore[misc,name-defined]
    """A True/False feature for each of `k` findings: the groups that explain `y`, or without it the themes.

    `X` has a row per transaction: a data frame, an array of attributes, or a list of baskets. `options` are `mine`'s.
    `target_type` is "binary", "multiclass" or "continuous", or by default what `type_of_target` says of `y`.
    """

    def __init__(self, k: int = 10, options: Options | None = None, target_type: str = "auto") -> None:
        self.k = k
        self.options = options
        self.target_type = target_type

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """`sample_weight` says how many like rows each row stands for, in whole numbers."""
        options = dict[str, Any](self.options or {})
        self.takes_baskets_ = _are_baskets(X, options.get("transactions_format"))
        rows = self._table(X, reset=True)
        if not self.takes_baskets_ and not hasattr(self, "feature_names_in_"):
            options.setdefault("transactions_format", "onehot" if rows.isin([0, 1]).all(axis=None) else "table")
        meanings = {}
        if y is not None:
            values = validation.column_or_1d(y)
            rows, options["target"] = _with_column(rows, str(getattr(y, "name", None) or "y"), values)
            meanings[options["target"]] = str(self._type_of(values))
        if sample_weight is not None:
            weights = validation.column_or_1d(sample_weight, dtype=float)
            if not weights.any():
                raise UsageError("sample_weight must have a weight above zero")
            rows, name = _with_column(rows, "sample_weight", weights)
            meanings[name] = Role.WEIGHT
        options["column"] = meanings | dict(TransactionOptions(column=options.get("column", ())).column)
        selection = mine(rows, self.k, **options)
        self.marker_, self.findings_ = selection.marker, repr(selection)
        return self

    def transform(self, X: Any) -> np.ndarray:
        validation.check_is_fitted(self, "marker_")
        rows = self._table(X, reset=False)
        flags = self.marker_(rows).to_numpy()
        if flags.shape != (len(rows), len(self.marker_.marks)):
            raise UsageError("X must have a row per transaction; for a row per order and item, use Selection.transform")
        return flags

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        validation.check_is_fitted(self, "marker_")
        base.OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # refuses other names than the fit's
        return np.array(list(self.marker_.marks), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []  # the features are always True or False
        return tags

    def _type_of(self, y: np.ndarray) -> Type:
        kind = self.target_type
        if kind == "auto":
            kind = multiclass.type_of_target(y, "y", raise_unknown=True)
        if kind not in _TARGET_TYPES:
            raise UsageError(f"target_type must be one of auto, {', '.join(_TARGET_TYPES)}, not {quote(kind)}")
        return _TARGET_TYPES[kind]

    def _table(self, X: Any, reset: bool) -> Any:
        """`X` as a frame with the columns of the fit. With `reset`, this is the fit."""
        if self.takes_baskets_:
            rows = _from_baskets(X)
        elif frame_library(X):
            rows = as_frame(X)
        else:
            cells = np.array(X, object) if isinstance(X, list | tuple) else X  # or numbers beside text would be text
            cells = validation.check_array(
                cells, accept_sparse=True, dtype=None, ensure_all_finite=False, ensure_min_samples=2 if reset else 0
            )
            rows = pandas.DataFrame(cells.toarray() if hasattr(cells, "toarray") else cells).infer_objects()
        validation.validate_data(self, rows, reset=reset, skip_check_array=True)
        numbered = ["items"] if self.takes_baskets_ else [f"feature {place}" for place in range(self.n_features_in_)]
        names = list(getattr(self, "feature_names_in_", numbered))
        if frame_library(rows) == "pandas":
            return rows.set_axis(names, axis=1)
        return rows.rename(dict(zip(rows.columns, names, strict=True)))


def _are_baskets(X: Any, layout: str | None) -> bool:
    """Whether `X` is a list of baskets. Lists of one length that hold numbers are a table, as from `tolist()`."""
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    if not is_flat or not any(map(is_list, X)):
        return False
    if layout is not None:
        return layout == "lists"
    if not all(isinstance(row, list | tuple | np.ndarray) for row in X) or len(set(map(len, X))) > 1:
        return True
    return not any(isinstance(cell, Number) for row in X for cell in row)


def _from_baskets(X: Any) -> Any:
    baskets = list(X)
    for basket in baskets:
        if not is_list(basket):
            raise UsageError(f"each basket in X must be a list of items, not {quote(basket)}")
    return pandas.DataFrame({0: list(map(list, baskets))})


def _with_column(rows: Any, name: str, values: np.ndarray) -> tuple[Any, str]:
    """The rows with one more column, and its name, which no other has."""
    validation.check_consistent_length(rows, values)
    while name in rows.columns:
        name += "_"
    if frame_library(rows) == "pandas":
        return rows.assign(**{name: values}), name
    return rows.with_columns(type(rows)({name: values.tolist()})), name
