"""The options of reading."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..data.errors import UsageError
from ..data.schema import DateOrder, Role, Type
from ..data.settings import Settings
from ..data.wording import option, quote

TRANSACTION_FORMATS = ("baskets", "lists", "long", "onehot", "table", "spmf", "cspade")
PATTERN_FORMATS = ("fpgrowth", "bare", "arules", "mlxtend", "spmf", "spark", "redtopk")

Name = str | int  # of a column, or its number from 1
_OWN_OPTIONS: dict[str, str] = {
    Role.ID: "id_column",
    Role.ITEM: "item_column",
    Role.TIME: "time_column",
    Role.AMOUNT: "value_column",
    Role.UNIT_PRICE: "value_column",
    Role.LEFT_OUT: "ignore_column",
}


class _TextSettings(Settings):
    def _check_text(self, separators: list[str], encodings: list[str]) -> None:
        for name in filter(self.given, separators):
            value = getattr(self, name)
            if not value or "\n" in value or '"' in value:
                raise UsageError(f"{option(name)} cannot be {quote(value)}")
            setattr(self, name, value.replace("\\t", "\t"))
        for name in filter(self.given, encodings):
            try:
                "".encode(getattr(self, name))  # unlike a look-up, this refuses codecs such as hex
                setattr(self, name, codecs.lookup(getattr(self, name)).name)
            except (LookupError, ValueError, TypeError):
                raise UsageError(f"{option(name)}: unknown encoding {quote(getattr(self, name))}") from None


@dataclass(repr=False, eq=False)
class TransactionOptions(_TextSettings):
    transactions_format: str | None = None
    transactions_separator: str | None = None
    encoding: str = "utf-8"
    sheet: Name | None = None
    id_column: tuple[Name, ...] = ()
    item_column: Name | None = None
    ignore_column: tuple[Name, ...] = ()
    column: Any = ()
    weighted: bool = False
    count_empty: bool = False
    count_returns: bool = False
    ignore_case: bool = False
    time_column: Name | None = None
    session_gap: Any = None
    value_column: Name | None = None
    catalog: Any = None
    across: Name | None = None
    label_column: Name | None = None

    def __post_init__(self) -> None:
        self._check_choice("transactions_format", TRANSACTION_FORMATS)
        self._make_tuples("id_column", "ignore_column")
        self._apply_corrections()
        self._check_text(["transactions_separator"], ["encoding"])
        if self.transactions_separator and not re.fullmatch(r"[\x01-\x7f]", self.transactions_separator):
            raise UsageError(f"{option('transactions_separator')} must be one ASCII character")

    def gives(self, role: Role) -> bool:
        """Whether `column` gives some column this role."""
        return any(meaning is role for _, meaning in self.column)

    def _apply_corrections(self) -> None:
        """Leaves `column` as pairs of a name and its role or type. A role that has an option of its own sets that."""
        if isinstance(self.column, Mapping):
            self.column = [f"{name}={meaning}" for name, meaning in self.column.items()]
        self._make_tuples("column")
        self.column = tuple(map(_correction, self.column))
        for name, meaning in self.column:
            own = _OWN_OPTIONS.get(meaning)
            if not own:
                continue
            given = getattr(self, own)
            if isinstance(given, tuple):
                setattr(self, own, tuple(dict.fromkeys([*given, name])))
            elif given in (None, name):
                setattr(self, own, name)
            else:
                raise UsageError(f"only one column can be the {meaning}, not {quote(given)} and {quote(name)}")


def _correction(text: object) -> tuple[str, Role | Type | DateOrder]:
    name, _, word = str(text).rpartition("=")
    meanings: dict[str, Role | Type | DateOrder] = {meaning: meaning for meaning in (*Role, *Type, *DateOrder)}
    meaning = meanings.get(re.sub(r"[-_ ]+", " ", word.strip().lower()))
    if not name or meaning is None:
        choices = f"The roles are {', '.join(Role)}; the types are {', '.join(Type)}"
        choices += "; dates may be day-first or month-first"
        raise UsageError(f"{option('column')} takes NAME=ROLE or NAME=TYPE, not {quote(text)}. {choices}")
    return name.strip(), meaning


@dataclass(repr=False, eq=False)
class PatternOptions(_TextSettings):
    patterns_format: str | None = None
    score_column: Name | None = None
    score_separator: str | None = None
    item_separator: str | None = None
    patterns_encoding: str | None = None
    skip_unseen: bool = False

    def __post_init__(self) -> None:
        self._check_choice("patterns_format", PATTERN_FORMATS)
        self._check_text(["score_separator", "item_separator"], ["patterns_encoding"])
