"""Whose each transaction is. One with no customer, or with a placeholder, is a customer of its own."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data.notes import Routine
from ..data.transactions import Provenance, Transactions
from ..data.vocabulary import BLANK, name_of
from ..data.wording import option, plural, quote
from ..reading.columns.cells import whole
from ..reading.columns.rows import Rows

_OUTSIZED = 10  # times the transactions of the next customer
# What tills and shops write for a stranger. Any other id is one customer, however busy: it may be a bot.
_PLACEHOLDER = (
    r"^(0[0\W]*|\D+0{4,}|9{3,}|-\d+|\W+)$|guest|anonym|walk.?in|unknown|unregistered|undefined|logged.?out|placeholder"
    r"|(?<![a-z])(anon|cash|counter|default|generic|dummy|retail|gast|invitado|no.?(customer|user|email|name|one|body)"
    r"|non.?member|not.?(set|provided|given))(?![a-z])"
)


class Regulars(NamedTuple):
    number: int  # of customers
    leading: list[tuple[int, Any]]  # the two with the most transactions, each after that count

    @classmethod
    def merge(cls, parts: Sequence["Regulars"]) -> "Regulars":
        """The regulars of a whole input, from those of parts that share no customer."""
        leading = sorted((entry for part in parts for entry in part.leading), key=lambda entry: -entry[0])
        return cls(sum(part.number for part in parts), leading[:2])

    @property
    def _outsized(self) -> Any:
        """The customer with far more transactions than any other, or None."""
        if not self.leading:
            return None
        most, name = self.leading[0]
        second = self.leading[1][0] if len(self.leading) > 1 else 1
        return name if most >= _OUTSIZED * second else None

    @property
    def placeholder(self) -> Any:
        """The customer who stands for strangers, such as `guest`, or None."""
        name = self._outsized
        return name if name is not None and re.search(_PLACEHOLDER, whole(name_of(name)).lower()) else None

    def come_back(self, title: str, provenance: Provenance) -> bool:
        """Whether any customer has several transactions. A note says what was taken for the customer."""
        note, number, leading = f"took {title} for the customer", self.number, self.leading
        if self.placeholder is not None:
            note += f", but not {quote(self.placeholder)}, which looks like a placeholder"
            number, leading = number - 1, leading[1:]
        if any(count > 1 for count, _ in leading):
            effect = f"whose repeat {provenance.unit}s count for less; {option('ignore_column')} turns that off"
            provenance.notes.append(Routine(f"{note}: {number:,} of them, {effect}"))
            if self.placeholder is None and self._outsized is not None:
                busiest = f"{quote(self._outsized)} has {plural(leading[0][0], provenance.unit)}"
                provenance.notes.append(f"{busiest}, and counts as one customer; empty it if it stands for strangers")
            return True
        if self.placeholder is not None:
            provenance.notes.append(note)
        return False


def customers_in(rows: Rows, col: int) -> tuple[np.ndarray, Regulars]:
    """The code of each transaction's customer, or BLANK."""
    column = rows.columns[col]
    codes = rows.by_transaction(column.known_codes())[0]
    counts = np.bincount(codes + np.intp(1), rows.weights, 3)[1:]
    leading = [(int(counts[code]), column.cell(code)) for code in np.argpartition(-counts, 1)[:2] if counts[code]]
    return codes, Regulars(int(np.count_nonzero(counts)), leading)


def set_customers(transactions: Transactions, codes: np.ndarray, has_placeholder: bool) -> None:
    """Number the customers from 0, and after them each stranger."""
    counts = np.bincount(codes + np.intp(1), transactions.weights, 2)[1:]
    if has_placeholder:
        top = counts.argmax()
        counts[top] = 0
        codes = np.where(codes == top, BLANK, codes)
    numbers = (np.cumsum(counts > 0) - 1)[codes]
    numbers[codes < 0] = np.count_nonzero(counts) + np.arange(np.count_nonzero(codes < 0))
    transactions.customers = numbers
    transactions.known_customers = int(np.count_nonzero(counts))
