"""A table's rows with their reading: the names propose, the cells are read, and the columns' profiles decide."""

from typing import NamedTuple

from ..data.transactions import Provenance, Transactions
from .columns.rows import Rows
from .columns.table import Table
from .layouts.tables import Assemble, load, read
from .parameters import TransactionOptions
from .recognition.describing import offer_names
from .recognition.layouts import unless_unsplit
from .recognition.notations import first_reading
from .recognition.proposal import Proposal
from .recognition.settling import settled
from .recognition.weights import basket_weights


class Records(NamedTuple):
    """Rows for the next stage to choose among."""

    rows: Rows
    options: TransactionOptions
    assemble: Assemble | None  # None for a table of attributes

    def transactions(self, rows: Rows, provenance: Provenance) -> tuple[Transactions, Rows]:
        """Those of some of the rows, and the rows that went into them."""
        assert self.assemble
        found, rows = self.assemble(rows, self.options, provenance)
        layout = rows.reading.layout
        if layout.format != "long":
            found.weights = rows.weights = basket_weights(found, rows, self.options, provenance.notes)
        elif len(found) and layout.time is None and self.options.label_column is None and self.options.catalog is None:
            offer_names(rows.sample, layout, provenance)
        return unless_unsplit(found, rows.sample, layout, self.options), rows


def read_records(table: Table, proposal: Proposal, provenance: Provenance) -> Records:
    layout, options = proposal.layout, proposal.options
    cells, assemble = load(table, layout, proposal.roles, proposal.asked.tested)
    if layout.format == "table":
        cells = cells.keep(~cells.are_blank() | options.count_empty)
    rows = read(cells, first_reading(cells, proposal, provenance.notes))
    del cells
    rows = settled(rows, proposal, provenance.notes)
    provenance.reading = rows.reading
    provenance.unit = "row" if layout.format == "table" else "basket" if layout.time is None else "sequence"
    return Records(rows, options, assemble)
