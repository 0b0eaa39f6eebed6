"""From an input to the transactions to study: choose the rows, and add the strata, customers and target."""

from ..data.errors import UsageError
from ..data.monitor import Monitor
from ..data.schema import by_meaning
from ..data.transactions import Provenance, Transactions
from ..data.wording import option, quote_all
from ..reading.inputs import Input, read_input, with_item_options
from ..reading.question import Needs, Question


def prepare(source: Input, needs: Needs, provenance: Provenance, monitor: Monitor) -> Transactions:
    """The transactions to study, of which there may be none. Only rows of a table load Arrow."""
    question, found, rows = source.question, read_input(source, provenance), None
    for meant, names in by_meaning(provenance.schema).items():
        monitor.read(f"{provenance.name}: {meant}: {quote_all(names, 100)}")
    if not isinstance(found, Transactions):
        from .cohort import from_records

        found, rows = from_records(found, question, provenance, needs)
    if found.events is not None:
        provenance.unit = "sequence"
    found = _for_target(with_item_options(found, source, provenance), question, needs, provenance)
    if rows is None or not len(found):
        return found
    if provenance.unit != "row" and found.events is None and (question.target or needs.conditions):
        from .own_columns import with_conditions

        found = with_conditions(found, rows, question, needs, provenance)
    if question.versus and (question.target or found.side or provenance.unit != "row"):  # or the side is the target
        from .sides import with_sides

        found = with_sides(question, found, rows, provenance)
    return found


def _for_target(found: Transactions, question: Question, needs: Needs, provenance: Provenance) -> Transactions:
    """With a target, a log becomes baskets. Other transactions have their target already, or can have none."""
    if not question.target:
        return found
    if found.events is None:
        if len(found) and not found.outcome and not found.vocabulary.targets:
            raise UsageError(f"{option('target')} needs a table, and these transactions are: {provenance.layout}")
        return found
    if not needs.for_outcome:
        raise UsageError(
            f"on sequences, {option('target')} needs the conditional method; {option('rhs')} names their last event"
        )
    from .logs import as_baskets

    return as_baskets(found, question.target, needs, provenance)
