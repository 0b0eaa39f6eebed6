"""The keywords of `select` and `mine`, and their division among the stages. The command's flags have the same names."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import timedelta
from typing import Any, NamedTuple, TypedDict

from .candidates.filters import Filters
from .candidates.ranking import CONDITIONAL, Ranking
from .data.errors import UsageError
from .data.monitor import Monitor
from .data.settings import Settings
from .data.wording import near, option, setting
from .reading.parameters import Name, PatternOptions, TransactionOptions
from .reading.question import Question

Items = Hashable | Collection[Hashable]
Share = float | str  # 0.05 or "5%"


class Options(TypedDict, total=False):
    """docs/command.md explains each under its flag."""

    measure: str | None
    redundancy: str
    productive: bool
    per_item: int | None
    likeliest: bool

    rules: bool
    max_rhs_size: int | None
    include: Items
    exclude: Items
    lhs: Items
    rhs: Items
    min_size: int | None
    max_size: int | None
    min_support: Share | None
    min_count: int | None
    min_confidence: Share | None
    fdr: Share | None
    across_names: bool

    transactions_format: str | None
    transactions_separator: str | None
    encoding: str
    sheet: Name | None
    id_column: Name | Sequence[Name] | None
    item_column: Name | None
    ignore_column: Name | Sequence[Name] | None
    column: str | Sequence[str] | Mapping[Name, str] | None
    weighted: bool
    count_empty: bool
    count_returns: bool
    ignore_case: bool
    where: str | Sequence[str] | None
    target: str | None
    versus: str | None
    against: str | None
    adjust: Name | Sequence[Name] | None
    time_column: Name | None
    session_gap: str | timedelta | None
    value_column: Name | None
    catalog: Any
    across: Name | None
    label_column: Name | None

    patterns_format: str | None
    score_column: Name | None
    score_separator: str | None
    item_separator: str | None
    patterns_encoding: str | None
    skip_unseen: bool

    max_candidates: int
    max_gap: int | str | None
    spark: str | None
    explain: bool
    validate: Any
    monitor: Monitor


@dataclass(repr=False, eq=False)
class Run(Settings):
    max_candidates: int = 1_000_000
    max_gap: int | str | None = None
    spark: str | None = None
    explain: bool = False
    validate: Any = None
    monitor: Monitor = field(default_factory=Monitor)

    def __post_init__(self) -> None:
        self._check_whole("max_candidates")
        if isinstance(self.max_gap, str) and (text := self.max_gap.strip().lower()).isdecimal():
            self.max_gap = int(text)
        if str(self.max_gap).lower() != "any":
            self._check_whole("max_gap", least=0)

    def gap(self, default: int | None) -> int | None:
        """How many events may lie between two steps, or None for any number."""
        return default if self.max_gap is None else None if isinstance(self.max_gap, str) else self.max_gap


class Stages(NamedTuple):
    reading: TransactionOptions
    question: Question
    patterns: PatternOptions
    filters: Filters
    ranking: Ranking
    run: Run

    @property
    def has_same_data(self) -> bool:
        """Whether the patterns are counted as their miner counted them."""
        return not (self.patterns.skip_unseen or self.question.where or self.run.gap(None) is not None)

    @property
    def picks_anew(self) -> bool:
        """Whether an option says how to score or to filter patterns, so that saved ones count as any miner's."""
        asked = [self.ranking.given(name) for name in ("method", "measure", "redundancy", "productive")]
        asked += [self.filters.given(option.name) for option in fields(self.filters)]
        return any(asked) or self.patterns.given("score_column")

    def refuse_mining(self) -> None:
        """Refuse the options that do not apply to given patterns."""
        self.run.refuse(["max_candidates"], "applies only to mining")
        self.ranking.refuse(["per_item"], "applies only to mining")
        self.filters.refuse(["across_names"], "applies only to mining")
        if self.ranking.method == CONDITIONAL:
            raise UsageError(f"{setting(method=CONDITIONAL)} finds its own patterns, so it applies only to mining")

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Stages":
        known = ["k", "method", *Options.__annotations__]
        for name in keywords.keys() - known:
            raise UsageError(
                f"there is no option {name!r}" + "".join(f"; did you mean {n!r}?" for n in near(name, known))
            )
        if keywords.get("measure") is not None and keywords.get("score_column") is not None:
            raise UsageError(f"give {option('measure')} or {option('score_column')}, not both")
        stages = cls.__annotations__.values()
        return cls(
            *(stage(**{f.name: keywords[f.name] for f in fields(stage) if f.name in keywords}) for stage in stages)
        )
