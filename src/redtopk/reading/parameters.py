"""The options of reading."""

import codecs
import re
from dataclasses import dataclass
from typing import Any

from ..data.errors import UsageError
from ..data.settings import Settings
from ..data.wording import option, quote

TRANSACTION_FORMATS = ("baskets", "lists", "long", "onehot", "table", "spmf", "cspade")
PATTERN_FORMATS = ("fpgrowth", "bare", "arules", "mlxtend", "spmf", "spark", "redtopk")

Name = str | int  # of a column, or its number from 1


class _TextSettings(Settings):
    def _check_text(self, separators: list[str], encodings: list[str]) -> None:
        for name in filter(self.given, separators):
            if not (value := getattr(self, name)) or "\n" in value or '"' in value:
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
    weighted: bool = False
    count_empty: bool = False
    count_returns: bool = False
    ignore_case: bool = False
    where: tuple[str, ...] = ()
    target: str | None = None
    adjust: tuple[Name, ...] = ()
    time_column: Name | None = None
    session_gap: Any = None
    value_column: Name | None = None
    catalog: Any = None
    across: Name | None = None

    def __post_init__(self) -> None:
        self._check_choice("transactions_format", TRANSACTION_FORMATS)
        self._make_tuples("id_column", "ignore_column", "where", "adjust")
        self._check_text(["transactions_separator"], ["encoding"])
        if self.transactions_separator and not re.fullmatch(r"[\x01-\x7f]", self.transactions_separator):
            raise UsageError(f"{option('transactions_separator')} must be one ASCII character")
        if self.time_column is None:
            self.refuse(["session_gap"], f"needs {option('time_column')}")
        if {"size", "none"} <= {*self.adjust} or len({*self.adjust} - {"size", "none"}) > 1:
            raise UsageError(f"{option('adjust')} takes size or none, and at most one column")

    def adjusts_for_size(self, unit: str) -> bool:
        """By default, yes, except for the rows of a table. A column adds to that default."""
        return "size" in self.adjust or (unit != "row" and "none" not in self.adjust)

    @property
    def adjust_column(self) -> Name | None:
        return next((name for name in self.adjust if name not in ("size", "none")), None)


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
