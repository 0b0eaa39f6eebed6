"""A selection as a pandas or Polars data frame."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..data.errors import RedtopkError, UsageError
from ..data.wording import quote
from ..results.result import Result
from . import fields

_LIBRARIES = ("pandas", "polars")


def to_frame(result: Result, library: str | None, given_library: str | None, given_rows: Any) -> Any:
    """`given_rows` are the picks' rows in the user's frame of patterns."""
    library, module = _imported(library or given_library)
    own = given_rows if library == given_library else None
    rows = fields.flat(result, explain=True)
    if own is None:
        rows = [
            {"rank": 0, "pattern": ""} | pick.lists() | row | pick.lists()
            for pick, row in zip(result.findings, rows, strict=True)
        ]
        return module.DataFrame(rows or {name: [] for name in fields.headings(rows)})
    # The user's own columns stay as they are, even where ours have the same name.
    added = {
        name: [row[name] for row in rows]
        for name in rows[0]
        if name not in own.columns and name not in ("pattern", "lhs", "rhs")
    }
    return own.assign(**added) if library == "pandas" else own.hstack(module.DataFrame(added))


def flags_frame(
    flags: dict[str, Any], library: str | None, given: Any, keys: Sequence[str], labels: Sequence[Any] | None
) -> Any:
    """With the index of the `given` frame, or else with the transactions' own ids, whose columns are the `keys`."""
    library, module = _imported(library)
    if given is not None and library == "pandas":
        return module.DataFrame(flags, index=given.index)
    frame = module.DataFrame({name: own.tolist() if own.dtype == object else own for name, own in flags.items()})
    if given is not None or not labels:
        return frame
    rows = [label if isinstance(label, tuple) else (label,) for label in labels]
    names = list(map(str, keys)) or ["id", *(f"id {place + 1}" for place in range(1, len(rows[0])))]
    ids = module.DataFrame(dict(zip(names, map(list, zip(*rows, strict=True)), strict=True)))
    return frame.set_axis(ids.set_index(names).index) if library == "pandas" else ids.hstack(frame)


def _imported(library: str | None) -> tuple[str, Any]:
    library = library or next(filter(find_spec, _LIBRARIES), "pandas")
    if library not in _LIBRARIES:
        raise UsageError(f"a data frame comes from pandas or polars, not {quote(library)}")
    if not find_spec(library):
        raise RedtopkError(f"a data frame needs {library}: run `pip install {library}`")
    return library, import_module(library)
