"""A selection as a pandas or Polars data frame."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..data.errors import RedtopkError, UsageError
from ..data.wording import quote
from ..results.result import Findings, Pick
from . import fields

_LIBRARIES = ("pandas", "polars")


def to_frame(selection: Findings, library: str | None, given_library: str | None, given_rows: Any) -> Any:
    """`given_rows` are the picks' rows in the user's frame of patterns."""
    library = library or given_library or next(filter(find_spec, _LIBRARIES), "pandas")
    if library not in _LIBRARIES:
        raise UsageError(f"a data frame comes from pandas or polars, not {quote(library)}")
    if not find_spec(library):
        raise RedtopkError(f"to_frame needs {library}: run `pip install {library}`")
    module = import_module(library)
    own = given_rows if library == given_library else None
    rows = fields.flat(selection, explain=True)
    if own is None:
        rows = [
            {"rank": 0, "pattern": ""} | _items(pick) | row | _items(pick)
            for pick, row in zip(selection, rows, strict=True)
        ]
        return module.DataFrame(rows)
    # The user's own columns stay as they are, even where ours have the same name.
    added = {
        name: [row[name] for row in rows]
        for name in rows[0]
        if name not in own.columns and name not in ("pattern", "lhs", "rhs")
    }
    return own.assign(**added) if library == "pandas" else own.hstack(module.DataFrame(added))


def _items(pick: Pick) -> dict[str, list[Any]]:
    theme: dict[str, list[Any]] = (
        {"theme": list(pick.theme), "theme_shares": list(pick.theme_shares or ())} if pick.theme else {}
    )
    if pick.lhs and pick.rhs:
        return {"lhs": list(pick.lhs), "rhs": list(pick.rhs)} | theme
    return {"sequence": list(map(list, pick.events))} if pick.events else {"items": list(pick.items)} | theme
