"""What options say about the rows of any table: which are kept, their target, and their group."""

from dataclasses import replace

import numpy as np

from ...data.csr import CSR
from ...data.transactions import Provenance, Transactions
from ...data.vocabulary import BLANK, name_of
from ...data.wording import option, plural, quote
from ..columns import Rows
from ..parameters import TransactionOptions
from ..sample import Sample
from .conditions import Condition
from .roles import is_label

MAX_VALUES = 1000  # of a column that is a target or is adjusted for
FEW_VALUES = 8  # a numeric column with more is cut at the percentiles
_PERCENTILES = np.array([10, 25, 50, 75, 90])


def cuts(numbers: np.ndarray) -> np.ndarray:
    """The percentiles, as values that occur, without the largest."""
    numbers = np.sort(numbers[~np.isnan(numbers)])
    found = np.unique(numbers[-(-_PERCENTILES * len(numbers) // 100) - 1])
    return found[found < numbers[-1]]


class Annotations:
    def __init__(self, sample: Sample, options: TransactionOptions, provenance: Provenance) -> None:
        self._provenance = provenance
        self._where = [Condition.parse(text, sample, "where") for text in options.where]
        self.target = Condition.parse(options.target, sample, "target") if options.target else None
        self._adjust = None if options.adjust_column is None else sample.column(options.adjust_column, "adjust")
        conditions = [*self._where, *filter(None, [self.target])]
        self.columns = [condition.column for condition in conditions] + ([] if self._adjust is None else [self._adjust])

    def kept(self, rows: Rows) -> np.ndarray:
        """The rows that meet every `where`, and whose target is known."""
        kept = np.ones(len(rows), bool)
        for condition in self._where:
            kept &= condition.evaluate(rows)[0]
            if not kept.any():
                raise rows.sample.origin.error(
                    None, f"{option('where')} {quote(condition.spell(rows.sample))} leaves no row"
                )
        if self._where:
            conditions = " and ".join(quote(condition.spell(rows.sample)) for condition in self._where)
            self._provenance.kept = f"{int(kept.sum()):,} of {plural(len(rows), 'row')}, those with {conditions}"
        if self.target and (unknown := kept & (self.outcomes(rows)[0] == BLANK)).any():
            name = quote(rows.sample.name(self.target.column))
            self._provenance.notes.append(f"left out {plural(int(unknown.sum()), 'row')} with no value in {name}")
            kept &= ~unknown
        return kept

    def outcomes(self, rows: Rows) -> tuple[np.ndarray, list[str]]:
        """For each row, its place among the targets: past the last if it has none, and BLANK if that is unknown."""
        assert self.target
        if self.target.operator:
            holds, known = self.target.evaluate(rows)
            return np.where(known, ~holds, BLANK), [self.target.spell(rows.sample)]
        codes, values = rows.categories(self.target.column)
        return codes, [f"{rows.sample.names[self.target.column]}={value}" for value in values]

    def apply(self, transactions: Transactions, rows: Rows, owners: np.ndarray | None = None) -> Transactions:
        """`owners` gives the transaction of each row, where one has several."""

        def per_transaction(values: np.ndarray, column: int, named_by: str) -> np.ndarray:
            if owners is None:
                return values
            firsts = np.zeros(len(transactions), values.dtype)
            firsts[owners[::-1]] = values[::-1]
            if (differs := firsts.take(owners) != values).any():
                cause = f"{option(named_by)} needs a column that is constant within a {self._provenance.unit}"
                raise rows.error(differs, f"{cause}, and {quote(rows.sample.name(column))} changes here")
            return firsts

        if self._adjust is not None:
            groups = per_transaction(self._groups(rows, self._adjust), self._adjust, "adjust")
            transactions = replace(transactions, groups=np.unique(groups, return_inverse=True)[1])
        if not self.target:
            return transactions
        outcomes, names = self.outcomes(rows)
        outcomes = per_transaction(outcomes, self.target.column, "target")
        where = f"{option('target')} {quote(self.target.spell(rows.sample))}"
        if (outcomes == outcomes[0]).all():
            verdict = (
                "never true" if outcomes[0] == len(names) else "always true" if self.target.operator else "one value"
            )
            raise rows.sample.origin.error(None, f"{where} is {verdict} in these rows, so there is nothing to explain")
        is_numeric = bool(rows.sample.columns[self.target.column].numbers)
        if len(names) > (FEW_VALUES if is_numeric else MAX_VALUES):
            example = quote(names[0].replace("=", ">=") if is_numeric else names[0])
            cause = f"{where} has {len(names):,} values; give a condition, such as {example}"
            raise rows.sample.origin.error(None, cause)
        vocabulary, has_target = transactions.vocabulary, outcomes < len(names)
        vocabulary.targets = names
        vocabulary.groups |= dict.fromkeys(names, ("column", self.target.column))
        targets = CSR.from_sizes(np.array(vocabulary.add(names))[outcomes[has_target]], has_target)
        baskets, amounts = transactions.baskets, transactions.amounts
        if amounts is not None:
            amounts = baskets.with_values(amounts).beside(targets.with_values(np.zeros(len(targets.values)))).values
        return replace(transactions, baskets=baskets.beside(targets).compact(), amounts=amounts)

    def _groups(self, rows: Rows, column: int) -> np.ndarray:
        """Each value is a group. Many numbers are cut at their percentiles, and dates into months."""
        cells, name = rows.sample.columns[column], quote(rows.sample.name(column))
        if cells.are_dates:
            from .times import instants

            self._provenance.notes.append(f"adjusted for {name} by month")
            return instants(rows, column).astype("M8[M]").view(np.int64)
        codes, values = rows.categories(column)
        is_amount = cells.numbers is not None and len(values) > FEW_VALUES and not is_label(rows.sample, column)
        if is_amount:
            limits = cuts(numbers := rows.numbers(column))
            self._provenance.notes.append(f"adjusted for {name} in bands, cut at {', '.join(map(name_of, limits))}")
            return np.where(np.isnan(numbers), BLANK, np.searchsorted(limits, numbers))
        if len(values) > MAX_VALUES:
            cause = f"{option('adjust')} {name} has {len(values):,} values, and the limit is {MAX_VALUES:,}"
            raise rows.sample.origin.error(None, cause)
        return codes
