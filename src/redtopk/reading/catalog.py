"""A table with a row per item, which gives items other names, or groups."""

from collections import Counter

import numpy as np

from ..data.errors import UsageError
from ..data.monitor import Monitor
from ..data.transactions import Provenance, Transactions
from ..data.vocabulary import fold, name_of
from ..data.wording import option, plural, quote, quote_all
from .columns.cells import whole
from .columns.names import Hint
from .columns.rows import Rows
from .files.delimited import csv_table
from .files.opening import opened
from .parameters import Name, TransactionOptions
from .question import PatternText
from .recognition.headers import HeaderSearch, sample_text, with_header

_NAMES = ("name", "title", "label")  # among orders, these could be anyone's


class Catalog(PatternText):
    """As patterns do, its cells tell which column of the transactions has the items."""

    def __init__(self, options: TransactionOptions, monitor: Monitor) -> None:
        wanted = [name for name in (options.item_column, options.across, options.label_column) if isinstance(name, str)]
        with opened(options.catalog, "catalog", options.encoding, monitor) as given:
            table = with_header(given).table
            if given.text:
                search = HeaderSearch(lambda top: any(top.lookup(name) is not None for name in wanted), is_needed=True)
                table = csv_table(given.text, sample_text(given.text, None, search))
            if table is None or not table.sample.rows:
                raise given.origin.error(None, f"{option('catalog')} needs a table with a row per item")
            self.sample = table.sample
            self._rows = Rows.read(table, range(len(table.sample.names)))
        self._columns = [self._cells(column) for column in range(len(self.sample.names))]
        self._label: Name | None = None
        if options.item_column is None and options.across is None and options.label_column is None:
            plain = [column for column, key in enumerate(self.sample.keys) if key in _NAMES]
            named = self.sample.proposed(Hint.ITEM_NAME) or plain
            if not named:
                wanted = [option(name) for name in ("label_column", "item_column", "across")]
                raise UsageError(f"{option('catalog')} needs {' or '.join(wanted)} to name one of its columns")
            self._label = self.sample.name(named[0])

    def _cells(self, column: int) -> list[str]:
        cells = self._rows.columns[column]
        return np.array([whole(name_of(cell)) for cell in cells.cells()], object).take(cells.codes).tolist()

    def has(self, name: Name | None) -> bool:
        return isinstance(name, str) and not name.isdecimal() and self.sample.lookup(name) is not None

    def start(self) -> str:
        return "\n".join("\n".join(cells) for cells in self._columns)

    def knows_any(self, transactions: Transactions) -> bool:
        return any(transactions.vocabulary.find(cell) >= 0 for cells in self._columns for cell in cells)

    def apply(
        self,
        transactions: Transactions,
        provenance: Provenance,
        item_column: Name | None,
        across: Name | None,
        label_column: Name | None,
    ) -> Transactions:
        """Rename the items by `item_column`, group them by `across`, and put `label_column` before their ids."""
        vocabulary = transactions.vocabulary
        spell = fold if vocabulary.ignore_case else str
        items = {spell(name): name for name in vocabulary.names if name not in vocabulary.targets}
        matches = [len(items.keys() & map(spell, cells)) for cells in self._columns]
        joined = matches.index(max(matches))
        if not matches[joined]:
            raise self.sample.origin.error(
                None, f"no column holds the items, such as {quote_all(list(items.values())[:3])}"
            )
        keys = [items.get(spell(cell)) for cell in self._columns[joined]]
        if lacking := sorted(set(items.values()).difference(keys)):
            provenance.notes.append(
                f"{self.sample.origin.name} lacks {plural(len(lacking), 'item')}, such as {quote(lacking[0])}; "
                "each keeps its own name and is a group of its own"
            )

        def by_item(name: Name, named_by: str) -> dict[str, str]:
            found: dict[str, str] = {}
            for row, (item, value) in enumerate(
                zip(keys, self._columns[self.sample.column(name, named_by)], strict=True)
            ):
                if item and value and found.setdefault(item, value) != value:
                    cause = f"{quote(item)} is here with {quote(value)}, and above with {quote(found[item])}"
                    raise self.sample.origin.error(int(self._rows.lines[row]), f"{cause}; keep one row per item")
            return found

        vocabulary.groups |= {} if across is None else by_item(across, "across")
        if label := label_column or self._label:
            if item_column is not None:
                raise UsageError(f"{option('label_column')} labels ids, so the catalogue cannot rename them too")
            provenance.layout += f", labelled by {quote(label)} in {self.sample.origin.name}"
            return transactions.labelled(by_item(label, "label_column"))
        if item_column is None:
            return transactions
        provenance.layout += f", renamed by {quote(item_column)} in {self.sample.origin.name}"
        provenance.is_renamed = True
        names = by_item(item_column, "item_column")
        renamed = transactions.renamed(names)
        pairs = Counter(sorted((names.get(item, item), group) for item, group in vocabulary.groups.items()))
        renamed.vocabulary.groups = dict(pair for pair, _ in reversed(pairs.most_common()))  # the commonest group
        return renamed
