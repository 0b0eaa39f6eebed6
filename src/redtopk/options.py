"""Every option of `select` and `mine`, checked once. The command's flags have the same names."""

import codecs
import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import TYPE_CHECKING, Any

from .errors import UsageError, closest, quote
from .measures.formulas import measure_named
from .monitor import Monitor
from .selection.objectives import OBJECTIVES

if TYPE_CHECKING:
    from fractions import Fraction

CHOICES: dict[str, Sequence[str]] = {
    "method": tuple(OBJECTIVES),
    "redundancy": ("tids", "items"),
    "patterns_format": ("fpgrowth", "bare", "arules", "mlxtend", "spmf", "spark", "redtopk"),
    "transactions_format": ("baskets", "long", "onehot", "spmf", "cspade"),
}
FOR_PATTERN_FILES = (
    "score_column",
    "patterns_format",
    "score_separator",
    "item_separator",
    "patterns_encoding",
    "skip_unseen",
)
_POSITIVE = ("k", "max_rhs_size", "min_size", "max_size", "min_count", "max_candidates")
_SHARE = r"(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?\s*%?"


@dataclass(kw_only=True, repr=False, eq=False)
class Options:
    """The keywords of `select` and `mine`. docs/command.md explains each under its flag."""

    k: int = 10
    method: str | None = None
    measure: str | None = None
    score_column: str | int | None = None
    redundancy: str = "tids"

    rules: bool = False
    max_rhs_size: int | None = None
    lhs: Collection[Hashable] = ()
    rhs: Collection[Hashable] = ()
    include: Collection[Hashable] = ()
    exclude: Collection[Hashable] = ()
    min_size: int | None = None
    max_size: int | None = None
    min_support: float | str | None = None
    min_count: int | None = None
    min_confidence: float | str | None = None
    fdr: float | str | None = None
    max_candidates: int = 1_000_000

    patterns_format: str | None = None
    score_separator: str | None = None
    item_separator: str | None = None
    patterns_encoding: str | None = None
    skip_unseen: bool = False

    transactions_format: str | None = None
    transactions_separator: str | None = None
    id_column: str | int | None = None
    item_column: str | int | None = None
    time_column: str | int | None = None
    weighted: bool = False
    count_empty: bool = False
    ignore_case: bool = False
    encoding: str = "utf-8"
    spark: str | None = None

    explain: bool = False
    validate: Any = None
    monitor: Monitor = field(default_factory=Monitor)

    @classmethod
    def from_keywords(cls, **keywords: Any) -> "Options":
        known = [option.name for option in fields(cls)]
        for name in keywords.keys() - known:
            near = closest(name, known)
            raise UsageError(f"there is no option {name!r}" + (f"; did you mean {near!r}?" if near else ""))
        return cls(**keywords)

    def __post_init__(self) -> None:
        for name in _POSITIVE:
            value = getattr(self, name)
            if value is not getattr(Options, name) and (not isinstance(value, Integral) or int(value) < 1):
                raise UsageError(f"{flag(name)} must be a whole number, 1 or more, not {value!r}")
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) is not None:
                setattr(self, name, str(value).lower())
                if getattr(self, name) not in choices:
                    raise UsageError(f"{flag(name)} must be one of {', '.join(choices)}, not {quote(value)}")
        for name in ("lhs", "rhs", "include", "exclude"):
            value = getattr(self, name)
            setattr(self, name, () if value is None else (value,) if isinstance(value, str | Integral) else (*value,))
        for name in ("min_support", "min_confidence", "fdr"):
            self.share(name)
        if self.measure is not None:
            self.measure = measure_named(self.measure).name
            if self.score_column is not None:
                raise UsageError("give --measure or --score-column, not both")
        if self.min_size and self.max_size and self.min_size > self.max_size:
            raise UsageError("--min-size is above --max-size")
        self._check_text_options()

    def _check_text_options(self) -> None:
        for name in ("score_separator", "item_separator", "transactions_separator"):
            if (value := getattr(self, name)) is not None:
                if not value or "\n" in value or '"' in value:
                    raise UsageError(f"{flag(name)} cannot be {quote(value)}")
                setattr(self, name, value.replace("\\t", "\t"))
        if self.transactions_separator and not re.fullmatch(r"[\x01-\x7f]", self.transactions_separator):
            raise UsageError("--transactions-separator must be one ASCII character")
        for name in ("encoding", "patterns_encoding"):
            try:
                if (value := getattr(self, name)) is not getattr(Options, name):
                    "".encode(value)  # unlike a look-up, this refuses codecs such as hex
                    setattr(self, name, codecs.lookup(value).name)
            except (LookupError, ValueError, TypeError):
                raise UsageError(f"{flag(name)}: unknown encoding {quote(getattr(self, name))}") from None

    def refuse(self, names: Iterable[str], why: str) -> None:
        """An option that would be ignored is an error."""
        for name in names:
            if getattr(self, name) != getattr(Options, name):
                raise UsageError(f"{flag(name)} {why}")

    def share(self, name: str) -> "Fraction | None":
        """An option such as `0.28` or `28%` as the exact fraction that was typed, not the nearest float."""
        value = getattr(self, name)
        if value is None:
            return None
        from fractions import Fraction

        text = str(value).strip().lower()
        if len(text) > 50 or not re.fullmatch(_SHARE, text):
            raise UsageError(
                f"{flag(name)} takes a fraction such as 0.05 or a percentage such as 5%, not {quote(text)}"
            )
        share = Fraction(text.rstrip("% ")) / (100 if text.endswith("%") else 1)
        if share <= 1:
            return share
        if text.endswith("%"):
            raise UsageError(f"{flag(name)} cannot be above 100%")
        as_count = f", or --min-count {text} for a number of transactions" if name == "min_support" else ""
        raise UsageError(f"{flag(name)} {text} is ambiguous: write {text}% for a percentage{as_count}")


def flag(name: str) -> str:
    return "-k" if name == "k" else "--" + name.replace("_", "-")
